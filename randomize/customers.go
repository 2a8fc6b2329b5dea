package randomize

import (
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/table"
)

// Customers are the frozen segments, by row, and what is known of each row at registration.
type Customers struct {
	// IDs are unique and follow [table.ID]. An erased customer's is blank.
	IDs *table.Strings
	// Labels index Names.
	Labels []int32
	Names  []string

	// Households holds household ids, or is nil if customers are randomized one by one.
	// A customer whose household id is blank lives alone.
	Households *table.Strings
	// Suppressed marks those who must not be contacted. It may be nil.
	Suppressed []bool
	// OtherTest marks those who are in another test during this one's window. It may be nil.
	OtherTest []bool
	// GlobalHoldout marks the members of the global holdout. Unlike the others, they bar nobody else in their household. It may be nil.
	GlobalHoldout []bool
	// SharedAddress marks those whose mail would reach someone who is held out. It plays no part in the split, and may be nil.
	SharedAddress []bool
	// Draws, unless nil, is where [Hash] keeps each row's draw for a later call with the same seed. It starts as zeros.
	Draws []float64
}

// SegmentsIn returns each label's index in the protocol's segments, or -1.
func (c Customers) SegmentsIn(p *design.Protocol) []int {
	segments := make([]int, len(c.Names))
	for label, name := range c.Names {
		segments[label] = p.SegmentIndex(name)
	}
	return segments
}

// unit returns the id that is hashed for a row.
func (c Customers) unit(row int) string {
	if c.Households != nil {
		if household := c.Households.At(row); household != "" {
			return household
		}
	}
	return c.IDs.At(row)
}

// standing is a row's own placement before any draw.
func (c Customers) standing(row int) Placement {
	switch {
	case c.IDs.At(row) == "":
		return Absent
	case c.Suppressed != nil && c.Suppressed[row]:
		return suppressed
	case c.OtherTest != nil && c.OtherTest[row]:
		return otherTest
	case c.GlobalHoldout != nil && c.GlobalHoldout[row]:
		return globalHoldout
	default:
		return notSampled
	}
}

// Leads returns, for each row, the row of its household's lead: the member with the smallest id.
// Only rows for which member is true belong to a household; the others lead themselves.
// Without households, it returns nil.
func (c Customers) Leads(member func(row int) bool) []int32 {
	return c.leads(c.householdKeys(), member)
}

// householdKeys numbers each row's household by the first row that is in it.
func (c Customers) householdKeys() []int32 {
	if c.Households == nil {
		return nil
	}
	keys := table.NewIndex(c.Households).Rows(c.Households)
	for row, key := range keys {
		if key < 0 {
			keys[row] = int32(row)
		}
	}
	return keys
}

// checkHouseholds refuses a household so large that it alone would sway an arm. Its id is nearly always a placeholder.
func (c Customers) checkHouseholds(keys []int32) error {
	most := int32(max(50, len(keys)/50))
	members := make([]int32, len(keys))
	for _, key := range keys {
		members[key]++
	}
	if key := slices.IndexFunc(members, func(n int32) bool { return n > most }); key >= 0 {
		return problem.Fieldf("household", "%s share the household id %q, too many to randomize as one; "+
			"leave it blank for those whose household is unknown, or name another column",
			human.Quantity(members[key], "customer"), c.Households.At(key))
	}
	return nil
}

func (c Customers) leads(keys []int32, member func(row int) bool) []int32 {
	if keys == nil {
		return nil
	}
	smallest := make([]int32, len(keys)) // by key: the lead's row plus one
	for row, key := range keys {
		if member(row) && (smallest[key] == 0 || c.IDs.At(row) < c.IDs.At(int(smallest[key]-1))) {
			smallest[key] = int32(row) + 1
		}
	}
	leads := make([]int32, len(keys))
	for row, key := range keys {
		leads[row] = int32(row)
		if member(row) {
			leads[row] = smallest[key] - 1
		}
	}
	return leads
}

// pool is the customers on their way from eligibility to arms.
type pool struct {
	Customers
	protocol   *design.Protocol
	segments   []int // by label
	placements []Placement
	leadOf     []int32 // nil without households
}

