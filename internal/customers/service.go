// Package customers keeps the lists of customers that users bring, as datasets.
package customers

import (
	"seglift/internal/events"
	"seglift/internal/holdout"
	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Service holds the package's use cases.
type Service struct {
	db      *storage.DB
	store   *snapshot.Store
	people  *people.Service
	holdout *holdout.Service
	events  *events.Service

	follower Follower
}

// New returns the service of a store.
func New(store *snapshot.Store, people *people.Service, holdout *holdout.Service, events *events.Service) *Service {
	return &Service{db: store.DB, store: store, people: people, holdout: holdout, events: events}
}
