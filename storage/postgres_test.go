//go:build services

package storage_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"seglift/storage"
	"seglift/storage/storagetest"
)

func TestWritersWhoQueueForALockLeaveRoomForReaders(t *testing.T) {
	db := storagetest.Open(t, storagetest.Postgres(t), storage.Options{})
	var writers sync.WaitGroup
	defer writers.Wait()
	must(t, db.WriteLocked(t.Context(), storage.EventFilesLock, func(ctx context.Context) error {
		for range 40 {
			writers.Go(func() {
				_ = db.WriteLocked(t.Context(), storage.EventFilesLock, func(context.Context) error { return nil })
			})
		}
		time.Sleep(300 * time.Millisecond)
		_, err := db.Epoch(ctx, storage.ServingEpoch)
		return err
	}))
}
