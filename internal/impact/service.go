// Package impact reports what the whole programme added in a period: everyone else against the global holdout.
//
// Counting the orders and the costs is slow, and is cached. What only the request knows, such as the margin, is applied afterwards.
package impact

import (
	"context"
	"crypto/sha256"
	"fmt"

	"seglift/analysis/outcome"
	"seglift/analysis/programme"
	"seglift/internal/customers"
	"seglift/internal/delivery"
	"seglift/internal/eventlog"
	"seglift/internal/events"
	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/internal/people"
	"seglift/internal/segments"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Sources are the subjects that a report reads.
type Sources struct {
	People      *people.Service
	Holdout     *holdout.Service
	Events      *events.Service
	Customers   *customers.Service
	Segments    *segments.Service
	Experiments *experiments.Service
	Delivery    *delivery.Service
}

// Service holds the package's use cases.
type Service struct {
	db    *storage.DB
	store *snapshot.Store
	from  Sources
}

// New returns the service of a store.
func New(store *snapshot.Store, from Sources) *Service {
	return &Service{db: store.DB, store: store, from: from}
}

// Request asks for a period. The zero value is the latest holdout's, up to the start of today.
type Request struct {
	// From and To are dates or times, in the zone of the newest plan. They are narrowed to the time that the holdout lasted.
	From, To string
	// Holdout is the number of one of the holdout's periods. It is needed only if the dates touch several.
	Holdout int
	// MarginRate replaces the plans' margins, unless it is 0.
	MarginRate float64
	// Sends says how often each slot went out in the period or, for a flow, how many messages it sent outside its tests.
	Sends           map[string]int
	ConfirmComplete bool
}

// Measure returns a period's impact. Nothing is stored.
func (s *Service) Measure(ctx context.Context, request Request) (*programme.Impact, error) {
	scope, err := s.Scope(ctx, request)
	if err != nil {
		return nil, err
	}
	mapping, err := s.from.Events.Mapping(ctx)
	if err != nil {
		return nil, err
	}
	// With no experiment named, any send in the period shows if it reached the holdout.
	job := counting{Service: s, Scope: scope, rules: outcome.Rules{Mapping: mapping, Recurring: true}, confirmed: request.ConfirmComplete}
	version, err := job.version(ctx)
	if err != nil {
		return nil, err
	}
	key := countsKey{scope.Start.UnixMicro(), scope.End.UnixMicro(), request.ConfirmComplete}
	counted, err := countsMemo.Get(ctx, s.store, key, version, func(ctx context.Context) (counted *counts, err error) {
		err = s.store.Bulk(ctx, func(ctx context.Context) (err error) {
			counted, err = job.count(ctx)
			return err
		})
		return counted, err
	})
	if err != nil {
		return nil, err
	}
	return counted.price(scope, request), nil
}

type countsKey struct {
	start, end int64 // in microseconds
	confirmed  bool
}

// countsVersion is what a period's counts depend on.
type countsVersion struct {
	epoch           int64
	people          people.Version
	during, history eventlog.Stamp
	// entrants is a digest of the flows' versions.
	entrants [sha256.Size]byte
}

var countsMemo = snapshot.NewMemo[countsKey, countsVersion](func(c *counts) int { return 256 * len(c.charges) })

func (c counting) version(ctx context.Context) (version countsVersion, err error) {
	flows := sha256.New()
	for _, r := range c.running() {
		entered, err := c.from.Experiments.EntrantsVersion(ctx, r)
		if err != nil {
			return version, err
		}
		if r.Protocol.IsTriggered() {
			fmt.Fprint(flows, entered)
		}
	}
	version.epoch, version.entrants = c.epoch, [sha256.Size]byte(flows.Sum(nil))
	if version.people, err = c.from.People.Version(ctx); err != nil {
		return version, err
	}
	if version.during, err = c.from.Events.Log.Stamp(ctx, c.during()); err != nil {
		return version, err
	}
	version.history, err = c.from.Events.Log.Stamp(ctx, c.history())
	return version, err
}
