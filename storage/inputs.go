package storage

import (
	"context"
	"time"
)

// CountedInput says what a closed test's latest revision was counted from. Its blob holds those inputs.
type CountedInput struct {
	ExperimentID string `gorm:"primaryKey"`
	Revision     int
	// Uncertain marks inputs that were worked out afterwards, from a log that had changed since the revision.
	Uncertain bool
	BlobID    Blob
}

// CountedInput returns a test's inputs, with a Revision of 0 if none are recorded.
func (db *DB) CountedInput(ctx context.Context, experimentID string) (inputs CountedInput, err error) {
	err = db.read(ctx).Where("experiment_id = ?", experimentID).Limit(1).Find(&inputs).Error
	return inputs, err
}

// ReplaceCountedInput publishes a test's inputs in place of an earlier revision's. It gives [engine.ErrDuplicate] if it has as late ones.
func (db *DB) ReplaceCountedInput(ctx context.Context, inputs CountedInput) error {
	return db.Write(ctx, func(ctx context.Context) error {
		const earlier = "DELETE FROM counted_inputs WHERE experiment_id = ? AND revision < ?"
		if err := db.deleteWithBlobs(ctx, earlier, inputs.ExperimentID, inputs.Revision); err != nil {
			return err
		}
		return db.createPublishing(ctx, inputs.BlobID, &inputs)
	})
}

// EventMappingAt returns the mapping that was in force at a time.
func (db *DB) EventMappingAt(ctx context.Context, at time.Time) (mapping EventMapping, err error) {
	err = db.read(ctx).Where("at <= ?", at).Order("id DESC").Limit(1).Find(&mapping).Error
	return mapping, err
}

// AuditedSince reports whether the audit log has an action after a time.
func (db *DB) AuditedSince(ctx context.Context, action string, since time.Time) (bool, error) {
	var entries int64
	err := db.read(ctx).Model(&AuditEntry{}).Where("action = ? AND at > ?", action, since).Count(&entries).Error
	return entries > 0, err
}
