// Package storage keeps everything seglift knows in one database, SQLite or PostgreSQL,
// with the same code for both.
//
// Small things are ordinary rows. Bulk data is kept as column chunks in a [Blob].
// A transaction travels in the context: inside [DB.Write], every method given that
// context joins it.
package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"

	"seglift/storage/engine"
)

// Options adjust [Open]. The zero value is ready to use.
type Options struct {
	// Now is the clock that stamps rows. Nil means the system's.
	Now func() time.Time
	// MustExist refuses a SQLite file that is not there, in place of creating it.
	MustExist bool
}

// DB is an open database. It is safe for concurrent use, also beside other processes.
type DB struct {
	engine  *engine.Engine
	now     func() time.Time
	epochs  epochCache
	erasing sync.Mutex
}

// Open opens a SQLite file or a postgres:// URL, and brings its tables up to this version.
func Open(ctx context.Context, location string, options Options) (db *DB, err error) {
	db = &DB{now: options.Now}
	if db.now == nil {
		db.now = time.Now
	}
	if db.engine, err = engine.Connect(ctx, location, engine.Options{Now: db.Now, MustExist: options.MustExist}); err != nil {
		return nil, err
	}
	if err := db.engine.Migrate(ctx, engine.LatestVersion); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Close closes every connection.
func (db *DB) Close() error { return db.engine.Close() }

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.readEpochs(ctx)
	return err
}

// Now returns the present as it would read back from a row.
func (db *DB) Now() time.Time { return engine.StoredTime(db.now()) }

// NewID returns a random id for a row, such as "ds_k3q7w2mzx4ab5c6d".
func NewID(prefix string) string {
	return prefix + "_" + strings.ToLower(rand.Text()[:16])
}
