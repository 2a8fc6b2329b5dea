package storage_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/storage"
	"seglift/storage/engine"
	"seglift/storage/storagetest"
)

func putText(ctx context.Context, db *storage.DB, text string) (storage.Blob, error) {
	return db.PutBlob(ctx, func(w *storage.BlobWriter) error { return w.AddBytes(ctx, "text", []byte(text)) })
}

func pendingText(t *testing.T, db *storage.DB, text string) storage.Blob {
	t.Helper()
	blob, err := putText(t.Context(), db, text)
	must(t, err)
	return blob
}

func TestPartsReadBack(t *testing.T) {
	db, ctx := storagetest.New(t), t.Context()
	labels, amounts := make([]int32, 2*storage.ChunkRows+5), []float64{-1.5, 0, 1e300}
	for i := range labels {
		labels[i] = int32(i % 1001)
	}
	document := bytes.Repeat([]byte("0123456"), 1<<20)
	blob, err := db.PutBlob(ctx, func(w *storage.BlobWriter) error {
		return errors.Join(storage.AddNumbers(ctx, w, "labels", labels), storage.AddNumbers(ctx, w, "amounts", amounts),
			w.AddBytes(ctx, "document", document))
	})
	must(t, err)

	gotLabels, labelsErr := storage.ReadNumbers[int32](ctx, db, blob, "labels")
	gotAmounts, amountsErr := storage.ReadNumbers[float64](ctx, db, blob, "amounts")
	gotDocument, documentErr := db.Bytes(ctx, blob, "document")
	absent, absentErr := db.Chunks(ctx, blob, "absent")
	must(t, errors.Join(labelsErr, amountsErr, documentErr, absentErr))
	if !slices.Equal(gotLabels, labels) || !slices.Equal(gotAmounts, amounts) || !bytes.Equal(gotDocument, document) || absent != nil {
		t.Error("a part changed in storage")
	}
	must(t, db.DeleteBlob(ctx, blob))
	if _, err := db.Chunks(ctx, blob, "labels"); err == nil {
		t.Error("a deleted blob read as an empty one")
	}
}

func TestPublishedChunksAreFrozen(t *testing.T) {
	location := storagetest.Location(t)
	db := storagetest.Open(t, location, storage.Options{})
	blob := storagetest.PublishedText(t, db, "first")
	if err := db.RewriteChunk(t.Context(), blob, "text", 0, []byte("second")); !errors.Is(err, engine.ErrFrozen) {
		t.Errorf("rewriting outside an erasure: %v", err)
	}
	for _, statement := range []string{
		"UPDATE chunks SET seq = 1",
		"DELETE FROM chunks",
		"INSERT INTO chunks SELECT blob_id, part, 1, data FROM chunks",
		"UPDATE blobs SET published = FALSE",
	} {
		if _, err := storagetest.SQL(t, location).Exec(statement); err == nil || !strings.Contains(err.Error(), "frozen") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
	must(t, db.DeleteBlob(t.Context(), blob))
}

func TestSweepTakesOnlyOldOrphans(t *testing.T) {
	now := time.Now()
	db := storagetest.Open(t, storagetest.Location(t), storage.Options{Now: func() time.Time { return now }})
	kept, orphan := storagetest.PublishedText(t, db, "kept"), pendingText(t, db, "orphan")
	now = now.Add(storage.OrphanAge + time.Second)
	recent := pendingText(t, db, "recent")
	must(t, db.SweepBlobs(t.Context()))
	db.Discard(t.Context(), kept)
	for blob, want := range map[storage.Blob]string{kept: "kept", orphan: "", recent: "recent"} {
		if got, _ := db.Bytes(t.Context(), blob, "text"); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if db.Publish(t.Context(), orphan) == nil {
		t.Error("a swept blob was published")
	}
}

func TestErasedBytesLeaveTheFiles(t *testing.T) {
	path := storagetest.SQLite(t)
	db := storagetest.Open(t, path, storage.Options{})
	blob := storagetest.PublishedText(t, db, strings.Repeat("ann@example.com,", 1000))
	pendingText(t, db, "an unfinished upload with ann@example.com")
	must(t, db.Erase(t.Context(), func(ctx context.Context) error {
		return db.RewriteBytes(ctx, blob, "text", []byte("nobody"))
	}))
	if got, err := db.Bytes(t.Context(), blob, "text"); string(got) != "nobody" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, file := range []string{path, path + "-wal"} {
		contents, err := os.ReadFile(file)
		must(t, err)
		if bytes.Contains(contents, []byte("ann@example.com")) {
			t.Errorf("%s still holds the customer", file)
		}
	}
}

func TestDeriveStartsOverAfterAnErasure(t *testing.T) {
	db := storagetest.New(t)
	source := storagetest.PublishedText(t, db, "ann")
	var derived storage.Blob
	must(t, db.Derive(t.Context(), func(ctx context.Context) error {
		text, err := db.Bytes(ctx, source, "text")
		must(t, err)
		if string(text) == "ann" {
			must(t, db.Erase(t.Context(), func(ctx context.Context) error { return db.RewriteChunk(ctx, source, "text", 0, []byte("-")) }))
		}
		derived, err = putText(ctx, db, string(text))
		return err
	}))
	if got, err := db.Bytes(t.Context(), derived, "text"); string(got) != "-" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFullDiskIsExplainedAndRecovers(t *testing.T) {
	db := storagetest.Open(t, storagetest.SQLite(t), storage.Options{})
	kept, large := storagetest.PublishedText(t, db, "kept"), strings.Repeat("x", 10<<20)
	must(t, db.LimitSize(7<<20)) // room for the first of three chunks
	if _, err := putText(t.Context(), db, large); problem.KindOf(err) != problem.Unavailable ||
		!strings.Contains(err.Error(), "disk is full") {
		t.Errorf("got %v", err)
	}
	if got, err := db.Bytes(t.Context(), kept, "text"); string(got) != "kept" {
		t.Errorf("got %q, %v", got, err)
	}
	storagetest.PublishedText(t, db, large[:4<<20]) // fits only if the failed write gave its room back
	must(t, db.LimitSize(1<<30))
	storagetest.PublishedText(t, db, large)
}

func TestAnErasureDoesItsSlowWorkOnceAndBeforeItsTransaction(t *testing.T) {
	db, ctx := storagetest.New(t), t.Context()
	blob, slowRuns := storagetest.PublishedText(t, db, "before"), 0
	work := func(ctx context.Context) error {
		_, err := storage.Rehearsed(ctx, "text", func(ctx context.Context) (int, error) {
			slowRuns++
			// Inside the transaction, this write of somebody else's would wait for ever.
			must(t, db.AddToInbox(t.Context(), &storage.InboxEntry{Data: []byte("event")}))
			return 0, db.RewriteBytes(ctx, blob, "text", []byte("after"))
		})
		return err
	}
	state := func() string {
		text, err := db.Bytes(ctx, blob, "text")
		must(t, err)
		return fmt.Sprint(string(text), " ", slowRuns)
	}
	must(t, db.Rehearse(ctx, work))
	if state() != "before 1" {
		t.Errorf("after a rehearsal: %s", state())
	}
	must(t, db.Erase(ctx, work))
	if state() != "after 2" {
		t.Errorf("after the erasure: %s", state())
	}
}
