package experiments

import (
	"context"

	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Erase removes people from imported tests and from the newcomers of flows and roll-outs, inside [storage.DB.Erase], and
// returns how many rows they had. Other cohorts are rows of a dataset, and are erased with it.
// Assignments and stored outcomes go by row, and so keep their counts.
func (s *Service) Erase(ctx context.Context, who *people.Match) (int, error) {
	records, err := s.Records(ctx)
	if err != nil {
		return 0, err
	}
	total, err := s.eraseEntrants(ctx, records, who)
	if err != nil {
		return 0, err
	}
	for r, cohort := range ownCohorts(records) {
		blob := cohort.customers.blob
		erased, err := storage.Rehearsed(ctx, string(blob), func(ctx context.Context) (int, error) { return s.eraseFrom(ctx, r, blob, who) })
		if err != nil {
			return 0, err
		}
		total += erased
	}
	return total, nil
}

func (s *Service) eraseFrom(ctx context.Context, r *Record, blob storage.Blob, who *people.Match) (int, error) {
	rows, err := who.Rows(string(blob))
	if err != nil {
		return 0, err
	}
	// Numbers that may be ids are erased as ids. If they are row numbers after all, that loses nothing: the rest of the row stays.
	if len(rows) == 0 && r.mayHideRowNumbers() {
		ids, err := idsPart.Get(ctx, s.db, blob)
		if err != nil {
			return 0, err
		}
		rows = who.RowsAmong(string(blob), ids)
	}
	if len(rows) == 0 {
		return 0, nil
	}
	return len(rows), cohortRows.Erase(ctx, s.db, blob, snapshot.Erasure{Rows: rows})
}
