// Package people knows who may be contacted.
package people

import (
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Service holds the package's use cases.
type Service struct {
	db    *storage.DB
	store *snapshot.Store
}

// New returns the service of a store.
func New(store *snapshot.Store) *Service {
	return &Service{db: store.DB, store: store}
}
