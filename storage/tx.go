package storage

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"seglift/storage/engine"

	"gorm.io/gorm"
)

type transaction struct {
	*gorm.DB
	raisedEpoch bool
	afterCommit []func()
}

// transactionKey holds the database, so that a transaction never leaks into another one.
type transactionKey struct{ db *DB }

func (db *DB) transaction(ctx context.Context) *transaction {
	tx, _ := ctx.Value(transactionKey{db}).(*transaction)
	return tx
}

// read starts a query: in the context's transaction if it has one, else on the pool of readers.
func (db *DB) read(ctx context.Context) *gorm.DB {
	if tx := db.transaction(ctx); tx != nil {
		return tx.WithContext(ctx)
	}
	return db.engine.Reader.WithContext(ctx)
}

// write starts a change: in the context's transaction if it has one, else as one of its own.
func (db *DB) write(ctx context.Context) *gorm.DB {
	if isRehearsing(ctx) {
		return db.engine.Writer.Session(&gorm.Session{Context: ctx, DryRun: true})
	}
	if tx := db.transaction(ctx); tx != nil {
		return tx.WithContext(ctx)
	}
	return db.engine.Writer.WithContext(ctx)
}

// Write runs work in one transaction, which is durable once Write returns nil. Inside another
// Write it joins that one. SQLite has a single writer, so compute first and keep work short,
// and use work's context for every call, from one goroutine.
func (db *DB) Write(ctx context.Context, work func(ctx context.Context) error) error {
	if isRehearsing(ctx) {
		return nil
	}
	if db.transaction(ctx) != nil {
		return work(ctx)
	}
	tx := &transaction{DB: db.engine.Writer.WithContext(ctx).Begin()}
	if tx.Error != nil {
		return engine.Explain(tx.Error)
	}
	defer tx.Rollback() // does nothing after a commit
	ctx = context.WithValue(ctx, transactionKey{db}, tx)
	if err := db.checkSources(ctx); err != nil {
		return err
	}
	err := work(ctx)
	if err == nil {
		err = engine.Explain(tx.Commit().Error)
		if tx.raisedEpoch { // even on failure: a commit whose reply was lost may have happened
			db.epochs.forget()
		}
	}
	if err == nil {
		for _, do := range tx.afterCommit {
			do()
		}
	}
	if errors.Is(err, sql.ErrTxDone) { // the context's end rolled it back
		return cmp.Or(ctx.Err(), err)
	}
	return err
}

// snapshot runs queries that must all see the database at one instant. Inside a [DB.Write] they
// see what that does, so hold the lock that keeps their rows still.
func (db *DB) snapshot(ctx context.Context, queries func(tx *gorm.DB) error) error {
	if db.transaction(ctx) != nil {
		return queries(db.read(ctx))
	}
	return db.engine.Snapshot(ctx, queries)
}

// AfterCommit calls do once the context's transaction has committed, or at once if it has none.
func (db *DB) AfterCommit(ctx context.Context, do func()) {
	if tx := db.transaction(ctx); tx != nil {
		tx.afterCommit = append(tx.afterCommit, do)
	} else {
		do()
	}
}

// WriteLocked is [DB.Write] for work that must run alone among all replicas: no two
// transactions hold the same lock at once, and each sees what the one before it wrote.
func (db *DB) WriteLocked(ctx context.Context, lock Lock, work func(ctx context.Context) error) error {
	return db.Write(ctx, func(ctx context.Context) error {
		if err := db.engine.Lock(db.write(ctx), string(lock)); err != nil {
			return err
		}
		return work(ctx)
	})
}

// Lock names what [DB.WriteLocked] keeps apart.
type Lock string

// RegistrationLock covers registering and amending experiments, with the check for overlap.
const RegistrationLock Lock = "registration"
