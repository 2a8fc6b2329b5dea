package results

import (
	"context"
	"sync"

	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/internal/experiments"
)

// recount is what each of a test's customers has done, by all that is stored now.
type recount struct {
	enrolment *outcome.Enrolment
	outcomes  *outcome.Outcomes
	// inputs returns what the outcomes were counted from. Only closing and revising need that.
	inputs func() outcome.Inputs
}

func (s *Service) recount(ctx context.Context, r *experiments.Record) (*recount, error) {
	enrolment, err := s.experiments.EnrolmentFor(ctx, r.Run(), r.Protocol)
	if err != nil {
		return nil, err
	}
	var outcomes *outcome.Outcomes
	inputs := func() outcome.Inputs { return outcome.SuppliedInputs(r.Protocol, outcomes) }
	if r.Supplied != nil {
		outcomes, err = s.experiments.ReadOutcomes(ctx, r.Protocol, r.Supplied.BlobID)
	} else {
		var collector *outcome.Collector
		if collector, err = s.scan(ctx, r.Protocol, enrolment, r.ID); err != nil {
			return nil, err
		}
		inputs = collector.Inputs
		outcomes, err = collector.Outcomes(ctx)
	}
	if err == nil && len(r.Readouts) > 0 {
		outcomes, err = s.keepErased(ctx, r, enrolment, outcomes)
	}
	if err != nil {
		return nil, err
	}
	return &recount{enrolment, outcomes, sync.OnceValue(inputs)}, s.experiments.ApplyCovariates(ctx, r, outcomes)
}

// collect counts the event log for an enrolment.
func (s *Service) collect(ctx context.Context, p *design.Protocol, enrolment *outcome.Enrolment, runID string) (*outcome.Outcomes, error) {
	collector, err := s.scan(ctx, p, enrolment, runID)
	if err != nil {
		return nil, err
	}
	return collector.Outcomes(ctx)
}

// scan returns a collector that has been given the event log.
func (s *Service) scan(ctx context.Context, p *design.Protocol, enrolment *outcome.Enrolment, runID string) (*outcome.Collector, error) {
	collector, err := s.NewCollector(ctx, p, enrolment, runID)
	if err != nil {
		return nil, err
	}
	neighbours, err := s.experiments.Neighbours(ctx, runID)
	if err != nil {
		return nil, err
	}
	return collector, s.events.Log.Scan(ctx, runID, outcome.Horizon(p, s.db.Now()), collector, neighbours.Concurrent...)
}

// NewCollector returns a collector that reads events as they concern a run.
func (s *Service) NewCollector(
	ctx context.Context, p *design.Protocol, enrolment *outcome.Enrolment, runID string,
) (*outcome.Collector, error) {
	rules, err := s.rules(ctx, runID)
	if err != nil {
		return nil, err
	}
	return outcome.NewCollector(p, enrolment, rules), nil
}

// rules say what events mean to a test, or to its roll-out.
func (s *Service) rules(ctx context.Context, runID string) (outcome.Rules, error) {
	mapping, err := s.events.Mapping(ctx)
	if err != nil {
		return outcome.Rules{}, err
	}
	neighbours, err := s.experiments.Neighbours(ctx, runID)
	isRollout := runID != experiments.TestID(runID)
	return outcome.Rules{Mapping: mapping, Experiment: runID, Recurring: isRollout, Neighbours: neighbours.Planned}, err
}

// keepErased gives erased customers the outcomes that the last readout had for them. Their events
// are gone, and a revision must not count them as having bought nothing.
func (s *Service) keepErased(
	ctx context.Context, r *experiments.Record, tested *outcome.Enrolment, fresh *outcome.Outcomes,
) (*outcome.Outcomes, error) {
	var erased []int
	for row, placement := range tested.Placements {
		if placement.Enrolled() && tested.IDs.At(row) == "" {
			erased = append(erased, row)
		}
	}
	if len(erased) == 0 {
		return fresh, nil
	}
	stored, err := s.experiments.ReadOutcomes(ctx, r.Protocol, r.LatestReadout().BlobID)
	if err != nil {
		return nil, err
	}
	fresh.CopyRows(stored, erased)
	return fresh, nil
}
