// Package results counts what the customers of a test did, reads it out, closes it, and revises or measures it again.
package results

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"seglift/internal/events"
	"seglift/internal/experiments"
	"seglift/internal/jobs"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Service holds the package's use cases.
type Service struct {
	db          *storage.DB
	store       *snapshot.Store
	events      *events.Service
	experiments *experiments.Service
	// counting bounds how many tests are counted at once for readouts that are only looked at.
	counting *semaphore.Weighted
}

// New returns the service of a store.
func New(store *snapshot.Store, events *events.Service, experiments *experiments.Service) *Service {
	return &Service{db: store.DB, store: store, events: events, experiments: experiments, counting: semaphore.NewWeighted(2)}
}

// Jobs returns the package's background work.
func (s *Service) Jobs() []jobs.Kind {
	return []jobs.Kind{
		{Name: "take-looks", Every: time.Minute, Work: func(ctx context.Context, _ string) error { return s.TakeLooks(ctx) }},
		{Name: "revise-readouts", Every: time.Hour, Work: func(ctx context.Context, _ string) error { return s.followClosed(ctx) }},
		s.countingJob(),
	}
}
