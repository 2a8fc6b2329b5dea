package imports_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/design"
	. "seglift/internal/app/shoptest"
	"seglift/internal/delivery"
	"seglift/internal/experiments"
	"seglift/internal/imports"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/table"
)

func TestImportingATestRunElsewhere(t *testing.T) {
	s, ctx := NewShop(t, 2000), t.Context()
	s.Clock.Set(WindowEnd)
	_, err := s.ImportExperiment(ctx, ImportOf(ResultsCSV(2000)+"\nc1,lapsed,Control,false"))
	WantRefusal(t, err, problem.Invalid, `"c1"`)
	Same(t, "experiments", CountRows(t, s.Service, "experiments"), 0)

	withSegments := ImportOf(strings.Replace(ResultsCSV(2000), "Segment", "Note", 1))
	withSegments.SegmentationID = s.Segmentation.ID
	for _, request := range []imports.Request{ImportOf(ResultsCSV(2000)), withSegments} {
		e, err := s.ImportExperiment(ctx, request)
		NoError(t, err)
		readout := s.Readout(e.ID, 0)
		Same(t, "the import", []any{e.State, readout.Retrospective, *readout.Segments[0].Lift, e.Segments[0].Arms[design.Tailored]},
			[]any{experiments.Closed, "it was randomized elsewhere", 0.4, 500})
		s.Verify(e.ID, 0)
		_, err = s.Rollouts.RollOut(ctx, e.ID, rollouts.Request{})
		NoError(t, err)
	}

	armsOnly, err := s.ImportExperiment(ctx, ImportOf(strings.Replace(ResultsCSV(2000), "Bought", "Note", 1)))
	NoError(t, err)
	s.LoyalWins(WindowEnd.Add(-time.Hour), s.Assignments(armsOnly.ID))
	Same(t, "read from events", *s.CloseTest(armsOnly.ID, results.Closing{}).Segments[0].Lift, 0.4)
}

func TestAnImportKeepsItsAddressesCovariatesAndSizes(t *testing.T) {
	s := NewShop(t, 200)
	s.Clock.Set(WindowEnd)
	rows := []string{"customer_id,email,group,age", "blank,,,"}
	var buyers []string
	for i := range 600 {
		rows = append(rows, fmt.Sprintf("x%d,x%[1]d@example.com,%d.0,%d", i, i%3, 20+i%47))
		if i%5 < 2 {
			buyers = append(buyers, fmt.Sprintf("x%d@example.com", i))
		}
	}
	request := ImportOf(strings.Join(rows, "\n"))
	request.Plan.Segments, request.Plan.Covariates = request.Plan.Segments[:1], []string{"age"}
	request.Columns.ArmNames = map[string]design.Action{"0": design.Generic, "1": design.Tailored, "2": ""}
	e, err := s.ImportExperiment(t.Context(), request)
	NoError(t, err)
	Same(t, "rows", e.Rows.SetAside,
		[]table.SetAside{{Reason: "with a blank arm", Rows: 1}, {Reason: "in no arm of a tested segment", Rows: 200}})

	s.BuyUntil(WindowEnd.Add(-time.Hour), buyers...)
	readout := s.CloseTest(e.ID, results.Closing{})
	converted, _ := Totals(readout)
	Same(t, "converted, customers and adjusted",
		[]any{converted, readout.Pooled.Customers, readout.Pooled.Unadjusted != nil}, []any{160, 600, true})
	s.Verify(e.ID, 0)
}

func TestAnArchivedImportHoldsNoCustomers(t *testing.T) {
	s, ctx := NewShop(t, 400), t.Context()
	mistake, err := s.ImportExperiment(ctx, ImportOf(strings.Replace(ResultsCSV(200), "Bought", "Note", 1)))
	NoError(t, err)
	enrolled := func() int {
		test := s.Register()
		_, err := s.Imports.Archive(ctx, test.ID)
		WantRefusal(t, err, problem.Conflict, "was not imported")
		_, err = s.CancelExperiment(ctx, test.ID, "only counted")
		NoError(t, err)
		customers := 0
		for _, tally := range test.Segments {
			for _, size := range tally.Arms {
				customers += size
			}
		}
		return customers
	}
	Same(t, "beside the import", enrolled(), 200)
	_, err = s.Imports.Archive(ctx, mistake.ID)
	NoError(t, err)
	Same(t, "once it is archived", enrolled(), 400)
	Same(t, "its assignments, which stay on record", len(s.Assignments(mistake.ID)), 200)

	test := s.Register()
	s.Clock.Set(SendAt.Add(time.Hour))
	told, err := s.Delivery.LookUpInSlot(ctx, delivery.Send{Slot: test.Plan.SlotName()}, "c1")
	NoError(t, err)
	Same(t, "who serves the slot", told.ExperimentID, test.ID)
}
