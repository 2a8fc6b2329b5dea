package estimate

import (
	"math"

	"seglift/design"
)

// both picks the two arms' entries from those of all arms.
func both[T any](byArm []T, compared Arms) [2]T { return [2]T{byArm[compared[0]], byArm[compared[1]]} }

// Side is one arm's part of a comparison in one segment.
type Side struct {
	// Raw is the mean that is reported. Mean is the one that the interval uses; the small-count rule moves it.
	Raw design.Mean
	design.Mean
	// freedom is the degrees of freedom of the variance, infinite for a rate.
	freedom float64
}

func (s Side) scaled(factor, offset float64) Side {
	scale := func(m design.Mean) design.Mean {
		return design.Mean{Value: m.Value*factor + offset, Variance: m.Variance * factor * factor}
	}
	return Side{scale(s.Raw), scale(s.Mean), s.freedom}
}

// Pair compares two arms in one segment.
type Pair struct {
	Sides [2]Side
	// These are as in an [Estimate].
	Empty, Small, Adjusted bool
	// With an offer cost, a profit has a third moment to allow for, and a variance that the sides' leave out.
	skew, omitted float64
}

// pricedPair is [Sample.Pair] in what the arms earn for each customer.
func (s *Sample) pricedPair(m Measure, segment int, compared Arms) Pair {
	p, economics := s.Pair(m, segment, compared), both(s.Economics[segment], compared)
	if m.thirdMoment != nil && s.protocol.AllowsForSkew(segment, compared[0]) {
		p.skew = m.thirdMoment(p, both(s.Cells[segment], compared), economics[0])
	}
	var scales [2]float64
	for i, e := range economics {
		scale, offset := m.Worth(e)
		p.Sides[i], scales[i] = p.Sides[i].scaled(scale, offset), scale
	}
	if p.Adjusted && economics[0].OfferCost > 0 {
		p.omitted = s.fits[m].of(compared).drifts[segment][compared[0]].variance(scales)
	}
	return p
}

// Pair estimates a measure in two arms of a segment. An adjusted measure falls back
// on the plain one where the counts are small or no covariate is usable.
func (s *Sample) Pair(m Measure, segment int, compared Arms) Pair {
	if m.Adjusted {
		m.Adjusted = false
		plain, f := s.Pair(m, segment, compared), s.fits[m.withAdjustment()].of(compared)
		if plain.Empty || plain.Small || f == nil || f.covariates[segment] == [2]bool{} {
			return plain
		}
		adjusted := f.pair(m, segment, compared)
		adjusted.Adjusted = true
		return adjusted
	}

	cells, costs := both(s.Cells[segment], compared), both(s.Economics[segment], compared)
	f := s.fits[m]
	switch {
	case cells[0].Assigned == 0 || cells[1].Assigned == 0:
		return Pair{Empty: true}
	case m.isRate:
		var counts [2]design.Count
		for i := range cells {
			counts[i] = design.Count{Assigned: cells[i].Assigned, Converted: int(m.moments(&cells[i], costs[i]).Sum)}
		}
		if f != nil {
			return f.clusteredRates(m, segment, compared, counts)
		}
		return plainRates(counts)
	}

	result := Pair{Small: m.isNet && min(cells[0].Converted, cells[1].Converted) < design.SmallCount}
	for i := range cells {
		plain := m.mean(&cells[i], costs[i])
		result.Sides[i] = plain
		if f != nil && f.arms[segment][compared[i]].clusters > 1 {
			result.Sides[i] = f.side(m, segment, compared[i])
		}
		if result.Small {
			padded := m.mean(withTypicalBuyer(cells[i], typicalSpend(cells, costs[i])), costs[i])
			if plain.Variance > 0 {
				padded.Variance *= max(result.Sides[i].Variance/plain.Variance, 1)
			}
			// Only buyers tell how spend varies.
			result.Sides[i].Mean, result.Sides[i].freedom = padded.Mean, min(result.Sides[i].freedom, float64(cells[i].Converted+1))
		}
	}
	return result
}

