package engine_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"seglift/storage"
	"seglift/storage/storagetest"
)

// schemaOf lists a SQLite database's tables, indexes and triggers. A table that was renamed has its name in quotes.
func schemaOf(t *testing.T, path string) string {
	t.Helper()
	var schema string
	query := "SELECT group_concat(name || COALESCE(sql, ''), char(10)) FROM (SELECT * FROM sqlite_schema ORDER BY name)"
	must(t, storagetest.SQL(t, path).QueryRow(query).Scan(&schema))
	return strings.ReplaceAll(schema, `"`, "")
}

func TestScrubLeavesNoDeletedBytesAndChangesNothingElse(t *testing.T) {
	path, ctx := storagetest.SQLite(t), t.Context()
	db := storagetest.Open(t, path, storage.Options{})
	schema, random := schemaOf(t, path), rand.New(rand.NewPCG(1, 2))
	const blobs = 600
	texts, stored := make([]string, blobs), make([]storage.Blob, blobs)
	entry := &storage.InboxEntry{Data: []byte("gone-entry")}
	must(t, db.Write(ctx, func(ctx context.Context) error {
		for i := range blobs {
			texts[i] = strings.Repeat([]string{"kept-text", "gone-text"}[min(i%4, 1)], 1+random.IntN(4000))
			blob, err := db.PutBlob(ctx, func(w *storage.BlobWriter) error { return w.AddBytes(ctx, "text", []byte(texts[i])) })
			must(t, err)
			must(t, db.Publish(ctx, blob))
			stored[i] = blob
		}
		must(t, db.AddToInbox(ctx, entry))
		_, err := db.RemoveFromInbox(ctx, entry.ID)
		return err
	}))
	// This connection zeroes nothing, so it surely leaves what rebalancing only sometimes does: old bytes in pages that stay.
	careless := storagetest.SQL(t, path)
	_, err := careless.Exec("DELETE FROM blobs WHERE id IN (SELECT blob_id FROM chunks WHERE CAST(data AS TEXT) LIKE 'gone%')")
	must(t, err)
	must(t, db.Scrub(ctx))

	for i := 0; i < blobs; i += 4 {
		if text, err := db.Bytes(ctx, stored[i], "text"); err != nil || string(text) != texts[i] {
			t.Fatalf("blob %d reads back as %d bytes, and %v", i, len(text), err)
		}
	}
	next := &storage.InboxEntry{Data: []byte("next")}
	must(t, db.AddToInbox(ctx, next))
	if next.ID <= entry.ID {
		t.Errorf("the inbox gave out the id %d again", next.ID)
	}
	if after := schemaOf(t, path); after != schema {
		t.Errorf("the schema has become\n%s", after)
	}
	for _, suffix := range []string{"", "-wal"} {
		contents, err := os.ReadFile(path + suffix)
		must(t, err)
		if bytes.Contains(contents, []byte("gone-")) {
			t.Errorf("seglift.db%s still has deleted bytes", suffix)
		}
	}
}

func TestWhatAKilledScrubLeftIsClearedAtStart(t *testing.T) {
	path := storagetest.SQLite(t)
	must(t, storagetest.Open(t, path, storage.Options{}).Close())
	schema := schemaOf(t, path)
	_, err := storagetest.SQL(t, path).Exec(`CREATE TABLE scrub_fresh_chunks (data BLOB); INSERT INTO scrub_fresh_chunks VALUES (x'01');
		CREATE TRIGGER scrub_fresh_chunks_delete AFTER DELETE ON chunks BEGIN DELETE FROM scrub_fresh_chunks; END`)
	must(t, err)
	storagetest.Open(t, path, storage.Options{})
	if after := schemaOf(t, path); after != schema {
		t.Errorf("the schema is\n%s", after)
	}
}
