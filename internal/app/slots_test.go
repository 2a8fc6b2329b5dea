package app_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app/apptest"
	"seglift/internal/customers"
	"seglift/internal/delivery"
	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/internal/sendlist"
	"seglift/randomize"
)

var nextSend = delivery.Send{Slot: design.DefaultSlot}

func (s *shop) lookUpInSlot(send delivery.Send, customer string) delivery.SlotAssignment {
	s.t.Helper()
	answer, err := s.Delivery.LookUpInSlot(s.t.Context(), send, customer)
	noError(s.t, err)
	return answer
}

// served returns a slot's download, and fails unless it has each customer once and the lookups and the send lists agree with it.
func (s *shop) served(send delivery.Send) (rows []exported) {
	s.t.Helper()
	export, err := s.Delivery.ExportSlot(s.t.Context(), send)
	noError(s.t, err)
	var text bytes.Buffer
	noError(s.t, export.Write(&text))
	lines, err := csv.NewReader(&text).ReadAll()
	noError(s.t, err)
	campaigns, seen := map[string]string{}, map[string]bool{}
	for _, line := range lines[1:] {
		a := s.lookUpInSlot(send, line[0])
		lookedUp := []string{a.CustomerID, a.Segment, a.Arm, a.Campaign, strconv.FormatBool(a.Send), string(a.Reason), a.ExperimentID}
		if fmt.Sprint(lookedUp) != fmt.Sprint(line) || seen[a.CustomerID] {
			s.t.Fatalf("the download has %q, the lookup %q; listed before: %t", line, lookedUp, seen[a.CustomerID])
		}
		row := exported{}
		for i, header := range lines[0] {
			row[header] = line[i]
		}
		rows, seen[a.CustomerID] = append(rows, row), true
		if a.Send {
			campaigns[a.CustomerID] = a.Campaign
		}
	}
	same(s.t, "send lists", s.listedInSlot(send), campaigns)
	return rows
}

func (s *shop) listedInSlot(send delivery.Send) map[string]string {
	lists, err := s.Delivery.SlotSendLists(s.t.Context(), send, delivery.SendListOptions{Format: sendlist.Plain})
	noError(s.t, err)
	campaigns := map[string]string{}
	for _, list := range lists.Lists {
		var text strings.Builder
		noError(s.t, list.Write(&text))
		for _, line := range strings.Fields(text.String())[1:] {
			id, _, _ := strings.Cut(line, ",")
			campaigns[id] += list.Campaign
		}
	}
	return campaigns
}

// sentOnce fails if the runs' own routes would together send anyone more than one campaign, and returns how many get one.
func (s *shop) sentOnce(runIDs ...string) int {
	s.t.Helper()
	sender := map[string]string{}
	for _, runID := range runIDs {
		for _, id := range idsWhere(s.assignments(runID), "send", "true") {
			if sender[id] != "" {
				s.t.Fatalf("%s is sent to by both %s and %s", id, sender[id], runID)
			}
			sender[id] = runID
		}
	}
	return len(sender)
}

func TestWithTwoSampledTestsNobodyMissesTheNewsletter(t *testing.T) {
	s := newShop(t, 1000)
	first, second := s.register(perArm(90)).ID, s.register(perArm(90)).ID
	s.register(inSlot("push"))
	same(t, "generic before the tests", len(idsWhere(s.served(nextSend), "campaign", "generic", "experiment_id", "")), 1000)
	coming := s.served(delivery.Send{Slot: design.DefaultSlot, At: sendAt})

	s.Clock.Set(sendAt)
	rows := s.served(nextSend)
	same(t, "as it was foretold", rows, coming)
	same(t, "sent nothing", idsWhere(rows, "send", "false"), idsWhere(rows, "reason", "holdout"))
	for _, id := range []string{first, second} {
		for _, arm := range []string{"tailored", "generic", "holdout"} {
			same(t, arm, idsWhere(rows, "experiment_id", id, "arm", arm), idsWhere(s.assignments(id), "arm", arm))
		}
	}
	same(t, "a stranger", s.lookUpInSlot(nextSend, "nobody").Instruction, randomize.Instruction{Reason: randomize.Unknown})
}

