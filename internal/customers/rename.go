package customers

import (
	"context"

	"seglift/base/problem"
	"seglift/internal/intake"
)

// Rename gives a dataset another name.
func (s *Service) Rename(ctx context.Context, id, name string) (*DatasetDetail, error) {
	name = intake.CleanName(name)
	if name == "" {
		return nil, problem.Fieldf("name", "is required")
	}
	err := s.db.Write(ctx, func(ctx context.Context) error {
		dataset, err := s.db.Dataset(ctx, id)
		if err != nil {
			return err
		}
		if err := s.db.RenameDataset(ctx, id, name); err != nil {
			return err
		}
		return s.db.Audit(ctx, "dataset.rename", id, dataset.Name+" to "+name)
	})
	if err != nil {
		return nil, err
	}
	return s.Dataset(ctx, id)
}
