//go:build services

package storage_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"seglift/storage"
	"seglift/storage/storagetest"
)

func TestMove(t *testing.T) {
	path, url := storagetest.SQLite(t), storagetest.Postgres(t)
	refused := func(want string) {
		t.Helper()
		if _, err := storage.Move(t.Context(), path, url); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused("there is no database")
	db := storagetest.Open(t, path, storage.Options{})
	check := fill(t, db)
	refused("stop seglift first")
	must(t, db.Close())

	_, err := storage.Move(t.Context(), path, url)
	must(t, err)
	refused("already used the destination")
	check(url)
	check(path)
}

func TestWrongPostgresURLsAreExplained(t *testing.T) {
	url := storagetest.Postgres(t)
	for wrong, want := range map[string]string{
		url + "&dbname=absent":                  "correct the URL",
		url + "&user=absent&password=secret":    "correct the URL",
		strings.Replace(url, "=test_", "=x", 1): "no schema",
	} {
		if _, err := storage.Open(t.Context(), wrong, storage.Options{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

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
