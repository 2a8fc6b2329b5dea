package app_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"seglift/analysis/datafile"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
	"seglift/internal/drafts"
	"seglift/internal/imports"
	"seglift/internal/results"
	"seglift/internal/segments"
)

// respondersCSV is [shopCSV] with an age. Only those under 40 respond to tailoring in [shop.youngRespond].
func respondersCSV(n int) string {
	lines := []string{"customer_id,segment,age"}
	for i := range n {
		lines = append(lines, fmt.Sprintf("c%d,%s,%d", i, [2]string{"loyal", "lapsed"}[i%2], ageOf(i)))
	}
	return strings.Join(lines, "\n")
}

func ageOf(customer int) int { return 20 + customer%41 }

// youngRespond runs a test to the end of its window.
func youngRespond(s *Shop) string {
	test := s.Register(func(p *design.Plan) { p.ExtraCost = 3 })
	var buyers []string
	for _, row := range s.Assignments(test.ID) {
		var i int
		_, err := fmt.Sscanf(row["customer_id"], "c%d", &i)
		NoError(s.T, err)
		if i%11 == 0 || row["arm"] == "tailored" && ageOf(i) < 40 && i%11 < 5 {
			buyers = append(buyers, row["customer_id"])
		}
	}
	s.Clock.Set(WindowEnd)
	s.BuyUntil(WindowEnd.Add(-time.Hour), buyers...)
	return test.ID
}

func learnWith(s *Shop, request app.SegmentationRequest) *segments.Segmentation {
	s.T.Helper()
	started, err := s.StartSegmentation(s.T.Context(), request)
	NoError(s.T, err)
	return s.Await(s.T, started.ID)
}

func offered(s *segments.Segmentation, action design.Action) (customers int) {
	for _, segment := range s.Result.Segments {
		if segment.Action == string(action) {
			customers += segment.Size
		}
	}
	return customers
}

func TestLearningFromATestAndConfirmingIt(t *testing.T) {
	s, ctx := ShopOf(t, respondersCSV(4100)), t.Context()
	request := app.SegmentationRequest{ExperimentID: youngRespond(s)}
	_, err := s.StartSegmentation(ctx, request)
	WantRefusal(t, err, problem.Conflict, "still open")
	s.CloseTest(request.ExperimentID, results.Closing{ConfirmComplete: true})
	before := s.Readout(request.ExperimentID, 0)

	learnt := learnWith(s, request)
	Same(t, "what was learnt", []any{learnt.Failure, learnt.LearntFrom.ExperimentID}, []any{"", request.ExperimentID})
	if young := offered(learnt, design.Tailored); young < 1600 || young > 2400 {
		t.Errorf("%d get the offer, want about the 2,000 under 40", young)
	}
	request.MaxContacts = 500
	if capped := offered(learnWith(s, request), design.Tailored); capped == 0 || capped > 500 {
		t.Errorf("%d get the offer under a cap of 500", capped)
	}

	_, err = s.Segments.Rename(ctx, learnt.ID, map[string]string{learnt.Result.Segments[0].Name: "First"})
	NoError(t, err)
	_, err = s.Forget(ctx, []string{"c7"})
	NoError(t, err)
	members, err := s.Segments.Members(ctx, learnt.ID)
	NoError(t, err)
	scored, err := s.Segments.Score(ctx, learnt.ID, learnt.DatasetID, false)
	NoError(t, err)
	Same(t, "after erasure", []any{members.IDs.At(7), members.Names[0], scored.Labels[8:]}, []any{"", "First", members.Labels[8:]})

	next, err := s.Customers.Upload(ctx, customers.DatasetUpload{File: apptest.CSV(respondersCSV(4500)), Replaces: learnt.DatasetID})
	NoError(t, err)
	draft, err := s.ConfirmSegments(ctx, learnt.ID)
	NoError(t, err)
	refreshed, err := s.Segments.Get(ctx, draft.SegmentationID)
	NoError(t, err)
	Same(t, "the draft's customers", []any{refreshed.DatasetID, refreshed.LearntFrom}, []any{next.ID, learnt.LearntFrom})
	if first := draft.Plan.Segments[0]; first.Baseline < 0.05 || first.Baseline > 0.14 || first.ExpectedLift < 0.15 ||
		first.ExpectedLift > 0.42 {
		t.Errorf("the draft expects %+v, want a baseline near 0.09 and a lift a little under 0.36", first)
	}
	_, err = s.Drafts.Register(ctx, draft.ID)
	NoError(t, err)
	Same(t, "the original readout", s.Readout(request.ExperimentID, 0), before)

	draft.Plan.BuildsOn = []string{request.ExperimentID}
	err = s.Drafts.Check(ctx, drafts.Draft{SegmentationID: learnt.ID, Plan: draft.Plan})
	WantRefusal(t, err, problem.Invalid, "would flatter them")
	draft.Plan.SendAt, draft.Plan.BuildsOn = SendAt, nil
	err = s.Drafts.Check(ctx, drafts.Draft{SegmentationID: learnt.ID, Plan: draft.Plan})
	WantRefusal(t, err, problem.Invalid, "only a later test can confirm them")
}

