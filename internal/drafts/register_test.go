package drafts_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	. "seglift/internal/app/shoptest"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/randomize"
	"seglift/storage/storagetest"
)

func TestHalfFilledDraftReopensAndIsNotRegistered(t *testing.T) {
	s, ctx := NewShop(t, 200), t.Context()
	draft, err := s.Drafts.Defaults(ctx, s.Segmentation.ID)
	NoError(t, err)
	draft.Plan.Hypothesis, draft.Plan.Segments[0].Baseline = "a: \"b\"\n# c", 5
	saved, err := s.Drafts.Save(ctx, "", draft)
	NoError(t, err)
	Same(t, "the reopened plan", s.Experiment(saved.ID).Plan, draft.Plan)

	_, err = s.Drafts.Register(ctx, saved.ID)
	WantRefusal(t, err, problem.Invalid, "segments[0].baseline")
	_, err = s.Delivery.LookUp(ctx, saved.ID, "c1")
	WantRefusal(t, err, problem.Conflict, "still a draft")

	NoError(t, s.Drafts.Delete(ctx, saved.ID))
	_, err = s.Experiments.Get(ctx, saved.ID)
	WantRefusal(t, err, problem.NotFound, saved.ID)
}

func TestRefusedRegistrationStoresNothing(t *testing.T) {
	s := NewShop(t, 200)
	blobs := CountRows(t, s.Service, "blobs")
	for text, edit := range map[string]PlanEdit{
		"as of which the segments were frozen": SentAt(SendAt.Add(-2 * Day)),
		`"vip"`:                                func(p *design.Plan) { p.Segments[1].Name = "vip" },
		"household":                            func(p *design.Plan) { p.Household = "address" },
		`"lapsed"`:                             func(p *design.Plan) { p.Segments[1].PerArm = 1000 },
	} {
		id := s.Draft(edit)
		_, err := s.Drafts.Register(t.Context(), id)
		WantRefusal(t, err, problem.Invalid, text)
		Same(t, "state", s.Experiment(id).State, experiments.Drafted)
	}
	Same(t, "blobs", CountRows(t, s.Service, "blobs"), blobs)
}

func TestRegistrationIsForGood(t *testing.T) {
	s, ctx := NewShop(t, 2000), t.Context()
	id := s.Won()
	e, before := s.Experiment(id), s.Assignments(id)
	Same(t, "arms", e.Segments[0].Arms, randomize.ArmCounts{"tailored": 450, "generic": 450, "holdout": 100})

	s.Clock.Advance(7 * Day)
	again, err := s.OnReplica().Drafts.Register(ctx, id)
	NoError(t, err)
	Same(t, "seed, fingerprint and window", []any{again.Seed, again.Fingerprint, again.WindowEnd}, []any{e.Seed, e.Fingerprint, e.WindowEnd})
	Same(t, "assignments", s.OnReplica().Assignments(id), before)

	_, err = s.Drafts.Save(ctx, id, drafts.Draft{SegmentationID: s.Segmentation.ID, Plan: ShopPlan()})
	WantRefusal(t, err, problem.Conflict, "locked")
	WantRefusal(t, s.Drafts.Delete(ctx, id), problem.Conflict, "locked")
	WantRefusal(t, s.Customers.Delete(ctx, s.Segmentation.DatasetID), problem.Conflict, "")
	_, err = s.Rollouts.RollOut(ctx, id, rollouts.Request{})
	NoError(t, err)
	for _, statement := range []string{
		"UPDATE experiments SET seed = 'mine'", "UPDATE experiments SET plan = '{}'", "UPDATE experiments SET registered_at = NULL, " +
			"blob_id = NULL",
		"DELETE FROM experiments", "UPDATE readouts SET verdict = 'roll_out'",
		"DELETE FROM readouts", "UPDATE rollouts SET rule = '{}'", "DELETE FROM cohorts",
		"UPDATE chunks SET data = 'x' WHERE part = 'placements'", "DELETE FROM chunks WHERE part = 'readout'",
		"INSERT INTO amendments SELECT id, 1, '{}' FROM experiments",
	} {
		if _, err := storagetest.SQL(t, s.Location).Exec(statement); err == nil || !strings.Contains(err.Error(), "frozen") {
			t.Errorf("%s: got %v, want it refused as frozen", statement, err)
		}
	}
}

