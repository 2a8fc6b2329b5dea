package customers

import (
	"context"
	"slices"
	"strings"

	"seglift/table"
	"seglift/table/vocabulary"
)

// ConsentColumns reads the columns that mark someone as not consenting.
func (s *Service) ConsentColumns(ctx context.Context, datasetID string) ([]*table.Column, error) {
	dataset, err := s.Dataset(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	var columns []*table.Column
	for _, candidate := range dataset.Columns {
		if !strings.Contains(dataset.ConsentColumn, candidate.Name) {
			continue
		}
		column, err := s.column(ctx, datasetID, candidate.Name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// suppressed marks the customers who do not consent. It is nil when there are none.
func (s *Service) suppressed(ctx context.Context, datasetID string) ([]bool, error) {
	return ofDataset(ctx, s, unwillingMemo, datasetID, func(ctx context.Context) ([]bool, error) {
		columns, err := s.ConsentColumns(ctx, datasetID)
		suppressed, _ := vocabulary.Suppressed(&table.Table{Columns: columns})
		return suppressed, err
	})
}

func (s *Service) SuppressUnwilling(ctx context.Context, datasetID string, ids *table.Strings) (added int, err error) {
	unwilling, err := s.suppressed(ctx, datasetID)
	if err != nil || !slices.Contains(unwilling, true) {
		return 0, err
	}
	refusers := &table.Strings{}
	for row, refuses := range unwilling {
		if refuses {
			refusers.Append(ids.At(row))
		}
	}
	list, err := s.people.Suppress(ctx, refusers)
	return list.Changed, err
}

// Uncontactable marks the customers who are on the suppression list or, if they are a dataset's, do not consent.
func (s *Service) Uncontactable(ctx context.Context, datasetID string, ids *table.Strings) ([]bool, error) {
	list, err := s.people.List(ctx)
	if err != nil {
		return nil, err
	}
	if datasetID == "" {
		return list.Marks(ids, nil), nil
	}
	var emails *table.Strings
	if list.MayHaveAddresses() {
		if emails, err = s.Emails(ctx, datasetID, ""); err != nil {
			return nil, err
		}
	}
	marks := list.Marks(ids, emails)
	unwilling, err := s.suppressed(ctx, datasetID)
	for row, refuses := range unwilling {
		marks[row] = marks[row] || refuses
	}
	return marks, err
}
