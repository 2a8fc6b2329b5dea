package storage

import (
	"context"
	"time"

	"gorm.io/gorm"

	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/table/vocabulary"
)

// Dataset is an uploaded table of customers.
type Dataset struct {
	ID        string
	Name      string
	CreatedAt time.Time
	AsOf      time.Time
	Customers int
	Orders    int              // in the log that it was made from; zero if and only if there is none
	Choices   []feature.Choice `gorm:"serializer:json"` // corrections of the suggested roles
	// Contacts is nil until the suggested columns of addresses and consent are corrected.
	Contacts *vocabulary.Contacts `gorm:"serializer:json"`
	BlobID   Blob

	// Its place in its list of customers:
	ListID      string // the id of the list's first version
	Version     int    // from 1
	TakenBackAt *time.Time
	Reading     Reading `gorm:"serializer:json"`

	Segmentations int `gorm:"->"`
}

// CreateDataset stores a dataset and publishes its blob. Without a list, it begins one.
func (db *DB) CreateDataset(ctx context.Context, dataset *Dataset) error {
	if dataset.ListID == "" {
		dataset.ListID, dataset.Version = dataset.ID, 1
	}
	return db.createPublishing(ctx, dataset.BlobID, dataset)
}

func (db *DB) datasets(ctx context.Context) *gorm.DB {
	return db.read(ctx).Select("*, (SELECT COUNT(*) FROM segmentations WHERE dataset_id = datasets.id) AS segmentations")
}

// Dataset returns one dataset.
func (db *DB) Dataset(ctx context.Context, id string) (*Dataset, error) {
	return byID[Dataset](db.datasets(ctx), "dataset", id)
}

// Datasets returns every dataset, newest first.
func (db *DB) Datasets(ctx context.Context) ([]Dataset, error) {
	return all[Dataset](db.datasets(ctx).Order("created_at DESC, id"))
}

// UpdateDataset stores a dataset's choices. If its blob is no longer the old one, it replaces that.
func (db *DB) UpdateDataset(ctx context.Context, dataset *Dataset, old Blob) error {
	return db.Write(ctx, func(ctx context.Context) error {
		update := db.write(ctx).Model(dataset).Where("blob_id = ?", old).Select("choices", "contacts", "blob_id").Updates(dataset)
		return db.swapBlob(ctx, update, old, dataset.BlobID)
	})
}

// RenameDataset stores the new name of a dataset, and of the other versions of its list.
func (db *DB) RenameDataset(ctx context.Context, id, name string) error {
	return db.write(ctx).Model(&Dataset{}).Where("list_id = (SELECT list_id FROM datasets WHERE id = ?)", id).Update("name", name).Error
}

// ErrChanged refuses an update of a row that someone else changed after it was read.
var ErrChanged = problem.Conflict.Errorf("someone else changed that just now; look at it again")

// swapBlob completes an update that pointed a row from one blob to another. Either may be empty.
func (db *DB) swapBlob(ctx context.Context, update *gorm.DB, old, next Blob) error {
	switch {
	case update.Error != nil:
		return update.Error
	case update.RowsAffected == 0:
		return ErrChanged
	case old == next:
		return nil
	}
	if err := db.DeleteBlob(ctx, old); err != nil || next == "" {
		return err
	}
	return db.Publish(ctx, next)
}

// DeleteDataset deletes a dataset with its segmentations, frozen ones too.
// It fails with [engine.ErrReference] while anything else refers to them.
func (db *DB) DeleteDataset(ctx context.Context, dataset *Dataset) error {
	return db.WriteLocked(ctx, VersionsLock, func(ctx context.Context) error {
		if err := db.releaseVersion(ctx, dataset); err != nil {
			return err
		}
		segmentations, err := db.Segmentations(ctx, dataset.ID)
		if err != nil {
			return err
		}
		if err := db.deleteFrozen(ctx, segmentations); err != nil {
			return err
		}
		deletion := db.write(ctx).Where("blob_id = ?", dataset.BlobID).Delete(dataset)
		return db.swapBlob(ctx, deletion, dataset.BlobID, "")
	})
}