// race registers each draft several times at once, on two replicas.
func race(s *Shop, drafts ...string) (seeds []string) {
	replicas := []*Shop{s, s.OnReplica()}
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
	NoError(s.T, racers.Wait())
	return slices.Compact(slices.Sorted(slices.Values(seeds)))
}

func TestRacingRegistrationsDrawOnceAndShareNobody(t *testing.T) {
	s := NewShop(t, 4000)
	drafts := []string{s.Draft(PerArm(180)), s.Draft(PerArm(180), SentAt(SendAt.Add(Day))), s.Draft(PerArm(180), SentAt(SendAt.Add(13*Day)))}
	Same(t, "seeds", len(race(s, drafts...)), 3)
	tests, leftOut := map[string]int{}, []int{}
	for _, id := range drafts {
		rows := s.Assignments(id)
		for _, customer := range slices.Concat(IdsWhere(rows, "reason", "enrolled"), IdsWhere(rows, "reason", "holdout")) {
			tests[customer]++
		}
		Same(t, "sent nothing, for being in the other two", len(IdsWhere(rows, "reason", "other_test", "send", "false")), 2*800)
		tallies := s.Experiment(id).Segments
		leftOut = append(leftOut, tallies[0].OtherTest+tallies[1].OtherTest)
	}
	Same(t, "distinct customers enrolled", len(tests), 3*800)
	Same(t, "left out", slices.Sorted(slices.Values(leftOut)), []int{0, 800, 1600})
}

func TestOverlapFollowsIDsAcrossDatasetsAndEndsWithTheWindow(t *testing.T) {
	s := NewShop(t, 400)
	s.Register()
	s.Segmentation = s.FreezeCSV(t, ShopCSV(300, 700), cluster.Config{SegmentColumn: "segment"})
	preview, err := s.Drafts.Preview(t.Context(),
		drafts.Draft{SegmentationID: s.Segmentation.ID, Plan: ShopPlan(SentAt(WindowEnd.Add(-time.Second)))})
	NoError(t, err)
	Same(t, "left out, and available", []int{preview.OtherTest, *preview.Segments[0].Available}, []int{100, 150})
	Same(t, "left out after the window", s.Register(SentAt(WindowEnd)).Segments[0].OtherTest, 0)

	_, err = s.Drafts.Register(t.Context(), s.Draft(SentAt(WindowEnd)))
	WantRefusal(t, err, problem.Invalid, `customers who are in "spring"`)
}

func TestLeftoversWhomALaterTestEnrolsAreSentNothingByTheFirst(t *testing.T) {
	s := NewShop(t, 1000)
	first := s.Register(PerArm(45)).ID
	before, version := s.Export(first)
	second := s.Register(PerArm(90)).ID
	rows, later := s.Export(first)
	Same(t, "left over, and in the other test",
		[]int{len(IdsWhere(rows, "reason", "not_sampled")), len(IdsWhere(rows, "reason", "other_test"))}, []int{400, 400})
	Same(t, "its holdout's lookup, and a new version",
		[]bool{s.LookUp(first, IdsWhere(s.Assignments(second), "arm", "holdout")[0]).Send, later != version}, []bool{false, true})
	s.Verify(first, 0)

	_, err := s.CancelExperiment(t.Context(), second, "not now")
	NoError(t, err)
	rows, _ = s.Export(first)
	Same(t, "once that is cancelled", rows, before)
}

