package experiments

import (
	"context"
	"time"

	"seglift/base/problem"
	"seglift/randomize"
	"seglift/storage"
)

// Archival says when an imported test was put away as a mistake.
type Archival struct {
	At         time.Time `json:"at"`
	By         string    `json:"by"`
	ReplacedBy string    `json:"replaced_by,omitempty" doc:"The import that corrects it."`
}

// Archive puts away an imported test. It stays on record, but holds no customers against other tests, and cannot be acted on.
// A test that was registered here cannot be archived, since hiding those that disappoint would flatter the rest.
func (s *Service) Archive(ctx context.Context, id string) (*Experiment, error) {
	return s.Changed(ctx, id, func(ctx context.Context, r *Record) error {
		if err := r.checkArchivable(); err != nil || r.Archival != nil {
			return err
		}
		return s.archive(ctx, r, "")
	})
}

func (r *Record) checkArchivable() error {
	switch {
	case !r.Imported:
		return problem.Conflict.Errorf("%q was not imported, and stays on record; cancel it if it is open, or delete it if it is a draft",
			r.Plan.Name)
	case r.Rollout != nil && r.rolloutView().Status != randomize.Ended:
		return problem.Conflict.Errorf("%q is rolled out; end the roll-out first", r.Plan.Name)
	}
	return nil
}

func (s *Service) archive(ctx context.Context, r *Record, replacedBy string) error {
	return s.Commit(ctx, r, "experiment.archive", r.Plan.Name, func(ctx context.Context) error {
		if err := s.db.DeleteArchival(ctx, r.ID); err != nil {
			return err
		}
		return s.db.AddArchival(ctx, storage.Archival{ExperimentID: r.ID, At: s.db.Now(), Actor: storage.Actor(ctx), ReplacedBy: replacedBy})
	})
}

// Restore undoes [Service.Archive].
func (s *Service) Restore(ctx context.Context, id string) (*Experiment, error) {
	return s.Changed(ctx, id, func(ctx context.Context, r *Record) error {
		if r.Archival == nil {
			return nil
		}
		return s.Commit(ctx, r, "experiment.restore", r.Plan.Name, func(ctx context.Context) error { return s.db.DeleteArchival(ctx, id) })
	})
}

// RequireUnarchived refuses to act on a test that was put away.
func (r *Record) RequireUnarchived() error {
	if r.Archival == nil {
		return nil
	}
	return problem.Conflict.Errorf("%q was archived as a mistaken import; use the test that corrects it, or restore it first", r.Plan.Name)
}

// replaceable returns the import that another is to correct, or nil for an empty id.
func (s *Service) replaceable(ctx context.Context, id string) (*Record, error) {
	if id == "" {
		return nil, nil
	}
	r, err := s.Record(ctx, id)
	switch {
	case problem.KindOf(err) == problem.NotFound:
		return nil, problem.Fieldf("replaces", "%v", err)
	case err != nil:
		return nil, err
	case r.Archival != nil && r.Archival.ReplacedBy != "":
		return nil, problem.Conflict.Errorf("%q has been corrected already; correct the test that replaced it", r.Plan.Name)
	}
	return r, r.checkArchivable()
}
