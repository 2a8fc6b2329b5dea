package app_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/randomize"
	"seglift/storage/storagetest"
)

func TestHalfFilledDraftReopensAndIsNotRegistered(t *testing.T) {
	s, ctx := newShop(t, 200), t.Context()
	draft, err := s.Drafts.Defaults(ctx, s.segmentation.ID)
	noError(t, err)
	draft.Plan.Hypothesis, draft.Plan.Segments[0].Baseline = "a: \"b\"\n# c", 5
	saved, err := s.Drafts.Save(ctx, "", draft)
	noError(t, err)
	same(t, "the reopened plan", s.experiment(saved.ID).Plan, draft.Plan)

	_, err = s.Drafts.Register(ctx, saved.ID)
	wantRefusal(t, err, problem.Invalid, "segments[0].baseline")
	_, err = s.Delivery.LookUp(ctx, saved.ID, "c1")
	wantRefusal(t, err, problem.Conflict, "still a draft")

	noError(t, s.Drafts.Delete(ctx, saved.ID))
	_, err = s.Experiments.Get(ctx, saved.ID)
	wantRefusal(t, err, problem.NotFound, saved.ID)
}

func TestRefusedRegistrationStoresNothing(t *testing.T) {
	s := newShop(t, 200)
	blobs := countRows(t, s.Service, "blobs")
	for text, edit := range map[string]planEdit{
		"as of which the segments were frozen": sentAt(sendAt.Add(-2 * day)),
		`"vip"`:                                func(p *design.Plan) { p.Segments[1].Name = "vip" },
		"household":                            func(p *design.Plan) { p.Household = "address" },
		`"lapsed"`:                             func(p *design.Plan) { p.Segments[1].PerArm = 1000 },
	} {
		id := s.draft(edit)
		_, err := s.Drafts.Register(t.Context(), id)
		wantRefusal(t, err, problem.Invalid, text)
		same(t, "state", s.experiment(id).State, experiments.Drafted)
	}
	same(t, "blobs", countRows(t, s.Service, "blobs"), blobs)
}

func TestRegistrationIsForGood(t *testing.T) {
	s, ctx := newShop(t, 2000), t.Context()
	id := s.won()
	e, before := s.experiment(id), s.assignments(id)
	same(t, "arms", e.Segments[0].Arms, randomize.ArmCounts{"tailored": 450, "generic": 450, "holdout": 100})

	s.Clock.Advance(7 * day)
	again, err := s.replica().Drafts.Register(ctx, id)
	noError(t, err)
	same(t, "seed, fingerprint and window", []any{again.Seed, again.Fingerprint, again.WindowEnd}, []any{e.Seed, e.Fingerprint, e.WindowEnd})
	same(t, "assignments", s.replica().assignments(id), before)

	_, err = s.Drafts.Save(ctx, id, drafts.Draft{SegmentationID: s.segmentation.ID, Plan: shopPlan()})
	wantRefusal(t, err, problem.Conflict, "locked")
	wantRefusal(t, s.Drafts.Delete(ctx, id), problem.Conflict, "locked")
	wantRefusal(t, s.Customers.Delete(ctx, s.segmentation.DatasetID), problem.Conflict, "")
	_, err = s.Rollouts.RollOut(ctx, id, rollouts.Request{})
	noError(t, err)
	for _, statement := range []string{
		"UPDATE experiments SET seed = 'mine'", "UPDATE experiments SET plan = '{}'", "UPDATE experiments SET registered_at = NULL, blob_id = NULL",
		"DELETE FROM experiments", "UPDATE readouts SET verdict = 'roll_out'", "DELETE FROM readouts", "UPDATE rollouts SET rule = '{}'", "DELETE FROM cohorts",
		"UPDATE chunks SET data = 'x' WHERE part = 'placements'", "DELETE FROM chunks WHERE part = 'readout'",
		"INSERT INTO amendments SELECT id, 1, '{}' FROM experiments",
	} {
		if _, err := storagetest.SQL(t, s.Location).Exec(statement); err == nil || !strings.Contains(err.Error(), "frozen") {
			t.Errorf("%s: got %v, want it refused as frozen", statement, err)
		}
	}
}

