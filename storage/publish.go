package storage

import (
	"context"

	"gorm.io/gorm"
)

// publishing runs a statement that makes a row refer to a blob, if there is one, and publishes that blob.
func (db *DB) publishing(ctx context.Context, blob Blob, statement func(*gorm.DB) *gorm.DB) error {
	return db.Write(ctx, func(ctx context.Context) error {
		if blob != "" {
			if err := db.Publish(ctx, blob); err != nil {
				return err
			}
		}
		return statement(db.write(ctx)).Error
	})
}

func (db *DB) createPublishing(ctx context.Context, blob Blob, row any) error {
	return db.publishing(ctx, blob, func(tx *gorm.DB) *gorm.DB { return tx.Create(row) })
}

// deleteWithBlobs runs a DELETE statement, and removes the blobs of the rows that it took.
func (db *DB) deleteWithBlobs(ctx context.Context, statement string, args ...any) error {
	var blobs []Blob
	if err := db.write(ctx).Raw(statement+" RETURNING blob_id", args...).Scan(&blobs).Error; err != nil {
		return err
	}
	for _, blob := range blobs {
		if err := db.DeleteBlob(ctx, blob); err != nil {
			return err
		}
	}
	return nil
}
