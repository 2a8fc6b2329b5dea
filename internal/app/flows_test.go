package app_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/audit"
	"seglift/internal/delivery"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/internal/sendlist"
	"seglift/randomize"
)

// A welcome flow takes entries for ten days, and follows each entrant for three.
var flowEnd = sendAt.Add(13 * day)

func welcome(p *design.Plan) {
	p.Slot, p.Window, p.Trigger = "welcome", design.Span{Days: 3}, &design.Trigger{Event: "signup", Until: sendAt.Add(10 * day)}
	p.Segments = append(p.Segments, design.Segment{Name: design.Newcomers, Baseline: 0.1, ExpectedLift: 0.2})
}

func (s *shop) enter(id, customer string) delivery.Admission {
	s.t.Helper()
	answer, err := s.Delivery.Enter(s.t.Context(), id, customer, "")
	noError(s.t, err)
	return answer
}

func (s *shop) signUp(at time.Time, customers ...string) {
	s.t.Helper()
	var events []event.Event
	for _, customer := range customers {
		events = append(events, event.Event{Customer: customer, Name: "signup", Time: event.At(at), Value: event.NoValue()})
	}
	noError(s.t, s.AddEvents(s.t.Context(), events))
}

func subscribers(n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprint("new", i))
	}
	return ids
}

func entered(readout *analysis.Readout) (customers int) {
	for _, segment := range readout.Segments {
		for _, arm := range segment.Arms {
			customers += arm.Assigned
		}
	}
	return customers
}

func TestAFlowAnswersBeforeEntryAndListsOnlyEntrants(t *testing.T) {
	s := newShop(t, 100)
	id := s.register(welcome).ID
	before := s.lookUp(id, "ann")
	same(t, "a newcomer's segment", before.Segment, design.Newcomers)
	early := s.enter(id, "ann")
	same(t, "before the start", []string{early.Campaign, fmt.Sprint(early.Recorded)}, []string{"generic", "false"})

	s.Clock.Set(sendAt.Add(time.Hour))
	s.suppress("refuser")
	s.Clock.Advance(time.Minute)
	_, empty := s.export(id)
	same(t, "on another replica", s.replica().enter(id, "ann"), delivery.Admission{Assignment: before, Recorded: true})
	s.enter(id, "ann")
	s.signUp(s.Now(), "c1", "refuser", s.mustAddress("c2"))
	s.signUp(sendAt.Add(-time.Minute), "c3")
	refused := s.enter(id, "refuser")
	same(t, "someone who said no", []string{string(refused.Reason), fmt.Sprint(refused.Send, refused.Recorded)}, []string{"suppressed", "false false"})
	same(t, "by address", s.lookUp(id, s.mustAddress("c2")).Instruction, s.lookUp(id, "c2").Instruction)

	rows, version := s.export(id)
	same(t, "entrants", idsWhere(rows), []string{"ann", "c1", "c2"})
	same(t, "the download's version changed", version != empty, true)
	same(t, "counted", entered(s.readout(id, 0)), 3)
	lists, err := s.Delivery.SendLists(t.Context(), id, delivery.SendListOptions{Format: sendlist.Plain})
	noError(t, err)
	listed := 0
	for _, list := range lists.Lists {
		listed += list.Customers
	}
	same(t, "listed", listed, len(idsWhere(rows, "send", "true")))

	s.suppress("ann")
	same(t, "after unsubscribing", s.lookUp(id, "ann").Reason, randomize.Suppressed)
	same(t, "still counted", entered(s.readout(id, 0)), 3)
	s.Clock.Set(sendAt.Add(11 * day))
	same(t, "after the entries", s.enter(id, "bob").Recorded, false)
}

func (s *shop) mustAddress(customer string) string {
	for line := range strings.Lines(shopCSV(0, 10)) {
		if cells := strings.Split(line, ","); cells[0] == customer {
			return cells[1]
		}
	}
	panic("no such customer")
}

func TestASlotServesAFlow(t *testing.T) {
	s := newShop(t, 100)
	s.holdOut(0.2)
	id := s.register(welcome).ID
	inSlot := func(customer string) delivery.SlotAssignment {
		answer, err := s.Delivery.LookUpInSlot(t.Context(), delivery.Send{Slot: "welcome"}, customer)
		noError(t, err)
		return answer
	}
	s.Clock.Set(sendAt.Add(time.Hour))
	var members []string
	for _, customer := range append(subscribers(100), "c1") {
		answer := s.enter(id, customer)
		same(t, "the slot's answer", inSlot(customer).Instruction, answer.Instruction)
		if answer.Reason == randomize.GlobalHoldout {
			members = append(members, customer)
		}
	}
	same(t, "the global holdout is left out", []bool{len(members) > 0, entered(s.readout(id, 0)) == 101-len(members)}, []bool{true, true})
	_, err := s.Delivery.SlotSendLists(t.Context(), delivery.Send{Slot: "welcome"}, delivery.SendListOptions{Format: sendlist.Plain})
	same(t, "lists of everyone", problem.KindOf(err), problem.Conflict)
	_, err = s.Drafts.Register(t.Context(), s.draft(welcome))
	same(t, "a second flow in the slot", problem.KindOf(err), problem.Conflict)

	s.Clock.Set(flowEnd)
	for _, customer := range subscribers(100) {
		same(t, "sent the generic campaign afterwards", inSlot(customer).Campaign == "generic", !slices.Contains(members, customer))
	}
}

