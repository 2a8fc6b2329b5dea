//go:build services

package warehouse

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

// triggersIn gives most of a log's customers a few triggers, near the edges of the entries and near their own events.
func triggersIn(rows [][]string, p *design.Protocol, layout string, seed uint64) (triggers [][]string) {
	random := rand.New(rand.NewPCG(seed, 3))
	for _, row := range rows {
		near := []time.Time{p.Entries().Start, p.Entries().End, must(time.ParseInLocation(layout, row[1], p.Location()))}[random.IntN(3)]
		at := near.Add([]time.Duration{0, -time.Second, time.Second, -72 * time.Hour, -30 * time.Hour}[random.IntN(5)])
		if row[0] != "" && random.IntN(2) == 0 {
			triggers = append(triggers, slices.Concat([]string{row[0], at.Format(layout), "Cart_Abandoned"}, row[3:]))
		}
	}
	return triggers
}

func TestEachWindowRunsFromTheFirstTriggerAsInAFile(t *testing.T) {
	const customers = 300
	ids := new(table.Strings)
	for i := range customers - 50 { // the rest are newcomers
		ids.Append(fmt.Sprintf("c%d@x.com", i))
	}
	plan := planOf("time_zone: America/New_York", "trigger: {event: cart abandoned, until: 2026-03-20 09:00}")
	plan.Window, plan.Segments = design.Span{Days: 3}, append(plan.Segments, design.Segment{Name: design.Newcomers})
	test := Test{plan.Protocol(), outcome.Rules{Experiment: "exp_1"}, time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)}
	assigned := enrolmentOf(test.Protocol, ids)
	admit := func(batches []*event.Batch) *outcome.Enrolment {
		gate := outcome.NewGate(test.Protocol, assigned, test.Rules)
		for _, batch := range batches {
			gate.Add(batch)
		}
		return assigned.Admit(test.Protocol, gate.Entrants(randomize.NewcomerDraw(test.Protocol, "seed")))
	}
	layouts := map[string]string{"TIMESTAMP WITH TIME ZONE": "2006-01-02 15:04:05-07:00", "TIMESTAMP": time.DateTime, "DATE": time.DateOnly}
	onEachEngine(t, func(t *testing.T, c *Connection) {
		for timeType, layout := range layouts {
			rows := messyLog(test.Protocol, customers, layout, 0)
			triggers := triggersIn(rows, test.Protocol, layout, 0)
			var written event.Batch
			for _, row := range triggers {
				written.Append(event.Event{Customer: row[0], Email: row[11], Name: row[2], Time: must(event.ParseTime(row[1]))})
			}
			rows = append(rows, triggers...)
			wantIn := admit([]*event.Batch{&written})
			want := fromFile(t, test, wantIn, rows, logColumns)

			f := must(c.Totals(t.Context(), "shop", test, "SELECT * FROM "+createTable(t, c, valuesOf(rows, timeType))))
			var gotIn *outcome.Enrolment
			got := must(test.OutcomesAfter(t.Context(), f, func(events []*event.Batch) (*outcome.Enrolment, error) {
				gotIn = admit(events)
				return gotIn, nil
			}))
			f.Close()
			diff := cmp.Diff(wantIn.Entrants, gotIn.Entrants) + cmp.Diff(want.Log.Days, got.Log.Days) +
				cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9), cmpopts.IgnoreFields(outcome.Outcomes{}, "Log"))
			if diff != "" || !slices.Contains(got.Converted, true) || gotIn.Len() == assigned.Len() {
				t.Errorf("with times of %s, %d entered:\n%s", timeType, len(gotIn.Entrants), diff)
			}
		}
	})
}