// race registers each draft several times at once, on two replicas.
func (s *shop) race(drafts ...string) (seeds []string) {
	replicas := []*shop{s, s.replica()}
	seeds = make([]string, 4*len(drafts))
	var racers errgroup.Group
	for i := range seeds {
		racers.Go(func() error {
			e, err := replicas[i/len(drafts)%2].Drafts.Register(context.Background(), drafts[i%len(drafts)])
			if err == nil {
				seeds[i] = e.Seed
			}
			return err
		})
	}
	noError(s.t, racers.Wait())
	return slices.Compact(slices.Sorted(slices.Values(seeds)))
}

func TestRacingRegistrationsDrawOnceAndShareNobody(t *testing.T) {
	s := newShop(t, 4000)
	drafts := []string{s.draft(perArm(180)), s.draft(perArm(180), sentAt(sendAt.Add(day))), s.draft(perArm(180), sentAt(sendAt.Add(13*day)))}
	same(t, "seeds", len(s.race(drafts...)), 3)
	tests, leftOut := map[string]int{}, []int{}
	for _, id := range drafts {
		rows := s.assignments(id)
		for _, customer := range slices.Concat(idsWhere(rows, "reason", "enrolled"), idsWhere(rows, "reason", "holdout")) {
			tests[customer]++
		}
		same(t, "sent nothing, for being in the other two", len(idsWhere(rows, "reason", "other_test", "send", "false")), 2*800)
		tallies := s.experiment(id).Segments
		leftOut = append(leftOut, tallies[0].OtherTest+tallies[1].OtherTest)
	}
	same(t, "distinct customers enrolled", len(tests), 3*800)
	same(t, "left out", slices.Sorted(slices.Values(leftOut)), []int{0, 800, 1600})
}

func TestOverlapFollowsIDsAcrossDatasetsAndEndsWithTheWindow(t *testing.T) {
	s := newShop(t, 400)
	s.register()
	s.segmentation = s.FreezeCSV(t, shopCSV(300, 700), cluster.Config{SegmentColumn: "segment"})
	preview, err := s.Drafts.Preview(t.Context(), drafts.Draft{SegmentationID: s.segmentation.ID, Plan: shopPlan(sentAt(windowEnd.Add(-time.Second)))})
	noError(t, err)
	same(t, "left out, and available", []int{preview.OtherTest, *preview.Segments[0].Available}, []int{100, 150})
	same(t, "left out after the window", s.register(sentAt(windowEnd)).Segments[0].OtherTest, 0)

	_, err = s.Drafts.Register(t.Context(), s.draft(sentAt(windowEnd)))
	wantRefusal(t, err, problem.Invalid, `customers who are in "spring"`)
}

func TestLeftoversWhomALaterTestEnrolsAreSentNothingByTheFirst(t *testing.T) {
	s := newShop(t, 1000)
	first := s.register(perArm(45)).ID
	before, version := s.export(first)
	second := s.register(perArm(90)).ID
	rows, later := s.export(first)
	same(t, "left over, and in the other test", []int{len(idsWhere(rows, "reason", "not_sampled")), len(idsWhere(rows, "reason", "other_test"))}, []int{400, 400})
	same(t, "its holdout's lookup, and a new version", []bool{s.lookUp(first, idsWhere(s.assignments(second), "arm", "holdout")[0]).Send, later != version}, []bool{false, true})
	s.verify(first, 0)

	_, err := s.CancelExperiment(t.Context(), second, "not now")
	noError(t, err)
	rows, _ = s.export(first)
	same(t, "once that is cancelled", rows, before)
}

