package results_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/design"
	. "seglift/internal/app/shoptest"
	"seglift/internal/results"
	"seglift/table"
)

// followUp does what the background jobs do, and returns the number of the revision that it stored.
func followUp(s *Shop, id string) int {
	s.T.Helper()
	revision, err := s.Results.FollowEvents(s.T.Context(), id)
	NoError(s.T, err)
	return revision
}

// orderFile has one order of each customer, in the window's last hour.
func orderFile(customers ...string) string {
	var text strings.Builder
	text.WriteString("customer_id,timestamp,value,order_id\n")
	for _, customer := range customers {
		fmt.Fprintf(&text, "%s,%s,25,o-%[1]s\n", customer, WindowEnd.Add(-time.Hour).Format(time.RFC3339))
	}
	return text.String()
}

// closedOnAFile returns a test that was closed with one file of 100 orders among its events, and customers who bought nothing.
func closedOnAFile(s *Shop) (id, fileID string, buyers, idle []string) {
	id = s.Register().ID
	rows := s.Assignments(id)
	s.LoyalWins(WindowEnd.Add(-time.Hour), rows)
	generic := IdsWhere(rows, "segment", "lapsed", "arm", "generic")
	buyers, idle = generic[200:300], generic[300:]
	s.Clock.Set(WindowEnd)
	fileID = s.AddEventFile(id, orderFile(buyers...)).ID
	s.CloseTest(id, results.Closing{ConfirmComplete: true})
	return id, fileID, buyers, idle
}

func TestOnlyNewInputsReviseAClosedTest(t *testing.T) {
	s, ctx := NewShop(t, 2000), t.Context()
	id, fileID, buyers, idle := closedOnAFile(s)
	at := event.At(WindowEnd.Add(-time.Hour))
	add := func(e event.Event) func() { return func() { NoError(t, s.AddEvents(ctx, []event.Event{e})) } }
	for _, step := range []struct {
		what string
		do   func()
	}{
		{"the same file", func() { s.AddEventFile(id, orderFile(buyers...)) }},
		{"taking back one of two copies", func() { NoError(t, s.TakeBackEvents(ctx, fileID)) }},
		{"an order by another route", add(event.Event{Customer: buyers[0], Name: "purchase", Time: at,
			Value: 25, EventID: "o-" + buyers[0]})},
		{"another kind", add(event.Event{Customer: idle[0], Name: "page_view", Time: at})},
		{"another time", func() { s.Buy(WindowEnd.Add(time.Minute), idle[0]) }},
		{"another person", func() { s.Buy(SendAt.Add(Day), "stranger") }},
		{"a refund after the window", add(event.Event{Customer: buyers[1], Name: "refund", Time: event.At(WindowEnd),
			Value: 5, OrderID: "o-" + buyers[1]})},
		{"a mapping of other names", func() {
			NoError(t, s.SaveEventMapping(ctx, event.Mapping{Events: map[string]string{"Paid": "purchase"}}))
		}},
		{"compaction", func() {
			for range 20 {
				s.Buy(SendAt.Add(Day), "stranger")
			}
			NoError(t, s.Events.Log.Compact(ctx))
		}},
		{"an erasure", func() {
			_, err := s.Forget(ctx, buyers[2:3])
			NoError(t, err)
		}},
	} {
		step.do()
		Same(t, "changes after "+step.what, s.Changes(id), results.Changes{})
	}
	before, _ := Totals(s.Readout(id, 0))
	Same(t, "revisions", len(s.Experiment(id).Revisions), 1)

	add(event.Event{Customer: buyers[3], Name: "cancellation", Time: event.At(WindowEnd.Add(time.Hour)), OrderID: "o-" + buyers[3]})()
	Same(t, "changes after a late cancellation", s.Changes(id), results.Changes{Added: 1})
	after, _ := Totals(s.Readout(id, followUp(s, id)))
	Same(t, "converted, the erased buyer among them", after, before-1)
}

func TestASecondIdenticalRowIsALateEvent(t *testing.T) {
	s := NewShop(t, 2000)
	id, _, _, idle := closedOnAFile(s)
	const header = "customer_id,timestamp,event,value\n"
	row := idle[0] + ",2026-03-05,purchase,10\n"
	Same(t, "one row", s.AddEventFile(id, header+row).Revision, 2)
	Same(t, "two", s.AddEventFile(id, header+row+row).Revision, 3)
	Same(t, "one again", s.AddEventFile(id, header+row).Revision, 0)
	Same(t, "changes", s.Changes(id), results.Changes{})
}

func TestAClosedResultOutlivesItsUploads(t *testing.T) {
	s, ctx := NewShop(t, 2000), t.Context()
	id, fileID, buyers, idle := closedOnAFile(s)
	before, _ := Totals(s.Readout(id, 0))

	NoError(t, s.TakeBackEvents(ctx, fileID))
	Same(t, "the revision after taking back", followUp(s, id), 0)
	late := s.AddEventFile(id, orderFile(idle[0]))
	Same(t, "that of a late order, and its notice", []any{late.Revision, late.Warnings[len(late.Warnings)-1].Code},
		[]any{0, "revision_on_request"})
	Same(t, "changes", s.Changes(id), results.Changes{Added: 1, Removed: 100, OnRequest: true})

	again := s.AddEventFile(id, orderFile(buyers...))
	restored, _ := Totals(s.Readout(id, 0))
	Same(t, "once the file is back", []int{again.Revision, restored}, []int{2, before + 1})

	NoError(t, s.TakeBackEvents(ctx, again.ID))
	asked, err := s.Results.Revise(ctx, id)
	NoError(t, err)
	without, _ := Totals(asked)
	Same(t, "on request", []int{asked.Revision, without}, []int{3, before + 1 - 100})
	_, err = s.Results.Revise(ctx, id)
	WantRefusal(t, err, problem.Conflict, "no events")
}

