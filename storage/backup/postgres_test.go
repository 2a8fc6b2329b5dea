//go:build services

package backup_test

import (
	"strings"
	"testing"

	"seglift/storage"
	"seglift/storage/backup"
	"seglift/storage/storagetest"
)

func TestMove(t *testing.T) {
	path, url := storagetest.SQLite(t), storagetest.Postgres(t)
	refused := func(want string) {
		t.Helper()
		if _, err := backup.Move(t.Context(), path, url); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused("there is no database")
	db := storagetest.Open(t, path, storage.Options{})
	check := fill(t, db)
	refused("stop seglift first")
	must(t, db.Close())

	_, err := backup.Move(t.Context(), path, url)
	must(t, err)
	refused("already used the destination")
	check(url)
	check(path)
}
