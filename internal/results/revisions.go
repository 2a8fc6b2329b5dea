package results

import (
	"cmp"
	"context"

	"seglift/analysis"
	"seglift/base/problem"
	"seglift/internal/experiments"
	"seglift/internal/snapshot"
)

// Changes are how a closed test's inputs differ from those of its latest revision. Inputs alone decide whether
// it needs another: a newer seglift may count or word the same events differently, and that is no reason to revise.
type Changes struct {
	Added   int `json:"added" doc:"Events that concern the test and are not in its latest revision."`
	Removed int `json:"removed" doc:"Events that it counted and that have been taken back, or mean something else under today's mapping."`
	// An upload is often deleted only to make room, so a closed result must not follow the log down.
	OnRequest bool `json:"on_request" doc:"Only a request revises the result, because events that it counted are or may be gone."`
}

// Any reports whether a revision would be counted from other inputs.
func (c Changes) Any() bool { return c.Added > 0 || c.Removed > 0 }

// Warnings says that a closed test's result is waiting for someone to ask for a revision, if it is.
func (c Changes) Warnings() []problem.Warning {
	if !c.Any() || !c.OnRequest {
		return nil
	}
	return []problem.Warning{problem.Warningf("revision_on_request",
		"The closed test was not revised, because events that it counted are or may be gone. Upload them again, or ask for a revision.")}
}

var changesMemo = snapshot.NewMemo[string, countsVersion](func(Changes) int { return 0 })

// Changes returns what has changed for a closed test, and nothing for any other.
func (s *Service) Changes(ctx context.Context, id string) (Changes, error) {
	r, err := s.experiments.Record(ctx, id)
	if err != nil || r.State() != experiments.Closed {
		return Changes{}, err
	}
	return s.changes(ctx, r)
}

func (s *Service) changes(ctx context.Context, r *experiments.Record) (Changes, error) {
	version, err := s.countsVersion(ctx, r)
	if err != nil {
		return Changes{}, err
	}
	return changesMemo.Get(ctx, s.store, r.ID, version, func(ctx context.Context) (Changes, error) {
		if err := s.counting.Acquire(ctx, 1); err != nil {
			return Changes{}, err
		}
		defer s.counting.Release(1)
		_, changes, err := s.recountClosed(ctx, r)
		return changes, err
	})
}

// recountClosed counts a closed test, and says how the inputs of that very count have changed.
func (s *Service) recountClosed(ctx context.Context, r *experiments.Record) (*recount, Changes, error) {
	before, err := s.baseline(ctx, r)
	if err != nil {
		return nil, Changes{}, err
	}
	present, err := s.recount(ctx, r)
	if err != nil {
		return nil, Changes{}, err
	}
	return present, compare(r, before, present), nil
}

func compare(r *experiments.Record, before baseline, present *recount) Changes {
	lastWave := make([]int, len(r.Protocol.Segments))
	stopped := r.Stopped()
	for i, segment := range r.Protocol.Segments {
		lastWave[i] = cmp.Or(stopped[segment.Name], r.Protocol.Waves.Count) - 1
	}
	// The erased keep their stored outcomes, and a stopped wave never counts.
	enrolment := present.enrolment
	matters := func(row int) bool {
		placement := enrolment.Placements[row]
		return placement.Enrolled() && enrolment.IDs.At(row) != "" && placement.Wave() <= lastWave[enrolment.Segments[row]]
	}
	inputs := present.inputs()
	changes := Changes{Added: inputs.Beyond(before.inputs, matters), Removed: before.inputs.Beyond(inputs, matters)}
	// Supplied outcomes change only when someone counts the test again, which is their request.
	changes.OnRequest = r.Supplied == nil && (changes.Removed > 0 || before.uncertain)
	return changes
}

// Revise stores a numbered revision beside a closed test's readout, from its inputs as they are now.
// It is a person's request, so it also leaves out events that have been taken back.
func (s *Service) Revise(ctx context.Context, id string) (*analysis.Readout, error) {
	var revision int
	err := s.experiments.Change(ctx, id, func(ctx context.Context, r *experiments.Record) (err error) {
		if err := r.Require(experiments.Closed); err != nil {
			return err
		}
		revision, err = s.reviseIf(ctx, r, func(c Changes) bool { return c.Any() || c.OnRequest })
		if err == nil && revision == 0 {
			return problem.Conflict.Errorf("no events have arrived that change revision %d of %q; add them first",
				len(r.Readouts), r.Plan.Name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.Readout(ctx, id, revision)
}

// followLateEvents revises a closed test unasked, if events have only been added. It returns the revision's number, or 0.
func (s *Service) followLateEvents(ctx context.Context, r *experiments.Record) (int, error) {
	due := func(c Changes) bool { return c.Any() && !c.OnRequest }
	if known, err := s.changes(ctx, r); err != nil || !due(known) {
		return 0, err
	}
	return s.reviseIf(ctx, r, due)
}

// reviseIf returns the number of the revision that it stored, or 0 if none was due.
func (s *Service) reviseIf(ctx context.Context, r *experiments.Record, due func(Changes) bool) (int, error) {
	present, changes, err := s.recountClosed(ctx, r)
	if err != nil || !due(changes) {
		return 0, err
	}
	conditions, original := s.experiments.Conditions(r), r.Readouts[0]
	conditions.ConfirmComplete, conditions.Revision, conditions.ClosedAt = original.ConfirmComplete, len(r.Readouts)+1, &original.At
	readout, err := analysis.Analyze(ctx, r.Protocol, present.enrolment, present.outcomes, conditions)
	if err != nil {
		return 0, err
	}
	return readout.Revision, s.storeReadout(ctx, r, readout, present, nil)
}
