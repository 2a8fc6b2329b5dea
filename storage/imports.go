package storage

import (
	"context"
	"time"

	"seglift/analysis"
)

// Import says how an imported test's file was read.
type Import struct {
	ExperimentID string          `gorm:"primaryKey"`
	Source       analysis.Source `gorm:"serializer:json"`
	// DatasetID holds the file's other columns, and may since have been deleted. It is empty if there were none.
	DatasetID string
}

// Archival records that an imported test was put away as a mistake.
type Archival struct {
	ExperimentID string `gorm:"primaryKey"`
	At           time.Time
	Actor        string
	ReplacedBy   string // the import that corrects it, or empty
}

// AddImport stores how a test was imported.
func (db *DB) AddImport(ctx context.Context, record Import) error {
	return db.write(ctx).Create(&record).Error
}

// AddArchival archives a test. It gives [engine.ErrDuplicate] if that has been done.
func (db *DB) AddArchival(ctx context.Context, archival Archival) error {
	return db.write(ctx).Create(&archival).Error
}

// DeleteArchival brings an archived test back.
func (db *DB) DeleteArchival(ctx context.Context, experimentID string) error {
	return db.write(ctx).Delete(&Archival{ExperimentID: experimentID}).Error
}
