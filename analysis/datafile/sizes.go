package datafile

import (
	"seglift/design"
	"seglift/randomize"
)

// FillSizes gives the segments that have no size in a plan the sizes that a file showed, which may be nil.
// A group that is left out of the comparison is still part of its segment, and a roll-out would reach it.
func FillSizes(p *design.Plan, sizes []int) {
	for i, size := range sizes {
		if segment := &p.Segments[i]; segment.Size == 0 && segment.PerArm == 0 {
			segment.Size = size
		}
	}
}

// sizes counts the customers that a file gives each segment, in an arm or in a group that is left out.
type sizes struct {
	customers   []int
	someLeftOut bool
}

func newSizes(p *design.Protocol) *sizes { return &sizes{customers: make([]int, len(p.Segments))} }

func (s *sizes) add(segment int32, placement randomize.Placement, customers int) {
	if segment >= 0 && placement != noArm {
		s.customers[segment] += customers
		s.someLeftOut = s.someLeftOut || !placement.Enrolled()
	}
}

// beyondEnrolled returns the sizes, or nil if they are only the numbers enrolled.
func (s *sizes) beyondEnrolled() []int {
	if !s.someLeftOut {
		return nil
	}
	return s.customers
}
