package storage

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"seglift/storage/engine"
)

func TestABlobThatDoesNotFitGivesItsRoomBack(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "seglift.db")
	db, err := Open(ctx, path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	onDisk := func() (size int64) {
		for _, suffix := range []string{"", "-wal"} {
			file, err := os.Stat(path + suffix)
			if err != nil {
				t.Fatal(err)
			}
			size += file.Size()
		}
		return size
	}
	put := func(size int) error {
		_, err := db.PutBlob(ctx, func(w *BlobWriter) error { return w.AddBytes(ctx, "data", make([]byte, size)) })
		return err
	}
	before := onDisk()
	// SQLite takes this limit, of 32 MiB, for the end of its disk.
	if err := db.write(ctx).Exec("PRAGMA max_page_count = 2048").Error; err != nil {
		t.Fatal(err)
	}
	if err := put(40 << 20); !errors.Is(err, engine.ErrFull) {
		t.Fatalf("got %v, want a full disk", err)
	}
	if after := onDisk(); after > before {
		t.Errorf("the files took %d bytes, and now take %d", before, after)
	}
	if err := put(20 << 20); err != nil {
		t.Errorf("a blob that fits was refused: %v", err)
	}
}
