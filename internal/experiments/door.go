package experiments

import (
	"context"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/internal/holdout"
	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/randomize"
)

// Door tells the arm that anyone would enter in a triggered test, if their id is not one of its frozen customers'.
// Lookups and the analysis both ask it, and so agree. It is safe for concurrent use.
type Door struct {
	// Aliases find a frozen customer by another id or an address. They go by the files alone, so that an identify call moves nobody.
	Aliases *outcome.Aliases
	// Place gives anyone else their placement.
	Place func(id string) randomize.Placement
}

// doorAliasesMemo is keyed by the dataset's id.
var doorAliasesMemo = snapshot.NewMemo[string, people.Version]((*outcome.Aliases).Size)

// Door returns the door of a triggered test, which must be registered.
func (s *Service) Door(ctx context.Context, r *Record) (*Door, error) {
	aliases, err := s.aliasesInFiles(ctx, r)
	if err != nil {
		return nil, err
	}
	periods, err := s.holdout.Periods(ctx)
	if err != nil {
		return nil, err
	}
	var atRegistration holdout.Period
	for _, period := range periods {
		if !period.From.After(*r.RegisteredAt) && (period.To == nil || period.To.After(*r.RegisteredAt)) {
			atRegistration = period
		}
	}
	isWithheld, err := s.holdout.Membership(ctx, atRegistration)
	draw := randomize.NewcomerDraw(r.Protocol, r.Seed)
	return &Door{Aliases: aliases, Place: func(id string) randomize.Placement {
		placement := draw(id)
		if placement != randomize.Absent && isWithheld(id) {
			return randomize.LeftOut(randomize.GlobalHoldout)
		}
		return placement
	}}, err
}

func (s *Service) aliasesInFiles(ctx context.Context, r *Record) (*outcome.Aliases, error) {
	datasetID, err := s.datasetOf(ctx, r.origin())
	if err != nil {
		return nil, err
	}
	version, err := s.people.Version(ctx)
	if err != nil {
		return nil, err
	}
	return doorAliasesMemo.Get(ctx, s.store, datasetID, version.OfFiles(), func(ctx context.Context) (*outcome.Aliases, error) {
		keys, err := s.people.Keys(ctx, datasetID)
		if err != nil {
			return nil, err
		}
		others := keys.Aliases(datasetID)
		return outcome.AliasesAmong(others.Index, others.Rows), nil
	})
}

// Enter stores a customer's trigger for one test, and returns once that is durable. Only their first counts, so a repeat is harmless.
func (s *Service) Enter(ctx context.Context, testID, customerID, address string, at time.Time) error {
	return s.events.Log.Append(ctx, []event.Event{{
		Customer: customerID, Email: address, Name: outcome.EntryEvent, Experiment: testID,
		Time: event.At(at), Value: event.NoValue(), Load: s.events.Log.NewLoads(1),
	}})
}
