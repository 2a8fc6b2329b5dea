package storage

import (
	"context"
	"time"

	"seglift/design"
	"seglift/randomize"
)

// RolloutChange is one change of a roll-out.
type RolloutChange struct {
	ExperimentID string           `gorm:"primaryKey"`
	Number       int              `gorm:"primaryKey"`
	Change       randomize.Change `gorm:"serializer:json"`
}

// Measurement is a later period of a roll-out, as it was measured. Its blob holds the readout.
type Measurement struct {
	ExperimentID string             `gorm:"primaryKey"`
	Number       int                `gorm:"primaryKey"`
	Summary      MeasurementSummary `gorm:"serializer:json"`
	BlobID       Blob
}

// MeasurementSummary is what lists show of a [Measurement].
type MeasurementSummary struct {
	Number  int            `json:"number"`
	At      time.Time      `json:"at"`
	By      string         `json:"by"`
	From    time.Time      `json:"from"`
	To      time.Time      `json:"to"`
	Verdict design.Verdict `json:"verdict" doc:"The pooled verdict."`
	// Losing holds the action of each segment in which it was shown not to pay.
	Losing map[string]design.Action `json:"losing,omitempty"`
}

// AddRolloutChange stores a change. It gives [engine.ErrDuplicate] if one has that number.
func (db *DB) AddRolloutChange(ctx context.Context, change RolloutChange) error {
	return db.write(ctx).Create(&change).Error
}

// AddMeasurement publishes a measurement. It gives [engine.ErrDuplicate] if one has that number.
func (db *DB) AddMeasurement(ctx context.Context, measurement Measurement) error {
	return db.createPublishing(ctx, measurement.BlobID, &measurement)
}
