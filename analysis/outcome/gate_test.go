package outcome_test

import (
	"slices"
	"testing"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

func TestEachEntrantHasTheirOwnWindow(t *testing.T) {
	plan := planOf("trigger: {event: cart, until: 2026-04-01}")
	plan.Window, plan.Segments[1].Name = design.Span{Days: 3}, design.Newcomers
	p, tailored := plan.Protocol(), randomize.Place(0, 0)
	ids := table.StringsOf("twice", "early", "late", "last", "dated", "never", "called", "elsewhere", "barred")
	frozen := &outcome.Enrolment{IDs: ids, Segments: make([]int32, ids.Len()), Placements: slices.Repeat([]randomize.Placement{tailored}, 9)}
	frozen.Placements[8] = randomize.LeftOut(randomize.Suppressed)

	var batch event.Batch
	for _, row := range [][]string{
		{"twice", "cart", "2026-03-20 10:00"}, {"twice", "Cart", "2026-03-10 10:00"}, {"twice", "purchase", "2026-03-20 11:00"},
		{"early", "cart", "2026-03-02 08:59"}, {"late", "cart", "2026-04-01 00:00"}, {"never", "purchase", "2026-03-10 10:00"},
		{"last", "cart", "2026-03-31 23:59"}, {"last", "purchase", "2026-04-03 23:58"},
		{"dated", "cart", "2026-03-10"}, {"dated", "purchase", "2026-03-10 08:00"},
		{"called", outcome.EntryEvent, "2026-03-10 10:00", "ours"}, {"called", "purchase", "2026-03-10 09:59"},
		{"elsewhere", outcome.EntryEvent, "2026-03-10 10:00", "theirs"}, {"barred", "cart", "2026-03-10 10:00"},
		{"new", "cart", "2026-03-11 10:00", "", "new@example.com"}, {"new@example.com", "purchase", "2026-03-12 10:00"},
	} {
		row = append(row, "", "")
		batch.Append(event.Event{Customer: row[0], Name: row[1], Time: must(event.ParseTime(row[2])), Experiment: row[3], Email: row[4]})
	}
	rules := outcome.Rules{Experiment: "ours"}
	gate := outcome.NewGate(p, frozen, rules)
	gate.Add(&batch)
	entered := frozen.Admit(p, gate.Entrants(func(string) randomize.Placement { return tailored }))
	collector := outcome.NewCollector(p, entered, rules)
	collector.Add(&batch)
	outcomes := must(collector.Outcomes(t.Context()))

	var entrants, buyers []string
	for row, placement := range entered.Placements {
		if placement.Enrolled() {
			entrants = append(entrants, entered.IDs.At(row))
		}
		if outcomes.Converted[row] {
			buyers = append(buyers, entered.IDs.At(row))
		}
	}
	if want := []string{"twice", "last", "dated", "called", "new"}; !slices.Equal(entrants, want) {
		t.Errorf("%v entered, want %v", entrants, want)
	}
	if want := []string{"last", "dated", "new"}; !slices.Equal(buyers, want) {
		t.Errorf("%v converted, want %v", buyers, want)
	}
	if frozen.Len() != 9 || frozen.Placements[1] != tailored {
		t.Error("admitting changed the frozen customers")
	}
}
