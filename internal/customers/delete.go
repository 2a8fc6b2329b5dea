package customers

import (
	"context"
	"errors"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/storage/engine"
)

// Delete deletes a dataset and its segmentations, unless an experiment uses one of them.
// Whoever must not be contacted because of it stays so.
func (s *Service) Delete(ctx context.Context, id string) error {
	return s.delete(ctx, []string{id}, func(context.Context) error { return nil })
}

// DeleteList is [Service.Delete] for every version of the list that a dataset belongs to. It deletes all or none.
func (s *Service) DeleteList(ctx context.Context, id string) error {
	versions, err := s.Versions(ctx, id)
	if err != nil {
		return err
	}
	ids := make([]string, len(versions))
	for i, version := range versions {
		ids[i] = version.ID
	}
	return s.delete(ctx, ids, func(ctx context.Context) error { return s.db.DeleteRefreshes(ctx, versions[0].ListID) })
}

// delete deletes versions of one list in one transaction, which begins with first.
func (s *Service) delete(ctx context.Context, ids []string, first func(context.Context) error) error {
	named, err := s.db.Dataset(ctx, ids[0])
	if err != nil {
		return err
	}
	err = s.store.Bulk(ctx, func(ctx context.Context) error {
		if err := s.holdout.CheckDeleting(ctx, ids...); err != nil {
			return err
		}
		bequest, err := s.people.Bequeath(ctx, ids...)
		if err != nil {
			return err
		}
		return s.db.Write(ctx, func(ctx context.Context) error {
			if err := first(ctx); err != nil {
				return err
			}
			for _, id := range ids {
				if err := s.deleteVersion(ctx, id); err != nil {
					return err
				}
			}
			return s.people.Keep(ctx, bequest)
		})
	})
	if errors.Is(err, engine.ErrReference) {
		return problem.Conflict.Errorf("%s is used by an experiment; delete that first if it is a draft, "+
			"but a registered one keeps its customers on record", named.Name)
	}
	if err != nil {
		return err
	}
	return s.db.Scrub(ctx)
}

func (s *Service) deleteVersion(ctx context.Context, id string) error {
	dataset, err := s.db.Dataset(ctx, id)
	if err != nil {
		return err
	}
	if err := s.db.DeleteDataset(ctx, dataset); err != nil {
		return err
	}
	return s.db.Audit(ctx, "dataset.delete", id, dataset.Name+", with "+human.Quantity(dataset.Segmentations, "segmentation"))
}
