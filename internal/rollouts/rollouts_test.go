package rollouts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/delivery"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/internal/sendlist"
	"seglift/randomize"
)

func TestAnUnsubscribeStopsARollout(t *testing.T) {
	s := NewShop(t, 2000)
	runID := s.RolledOut()
	NoError(t, s.AddEvents(t.Context(), []event.Event{{Customer: "person4@example.com", Name: "unsubscribe", Time: event.At(s.Now())}}))
	Same(t, "suppressed", IdsWhere(s.Assignments(runID), "reason", "suppressed"), []string{"c4"})
	Same(t, "sent", s.LookUp(runID, "c4").Send, false)
}

func TestRolloutServesWinnersAndKeepsAComparisonGroup(t *testing.T) {
	s, ctx := NewShop(t, 4000), t.Context()
	runID := s.RolledOut()
	rows, _ := s.Export(runID)
	e := s.Experiment(experiments.TestID(runID))
	comparison := IdsWhere(rows, "segment", "loyal", "arm", "generic", "campaign", "generic", "send", "true")
	Same(t, "groups",
		[]int{len(IdsWhere(rows, "campaign", "loyal")), len(comparison), len(IdsWhere(rows, "segment", "lapsed", "campaign", "generic"))},
		[]int{e.Rollout.Tailored, e.Rollout.Comparison, 2000})
	if len(comparison) < 300 || len(comparison) > 500 || e.Rollout.Seed == e.Seed {
		t.Errorf("%d of 2,000 are compared, under the seed %s; want about 400, under a fresh one", len(comparison), e.Rollout.Seed)
	}
	again, err := s.Rollouts.RollOut(ctx, e.ID, rollouts.Request{})
	NoError(t, err)
	Same(t, "rolling out again", again.Rollout, e.Rollout)
	_, err = s.Rollouts.RollOut(ctx, e.ID, rollouts.Request{ComparisonShare: new(0.1)})
	WantRefusal(t, err, problem.Conflict, "permanent")

	both := s.Register(SentAt(WindowEnd.Add(Day)))
	neither, err := s.Drafts.Save(ctx, "",
		drafts.Draft{SegmentationID: s.Segmentation.ID, ExcludeRollouts: true, Plan: ShopPlan(SentAt(WindowEnd.Add(30*Day)),
			func(p *design.Plan) { p.Segments, p.Untested = p.Segments[1:], []string{"loyal"} })})
	NoError(t, err)
	_, err = s.Drafts.Register(ctx, neither.ID)
	NoError(t, err)
	Same(t, "drawn on by later tests", []int{both.Segments[0].Eligible, len(IdsWhere(s.Assignments(neither.ID), "reason", "other_test"))},
		[]int{2000, 2000})
}

func TestNothingIsRolledOutWithoutAWinner(t *testing.T) {
	s := NewShop(t, 200)
	id := s.Register().ID
	_, err := s.Rollouts.RollOut(t.Context(), id, rollouts.Request{})
	WantRefusal(t, err, problem.Conflict, "close it")
	s.Clock.Set(WindowEnd)
	s.CloseTest(id, results.Closing{ConfirmComplete: true})
	_, err = s.Rollouts.RollOut(t.Context(), id, rollouts.Request{})
	WantRefusal(t, err, problem.Conflict, "nothing to roll out")
	_, err = s.Delivery.LookUp(t.Context(), experiments.RolloutID(id), "c1")
	WantRefusal(t, err, problem.Conflict, "not been rolled out")
}

func TestNewcomersArePlacedOnceAndMeasuredFromThen(t *testing.T) {
	s, ctx := NewShop(t, 4004), t.Context()
	runID := s.RolledOut(func(p *design.Plan) { p.Household = "home" })
	before, _ := s.Export(runID)
	s.Clock.Set(WindowEnd.Add(10 * Day))
	for _, want := range [][]int{{1996, 1004}, {0, 3000}} {
		placed, err := s.Rollouts.PlaceCustomers(ctx, experiments.TestID(runID), s.UploadCSV(t, ShopCSV(3000, 6000)).ID)
		NoError(t, err)
		Same(t, "placed and known", []int{placed.Placed, placed.Known}, want)
	}
	rows, _ := s.OnReplica().Export(runID)
	Same(t, "those placed before", rows[:4004], before)
	Same(t, "the arm of one who joins a household", rows[4004]["arm"], rows[4000]["arm"])
	lists, err := s.Delivery.SendLists(ctx, runID, delivery.SendListOptions{Format: sendlist.Klaviyo})
	NoError(t, err)
	Same(t, "listed", lists.Lists[0].Customers+lists.Lists[1].Customers, 6000)

	s.Clock.Set(WindowEnd.Add(60 * Day))
	s.LoyalWins(WindowEnd.Add(28*Day), rows)
	measured := func(from string) int {
		readout, err := s.Results.Remeasure(ctx, experiments.TestID(runID),
			results.Remeasurement{From: from, To: "2026-04-14", Sends: 1, ConfirmComplete: true})
		NoError(t, err)
		Same(t, "the result", []any{readout.Status, len(readout.Segments), readout.Pooled.Verdict}, []any{analysis.Final, 1, design.RollOut})
		return readout.Segments[0].Arms[design.Tailored].Assigned + readout.Segments[0].Arms[design.Generic].Assigned
	}
	Same(t, "measured", []int{measured("2026-03-17"), measured("2026-03-27")}, []int{2002, 3000})
	_, err = s.Results.Remeasure(ctx, experiments.TestID(runID), results.Remeasurement{From: "2026-03-10", To: "2026-04-14"})
	WantRefusal(t, err, problem.Invalid, "the day on which the roll-out began")
	waiting, err := s.Results.Remeasure(ctx, experiments.TestID(runID), results.Remeasurement{From: "2026-03-17", To: "2026-12-01", Sends: 9})
	NoError(t, err)
	Same(t, "a period that has not ended", waiting.Status, analysis.Waiting)
}