func TestASlotAnswersByTheFirstRuleThatApplies(t *testing.T) {
	s := newShop(t, 2000)
	rollout := s.rolledOut()
	test := s.register(sentAt(windowEnd.Add(day)), perArm(180)).ID
	s.holdOut(0.2)
	s.suppress("c0", "c1", "c2", "c3")
	period, err := s.Holdout.Current(t.Context())
	noError(t, err)
	isMember, err := s.Holdout.Membership(t.Context(), period)
	noError(t, err)
	s.Clock.Set(windowEnd.Add(2 * day))

	for _, row := range s.served(nextSend) {
		id := row["customer_id"]
		tested, rolledOut, got := s.lookUp(test, id), s.lookUp(rollout, id), s.lookUpInSlot(nextSend, id)
		switch {
		case len(id) == 2 && id <= "c3":
			same(t, id, got.Reason, randomize.Suppressed)
		case tested.Arm != "":
			same(t, id, got, delivery.SlotAssignment{Assignment: tested, ExperimentID: test})
			same(t, id+" in the roll-out", rolledOut.Reason, randomize.OtherTest)
			same(t, id+" in the closed test", s.lookUp(experiments.TestID(rollout), id).Send, false)
		case isMember(id):
			same(t, id, got.Instruction, randomize.Instruction{Reason: randomize.GlobalHoldout})
		case got.Segment == "loyal":
			same(t, id, got, delivery.SlotAssignment{Assignment: rolledOut, ExperimentID: rollout})
		default:
			same(t, id, got.Instruction, randomize.Instruction{Campaign: "generic", Send: true, Reason: randomize.NotSampled})
		}
	}
}

func TestAnswersChangeOnTimeOnEveryReplica(t *testing.T) {
	s := newShop(t, 2000)
	rollout, start := s.rolledOut(), windowEnd.Add(day)
	test := s.register(sentAt(start)).ID
	next := s.register(sentAt(start.Add(14 * day))).ID
	replica, heldOut := s.replica(), idsWhere(s.assignments(test), "segment", "loyal", "arm", "holdout")[0]
	for _, moment := range []struct {
		at   time.Time
		want string
	}{{start.Add(-time.Minute), rollout}, {start, test}, {start.Add(14 * day), next}, {start.Add(28 * day), rollout}} {
		s.Clock.Set(moment.at)
		same(t, "who answers", replica.lookUpInSlot(nextSend, heldOut).ExperimentID, moment.want)
		same(t, "the roll-out sends", replica.lookUp(rollout, heldOut).Send, moment.want == rollout)
	}
	s.Clock.Set(start)
	same(t, "left out of lists that are loaded ahead", len(idsWhere(s.assignments(next), "reason", "other_test")), 0)
}

func TestAnOlderRollOutYieldsToANewerOne(t *testing.T) {
	s := newShop(t, 2000)
	older := s.rolledOut()
	id := s.register(sentAt(windowEnd)).ID
	s.loyalWins(windowEnd.Add(14*day-time.Hour), s.assignments(id))
	s.Clock.Set(windowEnd.Add(14 * day))
	s.close(id, results.Closing{})
	_, err := s.Rollouts.RollOut(t.Context(), id, rollouts.Request{})
	noError(t, err)
	newer := experiments.RolloutID(id)
	answeredBy := func(runID string) int { return len(idsWhere(s.served(nextSend), "experiment_id", runID)) }
	change := func(change randomize.Change) {
		change.Reason = "A decision."
		_, err := s.Rollouts.Change(t.Context(), id, change)
		noError(t, err)
		same(t, "sent one campaign", s.sentOnce(older, newer), 2000)
	}
	same(t, "sent one campaign", s.sentOnce(older, newer), 2000)
	same(t, "at first", [2]int{answeredBy(older), answeredBy(newer)}, [2]int{0, 1000})
	change(randomize.Change{Kind: randomize.ChangeActions, Actions: map[string]design.Action{"loyal": design.Generic, "lapsed": design.Tailored}})
	same(t, "with a segment each", [2]int{answeredBy(older), answeredBy(newer)}, [2]int{1000, 1000})
	change(randomize.Change{Kind: randomize.Pause})
	same(t, "with the newer one paused", [2]int{answeredBy(older), answeredBy(newer)}, [2]int{1000, 0})
}

