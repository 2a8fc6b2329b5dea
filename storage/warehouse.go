package storage

import "context"

// WarehouseSource is a warehouse that an admin has named, and the queries to ask it.
type WarehouseSource struct {
	ID             string
	Name           string
	Variable       string
	CustomersQuery string
	EventsQuery    string
}

// SaveWarehouseSource adds or replaces a source. It gives [engine.ErrDuplicate] if another has its name.
func (db *DB) SaveWarehouseSource(ctx context.Context, source *WarehouseSource) error {
	return db.write(ctx).Save(source).Error
}

// WarehouseSources returns every source, by name.
func (db *DB) WarehouseSources(ctx context.Context) ([]WarehouseSource, error) {
	return all[WarehouseSource](db.read(ctx).Order("name"))
}

func (db *DB) WarehouseSource(ctx context.Context, id string) (*WarehouseSource, error) {
	return byID[WarehouseSource](db.read(ctx), "warehouse source", id)
}

func (db *DB) DeleteWarehouseSource(ctx context.Context, id string) error {
	return db.write(ctx).Delete(&WarehouseSource{}, "id = ?", id).Error
}

// WarehouseCount is a request that a source count an experiment's outcomes. An experiment has at most one.
type WarehouseCount struct {
	ID           string
	ExperimentID string
	SourceID     string
	Actor        string
	Failure      string // empty while it runs
}

func (db *DB) AddWarehouseCount(ctx context.Context, count WarehouseCount) error {
	return db.write(ctx).Create(&count).Error
}

func (db *DB) DeleteWarehouseCount(ctx context.Context, id string) error {
	return db.write(ctx).Delete(&WarehouseCount{ID: id}).Error
}

// WarehouseCount returns nil for a count that has succeeded, or was replaced or withdrawn.
func (db *DB) WarehouseCount(ctx context.Context, id string) (*WarehouseCount, error) {
	return firstOrNil[WarehouseCount](db.read(ctx).Where("id = ?", id))
}

// FailWarehouseCount records why a count failed.
func (db *DB) FailWarehouseCount(ctx context.Context, id, failure string) error {
	return db.write(ctx).Model(&WarehouseCount{ID: id}).Update("failure", failure).Error
}

// RedactWarehouseFailures is for an erasure, since the failure of a count or of a scheduled load may quote customers' ids.
func (db *DB) RedactWarehouseFailures(ctx context.Context) error {
	const redacted = "the reason was removed when a customer was erased; load the list now to see it again"
	if err := db.write(ctx).Model(&ListSchedule{}).Where("failure <> ''").Update("failure", redacted).Error; err != nil {
		return err
	}
	return db.write(ctx).Delete(&WarehouseCount{}, "failure <> ''").Error
}
