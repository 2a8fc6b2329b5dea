package app_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/results"
	"seglift/table"
)

func (s *shop) changes(id string) results.Changes {
	s.t.Helper()
	changes, err := s.Results.Changes(s.t.Context(), id)
	noError(s.t, err)
	return changes
}

// follow does what the background jobs do, and returns the number of the revision that it stored.
func (s *shop) follow(id string) int {
	s.t.Helper()
	revision, err := s.Results.FollowEvents(s.t.Context(), id)
	noError(s.t, err)
	return revision
}

// orderFile has one order of each customer, in the window's last hour.
func orderFile(customers ...string) string {
	var text strings.Builder
	text.WriteString("customer_id,timestamp,value,order_id\n")
	for _, customer := range customers {
		fmt.Fprintf(&text, "%s,%s,25,o-%[1]s\n", customer, windowEnd.Add(-time.Hour).Format(time.RFC3339))
	}
	return text.String()
}

// closedOnAFile returns a test that was closed with one file of 100 orders among its events, and customers who bought nothing.
func closedOnAFile(s *shop) (id, fileID string, buyers, idle []string) {
	id = s.register().ID
	rows := s.assignments(id)
	s.loyalWins(windowEnd.Add(-time.Hour), rows)
	generic := idsWhere(rows, "segment", "lapsed", "arm", "generic")
	buyers, idle = generic[200:300], generic[300:]
	s.Clock.Set(windowEnd)
	fileID = s.upload(id, orderFile(buyers...)).ID
	s.close(id, results.Closing{ConfirmComplete: true})
	return id, fileID, buyers, idle
}

func TestOnlyNewInputsReviseAClosedTest(t *testing.T) {
	s, ctx := newShop(t, 2000), t.Context()
	id, fileID, buyers, idle := closedOnAFile(s)
	at := event.At(windowEnd.Add(-time.Hour))
	add := func(e event.Event) func() { return func() { noError(t, s.AddEvents(ctx, []event.Event{e})) } }
	for _, step := range []struct {
		what string
		do   func()
	}{
		{"the same file", func() { s.upload(id, orderFile(buyers...)) }},
		{"taking back one of two copies", func() { noError(t, s.TakeBackEvents(ctx, fileID)) }},
		{"an order by another route", add(event.Event{Customer: buyers[0], Name: "purchase", Time: at,
			Value: 25, EventID: "o-" + buyers[0]})},
		{"another kind", add(event.Event{Customer: idle[0], Name: "page_view", Time: at})},
		{"another time", func() { s.buy(windowEnd.Add(time.Minute), idle[0]) }},
		{"another person", func() { s.buy(sendAt.Add(day), "stranger") }},
		{"a refund after the window", add(event.Event{Customer: buyers[1], Name: "refund", Time: event.At(windowEnd),
			Value: 5, OrderID: "o-" + buyers[1]})},
		{"a mapping of other names", func() {
			noError(t, s.SaveEventMapping(ctx, event.Mapping{Events: map[string]string{"Paid": "purchase"}}))
		}},
		{"compaction", func() {
			for range 20 {
				s.buy(sendAt.Add(day), "stranger")
			}
			noError(t, s.Events.Log.Compact(ctx))
		}},
		{"an erasure", func() {
			_, err := s.Forget(ctx, buyers[2:3])
			noError(t, err)
		}},
	} {
		step.do()
		same(t, "changes after "+step.what, s.changes(id), results.Changes{})
	}
	before, _ := totals(s.readout(id, 0))
	same(t, "revisions", len(s.experiment(id).Revisions), 1)

	add(event.Event{Customer: buyers[3], Name: "cancellation", Time: event.At(windowEnd.Add(time.Hour)), OrderID: "o-" + buyers[3]})()
	same(t, "changes after a late cancellation", s.changes(id), results.Changes{Added: 1})
	after, _ := totals(s.readout(id, s.follow(id)))
	same(t, "converted, the erased buyer among them", after, before-1)
}

func TestASecondIdenticalRowIsALateEvent(t *testing.T) {
	s := newShop(t, 2000)
	id, _, _, idle := closedOnAFile(s)
	const header = "customer_id,timestamp,event,value\n"
	row := idle[0] + ",2026-03-05,purchase,10\n"
	same(t, "one row", s.upload(id, header+row).Revision, 2)
	same(t, "two", s.upload(id, header+row+row).Revision, 3)
	same(t, "one again", s.upload(id, header+row).Revision, 0)
	same(t, "changes", s.changes(id), results.Changes{})
}

