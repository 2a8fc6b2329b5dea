package impact

import (
	"context"
	"errors"
	"slices"
	"time"

	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/storage"
)

// Scope is the time that a request covers, all of it within one period of the holdout.
type Scope struct {
	design.Period
	Holdout holdout.Period
	// narrowed says that the request asked for more.
	narrowed bool
	// records are the registered tests, the newest first.
	records []*experiments.Record
	// epoch was read before all else, and rises with any change to the tests, the mapping, the customers or the holdout.
	epoch int64
}

// Scope settles a request's period. It counts nothing.
func (s *Service) Scope(ctx context.Context, request Request) (*Scope, error) {
	epoch, err := s.db.Epoch(ctx, storage.ServingEpoch)
	if err != nil {
		return nil, err
	}
	records, err := s.from.Delivery.Tests(ctx)
	if err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, func(r *experiments.Record) bool { return r.Archival != nil && r.Rollout == nil })
	slices.Reverse(records)
	zone := time.UTC
	if len(records) > 0 {
		zone = records[0].Protocol.Location()
	}
	now := s.db.Now().In(zone)
	asked, err := request.period(now)
	if err := errors.Join(err, request.checkPrices(records)); err != nil {
		return nil, err
	}
	periods, err := s.from.Holdout.Periods(ctx)
	if err != nil {
		return nil, err
	}
	held, err := request.choose(periods, asked, zone)
	if err != nil {
		return nil, err
	}

	scope := &Scope{Holdout: held, records: records, epoch: epoch}
	scope.Start, scope.End = later(asked.Start, held.From).In(zone), asked.End
	if held.To != nil {
		scope.End = earlier(scope.End, *held.To).In(zone)
	}
	if !scope.End.Before(now) { // today's orders are not all in, so it counts only if it is the first day
		scope.End = now
		if today := outcome.StartOfDay(now.Year(), now.Month(), now.Day(), zone); today.After(scope.Start) {
			scope.End = today
		}
	}
	if !scope.End.After(scope.Start) {
		return nil, problem.Fieldf("from", "must be in the past")
	}
	scope.narrowed = request.From != "" && scope.Start.After(asked.Start) || request.To != "" && scope.End.Before(asked.End)
	return scope, nil
}

// period returns the times that were asked for. Without them, it runs from the zero time until now.
func (r Request) period(now time.Time) (design.Period, error) {
	var faults []error
	read := func(field, text string, otherwise time.Time) time.Time {
		if text == "" {
			return otherwise
		}
		at, err := design.ParseTime(text, now.Location())
		if err != nil {
			faults = append(faults, problem.Fieldf(field, "%v", err))
		}
		return at
	}
	asked := design.Period{Start: read("from", r.From, time.Time{}), End: read("to", r.To, now)}
	switch {
	case faults != nil:
	case asked.Start.After(now):
		faults = append(faults, problem.Fieldf("from", "must be in the past"))
	case !asked.End.After(asked.Start):
		faults = append(faults, problem.Fieldf("to", "must be after the period's start"))
	}
	return asked, errors.Join(faults...)
}

// checkPrices refuses a margin or a number of sends that cannot be meant.
func (r Request) checkPrices(records []*experiments.Record) error {
	var faults []error
	if !(r.MarginRate >= 0 && r.MarginRate <= 1) {
		faults = append(faults, problem.Fieldf("margin_rate", "must be the share of revenue that is margin, at most 100%%"))
	}
	for slot, times := range r.Sends {
		if !slices.ContainsFunc(records, func(r *experiments.Record) bool { return r.Plan.SlotName() == slot }) {
			faults = append(faults, problem.Fieldf("sends", "no test is in the slot %.63q; name a slot as its plans do", slot))
		} else if times < 0 {
			faults = append(faults, problem.Fieldf("sends", "must be 0 or more for %s", slot))
		}
	}
	return errors.Join(faults...)
}

// choose returns the one period of the holdout that a request means.
func (r Request) choose(periods []holdout.Period, asked design.Period, zone *time.Location) (holdout.Period, error) {
	if len(periods) == 0 {
		return holdout.Period{}, problem.Conflict.Errorf("there has been no global holdout to compare with; start one first")
	}
	if r.Holdout > len(periods) {
		return holdout.Period{}, problem.Fieldf("holdout", "there is no period %d; the latest is %d", r.Holdout, len(periods))
	}
	if r.Holdout > 0 {
		periods = periods[r.Holdout-1 : r.Holdout]
	}
	touched := slices.DeleteFunc(slices.Clone(periods), func(p holdout.Period) bool {
		return !p.From.Before(asked.End) || p.To != nil && !p.To.After(asked.Start)
	})
	switch {
	case len(touched) == 0:
		return holdout.Period{}, problem.Fieldf("from",
			"these dates lie outside the holdout, which began on %s; choose a time in which it lasted", human.Time(periods[0].From.In(zone)))
	case len(touched) > 1 && r.From != "":
		return holdout.Period{}, problem.Fieldf("holdout",
			"the holdout got other members on %s; measure each of its periods by itself, by choosing one from %d to %d",
			human.Time(touched[1].From.In(zone)), touched[0].Number, touched[len(touched)-1].Number)
	}
	return touched[len(touched)-1], nil
}

// running returns the tests that held their customers at some time in the period.
func (s *Scope) running() []*experiments.Record {
	return slices.DeleteFunc(slices.Clone(s.records), func(r *experiments.Record) bool {
		held, holds := r.HeldPeriod()
		return !holds || !held.Overlaps(s.Period)
	})
}

// predates reports whether a test drew its arms without regard to the holdout.
func (s *Scope) predates(r *experiments.Record) bool { return r.RegisteredAt.Before(s.Holdout.From) }

// slots returns each slot's tests that were registered by the period's end, the newest first.
func (s *Scope) slots() map[string][]*experiments.Record {
	slots := map[string][]*experiments.Record{}
	for _, r := range s.records {
		if r.RegisteredAt.Before(s.End) {
			slots[r.Plan.SlotName()] = append(slots[r.Plan.SlotName()], r)
		}
	}
	return slots
}

// plans returns those that speak for the period: of its tests and roll-outs or, if it has none, the newest.
func (s *Scope) plans() (plans []*design.Protocol) {
	running := s.running()
	for _, r := range s.records {
		if slices.Contains(running, r) || s.lifeOfRollout(r).Overlaps(s.Period) {
			plans = append(plans, r.Protocol)
		}
	}
	if plans == nil && len(s.records) > 0 {
		plans = append(plans, s.records[0].Protocol)
	}
	return plans
}

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// agreed returns the value that all items have, or else the zero value.
func agreed[Item any, Value comparable](items []Item, of func(Item) Value) (shared Value) {
	if len(items) == 0 || slices.ContainsFunc(items, func(item Item) bool { return of(item) != of(items[0]) }) {
		return shared
	}
	return of(items[0])
}
