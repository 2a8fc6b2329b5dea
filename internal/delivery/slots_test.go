package delivery_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
	"seglift/internal/delivery"
	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/randomize"
)

// sentOnce fails if the runs' own routes would together send anyone more than one campaign, and returns how many get one.
func sentOnce(s *Shop, runIDs ...string) int {
	s.T.Helper()
	sender := map[string]string{}
	for _, runID := range runIDs {
		for _, id := range IdsWhere(s.Assignments(runID), "send", "true") {
			if sender[id] != "" {
				s.T.Fatalf("%s is sent to by both %s and %s", id, sender[id], runID)
			}
			sender[id] = runID
		}
	}
	return len(sender)
}

func TestWithTwoSampledTestsNobodyMissesTheNewsletter(t *testing.T) {
	s := NewShop(t, 1000)
	first, second := s.Register(PerArm(90)).ID, s.Register(PerArm(90)).ID
	s.Register(InSlot("push"))
	Same(t, "generic before the tests", len(IdsWhere(s.Served(NextSend), "campaign", "generic", "experiment_id", "")), 1000)
	coming := s.Served(delivery.Send{Slot: design.DefaultSlot, At: SendAt})

	s.Clock.Set(SendAt)
	rows := s.Served(NextSend)
	Same(t, "as it was foretold", rows, coming)
	Same(t, "sent nothing", IdsWhere(rows, "send", "false"), IdsWhere(rows, "reason", "holdout"))
	for _, id := range []string{first, second} {
		for _, arm := range []string{"tailored", "generic", "holdout"} {
			Same(t, arm, IdsWhere(rows, "experiment_id", id, "arm", arm), IdsWhere(s.Assignments(id), "arm", arm))
		}
	}
	Same(t, "a stranger", s.LookUpInSlot(NextSend, "nobody").Instruction, randomize.Instruction{Reason: randomize.Unknown})
}

func TestASlotAnswersByTheFirstRuleThatApplies(t *testing.T) {
	s := NewShop(t, 2000)
	rollout := s.RolledOut()
	test := s.Register(SentAt(WindowEnd.Add(Day)), PerArm(180)).ID
	s.HoldOut(0.2)
	s.Suppress("c0", "c1", "c2", "c3")
	period, err := s.Holdout.Current(t.Context())
	NoError(t, err)
	isMember, err := s.Holdout.Membership(t.Context(), period)
	NoError(t, err)
	s.Clock.Set(WindowEnd.Add(2 * Day))

	for _, row := range s.Served(NextSend) {
		id := row["customer_id"]
		tested, rolledOut, got := s.LookUp(test, id), s.LookUp(rollout, id), s.LookUpInSlot(NextSend, id)
		switch {
		case len(id) == 2 && id <= "c3":
			Same(t, id, got.Reason, randomize.Suppressed)
		case tested.Arm != "":
			Same(t, id, got, delivery.SlotAssignment{Assignment: tested, ExperimentID: test})
			Same(t, id+" in the roll-out", rolledOut.Reason, randomize.OtherTest)
			Same(t, id+" in the closed test", s.LookUp(experiments.TestID(rollout), id).Send, false)
		case isMember(id):
			Same(t, id, got.Instruction, randomize.Instruction{Reason: randomize.GlobalHoldout})
		case got.Segment == "loyal":
			Same(t, id, got, delivery.SlotAssignment{Assignment: rolledOut, ExperimentID: rollout})
		default:
			Same(t, id, got.Instruction, randomize.Instruction{Campaign: "generic", Send: true, Reason: randomize.NotSampled})
		}
	}
}

func TestAnswersChangeOnTimeOnEveryReplica(t *testing.T) {
	s := NewShop(t, 2000)
	rollout, start := s.RolledOut(), WindowEnd.Add(Day)
	test := s.Register(SentAt(start)).ID
	next := s.Register(SentAt(start.Add(14 * Day))).ID
	replica, heldOut := s.OnReplica(), IdsWhere(s.Assignments(test), "segment", "loyal", "arm", "holdout")[0]
	for _, moment := range []struct {
		at   time.Time
		want string
	}{{start.Add(-time.Minute), rollout}, {start, test}, {start.Add(14 * Day), next}, {start.Add(28 * Day), rollout}} {
		s.Clock.Set(moment.at)
		Same(t, "who answers", replica.LookUpInSlot(NextSend, heldOut).ExperimentID, moment.want)
		Same(t, "the roll-out sends", replica.LookUp(rollout, heldOut).Send, moment.want == rollout)
	}
	s.Clock.Set(start)
	Same(t, "left out of lists that are loaded ahead", len(IdsWhere(s.Assignments(next), "reason", "other_test")), 0)
}

