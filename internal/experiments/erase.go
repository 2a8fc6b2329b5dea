package experiments

import (
	"context"

	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Erase removes people from imported tests and from the newcomers of flows and roll-outs, inside [storage.DB.Erase], and
// returns how many rows they had.
// Other cohorts are rows of a dataset, and are erased with it. Assignments and stored outcomes go by row,
// and so keep their counts.
func (s *Service) Erase(ctx context.Context, who *people.Match) (records int, err error) {
	if records, err = s.eraseEntrants(ctx, who); err != nil {
		return 0, err
	}
	files, err := s.PeopleFiles(ctx)
	for _, file := range files {
		erased, err := storage.Rehearsed(ctx, file.ID, func(ctx context.Context) (int, error) {
			rows, err := who.Rows(file.ID)
			if err != nil || len(rows) == 0 {
				return 0, err
			}
			return len(rows), s.eraseRows(ctx, storage.Blob(file.ID), rows)
		})
		if err != nil {
			return 0, err
		}
		records += erased
	}
	return records, err
}

func (s *Service) eraseRows(ctx context.Context, blob storage.Blob, rows []int) error {
	return cohortRows.Erase(ctx, s.db, blob, snapshot.Erasure{Rows: rows})
}
