package storage

import (
	"context"
	"time"
)

// HoldoutChange sets the share of the global holdout. A share of 0 ends it.
type HoldoutChange struct {
	Number int `gorm:"primaryKey"`
	At     time.Time
	Actor  string
	Share  float64
	Seed   string
}

// HoldoutChanges returns every change, oldest first.
func (db *DB) HoldoutChanges(ctx context.Context) ([]HoldoutChange, error) {
	return all[HoldoutChange](db.read(ctx).Order("number"))
}

// AddHoldoutChange stores a change, and raises the [ServingEpoch].
func (db *DB) AddHoldoutChange(ctx context.Context, change HoldoutChange) error {
	return db.Write(ctx, func(ctx context.Context) error {
		if err := db.write(ctx).Create(&change).Error; err != nil {
			return err
		}
		return db.Raise(ctx, ServingEpoch)
	})
}
