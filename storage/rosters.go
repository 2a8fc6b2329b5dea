package storage

import "context"

// Roster holds, in its blob, entrants of a triggered test.
type Roster struct {
	ExperimentID string `gorm:"primaryKey"`
	BlobID       Blob
}

// ReplaceRoster publishes a test's roster in place of any earlier one. It gives [engine.ErrFrozen] once the test is closed.
func (db *DB) ReplaceRoster(ctx context.Context, roster Roster) error {
	return db.Write(ctx, func(ctx context.Context) error {
		if err := db.deleteWithBlobs(ctx, "DELETE FROM rosters WHERE experiment_id = ?", roster.ExperimentID); err != nil {
			return err
		}
		return db.createPublishing(ctx, roster.BlobID, &roster)
	})
}
