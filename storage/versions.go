package storage

import (
	"context"
	"time"

	"seglift/base/problem"
	"seglift/table/orders"
)

// VersionsLock covers adding, taking back and deleting versions, and freezing, so that no frozen model misses a version.
const VersionsLock Lock = "versions"

// Reading is what was said about how to read a dataset's file, as far as it also holds for the next export.
type Reading struct {
	DateOrder string         `json:"date_order,omitempty"`
	Decimal   string         `json:"decimal,omitempty"`
	TimeZone  string         `json:"time_zone,omitempty"`
	Columns   orders.Columns `json:"columns"`
}

// Versions returns the datasets of a list, newest first, with those that were taken back.
func (db *DB) Versions(ctx context.Context, listID string) ([]Dataset, error) {
	return all[Dataset](db.datasets(ctx).Where("list_id = ?", listID).Order("version DESC"))
}

// isCurrent holds for the newest version of a list that was not taken back or, if all were, for the newest of those.
const isCurrent = `id = (SELECT v.id FROM datasets v WHERE v.list_id = datasets.list_id
	ORDER BY v.taken_back_at IS NOT NULL, v.version DESC LIMIT 1)`

// CurrentVersions returns the current version of every list, newest first.
func (db *DB) CurrentVersions(ctx context.Context) ([]Dataset, error) {
	return all[Dataset](db.datasets(ctx).Where(isCurrent).Order("created_at DESC, id"))
}

// CurrentVersion returns the current version of the list that a dataset belongs to.
func (db *DB) CurrentVersion(ctx context.Context, datasetID string) (*Dataset, error) {
	dataset, err := db.Dataset(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	current, err := firstOrNil[Dataset](db.datasets(ctx).Where("list_id = ?", dataset.ListID).Where(isCurrent))
	if err == nil && current == nil {
		return nil, ErrChanged
	}
	return current, err
}

// TakeBackVersion marks a version as a mistake, so that the one before it is current again.
func (db *DB) TakeBackVersion(ctx context.Context, id string, at time.Time) error {
	return db.Write(ctx, func(ctx context.Context) error {
		if err := db.write(ctx).Model(&Dataset{ID: id}).Update("taken_back_at", at).Error; err != nil {
			return err
		}
		return db.Raise(ctx, ServingEpoch)
	})
}

// releaseVersion prepares for a dataset's deletion.
func (db *DB) releaseVersion(ctx context.Context, dataset *Dataset) error {
	refresh, err := firstOrNil[Segmentation](db.segmentations(ctx).
		Where("refresh_of IN (SELECT id FROM segmentations WHERE dataset_id = ?)", dataset.ID))
	if err != nil {
		return err
	}
	if refresh != nil {
		return problem.Conflict.Errorf("%s was found on version %d of %s, and scores version %d too; "+
			"delete the other versions first, or the whole list", refresh.Name, dataset.Version, dataset.Name, refresh.Version)
	}
	err = db.write(ctx).Exec("DELETE FROM list_schedules WHERE list_id = ? AND (SELECT COUNT(*) FROM datasets WHERE list_id = ?) = 1",
		dataset.ListID, dataset.ListID).Error
	if err != nil {
		return err
	}
	return db.Raise(ctx, ServingEpoch)
}

// DeleteRefreshes deletes the refreshes of a list, so that its versions can be deleted in any order.
// It fails with [engine.ErrReference] while anything refers to one.
func (db *DB) DeleteRefreshes(ctx context.Context, listID string) error {
	return db.WriteLocked(ctx, VersionsLock, func(ctx context.Context) error {
		refreshes, err := all[Segmentation](db.segmentations(ctx).
			Where("refresh_of IS NOT NULL AND dataset_id IN (SELECT id FROM datasets WHERE list_id = ?)", listID))
		if err != nil {
			return err
		}
		return db.deleteFrozen(ctx, refreshes)
	})
}

func (db *DB) deleteFrozen(ctx context.Context, segmentations []Segmentation) error {
	return db.thawed(ctx, func(ctx context.Context) error {
		for _, segmentation := range segmentations {
			if err := db.DeleteSegmentation(ctx, &segmentation); err != nil {
				return err
			}
		}
		return nil
	})
}

// Followers returns the frozen segmentations whose models score a list's new versions, oldest first.
func (db *DB) Followers(ctx context.Context, listID string) ([]Segmentation, error) {
	return all[Segmentation](db.segmentations(ctx).Order("frozen_at, id").
		Where("frozen_at IS NOT NULL AND refresh_of IS NULL AND NOT left_behind").
		Where("dataset_id IN (SELECT id FROM datasets WHERE list_id = ?)", listID))
}

// Family returns a segmentation that is no refresh, and its refreshes, in the order of their versions.
func (db *DB) Family(ctx context.Context, originalID string) ([]Segmentation, error) {
	return all[Segmentation](db.segmentations(ctx).Where("id = ? OR refresh_of = ?", originalID, originalID).Order("version"))
}

// RetitleFamily renames a segmentation that is no refresh, and its refreshes.
func (db *DB) RetitleFamily(ctx context.Context, originalID, name string) error {
	return db.write(ctx).Model(&Segmentation{}).Where("id = ? OR refresh_of = ?", originalID, originalID).Update("name", name).Error
}

// CreateRefresh stores a segmentation that is frozen from the start, publishes its blobs and raises the [ServingEpoch].
func (db *DB) CreateRefresh(ctx context.Context, refresh *Segmentation) error {
	return db.Write(ctx, func(ctx context.Context) error {
		if err := db.Publish(ctx, refresh.SealID); err != nil {
			return err
		}
		if err := db.createPublishing(ctx, refresh.BlobID, refresh); err != nil {
			return err
		}
		return db.Raise(ctx, ServingEpoch)
	})
}
