package imports

import (
	"context"

	"seglift/base/problem"
	"seglift/internal/experiments"
	"seglift/randomize"
	"seglift/storage"
)

// Archive puts away an imported test. It stays on record, but holds no customers against other tests, and cannot be acted on.
// A test that was registered here cannot be archived, since hiding those that disappoint would flatter the rest.
func (s *Service) Archive(ctx context.Context, id string) (*experiments.Experiment, error) {
	return s.experiments.Changed(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if err := checkArchivable(r); err != nil || r.Archival != nil {
			return err
		}
		return s.archive(ctx, r, "")
	})
}

func checkArchivable(r *experiments.Record) error {
	if !r.Imported {
		return problem.Conflict.Errorf("%q was not imported, and stays on record; cancel it if it is open, or delete it if it is a draft",
			r.Plan.Name)
	}
	if r.Rollout == nil {
		return nil
	}
	if _, status := r.RolloutNow(); status != randomize.Ended {
		return problem.Conflict.Errorf("%q is rolled out; end the roll-out first", r.Plan.Name)
	}
	return nil
}

func (s *Service) archive(ctx context.Context, r *experiments.Record, replacedBy string) error {
	return s.experiments.Commit(ctx, r, "experiment.archive", r.Plan.Name, func(ctx context.Context) error {
		if err := s.db.DeleteArchival(ctx, r.ID); err != nil {
			return err
		}
		return s.db.AddArchival(ctx, storage.Archival{ExperimentID: r.ID, At: s.db.Now(), Actor: storage.Actor(ctx), ReplacedBy: replacedBy})
	})
}

// Restore undoes [Service.Archive].
func (s *Service) Restore(ctx context.Context, id string) (*experiments.Experiment, error) {
	return s.experiments.Changed(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if r.Archival == nil {
			return nil
		}
		return s.experiments.Commit(ctx, r, "experiment.restore", r.Plan.Name, func(ctx context.Context) error {
			return s.db.DeleteArchival(ctx, id)
		})
	})
}

// replaceable returns the import that another is to correct, or nil for an empty id.
func (s *Service) replaceable(ctx context.Context, id string) (*experiments.Record, error) {
	if id == "" {
		return nil, nil
	}
	r, err := s.experiments.Record(ctx, id)
	switch {
	case problem.KindOf(err) == problem.NotFound:
		return nil, problem.Fieldf("replaces", "%v", err)
	case err != nil:
		return nil, err
	case r.Archival != nil && r.Archival.ReplacedBy != "":
		return nil, problem.Conflict.Errorf("%q has been corrected already; correct the test that replaced it", r.Plan.Name)
	}
	return r, checkArchivable(r)
}
