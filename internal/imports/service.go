// Package imports takes in tests that were randomized elsewhere, and archives those that were a mistake.
package imports

import (
	"seglift/internal/customers"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/internal/segments"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Service holds the package's use cases.
type Service struct {
	db          *storage.DB
	store       *snapshot.Store
	people      *people.Service
	customers   *customers.Service
	segments    *segments.Service
	experiments *experiments.Service
	drafts      *drafts.Service
}

// New returns the service of a store.
func New(
	store *snapshot.Store, people *people.Service, customers *customers.Service, segments *segments.Service,
	experiments *experiments.Service, drafts *drafts.Service,
) *Service {
	return &Service{
		db: store.DB, store: store, people: people, customers: customers, segments: segments, experiments: experiments, drafts: drafts,
	}
}