func TestAClosedResultOutlivesItsUploads(t *testing.T) {
	s, ctx := newShop(t, 2000), t.Context()
	id, fileID, buyers, idle := closedOnAFile(s)
	before, _ := totals(s.readout(id, 0))

	noError(t, s.TakeBackEvents(ctx, fileID))
	same(t, "the revision after taking back", s.follow(id), 0)
	late := s.upload(id, orderFile(idle[0]))
	same(t, "that of a late order, and its notice", []any{late.Revision, late.Warnings[len(late.Warnings)-1].Code},
		[]any{0, "revision_on_request"})
	same(t, "changes", s.changes(id), results.Changes{Added: 1, Removed: 100, OnRequest: true})

	again := s.upload(id, orderFile(buyers...))
	restored, _ := totals(s.readout(id, 0))
	same(t, "once the file is back", []int{again.Revision, restored}, []int{2, before + 1})

	noError(t, s.TakeBackEvents(ctx, again.ID))
	asked, err := s.Results.Revise(ctx, id)
	noError(t, err)
	without, _ := totals(asked)
	same(t, "on request", []int{asked.Revision, without}, []int{3, before + 1 - 100})
	_, err = s.Results.Revise(ctx, id)
	wantRefusal(t, err, problem.Conflict, "no events")
}

func TestAMappingThatDropsCountedEventsRevisesNothing(t *testing.T) {
	s := newShop(t, 2000)
	id := s.register().ID
	remap := func(meaning string) {
		noError(t, s.SaveEventMapping(t.Context(), event.Mapping{Events: map[string]string{"Paid": meaning}}))
	}
	remap("purchase")
	buyer := idsWhere(s.assignments(id), "arm", "generic")[0]
	noError(t, s.AddEvents(t.Context(), []event.Event{{Customer: buyer, Name: "Paid", Time: event.At(sendAt.Add(day))}}))
	s.Clock.Set(windowEnd)
	s.close(id, results.Closing{ConfirmComplete: true})
	remap("ignore")
	same(t, "the revision, and the changes", []any{s.follow(id), s.changes(id)}, []any{0, results.Changes{Removed: 1, OnRequest: true}})
}

func TestUnrelatedEventsMakeNoOpenTestCountAgain(t *testing.T) {
	s, ctx := newShop(t, 400), t.Context()
	id := s.register().ID
	s.Clock.Set(sendAt.Add(40 * day))
	campaigns := map[string]event.Campaign{"mc-1": {Campaign: "generic", Experiment: id}}
	noError(t, s.SaveEventMapping(ctx, event.Mapping{Campaigns: campaigns}))
	add := func(name string, at time.Time) {
		noError(t, s.AddEvents(ctx, []event.Event{{Customer: "c1", Name: name, Time: event.At(at), Campaign: "mc-1"}}))
	}
	// The report of the rows read is made by counting, and so is the same one until the next count.
	counted := func() *table.Report { return s.readout(id, 0).Events }
	add("purchase", sendAt.Add(30*day))
	first := counted()
	add("page_view", sendAt.Add(day))
	add("purchase", sendAt.Add(31*day))
	s.upload("", "customer_id,timestamp,event\nc2,2026-04-05,purchase")
	same(t, "counted again for another kind or time", counted() != first, false)

	for _, name := range []string{"Order Completed", "refund", "unsubscribe", "Email Delivered"} {
		before := counted()
		add(name, sendAt.Add(day))
		same(t, "counted again for "+name, counted() != before, true)
	}
}

func TestTakingBackAWrongFileLiftsItsStop(t *testing.T) {
	for name, c := range map[string]struct {
		takenBackAfter time.Duration
		sent           bool
	}{"before the next wave": {day, true}, "after it": {3 * day, false}} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, 2000)
			id := s.register(func(p *design.Plan) { p.Waves = design.Waves{Count: 3, Every: design.Span{Days: 16}} }).ID
			rows := s.assignments(id)
			of := func(segment, arm, wave string) []string {
				return idsWhere(rows, "segment", segment, "arm", arm, "wave", wave)
			}
			for _, segment := range []string{"loyal", "lapsed"} {
				s.buyUntil(windowEnd.Add(-time.Hour), append(of(segment, "tailored", "1")[:15], of(segment, "generic", "1")[:15]...)...)
			}
			s.Clock.Set(windowEnd)
			wrong := s.upload(id, orderFile(of("loyal", "tailored", "1")[:100]...))
			same(t, "stopped", s.experiment(id).Stopped, map[string]int{"loyal": 1})

			s.Clock.Advance(c.takenBackAfter)
			noError(t, s.TakeBackEvents(t.Context(), wrong.ID))
			s.Clock.Set(windowEnd.Add(3 * day))
			same(t, "the second wave", s.lookUp(id, of("loyal", "tailored", "2")[0]).Send, c.sent)
		})
	}
}

func TestASeenResultCannotBeRunAgainAsRegistered(t *testing.T) {
	again := sendAt.Add(30 * day)
	for name, logged := range map[string]bool{"postponed": false, "with a send log that is dated ahead": true} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, 400)
			id := s.register().ID
			s.Clock.Set(windowEnd)
			if logged {
				customer := idsWhere(s.assignments(id), "arm", "generic")[0]
				sent := event.Event{Customer: customer, Name: event.Sent, Time: event.At(again), Experiment: id}
				noError(t, s.AddEvents(t.Context(), []event.Event{sent}))
			}
			moved, err := s.AmendExperiment(t.Context(), id, again.Format(time.RFC3339), "delayed")
			noError(t, err)
			same(t, "retrospective", moved.Retrospective, "its send was moved to a new window after its result could be read")
		})
	}
}
