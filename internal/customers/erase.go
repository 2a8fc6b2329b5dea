package customers

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/storage"
	"seglift/table"
)

// Aliases returns the ids and addresses that datasets link with those asked for.
func (s *Service) Aliases(ctx context.Context, asked *people.Set) (aliases []string, err error) {
	datasets, err := s.db.Datasets(ctx)
	for _, dataset := range datasets {
		stored, emails, ids, err := s.contacts(ctx, dataset)
		if err != nil {
			return nil, err
		}
		if emails != nil && stored.IDColumn != "" { // row numbers mean someone else in every other file
			aliases = append(aliases, asked.AliasesIn(ids, emails)...)
		}
	}
	return aliases, err
}

// contacts reads a dataset's addresses, if it has any, and its ids, past the cache.
func (s *Service) contacts(ctx context.Context, dataset storage.Dataset) (stored *storage.StoredTable, emails, ids *table.Strings, err error) {
	if stored, err = customersPart.Open(ctx, s.db, dataset.BlobID); err != nil {
		return nil, nil, nil, err
	}
	if emails, err = s.Emails(ctx, dataset.ID, ""); err != nil {
		return nil, nil, nil, err
	}
	ids, err = stored.IDs(ctx)
	return stored, emails, ids, err
}

// Derived erases rows of a dataset from what was made of it.
type Derived func(ctx context.Context, datasetID string, erasure snapshot.Erasure) error

// Erase removes people from every dataset, inside [storage.DB.Erase]: who by id, and those asked for by address too.
// It returns how many datasets held any of them, and in how many rows and orders.
func (s *Service) Erase(ctx context.Context, asked, who *people.Set, derived Derived) (held, records int, err error) {
	datasets, err := s.db.Datasets(ctx)
	for _, dataset := range datasets {
		erased, err := s.eraseFromDataset(ctx, dataset, asked, who, derived)
		if err != nil {
			return 0, 0, err
		}
		held, records = held+min(erased, 1), records+erased
	}
	return held, records, err
}

func (s *Service) eraseFromDataset(ctx context.Context, dataset storage.Dataset, asked, who *people.Set, derived Derived) (int, error) {
	records, err := s.eraseOrders(ctx, dataset, who)
	if err != nil {
		return 0, err
	}
	stored, emails, ids, err := s.contacts(ctx, dataset)
	if err != nil {
		return 0, err
	}
	rows := who.RowsIn(ids)
	if emails != nil {
		rows = slices.Compact(slices.Sorted(slices.Values(append(rows, asked.RowsIn(emails)...))))
	}
	if records+len(rows) == 0 {
		return 0, nil
	}
	erasure := snapshot.Erasure{Rows: rows, Redact: redactor(stored, who)}
	if err := derived(ctx, dataset.ID, erasure); err != nil {
		return 0, err
	}
	return records + len(rows), customerRows.Erase(ctx, s.db, dataset.BlobID, erasure)
}

func (s *Service) eraseOrders(ctx context.Context, dataset storage.Dataset, who *people.Set) (int, error) {
	if dataset.Orders == 0 {
		return 0, nil
	}
	log, err := ordersPart.Open(ctx, s.db, dataset.BlobID)
	if err != nil {
		return 0, err
	}
	ids, err := log.IDs(ctx)
	if err != nil {
		return 0, err
	}
	rows := who.RowsIn(ids)
	if len(rows) == 0 {
		return 0, nil
	}
	return len(rows), orderRows.Erase(ctx, s.db, dataset.BlobID, snapshot.Erasure{Rows: rows})
}

// redactor takes out of a stored message what it may quote of an erased customer: an id, or the cell in a column's fault.
func redactor(customers *storage.StoredTable, who *people.Set) *strings.Replacer {
	var pairs []string
	after := customers.Header()
	after.Erase()
	for i, column := range customers.Columns {
		if column.Fault != "" {
			pairs = append(pairs, column.Fault, after.Columns[i].Fault)
		}
	}
	for row := range who.IDs.Len() {
		pairs = append(pairs, strconv.Quote(who.IDs.At(row)), "(erased)")
	}
	return strings.NewReplacer(pairs...)
}
