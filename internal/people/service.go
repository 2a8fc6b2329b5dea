// Package people knows which ids and addresses are the same person, and whether that person may be contacted.
// Lookups, send lists, registration, event matching and erasure all ask it.
//
// Who is who follows from the stored [directory.File]s, which other packages own, and from the links that identify calls bring.
// They are folded into a [directory.Directory].
//
// Who said no follows from those files' consent columns and from the stored refusals,
// and is kept in a register over that directory. Both are in memory, and both can be made again from the
// database alone: a new refusal is added to the register, and anything that is withdrawn makes a new one.
package people

import (
	"context"
	"slices"
	"sync"

	"seglift/internal/people/directory"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Service holds the package's use cases.
type Service struct {
	db      *storage.DB
	store   *snapshot.Store
	sources []Source

	directories directories
	refreshing  sync.Mutex
	latest      *register // guarded by refreshing
}

// New returns the service of a store.
func New(store *snapshot.Store) *Service {
	return &Service{db: store.DB, store: store}
}

// Source lists the files that one package stores. Whoever deletes or changes one must raise [storage.PeopleEpoch].
type Source func(ctx context.Context) ([]directory.File, error)

// ReadFrom says where people are stored. Call it before anything is asked.
func (s *Service) ReadFrom(sources ...Source) { s.sources = sources }

func (s *Service) files(ctx context.Context) (all []directory.File, err error) {
	for _, source := range s.sources {
		files, err := source(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	slices.SortStableFunc(all, func(a, b directory.File) int { return a.Stored.Compare(b.Stored) })
	return all, nil
}
