package backup_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"

	"seglift/base/problem"
	"seglift/storage"
	"seglift/storage/backup"
	"seglift/storage/storagetest"
)

// fill stores a little of everything, and returns a check that a copy holds it too.
func fill(t *testing.T, db *storage.DB) func(location string) {
	t.Helper()
	text := strings.Repeat("0123456789", 1<<20)
	blob := storagetest.PublishedText(t, db, text)
	must(t, db.Audit(t.Context(), "test.fill", string(blob), "naïve 'quotes' and ?"))
	must(t, db.Raise(t.Context(), storage.ErasureEpoch))
	log := auditLog(t, db)
	return func(location string) {
		t.Helper()
		copied := storagetest.Open(t, location, storage.Options{MustExist: true})
		if diff := cmp.Diff(log, auditLog(t, copied)); diff != "" {
			t.Error(diff)
		}
		if got, err := copied.Bytes(t.Context(), blob, "text"); string(got) != text {
			t.Errorf("the blob changed: %v", err)
		}
		if epoch, err := copied.Epoch(t.Context(), storage.ErasureEpoch); epoch != 1 {
			t.Errorf("epoch %d, %v", epoch, err)
		}
		must(t, copied.Audit(t.Context(), "test.continue", "", ""))
		if copied.RewriteChunk(t.Context(), blob, "text", 0, []byte("x")) == nil {
			t.Error("the copy is not frozen")
		}
	}
}

func TestBackupClearsTheDraftsOfKilledOnes(t *testing.T) {
	location, folder := storagetest.Location(t), t.TempDir()
	storagetest.Open(t, location, storage.Options{})
	for _, name := range []string{".seglift-backup-killed", ".seglift-backup-running", "kept"} {
		must(t, os.Mkdir(filepath.Join(folder, name), 0o700))
		must(t, os.WriteFile(filepath.Join(folder, name, "backup.db"), []byte("customers"), 0o600))
	}
	running := flock.New(filepath.Join(folder, ".seglift-backup-running", "lock"))
	must(t, running.Lock())
	defer running.Close()

	must(t, backup.Write(t.Context(), location, filepath.Join(folder, "new.db")))
	left, err := fs.Glob(os.DirFS(folder), "*")
	must(t, err)
	if diff := cmp.Diff([]string{".seglift-backup-running", "kept", "new.db"}, left); diff != "" {
		t.Error(diff)
	}
}

func TestBackupOfAnOpenDatabase(t *testing.T) {
	location, path := storagetest.Location(t), filepath.Join(t.TempDir(), "backup.db")
	check := fill(t, storagetest.Open(t, location, storage.Options{}))
	must(t, backup.Write(t.Context(), location, path))

	files, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || len(files) != 1 {
		t.Errorf("got %v, %v among %v", info, err, files)
	}
	if err := backup.Write(t.Context(), location, path); err == nil || !strings.Contains(err.Error(), "already exists") {
		t.Errorf("overwriting: %v", err)
	}
	check(path)
}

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

func TestAMissingDatabaseIsRefusedByItsSetting(t *testing.T) {
	folder := t.TempDir()
	err := backup.Write(t.Context(), filepath.Join(folder, "absent.db"), filepath.Join(folder, "backup.db"))
	if mentions := problem.MentionsOf(err); len(mentions) != 1 || mentions[0].Setting != "db" {
		t.Errorf("%v mentions %v", err, mentions)
	}
}
