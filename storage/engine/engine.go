// Package engine runs the database under package storage, and evens out what differs between SQLite and PostgreSQL:
// connections, locks, errors, room on the disk, and clearing deleted bytes.
package engine

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"
)

const (
	// StepBytes keeps a transaction short enough that small writes hardly wait behind it.
	StepBytes = 4 << 20
	// BatchRows keeps an INSERT within both engines' limits on parameters.
	BatchRows = 500
)

// Engine is an open database. Its statements fail with errors that [Explain] has worded.
type Engine struct {
	Writer, Reader *gorm.DB

	path                string // of the SQLite file; empty on PostgreSQL
	writePool, readPool *sql.DB
	dialector           func(*sql.DB) gorm.Dialector
	lockSchema          func(context.Context) (release func(), err error)
}

// IsSQLite reports whether the database is a file.
func (e *Engine) IsSQLite() bool { return e.path != "" }

// Options adjust [Connect].
type Options struct {
	// Now is the clock that stamps rows. Nil means the system's.
	Now func() time.Time
	// MustExist refuses a SQLite file that is not there, in place of creating it.
	MustExist bool
}

// Connect opens a SQLite file or a postgres:// URL, and leaves its tables as they are.
func Connect(ctx context.Context, location string, options Options) (e *Engine, err error) {
	if IsPostgres(location) {
		e, err = openPostgres(location)
	} else {
		e, err = openSQLite(ctx, location, options.MustExist)
	}
	if err != nil {
		return nil, explainOpening(err)
	}
	e.Writer, err = e.openORM(e.writePool, options.Now)
	if err == nil {
		e.Reader, err = e.openORM(e.readPool, options.Now)
	}
	if err != nil {
		return nil, errors.Join(explainOpening(err), e.Close())
	}
	return e, nil
}

func (e *Engine) openORM(pool *sql.DB, now func() time.Time) (*gorm.DB, error) {
	orm, err := gorm.Open(utcDialector{e.dialector(pool)}, &gorm.Config{
		Logger:                 logger.Discard, // the default one prints values, and so customer ids
		NowFunc:                now,
		SkipDefaultTransaction: true,
	})
	if err != nil {
		return nil, err
	}
	explainAfter := func(statement *gorm.DB) { statement.Error = Explain(statement.Error) }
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
func (e *Engine) Close() error {
	return errors.Join(e.readPool.Close(), e.writePool.Close())
}

func (e *Engine) read(ctx context.Context) *gorm.DB  { return e.Reader.WithContext(ctx) }
func (e *Engine) write(ctx context.Context) *gorm.DB { return e.Writer.WithContext(ctx) }

// Snapshot runs queries that all see the database at one instant.
func (e *Engine) Snapshot(ctx context.Context, queries func(tx *gorm.DB) error) error {
	return Explain(e.read(ctx).Transaction(queries, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}))
}

// Lock holds a named lock, among all replicas, until a transaction ends.
func (e *Engine) Lock(tx *gorm.DB, name string) error {
	if e.IsSQLite() { // whose single writer is a lock already
		return nil
	}
	_, err := tx.Statement.ConnPool.ExecContext(tx.Statement.Context, advisoryLock, name)
	return Explain(err)
}

// Thawed lifts the triggers' guard on erasable data while work runs, for one transaction alone:
// the row that lifts it is gone before anyone else could see it.
func Thawed(tx *gorm.DB, work func() error) error {
	if err := tx.Exec("INSERT INTO thaw (lifted) VALUES (TRUE)").Error; err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM thaw").Error
}

// StoredTime gives a time PostgreSQL's precision, and the one zone in which SQLite's text compares rightly.
func StoredTime(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }

// utcDialector passes every time in a statement through StoredTime.
type utcDialector struct{ gorm.Dialector }

func (d utcDialector) BindVarTo(writer clause.Writer, statement *gorm.Statement, value any) {
	if t, ok := value.(*time.Time); ok && t != nil {
		value = *t
	}
	if t, ok := value.(time.Time); ok {
		statement.Vars[len(statement.Vars)-1] = StoredTime(t)
	}
	d.Dialector.BindVarTo(writer, statement, value)
}