// typicalSpend is that of one buyer who spends as those of both arms do, or as the plan expects if there are none.
func typicalSpend(both [2]Cell, e design.Economics) (spend Moments) {
	buyers := float64(both[0].Converted + both[1].Converted)
	if buyers == 0 {
		spend.Add(e.Margin / e.MarginRate)
		return spend
	}
	return Moments{(both[0].BuyerRevenue + both[1].BuyerRevenue) / buyers, (both[0].Revenue.Squares + both[1].Revenue.Squares) / buyers}
}

// withTypicalBuyer is the small-count rule for spend. It adds to an arm one customer who did not buy, and one who spent this.
func withTypicalBuyer(c Cell, spend Moments) *Cell {
	c.Assigned, c.Converted, c.BuyerRevenue = c.Assigned+2, c.Converted+1, c.BuyerRevenue+spend.Sum
	c.Revenue.merge(spend)
	return &c
}

// rateOf returns a raw rate, with the unbiased estimate of its variance.
func rateOf(c design.Count) design.Mean {
	rate := Share(c.Converted, c.Assigned)
	return design.Mean{Value: rate, Variance: rate * (1 - rate) / float64(max(c.Assigned-1, 1))}
}

func plainRates(counts [2]design.Count) Pair {
	a, b, small := design.Rates(counts[0], counts[1])
	result := Pair{Sides: [2]Side{{a, a, math.Inf(1)}, {b, b, math.Inf(1)}}, Small: small}
	if small {
		result.Sides[0].Raw, result.Sides[1].Raw = rateOf(counts[0]), rateOf(counts[1])
	}
	return result
}

func (m Measure) mean(c *Cell, e design.Economics) Side {
	moments, n := m.moments(c, e), float64(c.Assigned)
	mean := design.Mean{Value: moments.Sum / n, Variance: moments.variance(c.Assigned) / n}
	return Side{mean, mean, max(n-1, 1)}
}

func (f *fit) side(m Measure, segment, arm int) Side {
	estimate := f.arms[segment][arm]
	if m.isRate {
		return Side{estimate.Mean, estimate.Mean, math.Inf(1)}
	}
	return Side{estimate.Mean, estimate.Mean, float64(max(estimate.clusters-1, 1))}
}

func (f *fit) pair(m Measure, segment int, compared Arms) Pair {
	return Pair{Sides: [2]Side{f.side(m, segment, compared[0]), f.side(m, segment, compared[1])}}
}

// clusteredRates applies the small-count rule to what the counts are worth: a household whose members
// act alike says no more than one customer, so counts are divided by the design effect (Korn and Graubard, 1998).
func (f *fit) clusteredRates(m Measure, segment int, compared Arms, counts [2]design.Count) Pair {
	var clustered, independent, crowding float64
	fewest, households := math.MaxInt, math.MaxInt
	for i, arm := range compared {
		estimate := f.arms[segment][arm]
		clustered += estimate.Variance
		independent += rateOf(counts[i]).Variance
		crowding, households = max(crowding, estimate.crowding), min(households, estimate.clusters)
		fewest = min(fewest, counts[i].Converted, counts[i].Assigned-counts[i].Converted)
	}
	effect := crowding // the worst case, where there is too little to measure it from
	if independent > 0 && households >= design.SmallCount {
		effect = max(clustered/independent, 1)
	}

	result := f.pair(m, segment, compared)
	result.Small = households < design.SmallCount || math.Round(float64(fewest)/effect) < design.SmallCount
	if result.Small {
		for i, count := range counts {
			n := float64(count.Assigned)/effect + 2
			rate := (float64(count.Converted)/effect + 1) / n
			result.Sides[i].Mean = design.Mean{Value: rate, Variance: rate * (1 - rate) / n}
		}
	}
	return result
}
