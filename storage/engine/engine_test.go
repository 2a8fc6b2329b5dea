package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seglift/base/problem"
	"seglift/storage"
	"seglift/storage/storagetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	location := storagetest.Location(t)
	storagetest.Open(t, location, storage.Options{})
	_, err := storagetest.SQL(t, location).Exec("INSERT INTO seglift_versions (version_id, is_applied) VALUES (9999, TRUE)")
	must(t, err)
	if _, err := storage.Open(t.Context(), location, storage.Options{}); err == nil || !strings.Contains(err.Error(), "newer seglift") {
		t.Errorf("got %v", err)
	}
}

func TestSQLiteFilesArePrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my data?#100%.db")
	must(t, os.WriteFile(path, nil, 0o644))
	must(t, storagetest.Open(t, path, storage.Options{}).Audit(t.Context(), "test.write", "", ""))
	files, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	for _, file := range files {
		info, err := file.Info()
		must(t, err)
		if info.Mode().Perm() != 0o600 || !strings.HasPrefix(file.Name(), filepath.Base(path)) {
			t.Errorf("%s has mode %v", file.Name(), info.Mode())
		}
	}
}

func TestBadLocations(t *testing.T) {
	folder := t.TempDir()
	notes := filepath.Join(folder, "customers.csv")
	must(t, os.WriteFile(notes, []byte(strings.Repeat("customer_id,spend\n", 100)), 0o644))
	for location, want := range map[string]string{
		folder:                              "is not a file",
		notes:                               "not a database",
		filepath.Join(folder, "typo.db"):    "there is no database at",
		"mysql://ann:secret@db/shop":        "postgres:// URL",
		"postgres://ann:secret@db:port/app": "cannot read the PostgreSQL URL",
	} {
		_, err := storage.Open(t.Context(), location, storage.Options{MustExist: true})
		if problem.KindOf(err) == problem.Internal || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", location, err, want)
		}
	}
}

func TestClosingLeavesWhatAStartOnAFullDiskNeeds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "seglift.db")
	db, err := storage.Open(t.Context(), path, storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	if index, err := os.Stat(path + "-shm"); err != nil || index.Size() == 0 {
		t.Errorf("the log's index is gone: %v", err)
	}
	// An empty log cannot be replayed over a backup that is restored in the database's place.
	if log, err := os.Stat(path + "-wal"); err != nil || log.Size() > 0 {
		t.Errorf("the log is not there and empty: %v, %v", log, err)
	}
}
