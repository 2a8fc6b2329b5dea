package customers

import (
	"context"
	"time"

	"seglift/design"
	"seglift/internal/snapshot"
	"seglift/storage"
	"seglift/table"
	"seglift/table/orders"
)

// FeaturesAt makes a dataset again at an earlier time, for the same audience if it had one.
func (s *Service) FeaturesAt(ctx context.Context, datasetID string, log *orders.Log, asOf time.Time) (*table.Table, error) {
	stored, err := s.Stored(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	var audience *table.Strings
	if stored.Header().Column(table.NeverOrdered) != nil {
		if audience, err = s.IDs(ctx, datasetID); err != nil {
			return nil, err
		}
	}
	return log.Features(asOf, audience), nil
}

// Stored finds a dataset's table, of which the functions below each read a part.
func (s *Service) Stored(ctx context.Context, datasetID string) (*storage.StoredTable, error) {
	dataset, err := s.db.Dataset(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	return customersPart.Open(ctx, s.db, dataset.BlobID)
}

// Table reads a whole dataset. It is not cached, which would push out what lookups need.
func (s *Service) Table(ctx context.Context, datasetID string) (*table.Table, error) {
	stored, err := s.Stored(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	return stored.Read(ctx)
}

// These go by a dataset's id. Their version is its blob, which choosing another id column replaces.
var (
	idsMemo   = snapshot.NewMemo[string, storage.Blob]((*table.Strings).Size)
	indexMemo = snapshot.NewMemo[string, storage.Blob]((*table.Index).Size)
)

func ofDataset[Value any](ctx context.Context, s *Service, memo *snapshot.Memo[string, storage.Blob, Value], datasetID string,
	load func(context.Context) (Value, error)) (none Value, err error) {
	dataset, err := s.db.Dataset(ctx, datasetID)
	if err != nil {
		return none, err
	}
	return memo.Get(ctx, s.store, datasetID, dataset.BlobID, load)
}

// IDs returns a dataset's customer ids, from the cache.
func (s *Service) IDs(ctx context.Context, datasetID string) (*table.Strings, error) {
	return ofDataset(ctx, s, idsMemo, datasetID, func(ctx context.Context) (*table.Strings, error) {
		stored, err := s.Stored(ctx, datasetID)
		if err != nil {
			return nil, err
		}
		return stored.IDs(ctx)
	})
}

// Index returns the index of [Service.IDs], from the cache.
func (s *Service) Index(ctx context.Context, datasetID string) (*table.Index, error) {
	return ofDataset(ctx, s, indexMemo, datasetID, func(ctx context.Context) (*table.Index, error) {
		ids, err := s.IDs(ctx, datasetID)
		if err != nil {
			return nil, err
		}
		return table.NewIndex(ids), nil
	})
}

// column reads one column, such as households or e-mail addresses. It is not cached.
func (s *Service) column(ctx context.Context, datasetID, name string) (*table.Column, error) {
	stored, err := s.Stored(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	return stored.Column(ctx, name)
}

// OrderLog reads the log that a dataset was made from, orders after its as-of time too.
// It is nil for a dataset without one, and is not cached.
func (s *Service) OrderLog(ctx context.Context, datasetID string) (*orders.Log, error) {
	dataset, err := s.db.Dataset(ctx, datasetID)
	if err != nil || dataset.Orders == 0 {
		return nil, err
	}
	stored, err := ordersPart.Open(ctx, s.db, dataset.BlobID)
	if err != nil {
		return nil, err
	}
	rows, err := stored.Read(ctx)
	if err != nil {
		return nil, err
	}
	return orders.FromTable(rows)
}

// Households reads a dataset's household column, or returns nil if the plan names none.
func (s *Service) Households(ctx context.Context, datasetID string, plan *design.Plan) (*table.Strings, error) {
	if plan.Household == "" {
		return nil, nil
	}
	column, err := s.column(ctx, datasetID, plan.Household)
	if err != nil {
		return nil, err
	}
	return column.IDs(), nil
}
