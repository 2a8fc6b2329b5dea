// Package experiments keeps the record of each test, and knows who is enrolled in what.
// The packages drafts, imports and rollouts add to that record.
//
// A [Record] is one test with all that has happened to it. A [Run] is a test or its roll-out:
// whatever puts customers into arms. Its [Enrolment] is a list of cohorts that only ever grows.
package experiments

import (
	"seglift/internal/customers"
	"seglift/internal/events"
	"seglift/internal/holdout"
	"seglift/internal/people"
	"seglift/internal/segments"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Service holds the package's use cases.
type Service struct {
	db        *storage.DB
	store     *snapshot.Store
	people    *people.Service
	holdout   *holdout.Service
	events    *events.Service
	customers *customers.Service
	segments  *segments.Service
}

// New returns the service of a store.
func New(
	store *snapshot.Store, people *people.Service, holdout *holdout.Service, events *events.Service,
	customers *customers.Service, segments *segments.Service,
) *Service {
	return &Service{db: store.DB, store: store, people: people, holdout: holdout, events: events, customers: customers, segments: segments}
}
