package outcome

import (
	"slices"
	"time"

	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

// Entrant is a customer who entered an arm of a triggered test.
type Entrant struct {
	// Row is their row among the frozen customers, or [NoRow] for a newcomer.
	Row int32
	// ID and Address are set only for a newcomer, and are blank once that person is erased.
	ID, Address string
	Placement   randomize.Placement
	// At is the time of their first trigger, in microseconds.
	At int64
}

// NoRow is the row of an entrant who is not among the frozen customers.
const NoRow = -1

// Admit returns a triggered test's enrolment, given the one that holds the arm which each frozen customer would enter.
// The frozen customers keep their rows, and the newcomers follow in their order. Only the entrants are enrolled.
func (r *Enrolment) Admit(p *design.Protocol, entrants []Entrant) *Enrolment {
	in := *r
	in.Sizes, in.Entrants, in.entered = nil, entrants, make([]int64, r.Len())
	in.Placements = slices.Repeat([]randomize.Placement{randomize.Absent}, r.Len())
	var newcomers []Entrant
	for _, e := range entrants {
		if e.Row == NoRow {
			newcomers = append(newcomers, e)
		} else {
			in.Placements[e.Row], in.entered[e.Row] = e.Placement, e.At
		}
	}
	if newcomers != nil {
		in.addNewcomers(int32(p.SegmentIndex(design.Newcomers)), newcomers)
	}
	return &in
}

// EnteredAt returns when an enrolled row entered a triggered test.
func (r *Enrolment) EnteredAt(row int) time.Time { return time.UnixMicro(r.entered[row]) }

// addNewcomers makes new slices of the columns that r shares with the frozen customers' enrolment.
func (r *Enrolment) addNewcomers(segment int32, newcomers []Entrant) {
	var ids, addresses table.Strings
	var rows []int32
	for _, e := range newcomers {
		ids.Append(e.ID)
		addresses.Append(e.Address)
		rows = append(rows, int32(r.Len()))
		r.Placements, r.entered = append(r.Placements, e.Placement), append(r.entered, e.At)
	}
	r.IDs = table.Concat(r.IDs, &ids)
	r.Index, r.Aliases = table.NewIndex(r.IDs), r.Aliases.With(&addresses, rows)
	r.Segments = slices.Concat(r.Segments, slices.Repeat([]int32{segment}, len(rows)))
	if r.Households != nil {
		r.Households = slices.Concat(r.Households, rows)
	}
	r.Past = r.Past.Extended(r.Len())
}