func TestLaterWavesGetTheUsualMessageUntilTheirOwnSend(t *testing.T) {
	s := newShop(t, 1000)
	id := s.register(func(p *design.Plan) { p.Waves.Count = 2 }).ID
	s.Clock.Set(sendAt)
	same(t, "outside the test", idsWhere(s.served(nextSend), "experiment_id", "", "campaign", "generic"), idsWhere(s.assignments(id), "wave", "2"))
	_, err := s.Delivery.LookUpInSlot(t.Context(), delivery.Send{Slot: design.DefaultSlot, At: windowEnd}, "c1")
	wantRefusal(t, err, problem.Conflict, "unless a look stops it")
	s.Clock.Set(windowEnd)
	same(t, "in the test", len(idsWhere(s.served(nextSend), "experiment_id", id)), 1000)

	_, err = s.Delivery.LookUpInSlot(t.Context(), delivery.Send{Slot: design.DefaultSlot, At: sendAt}, "c1")
	wantRefusal(t, err, problem.Invalid, "in the past")
	_, err = s.Delivery.LookUpInSlot(t.Context(), delivery.Send{Slot: "newsleter"}, "c1")
	wantRefusal(t, err, problem.NotFound, "check the name")
}

func TestASlotKnowsAPersonUnderEachListsID(t *testing.T) {
	s := newShop(t, 600)
	running := s.register(perArm(90)).ID
	s.segmentation = s.FreezeCSV(t, strings.ReplaceAll(shopCSV(0, 700), "\nc", "\ncrm-c"), cluster.Config{SegmentColumn: "segment"})
	s.register(sentAt(windowEnd))
	s.Clock.Set(sendAt)
	same(t, "people", len(s.served(nextSend)), 700)
	for _, id := range idsWhere(s.assignments(running), "arm", "holdout") {
		same(t, "by the other id", s.lookUpInSlot(nextSend, "crm-"+id).Reason, randomize.Holdout)
	}
	_, err := s.Forget(t.Context(), []string{"person5@example.com"})
	noError(t, err)
	same(t, "people after an erasure", len(s.served(nextSend)), 699)
	same(t, "the erased", s.lookUpInSlot(nextSend, "crm-c5").Reason, randomize.Unknown)
}

func TestDuringARefreshASlotGivesTheOldAnswerOrTheNew(t *testing.T) {
	s := newShop(t, 2000)
	s.rolledOut()
	replica, old := s.replica(), s.lookUpInSlot(nextSend, "c100")
	seen, done := map[delivery.SlotAssignment]bool{}, make(chan struct{})
	var asking sync.WaitGroup
	asking.Go(func() {
		for tick := time.Tick(time.Millisecond); ; <-tick {
			answer, err := replica.Delivery.LookUpInSlot(t.Context(), nextSend, "c100")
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
	swapped := strings.NewReplacer("loyal", "lapsed", "lapsed", "loyal").Replace(shopCSV(10, 2020))
	_, err := s.Customers.Upload(t.Context(), customers.DatasetUpload{File: apptest.CSV(swapped), Replaces: s.segmentation.DatasetID})
	noError(t, err)
	rows := s.served(nextSend)
	close(done)
	asking.Wait()

	moved := s.lookUpInSlot(nextSend, "c100")
	same(t, "segments", [2]string{old.Segment, moved.Segment}, [2]string{"loyal", "lapsed"})
	delete(seen, old)
	delete(seen, moved)
	same(t, "other answers", seen, map[delivery.SlotAssignment]bool{})
	same(t, "customers", len(rows), 2010)
	same(t, "one who has left", s.lookUpInSlot(nextSend, "c0").Reason, randomize.Unknown)
}
