// Package snapshot is what every subject of the service stands on: the database, the typed parts
// of its bulk data, the cache of those parts, and the bounds on work that holds whole tables.
package snapshot

import (
	"context"
	"log/slog"

	"golang.org/x/sync/semaphore"

	"seglift/base/problem"
	"seglift/internal/jobs"
	"seglift/storage"
)

// Store is one process's hold on a database. Any number of processes can share that database.
type Store struct {
	DB *storage.DB
	// Log must never be given a customer's id.
	Log *slog.Logger
	// Jobs is set once every subject has said what background work it has.
	Jobs *jobs.Runner

	cache *cache
	// bulk has the turns of [Store.Bulk], and large the one turn of [Store.Alone].
	bulk, large *semaphore.Weighted
}

// New returns a store that keeps up to cacheBytes in memory.
func New(db *storage.DB, log *slog.Logger, cacheBytes int64) *Store {
	return &Store{
		DB: db, Log: log, cache: newCache(cacheBytes), bulk: semaphore.NewWeighted(jobs.HeavyAtOnce), large: semaphore.NewWeighted(1),
	}
}

// insideBulk marks a context whose work already has its turn.
type insideBulk struct{}

// Bulk runs work that holds whole tables in memory. Only a few run at once, so that memory stays
// bounded and lookups stay quick. The work starts over if a customer is erased meanwhile, as in
// [storage.DB.Derive]. Calls may nest.
func (s *Store) Bulk(ctx context.Context, work func(ctx context.Context) error) error {
	if ctx.Value(insideBulk{}) != nil {
		return work(ctx)
	}
	if err := s.bulk.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.bulk.Release(1)
	return s.DB.Derive(context.WithValue(ctx, insideBulk{}, true), work)
}

// Alone runs the part of some bulk work that may take most of the memory, and so one such part at a time. Calls must not nest.
func (s *Store) Alone(ctx context.Context, work func() error) error {
	if err := s.large.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.large.Release(1)
	return work()
}

// FailureText is what a user may see of why a job failed.
func FailureText(cause error) string {
	if problem.KindOf(cause) == problem.Internal {
		return "something went wrong on the server; its log has the cause"
	}
	return cause.Error()
}
