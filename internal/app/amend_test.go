package app_test

import (
	"testing"
	"time"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/design"
	. "seglift/internal/app/shoptest"
	"seglift/internal/experiments"
)

func TestCancellingAfterASendFreesNobody(t *testing.T) {
	for name, send := range map[string]func(*Shop, string){
		"by the clock": func(s *Shop, _ string) { s.Clock.Set(SendAt) },
		"by the log":   func(s *Shop, id string) { logSend(s, id, s.Now()) },
	} {
		t.Run(name, func(t *testing.T) {
			s := NewShop(t, 1000)
			first := s.Register(PerArm(45))
			send(s, first.ID)
			cancelled, err := s.CancelExperiment(t.Context(), first.ID, "broken link")
			NoError(t, err)
			second := s.Register(PerArm(45), SentAt(SendAt.Add(Day)))
			Same(t, "sent, same seed, left out", []any{cancelled.Cancellation.Sent, second.Seed == first.Seed, second.Segments[0].OtherTest},
				[]any{true, false, 100})
		})
	}
}

func logSend(s *Shop, id string, at time.Time) {
	customer := IdsWhere(s.Assignments(id), "arm", "generic")[0]
	NoError(s.T, s.AddEvents(s.T.Context(),
		[]event.Event{{Customer: customer, Name: event.Sent, Experiment: id, Time: event.At(at), Value: event.NoValue()}}))
}

func TestAmendingTheSendTime(t *testing.T) {
	s, ctx := NewShop(t, 400), t.Context()
	e := s.Register(func(p *design.Plan) { p.TimeZone = "Europe/Paris" })
	amend := func(to string) *experiments.Experiment {
		t.Helper()
		amended, err := s.AmendExperiment(ctx, e.ID, to, "the creative was late")
		NoError(t, err)
		return amended
	}
	later := amend("2026-03-03 10:00")
	Same(t, "postponed", []any{later.WindowStart.UTC(), later.Retrospective, later.Fingerprint}, []any{SendAt.Add(Day), "", e.Fingerprint})

	s.Register(SentAt(SendAt.Add(20*Day)), func(p *design.Plan) { p.Name = "summer" })
	_, err := s.AmendExperiment(ctx, e.ID, "2026-03-10", "again")
	WantRefusal(t, err, problem.Conflict, `400 customers in "summer"`)
	_, err = s.AmendExperiment(ctx, e.ID, "2026-02-01", "earlier")
	WantRefusal(t, err, problem.Invalid, "frozen")

	s.Clock.Set(SendAt.Add(3 * Day))
	logSend(s, e.ID, SendAt.Add(2*Day))
	Same(t, "label after following the log", amend("2026-03-04T09:00:00Z").Retrospective, "")
	if amend("2026-03-04T15:00:00Z").Retrospective == "" {
		t.Error("a time that the log does not show left the test unlabelled")
	}
	Same(t, "amendments in the readout", len(s.Readout(e.ID, 0).Amendments), 3)
	s.Verify(e.ID, 0)
}

func TestAmendingToALoggedSendThatMissedTheWindow(t *testing.T) {
	s := NewShop(t, 400)
	id := s.Register().ID
	s.Clock.Set(SendAt.Add(31 * Day))
	logSend(s, id, SendAt.Add(30*Day))
	amended, err := s.AmendExperiment(t.Context(), id, "2026-04-01T09:00:00Z", "the creative was a month late")
	NoError(t, err)
	Same(t, "label", amended.Retrospective, "")
}
