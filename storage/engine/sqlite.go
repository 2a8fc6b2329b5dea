package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/mattn/go-sqlite3"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"

	"seglift/base/problem"
)

// privateFile is the mode of every file that holds customers. SQLite gives its log the mode of the database.
const privateFile = 0o600

// lockSuffix names the empty file beside the database by which processes take turns to migrate.
const lockSuffix = "-lock"

const (
	sqliteShared = "_busy_timeout=60000&_loc=UTC"
	// An immediate transaction waits for its turn at the start, where a deferred one could fail halfway.
	sqliteWriter = sqliteShared + "&_txlock=immediate&_synchronous=FULL&_foreign_keys=on&_secure_delete=on"
	sqliteReader = sqliteShared + "&_query_only=on"
	// walLimit is the size to which the log is cut back after a large transaction: what it reaches between checkpoints anyway.
	walLimit = 24 << 20
)

const sqliteDriver = "seglift-sqlite"

func init() { sql.Register(sqliteDriver, &sqlite3.SQLiteDriver{ConnectHook: keepLogFiles}) }

// keepLogFiles leaves the emptied log and its index in place when the last connection closes.
// Nothing can be read without them, and on a full disk they could not be made again.
func keepLogFiles(conn *sqlite3.SQLiteConn) error {
	if _, err := conn.Exec(fmt.Sprint("PRAGMA journal_size_limit = ", walLimit), nil); err != nil {
		return err
	}
	return conn.SetFileControlInt("main", sqlite3.SQLITE_FCNTL_PERSIST_WAL, 1)
}

// formatFile sets what a file keeps once it is set, and writes nothing to one that has it. Most of a file is chunks,
// which larger pages move faster. Incremental vacuum lets it give room back; see [Engine.makeShrinkable].
func formatFile(ctx context.Context, pool *sql.DB) error {
	var autoVacuum int
	if err := pool.QueryRowContext(ctx, "PRAGMA auto_vacuum").Scan(&autoVacuum); err != nil {
		return err
	}
	settings := "PRAGMA journal_mode = WAL"
	if autoVacuum == 0 {
		settings = "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; " + settings
	}
	_, err := pool.ExecContext(ctx, settings)
	return err
}

func openSQLite(ctx context.Context, path string, mustExist bool) (*Engine, error) {
	if path == "" || strings.Contains(path, "://") {
		return nil, problem.Invalid.Errorf("the database must be a file path, such as seglift.db, or a postgres:// URL")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := ensureFile(path, mustExist); err != nil {
		return nil, err
	}
	writePool, err := sqlitePool(path, sqliteWriter, 1)
	if err != nil {
		return nil, err
	}
	readPool, err := sqlitePool(path, sqliteReader, max(8, 2*runtime.GOMAXPROCS(0)))
	if err != nil {
		return nil, errors.Join(err, writePool.Close())
	}
	e := &Engine{
		path: path, writePool: writePool, readPool: readPool,
		dialector: func(pool *sql.DB) gorm.Dialector { return sqlite.New(sqlite.Config{Conn: pool}) },
		lockSchema: func(ctx context.Context) (func(), error) {
			lock := flock.New(path+lockSuffix, flock.SetPermissions(privateFile))
			_, err := lock.TryLockContext(ctx, 10*time.Millisecond)
			return func() { _ = lock.Unlock() }, err
		},
	}
	// Switching a new file to WAL fails at once if another process is doing so too.
	release, err := e.lockSchema(ctx)
	if err == nil {
		err = formatFile(ctx, writePool)
		release()
	}
	if err != nil {
		return nil, errors.Join(err, readPool.Close(), writePool.Close())
	}
	return e, nil
}

func sqlitePool(path, settings string, size int) (*sql.DB, error) {
	location := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: settings}
	pool, err := sql.Open(sqliteDriver, location.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool, nil
}

// ensureFile leaves a file at path that only its owner can read. It never opens one that
// exists: closing it would drop the locks that SQLite holds on it in this process.
func ensureFile(path string, mustExist bool) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && mustExist:
		return problem.NotFound.Errorf("there is no database at %s; name %s", path, problem.Setting("db").Called("yours"))
	case errors.Is(err, fs.ErrNotExist):
		if err := createPrivate(path); err != nil && !errors.Is(err, fs.ErrExist) {
			return problem.Invalid.Errorf("cannot create the database: %v; choose a folder that exists and that you can write to", err)
		}
		return nil
	case err != nil:
		return problem.Invalid.Errorf("cannot open the database: %v", err)
	case !info.Mode().IsRegular():
		return problem.Invalid.Errorf("%s is not a file; name a database file, such as %s", path, filepath.Join(path, "seglift.db"))
	}
	return nil
}

// keepPrivate narrows the mode of a database that was copied or restored with a wider one.
func (e *Engine) keepPrivate() {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		_ = os.Chmod(e.path+suffix, privateFile) // a file of another owner is theirs to protect
	}
}

func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return err
	}
	return file.Close()
}

// KeepOthersOut holds a SQLite file for this process alone, until it is closed.
func (e *Engine) KeepOthersOut(ctx context.Context) error {
	_ = e.readPool.Close()
	e.Reader = e.Writer
	err := e.write(ctx).Exec("PRAGMA busy_timeout = 500; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT").Error
	if errors.Is(err, errBusy) {
		return problem.Conflict.Errorf("%s is in use; stop seglift first, or what it stores from now on would be left behind", e.path)
	}
	return err
}
