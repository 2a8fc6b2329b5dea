// Package backup copies a whole database: to a SQLite file, or from one to PostgreSQL.
package backup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"seglift/base/problem"
	"seglift/storage/engine"
)

// Write writes the database at a location, as it is at one instant, to a new SQLite file that only
// its owner can read. Servers may keep running, and the database is not upgraded.
func Write(ctx context.Context, location, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return problem.Conflict.Errorf("%s already exists; choose a new name for the backup", path)
	}
	source, version, err := connectSource(ctx, location)
	if err != nil {
		return err
	}
	defer source.Close()
	// The file takes its name only once it is whole.
	clearAbandonedDrafts(filepath.Dir(path))
	folder, err := os.MkdirTemp(filepath.Dir(path), draftPrefix)
	if err != nil {
		return problem.Invalid.Errorf("cannot write the backup: %v; choose a folder that exists and that you can write to", err)
	}
	defer os.RemoveAll(folder)
	lock := draftLock(folder)
	_ = lock.Lock() // on a file system without locks, nobody clears drafts either
	defer lock.Close()
	draft := filepath.Join(folder, draftName)
	if source.IsSQLite() {
		err = vacuumInto(ctx, source, draft)
	} else {
		_, err = copyDatabase(ctx, source, draft, version)
	}
	if errors.Is(err, engine.ErrFull) {
		return problem.Unavailable.Errorf("the disk has no room for %s; free some space, or choose another disk", path)
	}
	if err != nil {
		return err
	}
	if err := syncPath(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return syncPath(filepath.Dir(path))
}

// A backup is drafted in a folder of its own, whose lock is held from before the draft exists.
const draftPrefix, draftName = ".seglift-backup-", "backup.db"

func draftLock(folder string) *flock.Flock { return flock.New(filepath.Join(folder, "lock")) }

// clearAbandonedDrafts removes what killed backups have left in a folder, since it holds customers.
func clearAbandonedDrafts(parent string) {
	drafts, _ := fs.Glob(os.DirFS(parent), draftPrefix+"*/"+draftName)
	for _, draft := range drafts {
		folder := filepath.Join(parent, filepath.Dir(draft))
		lock := draftLock(folder)
		if abandoned, _ := lock.TryLock(); abandoned {
			_ = lock.Close()
			_ = os.RemoveAll(folder)
		}
	}
}

func vacuumInto(ctx context.Context, source *engine.Engine, path string) error {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	return source.Writer.WithContext(ctx).Exec("VACUUM INTO ?", path).Error
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Move copies a SQLite database, whole or not at all, into an empty PostgreSQL one, and returns
// the number of rows. It leaves the file as it is, and refuses one that a server has open.
func Move(ctx context.Context, path, url string) (rows int64, err error) {
	if engine.IsPostgres(path) || !engine.IsPostgres(url) {
		return 0, problem.Invalid.Errorf("a move goes from a SQLite file to a postgres:// URL; " +
			"for the other way, take a backup, which is a SQLite file")
	}
	source, version, err := connectSource(ctx, path)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	if err := source.KeepOthersOut(ctx); err != nil {
		return 0, err
	}
	return copyDatabase(ctx, source, url, version)
}

// connectSource opens a database that is to be copied, and returns the version of its tables.
func connectSource(ctx context.Context, location string) (*engine.Engine, int64, error) {
	db, err := engine.Connect(ctx, location, engine.Options{MustExist: true})
	if err != nil {
		return nil, 0, err
	}
	version, err := db.Version(ctx)
	if problem.KindOf(err) == problem.Internal && version == 0 {
		err = problem.Invalid.Errorf("that database holds no seglift installation; name %s", problem.Setting("db").Called("yours"))
	}
	if err != nil {
		return nil, 0, errors.Join(err, db.Close())
	}
	return db, version, nil
}