func mailingImport(text string) imports.Request {
	plan := ShopPlan(func(p *design.Plan) {
		p.Name, p.Segments, p.ExtraCost = "mailing", []design.Segment{{Name: "all"}}, 3
		p.Variants = []design.Offer{{Name: "Mens E-Mail"}, {Name: "Womens E-Mail"}}
		p.Arms = design.Shares{Holdout: 1, Variants: map[design.Action]float64{"Mens E-Mail": 1, "Womens E-Mail": 1}}
	})
	columns := datafile.Columns{Arm: "segment", ArmNames: map[string]design.Action{"No E-Mail": design.Holdout}}
	return imports.Request{Plan: plan, File: apptest.CSV(text), Columns: columns}
}

func TestLearningFromAnImportsOwnColumns(t *testing.T) {
	s, ctx := NewShop(t, 20), t.Context()
	s.Clock.Set(WindowEnd)
	test, err := s.ImportExperiment(ctx, mailingImport(apptest.MailingCSV(6000)))
	NoError(t, err)
	request := app.SegmentationRequest{ExperimentID: test.ID}
	if leaking := learnWith(s, request); leaking.Status != segments.StatusFailed ||
		!strings.Contains(leaking.Failure, `"visit" gives the outcome away`) {
		t.Errorf("with outcomes among the columns, it is %s: %s", leaking.Status, leaking.Failure)
	}
	request.Features = []string{"recency", "history", "mens", "channel"}
	learnt := learnWith(s, request)
	Same(t, "the failure", learnt.Failure, "")
	if mens := offered(learnt, "Mens E-Mail"); mens < 2800 || mens > 3200 {
		t.Errorf("%d get the men's e-mail, want the half who bought men's wear", mens)
	}
	draft, err := s.ConfirmSegments(ctx, learnt.ID)
	NoError(t, err)
	NoError(t, s.Drafts.Check(ctx, drafts.Draft{SegmentationID: draft.SegmentationID, Plan: draft.Plan}))

	small, err := s.ImportExperiment(ctx, mailingImport(apptest.MailingCSV(600)))
	NoError(t, err)
	request.ExperimentID = small.ID
	if failure := learnWith(s, request).Failure; !strings.Contains(failure, "needs at least 100") {
		t.Errorf("a small test fails with %q", failure)
	}
}

func TestRequestsToLearnThatAreRefusedAtOnce(t *testing.T) {
	s, ctx := ShopOf(t, respondersCSV(2000)), t.Context()
	s.Clock.Set(WindowEnd)
	bare, err := s.ImportExperiment(ctx, ImportOf(ResultsCSV(2000)))
	NoError(t, err)
	lopsided := ImportOf(ResultsCSV(2000))
	lopsided.Plan.Arms.Generic = 3
	invalid, err := s.ImportExperiment(ctx, lopsided)
	NoError(t, err)
	early, late := s.Segmentation.DatasetID, s.UploadCSV(t, respondersCSV(2000)).ID

	for want, edit := range map[string]func(*app.SegmentationRequest){
		"import it again with more columns": func(r *app.SegmentationRequest) { r.DatasetID = "" },
		"after the send":                    func(r *app.SegmentationRequest) { r.DatasetID = late },
		"the test is invalid":               func(r *app.SegmentationRequest) { r.ExperimentID = invalid.ID },
		"settings of clustering":            func(r *app.SegmentationRequest) { r.K = 3 },
		"an amount above 0":                 func(r *app.SegmentationRequest) { r.Budget = -1 },
		"height":                            func(r *app.SegmentationRequest) { r.Features = []string{"height"} },
		"only a test shows":                 func(r *app.SegmentationRequest) { r.ExperimentID, r.Budget = "", 5 },
	} {
		request := app.SegmentationRequest{ExperimentID: bare.ID, Request: segments.Request{DatasetID: early}}
		edit(&request)
		if _, err := s.StartSegmentation(ctx, request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	Same(t, "with a list from before the send",
		learnWith(s, app.SegmentationRequest{ExperimentID: bare.ID, Request: segments.Request{DatasetID: early}}).Failure, "")
	_, err = s.ConfirmSegments(ctx, s.Segmentation.ID)
	WantRefusal(t, err, problem.Conflict, "was not learnt")
}
