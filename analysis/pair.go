package analysis

import (
	"math"

	"seglift/design"
)

// sample is the data as it stands at one look.
type sample struct {
	look      int
	cells     [][]Cell // by segment and arm, as economics is
	fits      map[measure]*fit
	economics [][]design.Economics
	total     Cell // over all segments and arms
	tolerated design.Tolerances
}

// arms numbers the two sides of a comparison: the first minus the second.
type arms [2]int

func armsOf(c design.Contrast) arms { return arms{c.Arm, c.Against} }

// both picks the two arms' entries from those of all arms.
func both[T any](byArm []T, compared arms) [2]T { return [2]T{byArm[compared[0]], byArm[compared[1]]} }

// side is one arm's part of a comparison in one segment.
type side struct {
	// raw is the mean that is reported. Mean is the one that the interval uses; the small-count rule moves it.
	raw design.Mean
	design.Mean
	// freedom is the degrees of freedom of the variance, infinite for a rate.
	freedom float64
}

func (s side) scaled(factor, offset float64) side {
	scale := func(m design.Mean) design.Mean {
		return design.Mean{Value: m.Value*factor + offset, Variance: m.Variance * factor * factor}
	}
	return side{scale(s.raw), scale(s.Mean), s.freedom}
}

// pair compares two arms in one segment.
type pair struct {
	sides                  [2]side
	empty, small, adjusted bool
	// With an offer cost, a profit has a third moment to allow for, and a variance that the sides' leave out.
	skew, omitted float64
}

// profit compares what two arms of a segment earn per customer. m is the protocol's metric. The second arm has no offer cost.
func (s *sample) profit(protocol *design.Protocol, m measure, segment int, compared arms) pair {
	p, economics, arithmetic := s.pair(m, segment, compared), both(s.economics[segment], compared), metrics[protocol.Metric]
	if protocol.AllowsForSkew(segment, compared[0]) {
		p.skew = arithmetic.thirdMoment(p, both(s.cells[segment], compared), economics[0])
	}
	var scales [2]float64
	for i, e := range economics {
		scale, offset := arithmetic.worth(e)
		p.sides[i], scales[i] = p.sides[i].scaled(scale, offset), scale
	}
	if p.adjusted && economics[0].OfferCost > 0 {
		p.omitted = s.fits[m].of(compared).drifts[segment][compared[0]].variance(scales)
	}
	return p
}

// pair estimates a measure in two arms of a segment. An adjusted measure falls back
// on the plain one where the counts are small or no covariate is usable.
func (s *sample) pair(m measure, segment int, compared arms) pair {
	if m.adjusted {
		m.adjusted = false
		plain, f := s.pair(m, segment, compared), s.fits[m.withAdjustment()].of(compared)
		if plain.empty || plain.small || f == nil || f.covariates[segment] == [2]bool{} {
			return plain
		}
		adjusted := f.pair(m, segment, compared)
		adjusted.adjusted = true
		return adjusted
	}

	cells, costs := both(s.cells[segment], compared), both(s.economics[segment], compared)
	f := s.fits[m]
	switch {
	case cells[0].Assigned == 0 || cells[1].Assigned == 0:
		return pair{empty: true}
	case m.isRate():
		var counts [2]design.Count
		for i := range cells {
			counts[i] = design.Count{Assigned: cells[i].Assigned, Converted: int(m.over(&cells[i], costs[i]).Sum)}
		}
		if f != nil {
			return f.clusteredRates(m, segment, compared, counts)
		}
		return plainRates(counts)
	}

	result := pair{small: m.kind == netProfit && min(cells[0].Converted, cells[1].Converted) < design.SmallCount}
	for i := range cells {
		plain := m.mean(&cells[i], costs[i])
		if result.sides[i] = plain; f != nil && f.arms[segment][compared[i]].clusters > 1 {
			result.sides[i] = f.side(m, segment, compared[i])
		}
		if result.small {
			padded := m.mean(withTypicalBuyer(cells[i], typicalSpend(cells, costs[i])), costs[i])
			if plain.Variance > 0 {
				padded.Variance *= max(result.sides[i].Variance/plain.Variance, 1)
			}
			// Only buyers tell how spend varies.
			result.sides[i].Mean, result.sides[i].freedom = padded.Mean, min(result.sides[i].freedom, float64(cells[i].Converted+1))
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
	rate := share(c.Converted, c.Assigned)
	return design.Mean{Value: rate, Variance: rate * (1 - rate) / float64(max(c.Assigned-1, 1))}
}

func plainRates(counts [2]design.Count) pair {
	a, b, small := design.Rates(counts[0], counts[1])
	result := pair{sides: [2]side{{a, a, math.Inf(1)}, {b, b, math.Inf(1)}}, small: small}
	if small {
		result.sides[0].raw, result.sides[1].raw = rateOf(counts[0]), rateOf(counts[1])
	}
	return result
}

func (m measure) mean(c *Cell, e design.Economics) side {
	moments, n := m.over(c, e), float64(c.Assigned)
	mean := design.Mean{Value: moments.Sum / n, Variance: moments.variance(c.Assigned) / n}
	return side{mean, mean, max(n-1, 1)}
}

func (f *fit) side(m measure, segment, arm int) side {
	estimate := f.arms[segment][arm]
	if m.isRate() {
		return side{estimate.Mean, estimate.Mean, math.Inf(1)}
	}
	return side{estimate.Mean, estimate.Mean, float64(max(estimate.clusters-1, 1))}
}

func (f *fit) pair(m measure, segment int, compared arms) pair {
	return pair{sides: [2]side{f.side(m, segment, compared[0]), f.side(m, segment, compared[1])}}
}

// clusteredRates applies the small-count rule to what the counts are worth: a household whose members
// act alike says no more than one customer, so counts are divided by the design effect (Korn and Graubard, 1998).
func (f *fit) clusteredRates(m measure, segment int, compared arms, counts [2]design.Count) pair {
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
	if result.small = households < design.SmallCount || math.Round(float64(fewest)/effect) < design.SmallCount; result.small {
		for i, count := range counts {
			n := float64(count.Assigned)/effect + 2
			rate := (float64(count.Converted)/effect + 1) / n
			result.sides[i].Mean = design.Mean{Value: rate, Variance: rate * (1 - rate) / n}
		}
	}
	return result
}
