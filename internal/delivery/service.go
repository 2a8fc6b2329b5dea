// Package delivery says what each customer is to be sent now: by lookup, as a download, or in send lists.
//
// A slot's lineup says which tests, roll-outs and lists it serves at a time, and its stack resolves them into one answer
// for each customer. A test or a roll-out that is asked by itself gives way to its rivals in the slot.
package delivery

import (
	"context"

	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/internal/people"
	"seglift/internal/results"
	"seglift/internal/rollouts"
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
	rollouts    *rollouts.Service
	results     *results.Service

	histories serving.Recent[snapshot.Fixed, *history]
	sheets    serving.Recent[phase, *serving.Sheet]
	slots     serving.Recent[phase, *serving.Slot]
}

// New returns the service of a store.
func New(
	store *snapshot.Store, people *people.Service, holdout *holdout.Service,
	experiments *experiments.Service, rollouts *rollouts.Service, results *results.Service,
) *Service {
	s := &Service{db: store.DB, store: store, people: people, holdout: holdout, experiments: experiments, rollouts: rollouts, results: results}
	s.histories.Build = func(ctx context.Context, _ snapshot.Fixed) (*history, error) { return s.history(ctx) }
	s.sheets.Build, s.slots.Build = s.buildSheet, s.buildSlot
	return s
}
