// Package delivery says what each customer is to be sent now: by lookup, as a download, or in send lists.
package delivery

import (
	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/internal/people"
	"seglift/internal/results"
	"seglift/internal/serving"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Service holds the package's use cases.
type Service struct {
	db          *storage.DB
	store       *snapshot.Store
	people      *people.Service
	holdout     *holdout.Service
	experiments *experiments.Service
	results     *results.Service
	// sheets go by the id of their run.
	sheets serving.Recent[string]
}

// New returns the service of a store.
func New(
	store *snapshot.Store, people *people.Service, holdout *holdout.Service, experiments *experiments.Service, results *results.Service,
) *Service {
	s := &Service{db: store.DB, store: store, people: people, holdout: holdout, experiments: experiments, results: results}
	s.sheets.Build = s.buildSheet
	return s
}
