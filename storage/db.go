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
	"database/sql"
	"errors"
	"strings"
	"sync"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"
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
	engine
	writer, reader *gorm.DB
	now            func() time.Time
	epochs         epochCache
	erasing        sync.Mutex
}

// engine is what differs between SQLite and PostgreSQL once they are open.
type engine struct {
	path                string // of the SQLite file; empty on PostgreSQL
	writePool, readPool *sql.DB
	dialector           func(*sql.DB) gorm.Dialector
	lockSchema          func(context.Context) (release func(), err error)
}

func (e engine) isSQLite() bool { return e.path != "" }

// Open opens a SQLite file or a postgres:// URL, and brings its tables up to this version.
func Open(ctx context.Context, location string, options Options) (*DB, error) {
	db, err := connect(ctx, location, options)
	if err != nil {
		return nil, err
	}
	if err := db.migrate(ctx, latestVersion); err != nil {
		return nil, errors.Join(explainOpening(err), db.Close())
	}
	return db, nil
}

// connect opens a database and leaves its tables as they are.
func connect(ctx context.Context, location string, options Options) (db *DB, err error) {
	db = &DB{now: options.Now}
	if db.now == nil {
		db.now = time.Now
	}
	if IsPostgres(location) {
		db.engine, err = openPostgres(location)
	} else {
		db.engine, err = openSQLite(ctx, location, options.MustExist)
	}
	if err != nil {
		return nil, explainOpening(err)
	}
	if db.writer, err = db.openORM(db.writePool); err == nil {
		db.reader, err = db.openORM(db.readPool)
	}
	if err != nil {
		return nil, errors.Join(explainOpening(err), db.Close())
	}
	return db, nil
}

func (db *DB) openORM(pool *sql.DB) (*gorm.DB, error) {
	orm, err := gorm.Open(utcDialector{db.dialector(pool)}, &gorm.Config{
		Logger:                 logger.Discard, // the default one prints values, and so customer ids
		NowFunc:                db.Now,
		SkipDefaultTransaction: true,
	})
	if err != nil {
		return nil, err
	}
	explainAfter := func(statement *gorm.DB) { statement.Error = explain(statement.Error) }
	on := orm.Callback()
	return orm, errors.Join(
		on.Create().After("*").Register("explain", explainAfter),
		on.Query().After("*").Register("explain", explainAfter),
		on.Update().After("*").Register("explain", explainAfter),
		on.Delete().After("*").Register("explain", explainAfter),
		on.Row().After("*").Register("explain", explainAfter),
		on.Raw().After("*").Register("explain", explainAfter),
	)
}

// Close closes every connection.
func (db *DB) Close() error {
	return errors.Join(db.readPool.Close(), db.writePool.Close())
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.readEpochs(ctx)
	return err
}

// Now returns the present as it would read back from a row.
func (db *DB) Now() time.Time { return storedTime(db.now()) }

// NewID returns a random id for a row, such as "ds_k3q7w2mzx4ab5c6d".
func NewID(prefix string) string {
	return prefix + "_" + strings.ToLower(rand.Text()[:16])
}

// storedTime gives a time PostgreSQL's precision, and the one zone in which SQLite's text compares rightly.
func storedTime(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }

// utcDialector passes every time in a statement through storedTime.
type utcDialector struct{ gorm.Dialector }

func (d utcDialector) BindVarTo(writer clause.Writer, statement *gorm.Statement, value any) {
	if t, ok := value.(*time.Time); ok && t != nil {
		value = *t
	}
	if t, ok := value.(time.Time); ok {
		statement.Vars[len(statement.Vars)-1] = storedTime(t)
	}
	d.Dialector.BindVarTo(writer, statement, value)
}