func TestTwoTestsOfTheSameCustomersAreIndependent(t *testing.T) {
	s := newShop(t, 10_000)
	halves := func(p *design.Plan) { p.Arms = design.Shares{Tailored: 50, Generic: 50} }
	first, second := s.assignments(s.register(halves).ID), s.assignments(s.register(halves, sentAt(windowEnd)).ID)
	shared := 0
	for row := range first {
		if first[row]["arm"] == second[row]["arm"] {
			shared++
		}
	}
	if shared < 4700 || shared > 5300 {
		t.Errorf("%d of 10,000 share an arm, want about half", shared)
	}
}

func TestCancellingIsNoWayToDrawAgain(t *testing.T) {
	s, ctx := newShop(t, 400), t.Context()
	first := s.register()
	_, err := s.CancelExperiment(ctx, first.ID, " ")
	wantRefusal(t, err, problem.Invalid, "reason")
	_, err = s.CancelExperiment(ctx, first.ID, "wrong margin")
	noError(t, err)
	same(t, "the cancelled test's lookup", s.lookUp(first.ID, "c1").Reason, randomize.Cancelled)

	// Neither is freezing the same segments again.
	s.segmentation = s.FreezeCSV(t, shopCSV(0, 400), cluster.Config{SegmentColumn: "segment"})
	second := s.register()
	same(t, "seed", second.Seed, first.Seed)
	same(t, "eligible", second.Segments[0].Eligible, 200)
	same(t, "predecessor", s.readout(second.ID, 0).Predecessors[0].Reason, "wrong margin")
	third := s.register(sentAt(windowEnd))
	if third.Seed == first.Seed {
		t.Error("a seed that is in use was drawn on again")
	}
	// Drawing twice and keeping the better split shows in the readout.
	_, err = s.CancelExperiment(ctx, second.ID, "the other looks better")
	noError(t, err)
	same(t, "predecessors", len(s.readout(third.ID, 0).Predecessors), 2)
}

func TestCancellingAfterASendFreesNobody(t *testing.T) {
	for name, send := range map[string]func(*shop, string){
		"by the clock": func(s *shop, _ string) { s.Clock.Set(sendAt) },
		"by the log":   func(s *shop, id string) { s.logSend(id, s.Now()) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, 1000)
			first := s.register(perArm(45))
			send(s, first.ID)
			cancelled, err := s.CancelExperiment(t.Context(), first.ID, "broken link")
			noError(t, err)
			second := s.register(perArm(45), sentAt(sendAt.Add(day)))
			same(t, "sent, same seed, left out", []any{cancelled.Cancellation.Sent, second.Seed == first.Seed, second.Segments[0].OtherTest}, []any{true, false, 100})
		})
	}
}

func (s *shop) logSend(id string, at time.Time) {
	customer := idsWhere(s.assignments(id), "arm", "generic")[0]
	noError(s.t, s.AddEvents(s.t.Context(), []event.Event{{Customer: customer, Name: event.Sent, Experiment: id, Time: event.At(at), Value: event.NoValue()}}))
}

func TestAmendingTheSendTime(t *testing.T) {
	s, ctx := newShop(t, 400), t.Context()
	e := s.register(func(p *design.Plan) { p.TimeZone = "Europe/Paris" })
	amend := func(to string) *experiments.Experiment {
		t.Helper()
		amended, err := s.AmendExperiment(ctx, e.ID, to, "the creative was late")
		noError(t, err)
		return amended
	}
	later := amend("2026-03-03 10:00")
	same(t, "postponed", []any{later.WindowStart.UTC(), later.Retrospective, later.Fingerprint}, []any{sendAt.Add(day), "", e.Fingerprint})

	s.register(sentAt(sendAt.Add(20*day)), func(p *design.Plan) { p.Name = "summer" })
	_, err := s.AmendExperiment(ctx, e.ID, "2026-03-10", "again")
	wantRefusal(t, err, problem.Conflict, `400 customers in "summer"`)
	_, err = s.AmendExperiment(ctx, e.ID, "2026-02-01", "earlier")
	wantRefusal(t, err, problem.Invalid, "frozen")

	s.Clock.Set(sendAt.Add(3 * day))
	s.logSend(e.ID, sendAt.Add(2*day))
	same(t, "label after following the log", amend("2026-03-04T09:00:00Z").Retrospective, "")
	if amend("2026-03-04T15:00:00Z").Retrospective == "" {
		t.Error("a time that the log does not show left the test unlabelled")
	}
	same(t, "amendments in the readout", len(s.readout(e.ID, 0).Amendments), 3)
	s.verify(e.ID, 0)
}

