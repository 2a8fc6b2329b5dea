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
func (s *shop) youngRespond() string {
	test := s.register(func(p *design.Plan) { p.ExtraCost = 3 })
	var buyers []string
	for _, row := range s.assignments(test.ID) {
		var i int
		_, err := fmt.Sscanf(row["customer_id"], "c%d", &i)
		noError(s.t, err)
		if i%11 == 0 || row["arm"] == "tailored" && ageOf(i) < 40 && i%11 < 5 {
			buyers = append(buyers, row["customer_id"])
		}
	}
	s.Clock.Set(windowEnd)
	s.buyUntil(windowEnd.Add(-time.Hour), buyers...)
	return test.ID
}

func (s *shop) learn(request app.SegmentationRequest) *segments.Segmentation {
	s.t.Helper()
	started, err := s.StartSegmentation(s.t.Context(), request)
	noError(s.t, err)
	return s.Await(s.t, started.ID)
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
	s, ctx := shopOf(t, respondersCSV(4100)), t.Context()
	request := app.SegmentationRequest{ExperimentID: s.youngRespond()}
	_, err := s.StartSegmentation(ctx, request)
	wantRefusal(t, err, problem.Conflict, "still open")
	s.close(request.ExperimentID, results.Closing{ConfirmComplete: true})
	before := s.readout(request.ExperimentID, 0)

	learnt := s.learn(request)
	same(t, "what was learnt", []any{learnt.Failure, learnt.LearntFrom.ExperimentID}, []any{"", request.ExperimentID})
	if young := offered(learnt, design.Tailored); young < 1600 || young > 2400 {
		t.Errorf("%d get the offer, want about the 2,000 under 40", young)
	}
	request.MaxContacts = 500
	if capped := offered(s.learn(request), design.Tailored); capped == 0 || capped > 500 {
		t.Errorf("%d get the offer under a cap of 500", capped)
	}

	_, err = s.Segments.Rename(ctx, learnt.ID, map[string]string{learnt.Result.Segments[0].Name: "First"})
	noError(t, err)
	_, err = s.Forget(ctx, []string{"c7"})
	noError(t, err)
	members, err := s.Segments.Members(ctx, learnt.ID)
	noError(t, err)
	scored, err := s.Segments.Score(ctx, learnt.ID, learnt.DatasetID, false)
	noError(t, err)
	same(t, "after erasure", []any{members.IDs.At(7), members.Names[0], scored.Labels[8:]}, []any{"", "First", members.Labels[8:]})

	next, err := s.Customers.Upload(ctx, customers.DatasetUpload{File: apptest.CSV(respondersCSV(4500)), Replaces: learnt.DatasetID})
	noError(t, err)
	draft, err := s.ConfirmSegments(ctx, learnt.ID)
	noError(t, err)
	refreshed, err := s.Segments.Get(ctx, draft.SegmentationID)
	noError(t, err)
	same(t, "the draft's customers", []any{refreshed.DatasetID, refreshed.LearntFrom}, []any{next.ID, learnt.LearntFrom})
	if first := draft.Plan.Segments[0]; first.Baseline < 0.05 || first.Baseline > 0.14 || first.ExpectedLift < 0.15 || first.ExpectedLift > 0.42 {
		t.Errorf("the draft expects %+v, want a baseline near 0.09 and a lift a little under 0.36", first)
	}
	_, err = s.Drafts.Register(ctx, draft.ID)
	noError(t, err)
	same(t, "the original readout", s.readout(request.ExperimentID, 0), before)

	draft.Plan.BuildsOn = []string{request.ExperimentID}
	err = s.Drafts.Check(ctx, drafts.Draft{SegmentationID: learnt.ID, Plan: draft.Plan})
	wantRefusal(t, err, problem.Invalid, "would flatter them")
	draft.Plan.SendAt, draft.Plan.BuildsOn = sendAt, nil
	err = s.Drafts.Check(ctx, drafts.Draft{SegmentationID: learnt.ID, Plan: draft.Plan})
	wantRefusal(t, err, problem.Invalid, "only a later test can confirm them")
}

func mailingImport(text string) imports.Request {
	plan := shopPlan(func(p *design.Plan) {
		p.Name, p.Segments, p.ExtraCost = "mailing", []design.Segment{{Name: "all"}}, 3
		p.Variants = []design.Offer{{Name: "Mens E-Mail"}, {Name: "Womens E-Mail"}}
		p.Arms = design.Shares{Holdout: 1, Variants: map[design.Action]float64{"Mens E-Mail": 1, "Womens E-Mail": 1}}
	})
	columns := datafile.Columns{Arm: "segment", ArmNames: map[string]design.Action{"No E-Mail": design.Holdout}}
	return imports.Request{Plan: plan, File: apptest.CSV(text), Columns: columns}
}

func TestLearningFromAnImportsOwnColumns(t *testing.T) {
	s, ctx := newShop(t, 20), t.Context()
	s.Clock.Set(windowEnd)
	test, err := s.ImportExperiment(ctx, mailingImport(apptest.MailingCSV(6000)))
	noError(t, err)
	request := app.SegmentationRequest{ExperimentID: test.ID}
	if leaking := s.learn(request); leaking.Status != segments.StatusFailed || !strings.Contains(leaking.Failure, `"visit" gives the outcome away`) {
		t.Errorf("with outcomes among the columns, it is %s: %s", leaking.Status, leaking.Failure)
	}
	request.Features = []string{"recency", "history", "mens", "channel"}
	learnt := s.learn(request)
	same(t, "the failure", learnt.Failure, "")
	if mens := offered(learnt, "Mens E-Mail"); mens < 2800 || mens > 3200 {
		t.Errorf("%d get the men's e-mail, want the half who bought men's wear", mens)
	}
	draft, err := s.ConfirmSegments(ctx, learnt.ID)
	noError(t, err)
	noError(t, s.Drafts.Check(ctx, drafts.Draft{SegmentationID: draft.SegmentationID, Plan: draft.Plan}))

	small, err := s.ImportExperiment(ctx, mailingImport(apptest.MailingCSV(600)))
	noError(t, err)
	request.ExperimentID = small.ID
	if failure := s.learn(request).Failure; !strings.Contains(failure, "needs at least 100") {
		t.Errorf("a small test fails with %q", failure)
	}
}

func TestRequestsToLearnThatAreRefusedAtOnce(t *testing.T) {
	s, ctx := shopOf(t, respondersCSV(2000)), t.Context()
	s.Clock.Set(windowEnd)
	bare, err := s.ImportExperiment(ctx, importOf(resultsCSV(2000)))
	noError(t, err)
	lopsided := importOf(resultsCSV(2000))
	lopsided.Plan.Arms.Generic = 3
	invalid, err := s.ImportExperiment(ctx, lopsided)
	noError(t, err)
	early, late := s.segmentation.DatasetID, s.UploadCSV(t, respondersCSV(2000)).ID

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
	same(t, "with a list from before the send", s.learn(app.SegmentationRequest{ExperimentID: bare.ID, Request: segments.Request{DatasetID: early}}).Failure, "")
	_, err = s.ConfirmSegments(ctx, s.segmentation.ID)
	wantRefusal(t, err, problem.Conflict, "was not learnt")
}
