// Package rollouts turns a closed test into standing assignments, changes them, and places the customers who come later.
package rollouts

import (
	"seglift/internal/customers"
	"seglift/internal/experiments"
	"seglift/internal/holdout"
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
	holdout     *holdout.Service
	customers   *customers.Service
	segments    *segments.Service
	experiments *experiments.Service
}

// New returns the service of a store.
func New(
	store *snapshot.Store, people *people.Service, holdout *holdout.Service, customers *customers.Service,
	segments *segments.Service, experiments *experiments.Service,
) *Service {
	return &Service{
		db: store.DB, store: store, people: people, holdout: holdout, customers: customers, segments: segments, experiments: experiments,
	}
}