// newPool leaves out those who may not be enrolled, with their whole households. The rest are not sampled yet.
func newPool(p *design.Protocol, c Customers) (*pool, error) {
	if err := p.CheckSegments(c.Names); err != nil {
		return nil, err
	}
	pl := &pool{Customers: c, protocol: p, segments: c.SegmentsIn(p), placements: make([]Placement, len(c.Labels))}
	for row := range pl.placements {
		pl.placements[row] = c.standing(row)
	}
	keys := c.householdKeys()
	if err := c.checkHouseholds(keys); err != nil {
		return nil, err
	}
	barred := make([]Placement, len(keys)) // by key
	for row, key := range keys {
		if own := pl.placements[row]; own == suppressed || own == otherTest && barred[key] == Absent {
			barred[key] = own
		}
	}
	for row, key := range keys {
		if pl.placements[row] == notSampled && barred[key] != Absent {
			pl.placements[row] = barred[key]
		}
	}
	pl.leadOf = c.leads(keys, pl.eligible)
	return pl, nil
}

func (pl *pool) segment(row int) int { return pl.segments[pl.Labels[row]] }

func (pl *pool) eligible(row int) bool {
	placement := pl.placements[row]
	return (placement == notSampled || placement.Enrolled()) && pl.segment(row) >= 0
}

// isUnit reports whether the row stands for something that is randomized: itself, or its household.
func (pl *pool) isUnit(row int) bool {
	return pl.eligible(row) && (pl.leadOf == nil || int(pl.leadOf[row]) == row)
}

// Count returns the eligible customers of each of the plan's segments, for [forecast.New].
func Count(p *design.Protocol, c Customers) ([]design.Headcount, error) {
	pl, err := newPool(p, c)
	if err != nil {
		return nil, err
	}
	headcounts := make([]design.Headcount, len(p.Segments))
	units, customers := pl.sizes()
	crowding := pl.crowding()
	for segment := range headcounts {
		headcounts[segment].Customers = customers[segment]
		if crowding != nil && customers[segment] > 0 {
			headcounts[segment].Households = units[segment]
			headcounts[segment].Crowding = float64(crowding[segment]) / float64(customers[segment])
		}
	}
	pl.countDrawnElsewhere(headcounts)
	return headcounts, nil
}

// countDrawnElsewhere fills in DrawnIn, for the segments that have customers whose household is led from another.
func (pl *pool) countDrawnElsewhere(headcounts []design.Headcount) {
	for row, lead := range pl.leadOf {
		own, drawnIn := pl.segment(row), pl.segment(int(lead))
		if !pl.eligible(row) || own == drawnIn {
			continue
		}
		counted := &headcounts[own]
		if counted.DrawnIn == nil {
			counted.DrawnIn = map[int]int{own: counted.Customers}
		}
		counted.DrawnIn[drawnIn]++
		counted.DrawnIn[own]--
		if counted.DrawnIn[own] == 0 {
			delete(counted.DrawnIn, own)
		}
	}
}

// CountLeftOut counts the customers of the plan's segments who may not be enrolled, with their whole households, by the reason.
func CountLeftOut(p *design.Protocol, c Customers) (Tally, error) {
	pl, err := newPool(p, c)
	if err != nil {
		return Tally{}, err
	}
	return pl.leftOut(), nil
}

// sizes counts the eligible by segment.
func (pl *pool) sizes() (units, customers []int) {
	units, customers = make([]int, len(pl.protocol.Segments)), make([]int, len(pl.protocol.Segments))
	for row := range pl.placements {
		if pl.eligible(row) {
			customers[pl.segment(row)]++
			if pl.isUnit(row) {
				units[pl.segment(row)]++
			}
		}
	}
	return units, customers
}

// crowding sums, for each segment, the squares of how many members each household has there.
func (pl *pool) crowding() []int {
	if pl.leadOf == nil {
		return nil
	}
	// Each household becomes a chain that starts at its lead. Links are rows plus one, so that zero ends it.
	next := make([]int32, len(pl.leadOf))
	for row, lead := range pl.leadOf {
		if int(lead) != row {
			next[row], next[lead] = next[lead], int32(row)+1
		}
	}
	squares, members := make([]int, len(pl.protocol.Segments)), make([]int, len(pl.protocol.Segments))
	for lead := range pl.leadOf {
		if !pl.isUnit(lead) {
			continue
		}
		for row := lead; row >= 0; row = int(next[row]) - 1 {
			members[pl.segment(row)]++
		}
		for row := lead; row >= 0; row = int(next[row]) - 1 {
			segment := pl.segment(row)
			squares[segment] += members[segment] * members[segment]
			members[segment] = 0
		}
	}
	return squares
}