func TestAWinOnSpendIsMeasuredAgainOnSpend(t *testing.T) {
	s := NewShop(t, 4000)
	runID := s.RolledOut(func(p *design.Plan) { p.Metric, p.MarginRate, p.Household = design.Profit, 0.4, "home" })
	rows, _ := s.Export(runID)
	// Everyone buys, and the tailored campaign has them buy twice.
	s.Buy(WindowEnd.Add(9*Day), IdsWhere(rows, "segment", "loyal")...)
	s.Buy(WindowEnd.Add(10*Day), IdsWhere(rows, "arm", "tailored")...)
	s.Buy(WindowEnd.Add(8*Day), "c0", "c8", "c16", "c24")
	s.Clock.Set(WindowEnd.Add(60 * Day))
	readout, err := s.Results.Remeasure(t.Context(), experiments.TestID(runID),
		results.Remeasurement{From: "2026-03-17", To: "2026-03-27", ConfirmComplete: true})
	NoError(t, err)
	loyal := readout.Segments[0]
	Same(t, "verdict and customers", []any{loyal.Verdict, loyal.Customers}, []any{design.RollOut, 2000})
	if tailored := loyal.Arms[design.Tailored]; tailored.Assigned != 4*tailored.Households || tailored.Assigned < 200 ||
		tailored.Assigned > 600 {
		t.Errorf("%+v; want about 400, in whole households", tailored)
	}
}

func TestConsentWithdrawnInALaterDatasetReachesTheRollout(t *testing.T) {
	s := NewShop(t, 2000)
	runID := s.RolledOut()
	_, err := s.Rollouts.PlaceCustomers(t.Context(), experiments.TestID(runID),
		s.UploadCSV(t, "customer_id,segment,consent\nc0,loyal,no\nnew,loyal,no\nc1,lapsed,yes").ID)
	NoError(t, err)
	answers, err := s.Delivery.LookUpMany(t.Context(), runID, []string{"c0", "new", "c1"})
	NoError(t, err)
	Same(t, "the first to be sent anything",
		slices.IndexFunc(answers, func(a delivery.Assignment) bool { return a.Reason != randomize.Suppressed }), 2)
}

func TestANewcomerMayBeTheFirstNoise(t *testing.T) {
	s, ctx := NewShop(t, 8), t.Context()
	lines := []string{"customer_id,spend,visits"}
	for i := range 2000 {
		lines = append(lines, fmt.Sprintf("c%d,%d.%d,%d.%d", i, 10+10*(i%2), i%7, 10+10*(i%2), i%9))
	}
	fitted := s.Segment(t, s.UploadCSV(t, strings.Join(lines, "\n")).ID, cluster.Config{Method: "dbscan", Eps: 0.3, NoChecks: true})
	_, err := s.Segments.Rename(ctx, fitted.ID, map[string]string{"s1": "loyal", "s2": "lapsed"})
	NoError(t, err)
	s.Segmentation, err = s.Segments.Freeze(ctx, fitted.ID, fitted.AsOf)
	NoError(t, err)
	runID := s.RolledOut()
	_, err = s.Rollouts.PlaceCustomers(ctx, experiments.TestID(runID),
		s.UploadCSV(t, "customer_id,spend,visits\nstray,10.5,20.5\nnear,10.1,10.1").ID)
	NoError(t, err)
	rows, _ := s.Export(runID)
	Same(t, "noise that is sent the generic campaign", IdsWhere(rows, "segment", "noise", "campaign", "generic"), []string{"stray"})
}

