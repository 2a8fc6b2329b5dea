package app_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	"seglift/internal/experiments"
	"seglift/internal/results"
)

func (s *shop) logSends(runID string, at time.Time, customers []string) {
	s.t.Helper()
	events := make([]event.Event, len(customers))
	for i, customer := range customers {
		events[i] = event.Event{Customer: customer, Name: event.Sent, Time: event.At(at), Experiment: runID}
	}
	noError(s.t, s.AddEvents(s.t.Context(), events))
}

// sendChecks returns the states of the checks of delivery and of contamination.
func (s *shop) sendChecks(id string) [2]analysis.CheckStatus {
	checks := s.readout(id, 0).Checks
	status := func(name string) analysis.CheckStatus {
		return checks[slices.IndexFunc(checks, func(c analysis.Check) bool { return c.Name == name })].Status
	}
	return [2]analysis.CheckStatus{status(analysis.DeliveryCheck), status(analysis.ContaminationCheck)}
}

func TestSendsFromAnythingInTheSlotContaminate(t *testing.T) {
	s := newShop(t, 2000)
	rollout, start := s.rolledOut(), windowEnd.Add(2*day)
	id, elsewhere := s.register(sentAt(start)).ID, s.register(sentAt(start), inSlot("push")).ID
	rows := s.assignments(id)
	heldOut := idsWhere(rows, "arm", "holdout")
	s.Clock.Set(start.Add(3 * day))

	s.logSends(rollout, start.Add(-day), heldOut)
	s.logSends(elsewhere, start, heldOut)
	same(t, "before the window, or in another slot", s.sendChecks(id), [2]analysis.CheckStatus{analysis.NotChecked, analysis.NotChecked})
	s.logSends(rollout, start.Add(day), heldOut[:1])
	same(t, "one stray, and no log of its own", s.sendChecks(id), [2]analysis.CheckStatus{analysis.NotChecked, analysis.Warn})

	s.logSends(id, start, idsWhere(rows, "send", "true"))
	list := apptest.CSV("customer_id\n" + strings.Join(heldOut, "\n"))
	_, err := s.UploadRecipients(t.Context(), app.EventUpload{File: list, ExperimentID: rollout, SentAt: start.Add(day).Format(time.RFC3339)}, "loyal")
	noError(t, err)
	same(t, "the roll-out's recipients", s.sendChecks(id), [2]analysis.CheckStatus{analysis.Pass, analysis.Fail})

	s.loyalWins(start.Add(14*day-time.Hour), rows)
	s.Clock.Set(start.Add(14 * day))
	same(t, "the stored readout", s.close(id, results.Closing{}).Status, analysis.Invalid)
	s.verify(id, 0)
}

func TestMoreSendsThanThePlanChargesForFailDelivery(t *testing.T) {
	s := newShop(t, 2000)
	id := s.register(func(p *design.Plan) { p.Sends = 2 }).ID
	sent := idsWhere(s.assignments(id), "send", "true")
	s.Clock.Set(windowEnd.Add(-time.Hour))
	for _, after := range []time.Duration{0, time.Minute, 7*day + 14*time.Hour, 7*day + 16*time.Hour, 14 * day} {
		s.logSends(id, sendAt.Add(after), sent)
	}
	s.logSends(id, sendAt.Add(3*day), sent[:20])
	same(t, "two sends logged twice, one over midnight, and a few resends", s.sendChecks(id)[0], analysis.Pass)
	s.logSends(id, sendAt.Add(10*day), sent)
	same(t, "a third", s.sendChecks(id)[0], analysis.Fail)
}

func TestARollOutIsMeasuredOnThoseWhomItHadToItself(t *testing.T) {
	s := newShop(t, 4000)
	rollout := s.rolledOut()
	s.holdOut(0.2)
	s.register(sentAt(windowEnd.Add(day)), perArm(180))
	s.register(sentAt(windowEnd.Add(20 * day)))
	s.Clock.Set(windowEnd.Add(2 * day))
	served := len(idsWhere(s.served(nextSend), "experiment_id", rollout))

	s.Clock.Set(windowEnd.Add(40 * day))
	measure := func(from, to string) (*analysis.Readout, error) {
		return s.Results.Remeasure(t.Context(), experiments.TestID(rollout), results.Remeasurement{From: from, To: to})
	}
	readout, err := measure("2026-03-17", "2026-03-30")
	noError(t, err)
	arms := readout.Segments[0].Arms
	same(t, "measured", arms[design.Tailored].Assigned+arms[design.Generic].Assigned, served)
	_, err = measure("2026-04-01", "2026-04-10")
	wantRefusal(t, err, problem.Invalid, "measure a period that is clear")
}
