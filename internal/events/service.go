// Package events keeps what customers did and were sent: the log, what its names mean, and the warehouses that hold more.
package events

import (
	"context"
	"sync"
	"time"

	"seglift/internal/eventlog"
	"seglift/internal/jobs"
	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Service holds the package's use cases.
type Service struct {
	// Log serves every test.
	Log *eventlog.Log

	db     *storage.DB
	store  *snapshot.Store
	people *people.Service

	searching sync.Mutex
}

const compactJob = "compact-events"

// New returns the service of a store.
func New(store *snapshot.Store, people *people.Service) *Service {
	requestCompaction := func(ctx context.Context) error { return store.Jobs.Enqueue(ctx, compactJob, "") }
	return &Service{Log: eventlog.New(store.DB, requestCompaction), db: store.DB, store: store, people: people}
}

// Jobs returns the package's background work.
func (s *Service) Jobs() []jobs.Kind {
	return []jobs.Kind{
		{Name: compactJob, Every: time.Minute, Work: func(ctx context.Context, _ string) error { return s.Log.Compact(ctx) }},
		{Name: refusalsJob, Every: time.Minute, Work: func(ctx context.Context, _ string) error { return s.FindRefusals(ctx) }},
	}
}
