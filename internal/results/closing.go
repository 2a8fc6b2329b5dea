package results

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"seglift/analysis"
	"seglift/analysis/estimate"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/experiments"
	"seglift/storage"
)

// Closing is what the user vouches for in closing a test.
type Closing struct {
	ConfirmComplete bool `json:"confirm_complete,omitempty" doc:"No outcomes are missing, although the outcomes check suspects it."`
	StopEarly       bool `json:"stop_early,omitempty" doc:"End a test with waves at the latest look, although some segment is unsettled."`
}

// ErrUnconfirmed matches the refusal to close a test whose outcomes look incomplete.
const ErrUnconfirmed problem.Code = "unconfirmed"

// Close stores a test's readout for good. Closing again returns what was stored.
func (s *Service) Close(ctx context.Context, id string, closing Closing) (*analysis.Readout, error) {
	err := s.experiments.Change(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if r.State() != experiments.Registered {
			return r.Require(experiments.Closed)
		}
		return s.CloseRecord(ctx, r, closing)
	})
	if err != nil {
		return nil, err
	}
	return s.Readout(ctx, id, 1)
}

// CloseRecord is [Service.Close] for a caller that is already changing an open test.
func (s *Service) CloseRecord(ctx context.Context, r *experiments.Record, closing Closing) error {
	conditions := s.experiments.Conditions(r)
	if r.Protocol.LooksDone(conditions.Now) == 0 {
		return problem.Conflict.Errorf("the window of %q is open until %s; close the test after that",
			r.Plan.Name, human.Time(r.Protocol.WindowOf(0).End))
	}
	if err := requireWholeCount(r, conditions.Now, closing); err != nil {
		return err
	}
	conditions.ConfirmComplete, conditions.Revision, conditions.ClosedAt = closing.ConfirmComplete, 1, &conditions.Now
	present, err := s.recount(ctx, r)
	if err != nil {
		return err
	}
	summary, err := estimate.Summarize(ctx, r.Protocol, present.enrolment, present.outcomes)
	if err != nil {
		return err
	}
	readout, err := worded(analysis.NewReadout(r.Protocol, summary, conditions))
	if err != nil {
		return err
	}
	switch check := readout.Check(analysis.OutcomesCheck); {
	case check.Confirmable():
		return ErrUnconfirmed.Mark(problem.Conflict.Errorf("%s", check.Message))
	case check.Status == analysis.Fail:
		return problem.Conflict.Errorf("%s", check.Message)
	}
	if readout.NextLook != nil && !closing.StopEarly {
		return problem.Conflict.Errorf("some segments of %q go on to the next look, on %s; close the test then, or choose to stop it early",
			r.Plan.Name, human.Time(readout.NextLook.In(r.Protocol.Location())))
	}
	// Whatever has not been sent by now never will be, and must not count in a revision.
	stops := stopsAt(r, readout, func(*analysis.Comparison) bool { return true })
	for _, stop := range stops {
		conditions.Stopped[stop.Segment] = stop.Waves
	}
	if readout, err = analysis.NewReadout(r.Protocol, summary, conditions); err != nil {
		return err
	}
	return s.storeReadout(ctx, r, readout, present, stops)
}

// requireWholeCount refuses to close on outcomes from elsewhere that are about to be replaced, or were counted too soon.
func requireWholeCount(r *experiments.Record, now time.Time, closing Closing) error {
	if r.IsCounting() {
		return problem.Conflict.Errorf("the outcomes of %q are being counted in the warehouse; close the test when that has finished",
			r.Plan.Name)
	}
	if doubt := countedTooSoon(r, now); doubt != "" && !closing.ConfirmComplete {
		return ErrUnconfirmed.Mark(problem.Conflict.Errorf("%s", doubt))
	}
	return nil
}

// countedTooSoon says so, if supplied outcomes are from before the end of the last window that a readout would take in.
func countedTooSoon(r *experiments.Record, now time.Time) (doubt string) {
	waves := r.Protocol.LooksDone(now)
	if waves == 0 || r.Supplied == nil {
		return ""
	}
	if len(r.Stops) == len(r.Protocol.Segments) {
		waves = min(waves, slices.Max(slices.Collect(maps.Values(r.Stopped()))))
	}
	end := r.Protocol.WindowOf(waves - 1).End
	if !r.Supplied.At.Before(end) {
		return ""
	}
	return fmt.Sprintf("The outcomes from %s were counted on %s, before the window ended on %s. "+
		"Count them again, or confirm that none are missing.",
		r.Supplied.Source, human.Time(r.Supplied.At.In(end.Location())), human.Time(end))
}

// storeReadout stores a revision with its outcomes, its inputs and the stops that go with it.
func (s *Service) storeReadout(
	ctx context.Context, r *experiments.Record, readout *analysis.Readout, counted *recount, stops []storage.Stop,
) (err error) {
	stored := storage.Readout{
		ExperimentID: r.ID, Revision: readout.Revision, At: readout.Now, Actor: storage.Actor(ctx),
		ConfirmComplete: readout.ConfirmComplete, Method: readout.Method,
		Status: readout.Status, Verdict: readout.Pooled.Verdict, Winners: readout.Decision.Winners, Actions: readout.Actions(),
	}
	if stored.BlobID, err = s.experiments.PutOutcomes(ctx, r.Protocol, counted.outcomes, readout); err != nil {
		return err
	}
	defer s.db.Discard(ctx, stored.BlobID)
	inputs, err := s.putInputs(ctx, counted.inputs())
	if err != nil {
		return err
	}
	defer s.db.Discard(ctx, inputs)

	action, detail := "experiment.close", r.Plan.Name
	if stored.Revision > 1 {
		action, detail = "experiment.revise", fmt.Sprint(detail, ", revision ", stored.Revision)
	}
	return s.experiments.CommitWithEntrants(ctx, r, counted.enrolment.Entrants, action, detail, func(ctx context.Context) error {
		if err := s.addStops(ctx, stops); err != nil {
			return err
		}
		if err := s.db.AddReadout(ctx, stored); err != nil {
			return err
		}
		return s.db.ReplaceCountedInput(ctx, storage.CountedInput{ExperimentID: r.ID, Revision: stored.Revision, BlobID: inputs})
	})
}