func TestARolloutsSendLogCountsInItsOwnPeriod(t *testing.T) {
	s, ctx := NewShop(t, 2000), t.Context()
	runID := s.RolledOut()
	rows, _ := s.Export(runID)
	s.Clock.Set(WindowEnd.Add(90 * Day))
	send := func(listed, campaign, at string) error {
		list := apptest.CSV(strings.Join(IdsWhere(rows, "campaign", listed), "\n"))
		_, err := s.UploadRecipients(ctx, app.EventUpload{ExperimentID: runID, File: list, SentAt: at}, campaign)
		return err
	}
	checks := func(from, to string) []analysis.CheckStatus {
		readout, err := s.Results.Remeasure(ctx, experiments.TestID(runID),
			results.Remeasurement{From: from, To: to, Sends: 1, ConfirmComplete: true})
		NoError(t, err)
		return []analysis.CheckStatus{readout.Check(analysis.DeliveryCheck).Status, readout.Check(analysis.ContaminationCheck).Status}
	}
	WantRefusal(t, send("loyal", "loyal", ""), problem.Invalid, "sent_at")
	WantRefusal(t, send("loyal", "loyal", "2026-03-01"), problem.Invalid, "the roll-out's start")
	NoError(t, send("loyal", "loyal", "2026-03-16"))
	NoError(t, send("loyal", "loyal", "2026-03-25"))
	NoError(t, send("generic", "generic", "2026-03-25"))
	NoError(t, send("loyal", "loyal", "2026-04-10"))
	var wrong []event.Event
	for _, id := range IdsWhere(rows, "segment", "loyal") {
		wrong = append(wrong, event.Event{
			Customer: id, Name: "sent", Campaign: "loyal", Experiment: runID, Time: event.At(WindowEnd.Add(80 * Day)),
		})
	}
	NoError(t, s.AddEvents(ctx, wrong))

	Same(t, "with both campaigns sent", checks("2026-03-17", "2026-04-01"), []analysis.CheckStatus{analysis.Pass, analysis.Pass})
	Same(t, "with the comparison group forgotten", checks("2026-04-01", "2026-05-01"), []analysis.CheckStatus{analysis.Fail, analysis.Pass})
	Same(t, "without a log", checks("2026-05-01", "2026-06-01"), []analysis.CheckStatus{analysis.NotChecked, analysis.NotChecked})
	Same(t, "with everyone sent the tailored one", checks("2026-06-01", "2026-06-10"), []analysis.CheckStatus{analysis.Pass, analysis.Fail})
	Same(t, "the test's own revisions", len(s.Experiment(experiments.TestID(runID)).Revisions), 1)
}

func TestALongPeriodIsChargedForEachOfItsSends(t *testing.T) {
	s := NewShop(t, 4000)
	runID := s.RolledOut(func(p *design.Plan) { p.Segments[0].ExtraCost = new(2.0) })
	rows, _ := s.Export(runID)
	s.Clock.Set(WindowEnd.Add(200 * Day))
	s.LoyalWins(WindowEnd.Add(160*Day), rows) // worth 16 for each customer
	halfYear := results.Remeasurement{From: "2026-03-17", To: "2026-09-01", ConfirmComplete: true}
	_, err := s.Results.Remeasure(t.Context(), experiments.TestID(runID), halfYear)
	WantRefusal(t, err, problem.Invalid, "how many times")
	halfYear.Sends = -12
	_, err = s.Results.Remeasure(t.Context(), experiments.TestID(runID), halfYear)
	WantRefusal(t, err, problem.Invalid, "how many times")
	for sends, want := range map[int]design.Verdict{1: design.RollOut, 12: design.KeepGeneric} {
		halfYear.Sends = sends
		readout, err := s.Results.Remeasure(t.Context(), experiments.TestID(runID), halfYear)
		NoError(t, err)
		Same(t, fmt.Sprint("the verdict on ", sends, " sends"), readout.Segments[0].Verdict, want)
		Same(t, fmt.Sprint("a loss on ", sends, " sends"), readout.Segments[0].Profit.High < 0, sends == 12)
	}
}

func TestANewcomerIsKnownByAnAddressThatTheTestsCustomersLack(t *testing.T) {
	s := ShopOf(t, strings.NewReplacer("email", "note", "@", "-").Replace(ShopCSV(0, 2000)))
	runID := s.RolledOut()
	_, err := s.Rollouts.PlaceCustomers(t.Context(), experiments.TestID(runID), s.UploadCSV(t, ShopCSV(2000, 2010)).ID)
	NoError(t, err)
	s.Suppress("person2003@example.com")
	rows, _ := s.Export(runID)
	Same(t, "suppressed", IdsWhere(rows, "reason", "suppressed"), []string{"c2003"})

	list := app.EventUpload{ExperimentID: runID, File: apptest.CSV("email\nperson2004@example.com\n"), SentAt: s.Now().Format(time.RFC3339)}
	_, err = s.UploadRecipients(t.Context(), list, "loyal")
	NoError(t, err)
}
