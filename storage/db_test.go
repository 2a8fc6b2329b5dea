package storage_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"seglift/storage"
	"seglift/storage/storagetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func auditLog(t *testing.T, db *storage.DB) []storage.AuditEntry {
	t.Helper()
	entries, err := db.AuditLog(t.Context(), storage.AuditQuery{})
	must(t, err)
	return entries
}

func TestFirstOpensMayRace(t *testing.T) {
	location := storagetest.Location(t)
	var openers errgroup.Group
	for range 4 {
		openers.Go(func() error {
			db, err := storage.Open(t.Context(), location, storage.Options{})
			if err != nil {
				return err
			}
			return errors.Join(db.Audit(t.Context(), "test.open", "", ""), db.Close())
		})
	}
	must(t, openers.Wait())
	if got := len(auditLog(t, storagetest.Open(t, location, storage.Options{}))); got != 4 {
		t.Errorf("%d entries, want 4", got)
	}
}

func TestActionAndAuditEntryAreStoredTogether(t *testing.T) {
	noon := time.Date(2026, 3, 2, 13, 0, 0, 999, time.FixedZone("CET", 3600))
	location := storagetest.Location(t)
	db := storagetest.Open(t, location, storage.Options{Now: func() time.Time { return noon }})
	ctx := storage.WithActor(t.Context(), "ann@example.com")
	failure := errors.New("the action failed")
	err := db.Write(ctx, func(ctx context.Context) error {
		return errors.Join(db.Audit(ctx, "test.fail", "", ""), failure)
	})
	if !errors.Is(err, failure) {
		t.Fatal(err)
	}
	must(t, db.Audit(ctx, "test.succeed", "ds_1", "a detail"))

	entries := auditLog(t, db)
	if len(entries) != 1 || entries[0].Actor != "ann@example.com" || entries[0].At.Format(time.RFC3339Nano) != "2026-03-02T12:00:00Z" {
		t.Errorf("got %+v", entries)
	}
	for _, statement := range []string{"UPDATE audit_entries SET actor = 'bob'", "DELETE FROM audit_entries"} {
		if _, err := storagetest.SQL(t, location).Exec(statement); err == nil || !strings.Contains(err.Error(), "frozen") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}

func TestLockExcludesOtherReplicas(t *testing.T) {
	location := storagetest.Location(t)
	var racers sync.WaitGroup
	for range 3 {
		db := storagetest.Open(t, location, storage.Options{})
		racers.Go(func() {
			err := db.WriteLocked(t.Context(), storage.RegistrationLock, func(ctx context.Context) error {
				entries, err := db.AuditLog(ctx, storage.AuditQuery{})
				if err != nil || len(entries) > 0 {
					return err
				}
				time.Sleep(100 * time.Millisecond)
				return db.Audit(ctx, "test.win", "", "")
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if winners := len(auditLog(t, storagetest.Open(t, location, storage.Options{}))); winners != 1 {
		t.Errorf("%d winners", winners)
	}
}

func TestEpochReachesOtherReplicas(t *testing.T) {
	location := storagetest.Location(t)
	here, there := storagetest.Open(t, location, storage.Options{}), storagetest.Open(t, location, storage.Options{})
	expect := func(db *storage.DB, want int64) {
		t.Helper()
		if got, err := db.Epoch(t.Context(), storage.AccessEpoch); got != want || err != nil {
			t.Errorf("epoch %d, %v; want %d", got, err, want)
		}
	}
	expect(here, 0)
	expect(there, 0)
	must(t, here.Raise(t.Context(), storage.AccessEpoch))
	expect(here, 1)
	time.Sleep(storage.EpochLag)
	expect(there, 1)
}
