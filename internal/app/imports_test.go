package app_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"seglift/analysis/datafile"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/app/apptest"
	"seglift/internal/delivery"
	"seglift/internal/experiments"
	"seglift/internal/imports"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/table"
)

// resultsCSV returns a test run elsewhere, in which Promo converts at 50% among the loyal and everyone else at 10%.
func resultsCSV(n int) string {
	lines := []string{"Customer ID,Segment,Group,Bought"}
	for i := range n {
		promo, bought := i/2%2 == 0, i/4%10 == 0
		if promo && i%2 == 0 {
			bought = i/4%2 == 0
		}
		lines = append(lines, fmt.Sprintf("c%d,%s,%s,%t", i, [2]string{"loyal", "lapsed"}[i%2], map[bool]string{true: "Promo", false: "Control"}[promo], bought))
	}
	return strings.Join(lines, "\n")
}

func importOf(text string) imports.Request {
	return imports.Request{
		Plan: shopPlan(func(p *design.Plan) { p.Arms = design.Shares{Tailored: 1, Generic: 1} }), File: apptest.CSV(text),
		Columns: datafile.Columns{ArmNames: map[string]design.Action{"Promo": design.Tailored, "Control": design.Generic}},
	}
}

func TestImportingATestRunElsewhere(t *testing.T) {
	s, ctx := newShop(t, 2000), t.Context()
	s.Clock.Set(windowEnd)
	_, err := s.ImportExperiment(ctx, importOf(resultsCSV(2000)+"\nc1,lapsed,Control,false"))
	wantRefusal(t, err, problem.Invalid, `"c1"`)
	same(t, "experiments", countRows(t, s.Service, "experiments"), 0)

	withSegments := importOf(strings.Replace(resultsCSV(2000), "Segment", "Note", 1))
	withSegments.SegmentationID = s.segmentation.ID
	for _, request := range []imports.Request{importOf(resultsCSV(2000)), withSegments} {
		e, err := s.ImportExperiment(ctx, request)
		noError(t, err)
		readout := s.readout(e.ID, 0)
		same(t, "the import", []any{e.State, readout.Retrospective, *readout.Segments[0].Lift, e.Segments[0].Arms[design.Tailored]}, []any{experiments.Closed, "it was randomized elsewhere", 0.4, 500})
		s.verify(e.ID, 0)
		_, err = s.Rollouts.RollOut(ctx, e.ID, rollouts.Request{})
		noError(t, err)
	}

	armsOnly, err := s.ImportExperiment(ctx, importOf(strings.Replace(resultsCSV(2000), "Bought", "Note", 1)))
	noError(t, err)
	s.loyalWins(windowEnd.Add(-time.Hour), s.assignments(armsOnly.ID))
	same(t, "read from events", *s.close(armsOnly.ID, results.Closing{}).Segments[0].Lift, 0.4)
}

func TestAnImportKeepsItsAddressesCovariatesAndSizes(t *testing.T) {
	s := newShop(t, 200)
	s.Clock.Set(windowEnd)
	rows := []string{"customer_id,email,group,age", "blank,,,"}
	var buyers []string
	for i := range 600 {
		rows = append(rows, fmt.Sprintf("x%d,x%[1]d@example.com,%d.0,%d", i, i%3, 20+i%47))
		if i%5 < 2 {
			buyers = append(buyers, fmt.Sprintf("x%d@example.com", i))
		}
	}
	request := importOf(strings.Join(rows, "\n"))
	request.Plan.Segments, request.Plan.Covariates = request.Plan.Segments[:1], []string{"age"}
	request.Columns.ArmNames = map[string]design.Action{"0": design.Generic, "1": design.Tailored, "2": ""}
	e, err := s.ImportExperiment(t.Context(), request)
	noError(t, err)
	same(t, "rows", e.Rows.SetAside, []table.SetAside{{Reason: "with a blank arm", Rows: 1}, {Reason: "in no arm of a tested segment", Rows: 200}})

	s.buyUntil(windowEnd.Add(-time.Hour), buyers...)
	readout := s.close(e.ID, results.Closing{})
	converted, _ := totals(readout)
	same(t, "converted, customers and adjusted", []any{converted, readout.Pooled.Customers, readout.Pooled.Unadjusted != nil}, []any{160, 600, true})
	s.verify(e.ID, 0)
}

func TestAnArchivedImportHoldsNoCustomers(t *testing.T) {
	s, ctx := newShop(t, 400), t.Context()
	mistake, err := s.ImportExperiment(ctx, importOf(strings.Replace(resultsCSV(200), "Bought", "Note", 1)))
	noError(t, err)
	enrolled := func() int {
		test := s.register()
		_, err := s.Imports.Archive(ctx, test.ID)
		wantRefusal(t, err, problem.Conflict, "was not imported")
		_, err = s.CancelExperiment(ctx, test.ID, "only counted")
		noError(t, err)
		customers := 0
		for _, tally := range test.Segments {
			for _, size := range tally.Arms {
				customers += size
			}
		}
		return customers
	}
	same(t, "beside the import", enrolled(), 200)
	_, err = s.Imports.Archive(ctx, mistake.ID)
	noError(t, err)
	same(t, "once it is archived", enrolled(), 400)
	same(t, "its assignments, which stay on record", len(s.assignments(mistake.ID)), 200)

	test := s.register()
	s.Clock.Set(sendAt.Add(time.Hour))
	told, err := s.Delivery.LookUpInSlot(ctx, delivery.Send{Slot: test.Plan.SlotName()}, "c1")
	noError(t, err)
	same(t, "who serves the slot", told.ExperimentID, test.ID)
}
