package shoptest

import (
	"fmt"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/design"
)

// FlowEnd is when the last window of [Welcome] ends.
var FlowEnd = SendAt.Add(13 * Day)

// Welcome makes a plan a flow that takes entries for ten days, newcomers too, and follows each entrant for three.
func Welcome(p *design.Plan) {
	p.Slot, p.Window, p.Trigger = "welcome", design.Span{Days: 3}, &design.Trigger{Event: "signup", Until: SendAt.Add(10 * Day)}
	p.Segments = append(p.Segments, design.Segment{Name: design.Newcomers, Baseline: 0.1, ExpectedLift: 0.2})
}

// SignUp sends the trigger of [Welcome] for each customer.
func (s *Shop) SignUp(at time.Time, customers ...string) {
	s.T.Helper()
	var events []event.Event
	for _, customer := range customers {
		events = append(events, event.Event{Customer: customer, Name: "signup", Time: event.At(at), Value: event.NoValue()})
	}
	NoError(s.T, s.AddEvents(s.T.Context(), events))
}

// Subscribers returns ids that the shop's file lacks.
func Subscribers(n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprint("new", i))
	}
	return ids
}

// Entered counts the customers in a readout's arms.
func Entered(readout *analysis.Readout) (customers int) {
	for _, segment := range readout.Segments {
		for _, arm := range segment.Arms {
			customers += arm.Assigned
		}
	}
	return customers
}

// RanFlow has 1,000 newcomers and 100 customers enter, and half of the tailored newcomers and a tenth of the others buy in time.
func (s *Shop) RanFlow(edits ...PlanEdit) (id string, buyers []string) {
	id = s.Register(append(edits, Welcome)...).ID
	s.Clock.Set(FlowEnd.Add(-time.Hour))
	ids := Subscribers(1000)
	for i := range 100 {
		ids = append(ids, fmt.Sprint("c", i))
	}
	for first := range 10 {
		var entrants, buying []string
		for i := first; i < len(ids); i += 10 {
			entrants = append(entrants, ids[i])
			if answer := s.LookUp(id, ids[i]); i/10%10 == 0 || answer.Arm == "tailored" && i/10%2 == 0 {
				buying = append(buying, ids[i])
			}
		}
		at := SendAt.Add(time.Duration(first) * Day)
		s.SignUp(at, entrants...)
		s.Buy(at.Add(time.Hour), buying...)
		s.Buy(at.Add(3*Day), entrants...) // too late
		buyers = append(buyers, buying...)
	}
	return id, buyers
}