func TestTwoTestsOfTheSameCustomersAreIndependent(t *testing.T) {
	s := NewShop(t, 10_000)
	halves := func(p *design.Plan) { p.Arms = design.Shares{Tailored: 50, Generic: 50} }
	first, second := s.Assignments(s.Register(halves).ID), s.Assignments(s.Register(halves, SentAt(WindowEnd)).ID)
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
	s, ctx := NewShop(t, 400), t.Context()
	first := s.Register()
	_, err := s.CancelExperiment(ctx, first.ID, " ")
	WantRefusal(t, err, problem.Invalid, "reason")
	_, err = s.CancelExperiment(ctx, first.ID, "wrong margin")
	NoError(t, err)
	Same(t, "the cancelled test's lookup", s.LookUp(first.ID, "c1").Reason, randomize.Cancelled)

	// Neither is freezing the same segments again.
	s.Segmentation = s.FreezeCSV(t, ShopCSV(0, 400), cluster.Config{SegmentColumn: "segment"})
	second := s.Register()
	Same(t, "seed", second.Seed, first.Seed)
	Same(t, "eligible", second.Segments[0].Eligible, 200)
	Same(t, "predecessor", s.Readout(second.ID, 0).Predecessors[0].Reason, "wrong margin")
	third := s.Register(SentAt(WindowEnd))
	if third.Seed == first.Seed {
		t.Error("a seed that is in use was drawn on again")
	}
	// Drawing twice and keeping the better split shows in the readout.
	_, err = s.CancelExperiment(ctx, second.ID, "the other looks better")
	NoError(t, err)
	Same(t, "predecessors", len(s.Readout(third.ID, 0).Predecessors), 2)
}

func TestRegisteringAfterTheSendIsRetrospective(t *testing.T) {
	s := NewShop(t, 200)
	s.Clock.Set(SendAt.Add(time.Minute))
	e := s.Register()
	Same(t, "labels", []string{e.Retrospective, e.Warnings[0].Code}, []string{"it was registered after its send", "retrospective"})
}

func TestHouseholdsShareAnArmAndAreLeftOutWhole(t *testing.T) {
	s := NewShop(t, 800)
	s.Suppress("c0")
	id := s.Register(func(p *design.Plan) { p.Household = "Home" }).ID
	rows, arms := s.Assignments(id), map[string]string{}
	for _, row := range rows {
		if arm, seen := arms[row["household"]]; seen && arm != row["arm"] {
			t.Fatalf("%s is in two arms", row["household"])
		}
		arms[row["household"]] = row["arm"]
	}
	Same(t, "suppressed", IdsWhere(rows, "reason", "suppressed"), []string{"c0", "c2", "c4", "c6"})
	s.LoyalWins(WindowEnd.Add(-time.Hour), rows)
	s.Clock.Set(WindowEnd)
	Same(t, "households", s.CloseTest(id, results.Closing{}).Segments[1].Arms[design.Tailored].Households, 45)
	s.Verify(id, 0)
}

func TestAHouseholdColumnIsUsedUnasked(t *testing.T) {
	for name, tc := range map[string]struct{ customers, want string }{
		"ids":   {strings.Replace(ShopCSV(0, 200), "home", "Household ID", 1), "Household ID"},
		"sizes": {regexp.MustCompile(`h\d*(\d)`).ReplaceAllString(strings.Replace(ShopCSV(0, 200), "home", "household", 1), "$1"), ""},
		"none":  {ShopCSV(0, 200), ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := ShopOf(t, tc.customers)
			draft, err := s.Drafts.Defaults(t.Context(), s.Segmentation.ID)
			NoError(t, err)
			Same(t, "the household column", draft.Plan.Household, tc.want)
		})
	}
}

func TestStagesFollowTheClock(t *testing.T) {
	s := NewShop(t, 2000)
	id := s.Draft()
	var seen []string
	note := func() { seen = append(seen, string(s.Experiment(id).Stage)+" "+s.Experiment(id).Next.Code) }
	note()
	_, err := s.Drafts.Register(t.Context(), id)
	NoError(t, err)
	for _, now := range []time.Time{s.Now(), SendAt, WindowEnd} {
		s.Clock.Set(now)
		note()
	}
	s.LoyalWins(WindowEnd.Add(-time.Hour), s.Assignments(id))
	s.CloseTest(id, results.Closing{})
	note()
	Same(t, "stages", seen, []string{"draft register", "scheduled send", "running add_events", "ready_to_close close", "closed roll_out"})
}
