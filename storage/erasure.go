package storage

import (
	"context"
	"errors"

	"gorm.io/gorm/clause"

	"seglift/base/problem"
	"seglift/storage/engine"
)

var errSourcesErased = problem.Unavailable.Errorf("a customer was erased while this was being prepared; try again")

// Erase runs work in the one kind of transaction that may rewrite chunks and erasable columns.
// Unpublished blobs go too, since nobody can look inside them. Afterwards the old bytes are
// cleared from the database's files.
//
// Work runs once before that, as in [DB.Rehearse], so that the transaction has little left to do: see [Rehearsed].
func (db *DB) Erase(ctx context.Context, work func(ctx context.Context) error) error {
	// Each rehearsal starts from what the erasure before it has left.
	db.erasing.Lock()
	defer db.erasing.Unlock()
	before, err := db.readEpochs(ctx)
	if err != nil {
		return err
	}
	r := &rehearsal{scenes: map[string]*scene{}}
	rehearsed := context.WithValue(ctx, rehearsalKey{}, r)
	if err := work(rehearsed); errors.Is(err, ErrBlobGone) { // it was deleted meanwhile, and the transaction will not meet it
		clear(r.scenes)
	} else if err != nil {
		return err
	}
	r.playing = true
	err = db.Write(rehearsed, func(ctx context.Context) error {
		// First, for on PostgreSQL this waits for the writes of every Derive, and holds back new ones.
		if err := db.Raise(ctx, ErasureEpoch); err != nil {
			return err
		}
		var epoch int64
		if err := db.read(ctx).Table("epochs").Where("name = ?", ErasureEpoch).Pluck("value", &epoch).Error; err != nil {
			return err
		}
		if epoch != before[ErasureEpoch]+1 { // another process has erased someone, who would be written back
			clear(r.scenes)
		}
		if err := db.thawed(ctx, work); err != nil {
			return err
		}
		return db.write(ctx).Exec("DELETE FROM blobs WHERE NOT published").Error
	})
	if err != nil {
		return err
	}
	return db.Scrub(ctx)
}

// thawed runs work that changes erasable data, in the context's transaction.
func (db *DB) thawed(ctx context.Context, work func(ctx context.Context) error) error {
	return engine.Thawed(db.write(ctx), func() error { return work(ctx) })
}

// Scrub clears deleted bytes from the database's files, while other writes go on. Call it outside any transaction.
func (db *DB) Scrub(ctx context.Context) error { return db.engine.Scrub(context.WithoutCancel(ctx)) }

type sourcesKey struct{}

// Derive runs work that reads customers' data and stores something made from it. If a customer
// is erased meanwhile, work's next [DB.Write] fails and work starts over, so that nobody erased
// is written back.
func (db *DB) Derive(ctx context.Context, work func(ctx context.Context) error) error {
	for attempt := 1; ; attempt++ {
		db.epochs.forget()
		epoch, err := db.Epoch(ctx, ErasureEpoch)
		if err != nil {
			return err
		}
		err = work(context.WithValue(ctx, sourcesKey{}, epoch))
		if !errors.Is(err, errSourcesErased) || attempt == 5 {
			return err
		}
	}
}

// checkSources begins each transaction inside a Derive.
func (db *DB) checkSources(ctx context.Context) error {
	seen, deriving := ctx.Value(sourcesKey{}).(int64)
	if !deriving {
		return nil
	}
	var epoch int64
	err := db.read(ctx).Table("epochs").Clauses(clause.Locking{Strength: clause.LockingStrengthShare}).
		Where("name = ?", ErasureEpoch).Pluck("value", &epoch).Error
	if err == nil && epoch != seen {
		return errSourcesErased
	}
	return err
}
