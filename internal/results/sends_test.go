package results_test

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
	. "seglift/internal/app/shoptest"
	"seglift/internal/experiments"
	"seglift/internal/results"
)

func logSends(s *Shop, runID string, at time.Time, customers []string) {
	s.T.Helper()
	events := make([]event.Event, len(customers))
	for i, customer := range customers {
		events[i] = event.Event{Customer: customer, Name: event.Sent, Time: event.At(at), Experiment: runID}
	}
	NoError(s.T, s.AddEvents(s.T.Context(), events))
}

// sendChecks returns the states of the checks of delivery and of contamination.
func sendChecks(s *Shop, id string) [2]analysis.CheckStatus {
	checks := s.Readout(id, 0).Checks
	status := func(name string) analysis.CheckStatus {
		return checks[slices.IndexFunc(checks, func(c analysis.Check) bool { return c.Name == name })].Status
	}
	return [2]analysis.CheckStatus{status(analysis.DeliveryCheck), status(analysis.ContaminationCheck)}
}

func TestSendsFromAnythingInTheSlotContaminate(t *testing.T) {
	s := NewShop(t, 2000)
	rollout, start := s.RolledOut(), WindowEnd.Add(2*Day)
	id, elsewhere := s.Register(SentAt(start)).ID, s.Register(SentAt(start), InSlot("push")).ID
	rows := s.Assignments(id)
	heldOut := IdsWhere(rows, "arm", "holdout")
	s.Clock.Set(start.Add(3 * Day))

	logSends(s, rollout, start.Add(-Day), heldOut)
	logSends(s, elsewhere, start, heldOut)
	Same(t, "before the window, or in another slot", sendChecks(s, id), [2]analysis.CheckStatus{analysis.NotChecked, analysis.NotChecked})
	logSends(s, rollout, start.Add(Day), heldOut[:1])
	Same(t, "one stray, and no log of its own", sendChecks(s, id), [2]analysis.CheckStatus{analysis.NotChecked, analysis.Warn})

	logSends(s, id, start, IdsWhere(rows, "send", "true"))
	list := apptest.CSV("customer_id\n" + strings.Join(heldOut, "\n"))
	_, err := s.UploadRecipients(t.Context(),
		app.EventUpload{File: list, ExperimentID: rollout, SentAt: start.Add(Day).Format(time.RFC3339)}, "loyal")
	NoError(t, err)
	Same(t, "the roll-out's recipients", sendChecks(s, id), [2]analysis.CheckStatus{analysis.Pass, analysis.Fail})

	s.LoyalWins(start.Add(14*Day-time.Hour), rows)
	s.Clock.Set(start.Add(14 * Day))
	Same(t, "the stored readout", s.CloseTest(id, results.Closing{}).Status, analysis.Invalid)
	s.Verify(id, 0)
}

func TestMoreSendsThanThePlanChargesForFailDelivery(t *testing.T) {
	s := NewShop(t, 2000)
	id := s.Register(func(p *design.Plan) { p.Sends = 2 }).ID
	sent := IdsWhere(s.Assignments(id), "send", "true")
	s.Clock.Set(WindowEnd.Add(-time.Hour))
	for _, after := range []time.Duration{0, time.Minute, 7*Day + 14*time.Hour, 7*Day + 16*time.Hour, 14 * Day} {
		logSends(s, id, SendAt.Add(after), sent)
	}
	logSends(s, id, SendAt.Add(3*Day), sent[:20])
	Same(t, "two sends logged twice, one over midnight, and a few resends", sendChecks(s, id)[0], analysis.Pass)
	logSends(s, id, SendAt.Add(10*Day), sent)
	Same(t, "a third", sendChecks(s, id)[0], analysis.Fail)
}

func TestARollOutIsMeasuredOnThoseWhomItHadToItself(t *testing.T) {
	s := NewShop(t, 4000)
	rollout := s.RolledOut()
	s.HoldOut(0.2)
	s.Register(SentAt(WindowEnd.Add(Day)), PerArm(180))
	s.Register(SentAt(WindowEnd.Add(20 * Day)))
	s.Clock.Set(WindowEnd.Add(2 * Day))
	served := len(IdsWhere(s.Served(NextSend), "experiment_id", rollout))

	s.Clock.Set(WindowEnd.Add(40 * Day))
	measure := func(from, to string) (*analysis.Readout, error) {
		return s.Results.Remeasure(t.Context(), experiments.TestID(rollout), results.Remeasurement{From: from, To: to})
	}
	readout, err := measure("2026-03-17", "2026-03-30")
	NoError(t, err)
	arms := readout.Segments[0].Arms
	Same(t, "measured", arms[design.Tailored].Assigned+arms[design.Generic].Assigned, served)
	_, err = measure("2026-04-01", "2026-04-10")
	WantRefusal(t, err, problem.Invalid, "measure a period that is clear")
}
