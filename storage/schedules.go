package storage

import (
	"context"
	"time"
)

// ListSchedule says when a warehouse source brings the next version of a list.
type ListSchedule struct {
	ListID   string `gorm:"primaryKey"`
	SourceID string
	Every    string
	FirstAt  time.Time
	TimeZone string

	NextAt  time.Time
	TriedAt *time.Time
	Failure string // of the last try
}

// SaveListSchedule adds or replaces a list's schedule.
func (db *DB) SaveListSchedule(ctx context.Context, schedule *ListSchedule) error {
	return db.write(ctx).Save(schedule).Error
}

// ListSchedule returns nil for a list that has none.
func (db *DB) ListSchedule(ctx context.Context, listID string) (*ListSchedule, error) {
	return firstOrNil[ListSchedule](db.read(ctx).Where("list_id = ?", listID))
}

// ListSchedules returns every schedule, the next one due first.
func (db *DB) ListSchedules(ctx context.Context) ([]ListSchedule, error) {
	return all[ListSchedule](db.read(ctx).Order("next_at"))
}

// DeleteListSchedule does nothing for a list that has none.
func (db *DB) DeleteListSchedule(ctx context.Context, listID string) error {
	return db.write(ctx).Delete(&ListSchedule{}, "list_id = ?", listID).Error
}
