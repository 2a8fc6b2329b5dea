package customers

import (
	"context"
	"strconv"
	"strings"

	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Derived erases rows of a dataset from what was made of it.
type Derived func(ctx context.Context, datasetID string, erasure snapshot.Erasure) error

// Erased counts what one dataset held of some people.
type Erased struct {
	Dataset Dataset
	// Records are customers' rows and orders, and the rows of its audience.
	Records int
}

// Erase removes people from every dataset, inside [storage.DB.Erase], and returns those that held any of them.
func (s *Service) Erase(ctx context.Context, who *people.Match, derived Derived) (held []Erased, err error) {
	datasets, err := s.db.Datasets(ctx)
	for _, dataset := range datasets {
		found, err := storage.Rehearsed(ctx, string(dataset.BlobID), func(ctx context.Context) (datasetErasure, error) {
			return s.eraseFromDataset(ctx, dataset, who)
		})
		if err != nil {
			return nil, err
		}
		if found.records == 0 {
			continue
		}
		if err := derived(ctx, dataset.ID, found.Erasure); err != nil {
			return nil, err
		}
		held = append(held, Erased{datasetView(&dataset), found.records})
	}
	return held, err
}

type datasetErasure struct {
	snapshot.Erasure
	records int
}

func (s *Service) eraseFromDataset(ctx context.Context, dataset storage.Dataset, who *people.Match) (found datasetErasure, err error) {
	if found.Rows, err = who.Rows(dataset.ID); err != nil {
		return found, err
	}
	if found.records, err = s.eraseOrders(ctx, dataset, who); err != nil {
		return found, err
	}
	found.records += len(found.Rows)
	for _, side := range sideLists {
		rows, err := who.Rows(side.fileID(dataset.ID))
		if err == nil {
			err = side.layout.Erase(ctx, s.db, dataset.BlobID, snapshot.Erasure{Rows: rows})
		}
		if err != nil {
			return found, err
		}
		if side.name == wholeAudience.name {
			found.records += len(rows)
		}
	}
	if found.records == 0 {
		return found, nil
	}
	stored, err := customersPart.Open(ctx, s.db, dataset.BlobID)
	if err != nil {
		return found, err
	}
	found.Redact = redactor(stored, who)
	return found, customerRows.Erase(ctx, s.db, dataset.BlobID, found.Erasure)
}

func (s *Service) eraseOrders(ctx context.Context, dataset storage.Dataset, who *people.Match) (int, error) {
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
	rows := who.RowsAmong(dataset.ID, ids)
	if len(rows) == 0 {
		return 0, nil
	}
	return len(rows), orderRows.Erase(ctx, s.db, dataset.BlobID, snapshot.Erasure{Rows: rows})
}

// redactor takes out of a stored message what it may quote of an erased customer: an id, or the cell in a column's fault.
func redactor(customers *storage.StoredTable, who *people.Match) *strings.Replacer {
	var pairs []string
	after := customers.Header()
	after.Erase()
	for i, column := range customers.Columns {
		if column.Fault != "" {
			pairs = append(pairs, column.Fault, after.Columns[i].Fault)
		}
	}
	for _, key := range who.Keys() {
		pairs = append(pairs, strconv.Quote(key), "(erased)")
	}
	return strings.NewReplacer(pairs...)
}
