package estimate

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"seglift/design"
)

// Sample is the data as it stands at one look.
type Sample struct {
	Look int
	// Cells and Economics are by segment and arm. Total is over them all.
	Cells     [][]Cell
	Economics [][]design.Economics
	Total     Cell

	protocol *design.Protocol
	eligible []int // by segment
	fits     map[Measure]*fit
}

// Samples returns the sample of each look.
func (s *Summary) Samples(p *design.Protocol) []*Sample {
	eligible := s.Sizes(p)
	economics, samples := economicsOf(p, eligible), make([]*Sample, p.Waves.Count)
	for look := range samples {
		at := &Sample{Look: look, Cells: s.through(look), Economics: economics, protocol: p, eligible: eligible}
		if s.fits != nil {
			at.fits = s.fits[look]
		}
		for segment := range at.Cells {
			for arm := range p.Actions {
				at.Total.Merge(&at.Cells[segment][arm])
			}
		}
		samples[look] = at
	}
	return samples
}

// Scope is a segment's position in the protocol, or [Pooled].
type Scope int

// Pooled is the scope of all segments, each weighted by its eligible customers.
const Pooled Scope = -1

// Arms numbers the two sides of a comparison: the first minus the second.
type Arms [2]int

// Members yields each segment of a scope that has both arms, and its weight among those.
func (s *Sample) Members(scope Scope, compared Arms) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		if scope != Pooled {
			yield(int(scope), 1)
			return
		}
		contrast, whole := design.Contrast{Arm: compared[0], Against: compared[1]}, 0
		for segment, eligible := range s.eligible {
			if s.protocol.Segments[segment].Makes(contrast) {
				whole += eligible
			}
		}
		for segment, eligible := range s.eligible {
			if s.protocol.Segments[segment].Makes(contrast) && !yield(segment, Share(eligible, whole)) {
				return
			}
		}
	}
}

// Cell returns one arm of a scope.
func (s *Sample) Cell(scope Scope, arm int) *Cell {
	if scope != Pooled {
		return &s.Cells[scope][arm]
	}
	total := &Cell{}
	for segment := range s.Cells {
		total.Merge(&s.Cells[segment][arm])
	}
	return total
}

// Compare estimates the difference of two arms in a measure.
func (s *Sample) Compare(m Measure, scope Scope, compared Arms) Estimate {
	return s.combine(m, scope, compared, s.Pair)
}

// Profit estimates what the first arm earns for each customer over the second, which must have no offer cost.
func (s *Sample) Profit(deciding Measure, scope Scope, compared Arms) Estimate {
	return s.combine(deciding, scope, compared, s.pricedPair)
}

// combine gives the estimate of a scope from the pairs of its segments.
func (s *Sample) combine(m Measure, scope Scope, compared Arms, pairOf func(Measure, int, Arms) Pair) Estimate {
	if scope != Pooled {
		return s.single(pairOf(m, int(scope), compared))
	}
	pairs, weights := make([]Pair, len(s.eligible)), make([]float64, len(s.eligible))
	for segment, weight := range s.Members(scope, compared) {
		pairs[segment], weights[segment] = pairOf(m, segment, compared), weight
	}
	f := s.fits[m].of(compared)
	if f == nil {
		m.Adjusted = false
		f = s.fits[m]
	}
	result := s.pool(pairs, weights, compared, f)
	result.Empty = result.Empty || s.Total.Assigned == 0 || slices.Max(weights) == 0
	return result
}

// AdjustsForSpend reports whether earlier spend is among the covariates of a segment's adjusted measure.
func (s *Sample) AdjustsForSpend(m Measure, segment int) bool {
	return s.fits[m.withAdjustment()].covariates[segment][1]
}

// Buyers returns how many converted in the arm that has fewer.
func (s *Sample) Buyers(scope Scope, compared Arms) float64 {
	return s.fewest(scope, compared, func(c *Cell) (int, int) { return c.Converted, c.Assigned })
}

// Units returns how many households, or else customers, were drawn for the arm that has fewer.
func (s *Sample) Units(scope Scope, compared Arms) float64 {
	return s.fewest(scope, compared, func(c *Cell) (int, int) {
		units := cmp.Or(c.Households, c.Assigned)
		return units, units
	})
}

// fewest returns the lower count of the two arms. A cell's weight is shared among its units, so pooled units
// weigh unequally, and they count for what they are worth (Kish's effective size).
func (s *Sample) fewest(scope Scope, compared Arms, count func(*Cell) (counted, among int)) float64 {
	var worth [2]float64
	for i, arm := range compared {
		var weights Moments
		for segment, weight := range s.Members(scope, compared) {
			if counted, among := count(&s.Cells[segment][arm]); counted > 0 {
				each := weight / float64(among)
				weights.merge(Moments{float64(counted) * each, float64(counted) * each * each})
			}
		}
		if weights.Squares > 0 {
			worth[i] = weights.Sum * weights.Sum / weights.Squares
		}
	}
	return math.Round(min(worth[0], worth[1]))
}