func TestAMappingThatDropsCountedEventsRevisesNothing(t *testing.T) {
	s := NewShop(t, 2000)
	id := s.Register().ID
	remap := func(meaning string) {
		NoError(t, s.SaveEventMapping(t.Context(), event.Mapping{Events: map[string]string{"Paid": meaning}}))
	}
	remap("purchase")
	buyer := IdsWhere(s.Assignments(id), "arm", "generic")[0]
	NoError(t, s.AddEvents(t.Context(), []event.Event{{Customer: buyer, Name: "Paid", Time: event.At(SendAt.Add(Day))}}))
	s.Clock.Set(WindowEnd)
	s.CloseTest(id, results.Closing{ConfirmComplete: true})
	remap("ignore")
	Same(t, "the revision, and the changes", []any{followUp(s, id), s.Changes(id)}, []any{0, results.Changes{Removed: 1, OnRequest: true}})
}

func TestUnrelatedEventsMakeNoOpenTestCountAgain(t *testing.T) {
	s, ctx := NewShop(t, 400), t.Context()
	id := s.Register().ID
	s.Clock.Set(SendAt.Add(40 * Day))
	campaigns := map[string]event.Campaign{"mc-1": {Campaign: "generic", Experiment: id}}
	NoError(t, s.SaveEventMapping(ctx, event.Mapping{Campaigns: campaigns}))
	add := func(name string, at time.Time) {
		NoError(t, s.AddEvents(ctx, []event.Event{{Customer: "c1", Name: name, Time: event.At(at), Campaign: "mc-1"}}))
	}
	// The report of the rows read is made by counting, and so is the same one until the next count.
	counted := func() *table.Report { return s.Readout(id, 0).Events }
	add("purchase", SendAt.Add(30*Day))
	first := counted()
	add("page_view", SendAt.Add(Day))
	add("purchase", SendAt.Add(31*Day))
	s.AddEventFile("", "customer_id,timestamp,event\nc2,2026-04-05,purchase")
	Same(t, "counted again for another kind or time", counted() != first, false)

	for _, name := range []string{"Order Completed", "refund", "unsubscribe", "Email Delivered"} {
		before := counted()
		add(name, SendAt.Add(Day))
		Same(t, "counted again for "+name, counted() != before, true)
	}
}

func TestTakingBackAWrongFileLiftsItsStop(t *testing.T) {
	for name, c := range map[string]struct {
		takenBackAfter time.Duration
		sent           bool
	}{"before the next wave": {Day, true}, "after it": {3 * Day, false}} {
		t.Run(name, func(t *testing.T) {
			s := NewShop(t, 2000)
			id := s.Register(func(p *design.Plan) { p.Waves = design.Waves{Count: 3, Every: design.Span{Days: 16}} }).ID
			rows := s.Assignments(id)
			of := func(segment, arm, wave string) []string {
				return IdsWhere(rows, "segment", segment, "arm", arm, "wave", wave)
			}
			for _, segment := range []string{"loyal", "lapsed"} {
				s.BuyUntil(WindowEnd.Add(-time.Hour), append(of(segment, "tailored", "1")[:15], of(segment, "generic", "1")[:15]...)...)
			}
			s.Clock.Set(WindowEnd)
			wrong := s.AddEventFile(id, orderFile(of("loyal", "tailored", "1")[:100]...))
			Same(t, "stopped", s.Experiment(id).Stopped, map[string]int{"loyal": 1})

			s.Clock.Advance(c.takenBackAfter)
			NoError(t, s.TakeBackEvents(t.Context(), wrong.ID))
			s.Clock.Set(WindowEnd.Add(3 * Day))
			Same(t, "the second wave", s.LookUp(id, of("loyal", "tailored", "2")[0]).Send, c.sent)
		})
	}
}

func TestASeenResultCannotBeRunAgainAsRegistered(t *testing.T) {
	again := SendAt.Add(30 * Day)
	for name, logged := range map[string]bool{"postponed": false, "with a send log that is dated ahead": true} {
		t.Run(name, func(t *testing.T) {
			s := NewShop(t, 400)
			id := s.Register().ID
			s.Clock.Set(WindowEnd)
			if logged {
				customer := IdsWhere(s.Assignments(id), "arm", "generic")[0]
				sent := event.Event{Customer: customer, Name: event.Sent, Time: event.At(again), Experiment: id}
				NoError(t, s.AddEvents(t.Context(), []event.Event{sent}))
			}
			moved, err := s.AmendExperiment(t.Context(), id, again.Format(time.RFC3339), "delayed")
			NoError(t, err)
			Same(t, "retrospective", moved.Retrospective, "its send was moved to a new window after its result could be read")
		})
	}
}
