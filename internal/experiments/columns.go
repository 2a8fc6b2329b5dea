package experiments

import (
	"context"

	"seglift/internal/snapshot"
	"seglift/table"
)

// Households returns the household id of each row of a run's enrolment.
// It is nil if the test has none, or was imported with only who shares one.
func (s *Service) Households(ctx context.Context, run *Run) (*table.Strings, error) {
	if run.Test.Plan.Household == "" || run.Test.Imported {
		return nil, nil
	}
	return s.column(ctx, run, householdsPart, func(datasetID string) (*table.Strings, error) {
		return s.customers.Households(ctx, datasetID, run.Test.Plan)
	})
}

// column joins one column of every cohort, each read from its dataset or from its own part.
// It is blank for a cohort that lacks the column, and nil if all do.
func (s *Service) column(ctx context.Context, run *Run, own snapshot.Part[*table.Strings],
	ofDataset func(datasetID string) (*table.Strings, error)) (*table.Strings, error) {
	pieces, found := make([]*table.Strings, len(run.Cohorts)), false
	for i, cohort := range run.Cohorts {
		datasetID, err := s.datasetOf(ctx, cohort.customers)
		switch {
		case err != nil:
		case datasetID == "":
			pieces[i], err = own.Get(ctx, s.db, cohort.customers.blob)
		default:
			pieces[i], err = ofDataset(datasetID)
		}
		if err != nil {
			return nil, err
		}
		if hasText(pieces[i]) {
			found = true
			continue
		}
		assignments, err := s.assignments(ctx, cohort.assignments)
		if err != nil {
			return nil, err
		}
		pieces[i] = blanks(len(assignments.Placements))
	}
	if !found {
		return nil, nil
	}
	return table.Concat(pieces...), nil
}

func hasText(column *table.Strings) bool {
	for row := 0; column != nil && row < column.Len(); row++ {
		if column.At(row) != "" {
			return true
		}
	}
	return false
}

func blanks(rows int) *table.Strings { return table.StringsOf(make([]string, rows)...) }
