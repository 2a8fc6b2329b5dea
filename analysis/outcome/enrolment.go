package outcome

import (
	"fmt"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

// Enrolment is the customers of a test, and who was assigned what. Rows that are not enrolled are carried along and not analysed.
type Enrolment struct {
	// IDs are needed only to match events. An erased customer's is blank, and they stay in their arm.
	IDs *table.Strings
	// Index finds IDs. If it is nil, a [Collector] builds one.
	Index *table.Index
	// Aliases are further keys by which events find a row. It may be nil.
	Aliases *Aliases
	// Segments index the plan's, and are -1 outside them.
	Segments   []int32
	Placements []randomize.Placement
	// Households holds the row of each row's lead, as [randomize.Assignments] does. It is nil without households.
	// The enrolled members of a household share their arm and wave.
	Households []int32
	// Entrants are those whom a triggered test has admitted, and entered holds when each of their rows did. See [Enrolment.Admit].
	Entrants []Entrant
	entered  []int64
	// Past is the part of the pre-period that is known already. It may be nil.
	Past *Past
	// Sizes counts each segment's customers, if a file lists some of them in a group that the plan leaves out.
	Sizes []int
	// Report is that of the file from which the enrolment was read, if it was.
	Report table.Report
}

// NewEnrolment returns the enrolment of a split.
func NewEnrolment(p *design.Protocol, c randomize.Customers, a *randomize.Assignments) *Enrolment {
	return &Enrolment{IDs: c.IDs, Segments: PlanSegments(p, c), Placements: a.Placements, Households: a.Households}
}

// PlanSegments returns the position in the plan of each customer's segment, or -1.
func PlanSegments(p *design.Protocol, c randomize.Customers) []int32 {
	byLabel := c.SegmentsIn(p)
	return mapped(c.Labels, func(label int32) int32 { return int32(byLabel[label]) })
}

// Len returns the number of rows.
func (r *Enrolment) Len() int { return len(r.Placements) }

// Household returns the row of a row's lead. Without households, everyone leads themselves.
func (r *Enrolment) Household(row int) int {
	if r.Households == nil {
		return row
	}
	return int(r.Households[row])
}

// MatchesNobody refuses a file, none of whose ids is among ours. Other says whose ours are.
func MatchesNobody(file string, theirs *table.Strings, other string, ours *table.Strings) error {
	return problem.Invalid.Errorf("%s matches no customer: its ids are like %s, while those of %s are like %s; "+
		"use the same kind of id on both sides, or choose the column that has it",
		file, quoted(examples(theirs)), other, quoted(examples(ours)))
}

// shownIDs is how many ids a message gives as examples.
const shownIDs = 3

func examples(ids *table.Strings) (some []string) {
	for row := 0; row < ids.Len() && len(some) < shownIDs; row++ {
		if id := ids.At(row); id != "" {
			some = append(some, id)
		}
	}
	return some
}

func quoted(texts []string) string {
	return human.List(mapped(texts, func(text string) string { return fmt.Sprintf("%.60q", text) }), "and")
}
