package audit

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

// entriesFile lists who entered a triggered test. Its assignments say only which arm each frozen customer would enter,
// and its outcomes have a further row for each newcomer, in this order.
const entriesFile = "entries.csv"

func (b *Bundle) writeEntries(w io.Writer) error {
	protocol, out := b.Plan.Protocol(), table.NewWriter(w, "row", "customer_id", "segments_row", "arm", "entered_at")
	for i, e := range b.Entrants {
		out.Int(i + 1)
		if e.Row == outcome.NoRow {
			out.Text(e.ID)
			out.Text("")
		} else {
			out.Text(b.Customers.IDs.At(int(e.Row)))
			out.Int(int(e.Row) + 1)
		}
		out.Text(protocol.Action(e.Placement.Arm()).String())
		out.Text(time.UnixMicro(e.At).UTC().Format(time.RFC3339Nano))
		out.EndRow()
	}
	return out.Flush()
}

// analysed returns the customers as a readout has them: in a triggered test, with only its entrants enrolled.
func analysed(p *design.Protocol, c randomize.Customers, a *randomize.Assignments, entrants []outcome.Entrant) *outcome.Enrolment {
	enrolment := outcome.NewEnrolment(p, c, a)
	if p.IsTriggered() {
		return enrolment.Admit(p, entrants)
	}
	return enrolment
}

// checkEntries finds out whether each entrant entered once, in time, and into the arm that the seed gives them.
func (v *verifier) checkEntries(ctx context.Context) (Status, string, error) {
	if v.assignments == nil {
		return NotChecked, needsEarlier, nil
	}
	s, err := readSheet(ctx, v.files, entriesFile, "segments_row", "arm", "entered_at")
	if err != nil {
		return "", "", err
	}
	if repeats := table.NewIndex(s.ids).Repeats(); len(repeats) > 0 {
		return Altered, fmt.Sprintf("customer %q is in %s twice", s.ids.At(repeats[0].Row), entriesFile), nil
	}
	p := v.plan.Amended(v.amendments).Protocol()
	reader := entryReader{v, p, s, s.column("segments_row"), table.NewIndex(v.customers.IDs), randomize.NewcomerDraw(p, v.manifest.Seed)}
	entrants, erased := []outcome.Entrant{}, 0
	for row := range s.ids.Len() {
		e, fault := reader.read(row)
		if fault != "" {
			return "", "", problem.Invalid.Errorf("customer %q (row %d of %s) %s", s.ids.At(row), row+1, entriesFile, fault)
		}
		if e.Row == outcome.NoRow && e.ID == "" {
			erased++
		}
		entrants = append(entrants, e)
	}
	v.entrants, v.erased = entrants, v.erased+erased
	message := human.Quantity(len(entrants), "customer") + " entered in time, each once and into the arm that the seed gives"
	if erased > 0 {
		return Erased, message + ", apart from " + human.Quantity(erased, "erased newcomer") + ", whose arms are as recorded", nil
	}
	return Intact, message, nil
}

type entryReader struct {
	*verifier
	protocol   *design.Protocol
	sheet      *sheet
	frozenRows []float64
	frozen     *table.Index
	draw       func(id string) randomize.Placement
}

// read returns an entrant, or what is wrong with their row.
func (r entryReader) read(row int) (e outcome.Entrant, fault string) {
	id, arm := r.sheet.ids.At(row), r.protocol.ArmNamed(design.Action(r.sheet.text["arm"].At(row)))
	at, err := time.Parse(time.RFC3339Nano, r.sheet.text["entered_at"].At(row))
	if err != nil || !r.protocol.Entries().Contains(at) {
		return e, "did not enter while the entries were open"
	}
	e = outcome.Entrant{Row: outcome.NoRow, At: at.UnixMicro()}
	switch number := r.frozenRows[row]; {
	case isOrdinal(number, len(r.customers.Labels)) && r.customers.IDs.At(int(number)-1) == id:
		e.Row, e.Placement = int32(number)-1, r.assignments.Placements[int(number)-1]
	case !math.IsNaN(number):
		return e, "is not the customer in that row of " + segmentsFile
	case id != "":
		if _, isFrozen := r.frozen.Find(id); isFrozen {
			return e, "is one of the frozen customers, and no newcomer"
		}
		e.ID, e.Placement = id, r.draw(id)
	case r.protocol.TakesNewcomers() && r.protocol.Segments[r.protocol.SegmentIndex(design.Newcomers)].Uses(arm):
		e.Placement = randomize.Place(arm, 0)
	}
	if !e.Placement.Enrolled() || e.Placement.Arm() != arm {
		return e, "is not in the arm that the seed gives"
	}
	return e, ""
}
