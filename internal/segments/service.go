// Package segments fits, edits and freezes the segmentations of datasets, and carries frozen ones to each new version of their list.
package segments

import (
	"seglift/internal/customers"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Service holds the package's use cases.
type Service struct {
	db        *storage.DB
	store     *snapshot.Store
	customers *customers.Service
	learner   Learner
}

// New returns the service of a store.
func New(store *snapshot.Store, customers *customers.Service) *Service {
	s := &Service{db: store.DB, store: store, customers: customers}
	customers.FollowWith(s.followVersion)
	return s
}
