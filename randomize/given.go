package randomize

import "seglift/design"

// Given takes placements that were made elsewhere, and tallies them. segments holds each row's index in the protocol's.
// Where a segment's stated size exceeds its enrolled customers, the others count as not sampled.
func Given(p *design.Protocol, segments []int32, placements []Placement, households []int32) *Assignments {
	enrolled, totals := make([][design.MaxArms]int, len(p.Segments)), make([]int, len(p.Segments))
	for row, placement := range placements {
		if placement.Enrolled() {
			enrolled[segments[row]][placement.Arm()]++
			totals[segments[row]]++
		}
	}
	given := &Assignments{Placements: placements, Households: households}
	for i, s := range p.Segments {
		eligible := max(s.Size, totals[i])
		given.Segments = append(given.Segments, Tally{
			Name: s.Name, Eligible: eligible, NotSampled: eligible - totals[i], Arms: armCounts(p, enrolled[i][:]), Planned: ArmCounts{},
		})
	}
	return given
}
