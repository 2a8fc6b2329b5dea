package customers

import (
	"context"
	"fmt"

	"seglift/base/problem"
	"seglift/storage"
)

// Current returns the current version of the list that a dataset belongs to.
func (s *Service) Current(ctx context.Context, id string) (*DatasetDetail, error) {
	current, err := s.db.CurrentVersion(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.datasetDetail(ctx, current)
}

// Versions returns the list that a dataset belongs to, newest first, with the versions that were taken back.
func (s *Service) Versions(ctx context.Context, id string) ([]Dataset, error) {
	dataset, err := s.db.Dataset(ctx, id)
	if err != nil {
		return nil, err
	}
	rows, err := s.db.Versions(ctx, dataset.ListID)
	return datasetViews(rows), err
}

// TakeBack makes a list's current version count for nothing from now on, and returns the one that is current again.
// The version stays on record, with any test that was drawn from it.
func (s *Service) TakeBack(ctx context.Context, id string) (*DatasetDetail, error) {
	var restored *storage.Dataset
	err := s.db.WriteLocked(ctx, storage.VersionsLock, func(ctx context.Context) error {
		current, err := s.db.CurrentVersion(ctx, id)
		if err != nil {
			return err
		}
		if current.ID != id {
			return problem.Conflict.Errorf("only the current version can be taken back, and that of %s is version %d", current.Name, current.Version)
		}
		if err := s.db.TakeBackVersion(ctx, id, s.db.Now()); err != nil {
			return err
		}
		if restored, err = s.db.CurrentVersion(ctx, id); err != nil {
			return err
		}
		if restored.TakenBackAt != nil {
			return problem.Conflict.Errorf("%s has no earlier version to go back to; upload the right file as a new version", current.Name)
		}
		if err := s.db.Raise(ctx, storage.PeopleEpoch); err != nil {
			return err
		}
		return s.db.Audit(ctx, "dataset.take_back", id, fmt.Sprintf("%s, from version %d to %d", current.Name, current.Version, restored.Version))
	})
	if err != nil {
		return nil, err
	}
	return s.datasetDetail(ctx, restored)
}