func TestAmendingToALoggedSendThatMissedTheWindow(t *testing.T) {
	s := newShop(t, 400)
	id := s.register().ID
	s.Clock.Set(sendAt.Add(31 * day))
	s.logSend(id, sendAt.Add(30*day))
	amended, err := s.AmendExperiment(t.Context(), id, "2026-04-01T09:00:00Z", "the creative was a month late")
	noError(t, err)
	same(t, "label", amended.Retrospective, "")
}

func TestRegisteringAfterTheSendIsRetrospective(t *testing.T) {
	s := newShop(t, 200)
	s.Clock.Set(sendAt.Add(time.Minute))
	e := s.register()
	same(t, "labels", []string{e.Retrospective, e.Warnings[0].Code}, []string{"it was registered after its send", "retrospective"})
}

func TestHouseholdsShareAnArmAndAreLeftOutWhole(t *testing.T) {
	s := newShop(t, 800)
	s.suppress("c0")
	id := s.register(func(p *design.Plan) { p.Household = "Home" }).ID
	rows, arms := s.assignments(id), map[string]string{}
	for _, row := range rows {
		if arm, seen := arms[row["household"]]; seen && arm != row["arm"] {
			t.Fatalf("%s is in two arms", row["household"])
		}
		arms[row["household"]] = row["arm"]
	}
	same(t, "suppressed", idsWhere(rows, "reason", "suppressed"), []string{"c0", "c2", "c4", "c6"})
	s.loyalWins(windowEnd.Add(-time.Hour), rows)
	s.Clock.Set(windowEnd)
	same(t, "households", s.close(id, results.Closing{}).Segments[1].Arms[design.Tailored].Households, 45)
	s.verify(id, 0)
}

func TestAHouseholdColumnIsUsedUnasked(t *testing.T) {
	for name, tc := range map[string]struct{ customers, want string }{
		"ids":   {strings.Replace(shopCSV(0, 200), "home", "Household ID", 1), "Household ID"},
		"sizes": {regexp.MustCompile(`h\d*(\d)`).ReplaceAllString(strings.Replace(shopCSV(0, 200), "home", "household", 1), "$1"), ""},
		"none":  {shopCSV(0, 200), ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := shopOf(t, tc.customers)
			draft, err := s.Drafts.Defaults(t.Context(), s.segmentation.ID)
			noError(t, err)
			same(t, "the household column", draft.Plan.Household, tc.want)
		})
	}
}

func TestStagesFollowTheClock(t *testing.T) {
	s := newShop(t, 2000)
	id := s.draft()
	var seen []string
	note := func() { seen = append(seen, string(s.experiment(id).Stage)+" "+s.experiment(id).Next.Code) }
	note()
	_, err := s.Drafts.Register(t.Context(), id)
	noError(t, err)
	for _, now := range []time.Time{s.Now(), sendAt, windowEnd} {
		s.Clock.Set(now)
		note()
	}
	s.loyalWins(windowEnd.Add(-time.Hour), s.assignments(id))
	s.close(id, results.Closing{})
	note()
	same(t, "stages", seen, []string{"draft register", "scheduled send", "running add_events", "ready_to_close close", "closed roll_out"})
}
