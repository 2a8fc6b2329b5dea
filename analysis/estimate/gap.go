package estimate

import "seglift/design"

// Variance is that of a measure among one arm's customers in some segments.
func (s *Sample) Variance(m Measure, segments []int, arm int) float64 {
	var total Cell
	for _, segment := range segments {
		total.Merge(&s.Cells[segment][arm])
	}
	return m.moments(&total, design.Economics{}).variance(total.Assigned)
}

// Gap compares two arms for a health check, weighting segments by the customers that they have in those arms.
// at gives the sample in which each segment is taken.
func Gap(m Measure, segments []int, compared Arms, at func(segment int) *Sample) Estimate {
	first := at(segments[0])
	if len(segments) == 1 {
		return first.single(first.Pair(m, segments[0], compared))
	}
	pairs, sizes := make([]Pair, len(first.Cells)), make([]int, len(first.Cells))
	empty := true
	for _, segment := range segments {
		pairs[segment] = at(segment).Pair(m, segment, compared)
		if !pairs[segment].Empty {
			cells := at(segment).Cells[segment]
			sizes[segment], empty = cells[compared[0]].Assigned+cells[compared[1]].Assigned, false
		}
	}
	if empty {
		return Estimate{Empty: true}
	}
	return first.pool(pairs, Shares(sizes), compared, first.fits[m])
}
