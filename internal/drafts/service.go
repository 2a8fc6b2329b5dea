// Package drafts plans a test of frozen segments: it saves, checks, previews and simulates a draft, and at last registers it.
package drafts

import (
	"seglift/internal/customers"
	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/internal/people"
	"seglift/internal/segments"
	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/storage"
)

// Service holds the package's use cases.
type Service struct {
	db          *storage.DB
	store       *snapshot.Store
	people      *people.Service
	holdout     *holdout.Service
	customers   *customers.Service
	segments    *segments.Service
	experiments *experiments.Service
	newSeed     func() string
}

// New returns the service of a store.
func New(
	store *snapshot.Store, people *people.Service, holdout *holdout.Service, customers *customers.Service,
	segments *segments.Service, experiments *experiments.Service,
) *Service {
	return &Service{
		db: store.DB, store: store, people: people, holdout: holdout, customers: customers, segments: segments, experiments: experiments,
		newSeed: randomize.NewSeed,
	}
}

// DrawSeedsWith replaces the random seeds of new tests, so that a made-up history is the same each time. A real test must not use it.
func (s *Service) DrawSeedsWith(newSeed func() string) { s.newSeed = newSeed }
