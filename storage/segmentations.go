package storage

import (
	"context"
	"database/sql/driver"
	"time"

	"gorm.io/gorm"

	"seglift/cluster"
)

// Status is how far a segmentation has come.
type Status string

const (
	StatusRunning   Status = "running"
	StatusReady     Status = "ready"
	StatusFailed    Status = "failed"
	StatusCancelled Status = "cancelled"
)

// Recipe says how a segmentation is made: by a fit, by learning from a test, or from another by a merge or a cut.
type Recipe struct {
	Config cluster.Config `json:"config"`
	From   string         `json:"from,omitempty"`
	Merge  []string       `json:"merge,omitempty"` // with From; if empty, cut at Config's K or Height
	Into   string         `json:"into,omitempty"`
	Lesson *Lesson        `json:"lesson,omitempty"` // also of what is made from learnt segments
}

// Lesson names the test that segments were learnt from, and the limits that they keep to.
type Lesson struct {
	ExperimentID string    `json:"experiment_id"`
	Name         string    `json:"name" doc:"Of the test."`
	Revision     int       `json:"revision" doc:"Of its readout."`
	Until        time.Time `json:"until" doc:"When its window ended. A test of these segments must be sent after that."`
	DatasetID    string    `json:"dataset_id" doc:"What was known of its customers."`
	Budget       float64   `json:"budget,omitempty"`
	MaxContacts  int       `json:"max_contacts,omitempty"`
}

// Segmentation divides a dataset's customers into segments.
type Segmentation struct {
	ID        string
	DatasetID string
	Name      string
	CreatedAt time.Time
	Recipe    Recipe `gorm:"serializer:json"`
	Status    Status
	Failure   string

	// Once ready:
	Method    string
	K         int
	Structure string
	BlobID    Blob

	// Fixed for good by freezing:
	AsOf     time.Time
	FrozenAt *time.Time
	Digest   string
	SealID   Blob

	// RefreshOf is the segmentation whose frozen model made this one, of another version of its list.
	RefreshOf *string
	// LeftBehind is set on a frozen segmentation whose model no longer scores its list's new versions.
	LeftBehind bool

	// Of its dataset:
	DatasetName string     `gorm:"->"`
	Customers   int        `gorm:"->"`
	Version     int        `gorm:"->"`
	TakenBackAt *time.Time `gorm:"->"`
}

// OriginalID returns the id of the segmentation that holds s's model.
func (s *Segmentation) OriginalID() string {
	if s.RefreshOf != nil {
		return *s.RefreshOf
	}
	return s.ID
}

// Value stores no blob as NULL, which a foreign key accepts.
func (b Blob) Value() (driver.Value, error) {
	if b == "" {
		return nil, nil
	}
	return string(b), nil
}

// CreateSegmentation stores a new segmentation.
func (db *DB) CreateSegmentation(ctx context.Context, s *Segmentation) error {
	return db.write(ctx).Create(s).Error
}

func (db *DB) segmentations(ctx context.Context) *gorm.DB {
	return db.read(ctx).Select("segmentations.*, dataset_name, customers, version, taken_back_at").
		Joins("JOIN (SELECT id AS own_id, name AS dataset_name, customers, version, taken_back_at FROM datasets) own ON own_id = dataset_id")
}

// Segmentation returns one segmentation.
func (db *DB) Segmentation(ctx context.Context, id string) (*Segmentation, error) {
	return byID[Segmentation](db.segmentations(ctx), "segmentation", id)
}

// Segmentations returns a dataset's segmentations, or with an empty id all of them, newest first.
func (db *DB) Segmentations(ctx context.Context, datasetID string) ([]Segmentation, error) {
	return all[Segmentation](db.segmentations(ctx).Where("? IN ('', dataset_id)", datasetID).Order("created_at DESC, id"))
}

// unchanged selects a segmentation only if it is still as it was read.
func (db *DB) unchanged(ctx context.Context, s *Segmentation) *gorm.DB {
	return db.write(ctx).Model(&Segmentation{}).
		Where("id = ? AND status = ? AND COALESCE(blob_id, '') = ? AND digest = ?", s.ID, s.Status, string(s.BlobID), s.Digest)
}

// UpdateSegmentation replaces old by next, with their blobs. It fails with [ErrChanged] if old is out of date.
func (db *DB) UpdateSegmentation(ctx context.Context, old, next *Segmentation) error {
	return db.Write(ctx, func(ctx context.Context) error {
		update := db.unchanged(ctx, old).Select("*").Updates(next)
		if err := db.swapBlob(ctx, update, old.BlobID, next.BlobID); err != nil {
			return err
		}
		return db.swapBlob(ctx, update, old.SealID, next.SealID)
	})
}

// DeleteSegmentation deletes a segmentation that is not frozen, with its blobs, and cancels its job.
func (db *DB) DeleteSegmentation(ctx context.Context, s *Segmentation) error {
	return db.Write(ctx, func(ctx context.Context) error {
		if err := db.write(ctx).Delete(&Lease{}, "subject = ?", s.ID).Error; err != nil {
			return err
		}
		deletion := db.unchanged(ctx, s).Delete(&Segmentation{})
		if err := db.swapBlob(ctx, deletion, s.BlobID, ""); err != nil {
			return err
		}
		return db.swapBlob(ctx, deletion, s.SealID, "")
	})
}