func TestAnOlderRollOutYieldsToANewerOne(t *testing.T) {
	s := NewShop(t, 2000)
	older := s.RolledOut()
	id := s.Register(SentAt(WindowEnd)).ID
	s.LoyalWins(WindowEnd.Add(14*Day-time.Hour), s.Assignments(id))
	s.Clock.Set(WindowEnd.Add(14 * Day))
	s.CloseTest(id, results.Closing{})
	_, err := s.Rollouts.RollOut(t.Context(), id, rollouts.Request{})
	NoError(t, err)
	newer := experiments.RolloutID(id)
	answeredBy := func(runID string) int { return len(IdsWhere(s.Served(NextSend), "experiment_id", runID)) }
	change := func(change randomize.Change) {
		change.Reason = "A decision."
		_, err := s.Rollouts.Change(t.Context(), id, change)
		NoError(t, err)
		Same(t, "sent one campaign", sentOnce(s, older, newer), 2000)
	}
	Same(t, "sent one campaign", sentOnce(s, older, newer), 2000)
	Same(t, "at first", [2]int{answeredBy(older), answeredBy(newer)}, [2]int{0, 1000})
	change(randomize.Change{Kind: randomize.ChangeActions,
		Actions: map[string]design.Action{"loyal": design.Generic, "lapsed": design.Tailored}})
	Same(t, "with a segment each", [2]int{answeredBy(older), answeredBy(newer)}, [2]int{1000, 1000})
	change(randomize.Change{Kind: randomize.Pause})
	Same(t, "with the newer one paused", [2]int{answeredBy(older), answeredBy(newer)}, [2]int{1000, 0})
}

func TestLaterWavesGetTheUsualMessageUntilTheirOwnSend(t *testing.T) {
	s := NewShop(t, 1000)
	id := s.Register(func(p *design.Plan) { p.Waves.Count = 2 }).ID
	s.Clock.Set(SendAt)
	Same(t, "outside the test", IdsWhere(s.Served(NextSend), "experiment_id", "", "campaign", "generic"),
		IdsWhere(s.Assignments(id), "wave", "2"))
	_, err := s.Delivery.LookUpInSlot(t.Context(), delivery.Send{Slot: design.DefaultSlot, At: WindowEnd}, "c1")
	WantRefusal(t, err, problem.Conflict, "unless a look stops it")
	s.Clock.Set(WindowEnd)
	Same(t, "in the test", len(IdsWhere(s.Served(NextSend), "experiment_id", id)), 1000)

	_, err = s.Delivery.LookUpInSlot(t.Context(), delivery.Send{Slot: design.DefaultSlot, At: SendAt}, "c1")
	WantRefusal(t, err, problem.Invalid, "in the past")
	_, err = s.Delivery.LookUpInSlot(t.Context(), delivery.Send{Slot: "newsleter"}, "c1")
	WantRefusal(t, err, problem.NotFound, "check the name")
}

func TestASlotKnowsAPersonUnderEachListsID(t *testing.T) {
	s := NewShop(t, 600)
	running := s.Register(PerArm(90)).ID
	s.Segmentation = s.FreezeCSV(t, strings.ReplaceAll(ShopCSV(0, 700), "\nc", "\ncrm-c"), cluster.Config{SegmentColumn: "segment"})
	s.Register(SentAt(WindowEnd))
	s.Clock.Set(SendAt)
	Same(t, "people", len(s.Served(NextSend)), 700)
	for _, id := range IdsWhere(s.Assignments(running), "arm", "holdout") {
		Same(t, "by the other id", s.LookUpInSlot(NextSend, "crm-"+id).Reason, randomize.Holdout)
	}
	_, err := s.Forget(t.Context(), []string{"person5@example.com"})
	NoError(t, err)
	Same(t, "people after an erasure", len(s.Served(NextSend)), 699)
	Same(t, "the erased", s.LookUpInSlot(NextSend, "crm-c5").Reason, randomize.Unknown)
}

func TestDuringARefreshASlotGivesTheOldAnswerOrTheNew(t *testing.T) {
	s := NewShop(t, 2000)
	s.RolledOut()
	replica, old := s.OnReplica(), s.LookUpInSlot(NextSend, "c100")
	seen, done := map[delivery.SlotAssignment]bool{}, make(chan struct{})
	var asking sync.WaitGroup
	asking.Go(func() {
		for tick := time.Tick(time.Millisecond); ; <-tick {
			answer, err := replica.Delivery.LookUpInSlot(t.Context(), NextSend, "c100")
			if err != nil {
				t.Error(err)
				return
			}
			seen[answer] = true
			select {
			case <-done:
				return
			default:
			}
		}
	})
	swapped := strings.NewReplacer("loyal", "lapsed", "lapsed", "loyal").Replace(ShopCSV(10, 2020))
	_, err := s.Customers.Upload(t.Context(), customers.DatasetUpload{File: apptest.CSV(swapped), Replaces: s.Segmentation.DatasetID})
	NoError(t, err)
	rows := s.Served(NextSend)
	close(done)
	asking.Wait()

	moved := s.LookUpInSlot(NextSend, "c100")
	Same(t, "segments", [2]string{old.Segment, moved.Segment}, [2]string{"loyal", "lapsed"})
	delete(seen, old)
	delete(seen, moved)
	Same(t, "other answers", seen, map[delivery.SlotAssignment]bool{})
	Same(t, "customers", len(rows), 2010)
	Same(t, "one who has left", s.LookUpInSlot(NextSend, "c0").Reason, randomize.Unknown)
}