// ranFlow has 1,000 newcomers and 100 customers enter, and half of the tailored newcomers and a tenth of the others buy in time.
func (s *shop) ranFlow(edits ...planEdit) (id string, buyers []string) {
	id = s.register(append(edits, welcome)...).ID
	s.Clock.Set(flowEnd.Add(-time.Hour))
	ids := subscribers(1000)
	for i := range 100 {
		ids = append(ids, fmt.Sprint("c", i))
	}
	for first := range 10 {
		var entrants, buying []string
		for i := first; i < len(ids); i += 10 {
			entrants = append(entrants, ids[i])
			if answer := s.lookUp(id, ids[i]); i/10%10 == 0 || answer.Arm == "tailored" && i/10%2 == 0 {
				buying = append(buying, ids[i])
			}
		}
		at := sendAt.Add(time.Duration(first) * day)
		s.signUp(at, entrants...)
		s.buy(at.Add(time.Hour), buying...)
		s.buy(at.Add(3*day), entrants...) // too late
		buyers = append(buyers, buying...)
	}
	return id, buyers
}

func TestClosingAFlowFreezesItsEntrants(t *testing.T) {
	s := newShop(t, 200)
	id, buyers := s.ranFlow(func(p *design.Plan) { p.Household, p.Covariates = "home", []string{"segment"} })
	_, err := s.Results.Close(t.Context(), id, results.Closing{})
	same(t, "before the last window has ended", problem.KindOf(err), problem.Conflict)
	s.verify(id, 0)

	s.Clock.Set(flowEnd)
	readout := s.close(id, results.Closing{})
	converted, _ := totals(readout)
	same(t, "entered and converted", []int{entered(readout), converted}, []int{1100, len(buyers)})
	same(t, "newcomers won", slices.Contains(readout.Decision.Winners, design.Newcomers), true)
	_, err = s.Rollouts.RollOut(t.Context(), id, rollouts.Request{})
	same(t, "rolling out", problem.KindOf(err), problem.Conflict)

	s.signUp(sendAt, "late")
	s.buy(sendAt.Add(time.Hour), "late")
	s.buy(sendAt.Add(day+time.Hour), "new11")
	revised, err := s.Results.Revise(t.Context(), id)
	noError(t, err)
	converted, _ = totals(revised)
	same(t, "revised", []int{entered(revised), converted}, []int{1100, len(buyers) + 1})

	bundle, _ := s.verify(id, 0)
	for name, alter := range map[string]*strings.Replacer{
		"an arm": strings.NewReplacer(",tailored,", ",generic,"), "a time": strings.NewReplacer("2026-03-02", "2026-03-01"),
	} {
		altered := fstest.MapFS{}
		for _, file := range bundle.File {
			data, err := fs.ReadFile(bundle, file.Name)
			noError(t, err)
			altered[file.Name] = &fstest.MapFile{Data: data}
		}
		altered["entries.csv"].Data = []byte(alter.Replace(string(altered["entries.csv"].Data)))
		report, err := audit.Verify(t.Context(), altered, "")
		noError(t, err)
		noticed := func(c audit.Check) bool { return c.Name == "entries" && c.Status == audit.Altered }
		same(t, "changing "+name+" is noticed", slices.ContainsFunc(report.Checks, noticed), true)
	}
}

func TestErasureReachesNewcomersAndKeepsTheCounts(t *testing.T) {
	s := newShop(t, 200)
	id, buyers := s.ranFlow()
	forget := func(customers ...string) {
		erasure, err := s.Forget(t.Context(), customers)
		noError(t, err)
		same(t, "not found", erasure.NotFound, []string{})
		for _, customer := range customers {
			same(t, "listed", idsWhere(s.assignments(id), "customer_id", customer), nil)
			same(t, "sent to", s.lookUp(id, customer).Send, false)
		}
	}
	forget("new11", "c11")
	forget("new31")
	s.signUp(sendAt.Add(day), "new11", "c11") // an old export, uploaded again
	same(t, "while open", entered(s.readout(id, 0)), 1100)

	s.Clock.Set(flowEnd)
	s.close(id, results.Closing{})
	forget(buyers[0])
	s.buy(sendAt.Add(day+time.Hour), "new51")
	revised, err := s.Results.Revise(t.Context(), id)
	noError(t, err)
	converted, _ := totals(revised)
	same(t, "once closed", []int{entered(revised), converted}, []int{1100, len(buyers) + 1})
	bundle, report := s.verify(id, 0)
	same(t, "erased", report.Erased, 4)
	entries, err := fs.ReadFile(bundle, "entries.csv")
	noError(t, err)
	same(t, "in the bundle", strings.Contains(string(entries), ","+buyers[0]+","), false)
}
