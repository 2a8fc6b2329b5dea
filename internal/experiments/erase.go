package experiments

import (
	"cmp"
	"context"
	"slices"

	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/storage"
	"seglift/table"
)

// ownCustomers is a cohort that brought its customers. The others are rows of a dataset, and are erased with it.
type ownCustomers struct {
	blob        storage.Blob
	ids, emails *table.Strings
}

func (s *Service) eachOwnCustomers(ctx context.Context, visit func(ownCustomers) error) error {
	records, err := s.Records(ctx)
	for _, r := range records {
		for _, run := range r.runs() {
			for _, cohort := range run.Cohorts {
				if cohort.customers.blob != cohort.assignments {
					continue
				}
				ids, idsErr := idsPart.Get(ctx, s.db, cohort.assignments)
				emails, emailsErr := emailsPart.Get(ctx, s.db, cohort.assignments)
				if err := cmp.Or(idsErr, emailsErr); err != nil {
					return err
				}
				if err := visit(ownCustomers{cohort.assignments, ids, emails}); err != nil {
					return err
				}
			}
		}
	}
	return err
}

// Aliases links ids and addresses among roll-outs' newcomers, who keep both after their dataset is deleted.
func (s *Service) Aliases(ctx context.Context, asked *people.Set) (aliases []string, err error) {
	err = s.eachOwnCustomers(ctx, func(own ownCustomers) error {
		if own.emails.Len() > 0 {
			aliases = append(aliases, asked.AliasesIn(own.ids, own.emails)...)
		}
		return nil
	})
	return aliases, err
}

// Erase removes people from imported tests and from roll-outs' newcomers, inside [storage.DB.Erase], and returns
// how many rows they had. Assignments and stored outcomes go by row, and so keep their counts.
func (s *Service) Erase(ctx context.Context, who *people.Set) (records int, err error) {
	err = s.eachOwnCustomers(ctx, func(own ownCustomers) error {
		rows := slices.Compact(slices.Sorted(slices.Values(append(who.RowsIn(own.ids), who.RowsIn(own.emails)...))))
		records += len(rows)
		return cohortRows.Erase(ctx, s.db, own.blob, snapshot.Erasure{Rows: rows})
	})
	return records, err
}
