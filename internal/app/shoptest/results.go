package shoptest

import (
	"archive/zip"
	"bytes"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/analysis/programme"
	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	"seglift/internal/audit"
	"seglift/internal/experiments"
	"seglift/internal/impact"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/randomize"
)

// AddEventFile adds a file of events.
func (s *Shop) AddEventFile(id, text string) *app.EventLoad {
	s.T.Helper()
	load, err := s.UploadEvents(s.T.Context(), app.EventUpload{ExperimentID: id, File: apptest.CSV(text)})
	NoError(s.T, err)
	return load
}

// Buy has each customer order once.
func (s *Shop) Buy(at time.Time, customers ...string) {
	s.T.Helper()
	events := make([]event.Event, len(customers))
	for i, customer := range customers {
		events[i] = event.Event{Customer: customer, Name: "purchase", Time: event.At(at), Value: 25}
	}
	NoError(s.T, s.AddEvents(s.T.Context(), events))
}

// BuyUntil spreads the purchases over a fortnight that ends at a time, as a complete log has them.
func (s *Shop) BuyUntil(last time.Time, customers ...string) {
	s.T.Helper()
	events := make([]event.Event, len(customers))
	for i, customer := range customers {
		at := last.Add(-13 * Day * time.Duration(i) / time.Duration(len(customers)))
		events[i] = event.Event{Customer: customer, Name: "purchase", Time: event.At(at), Value: 25}
	}
	NoError(s.T, s.AddEvents(s.T.Context(), events))
}

// LoyalWins has half of the loyal tailored customers buy, and a tenth of everyone else in an arm.
func (s *Shop) LoyalWins(at time.Time, rows []Exported, pairs ...string) {
	s.T.Helper()
	for _, segment := range []string{"loyal", "lapsed"} {
		for _, arm := range []string{"tailored", "generic", "holdout"} {
			ids := IdsWhere(rows, append([]string{"segment", segment, "arm", arm}, pairs...)...)
			if segment == "loyal" && arm == "tailored" {
				s.BuyUntil(at, ids[:len(ids)/2]...)
			} else {
				s.BuyUntil(at, ids[:len(ids)/10]...)
			}
		}
	}
}

// Won returns a closed test in which the loyal segment won.
func (s *Shop) Won(edits ...PlanEdit) string {
	s.T.Helper()
	id := s.Register(edits...).ID
	s.LoyalWins(WindowEnd.Add(-time.Hour), s.Assignments(id))
	s.Clock.Set(WindowEnd)
	Same(s.T, "winners", s.CloseTest(id, results.Closing{}).Decision.Winners, []string{"loyal"})
	return id
}

// CloseTest closes a test, and returns its readout.
func (s *Shop) CloseTest(id string, closing results.Closing) *analysis.Readout {
	s.T.Helper()
	readout, err := s.Results.Close(s.T.Context(), id, closing)
	NoError(s.T, err)
	return readout
}

// Readout returns a revision, or with 0 the latest.
func (s *Shop) Readout(id string, revision int) *analysis.Readout {
	s.T.Helper()
	readout, err := s.Results.Readout(s.T.Context(), id, revision)
	NoError(s.T, err)
	return readout
}

// Totals adds up every arm of a readout.
func Totals(readout *analysis.Readout) (converted int, revenue float64) {
	for _, segment := range readout.Segments {
		for _, arm := range segment.Arms {
			converted += *arm.Converted
			if arm.Revenue != nil {
				revenue += *arm.Revenue
			}
		}
	}
	return converted, revenue
}

// Changes says what has arrived since a test was closed.
func (s *Shop) Changes(id string) results.Changes {
	s.T.Helper()
	changes, err := s.Results.Changes(s.T.Context(), id)
	NoError(s.T, err)
	return changes
}

// Verify downloads a test's bundle, and fails unless it is intact.
func (s *Shop) Verify(id string, revision int) (*zip.Reader, *audit.Report) {
	s.T.Helper()
	var file bytes.Buffer
	NoError(s.T, s.Results.WriteBundle(s.T.Context(), &file, id, revision))
	bundle, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	NoError(s.T, err)
	report, err := audit.Verify(s.T.Context(), bundle, s.Experiment(id).Fingerprint)
	NoError(s.T, err)
	if !report.Intact {
		s.T.Errorf("the bundle is not intact: %+v", report.Checks)
	}
	return bundle, report
}

// RolledOut rolls out [Shop.Won].
func (s *Shop) RolledOut(edits ...PlanEdit) string {
	s.T.Helper()
	id := s.Won(edits...)
	_, err := s.Rollouts.RollOut(s.T.Context(), id, rollouts.Request{ComparisonShare: new(0.2)})
	NoError(s.T, err)
	return experiments.RolloutID(id)
}

// ChangeRollout changes a roll-out, with some reason.
func (s *Shop) ChangeRollout(id string, kind randomize.ChangeKind, actions map[string]design.Action) *experiments.Experiment {
	s.T.Helper()
	e, err := s.Rollouts.Change(s.T.Context(), id, randomize.Change{Kind: kind, Actions: actions, Reason: "We decided so."})
	NoError(s.T, err)
	return e
}

// Between asks for the impact of a period.
func Between(from, to time.Time) impact.Request {
	return impact.Request{From: from.Format(time.RFC3339), To: to.Format(time.RFC3339)}
}

// ImpactOf returns what the programme earned.
func (s *Shop) ImpactOf(request impact.Request) *programme.Impact {
	s.T.Helper()
	measured, err := s.Impact.Measure(s.T.Context(), request)
	NoError(s.T, err)
	return measured
}
