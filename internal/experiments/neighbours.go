package experiments

import (
	"context"
	"slices"
	"time"

	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/storage"
)

// Neighbours are the other tests and roll-outs of a test's slot, whose sends can contaminate it.
type Neighbours struct {
	// Planned has each one's id, with the time of its send if it has just one.
	Planned map[string]time.Time
	// Concurrent names those whose own lists of recipients may fall in the test's time.
	Concurrent []string
}

var neighboursMemo = snapshot.NewMemo[string, int64](func(n Neighbours) int { return 128 * len(n.Planned) })

// Neighbours returns a test's. A roll-out has none, and nor has a test whose method reads only its own sends.
func (s *Service) Neighbours(ctx context.Context, runID string) (Neighbours, error) {
	epoch, err := s.db.Epoch(ctx, storage.ServingEpoch)
	if err != nil || runID != TestID(runID) {
		return Neighbours{}, err
	}
	return neighboursMemo.Get(ctx, s.store, runID, epoch, func(ctx context.Context) (Neighbours, error) {
		records, err := s.Records(ctx)
		own := slices.IndexFunc(records, func(r *Record) bool { return r.ID == runID })
		if own < 0 || !records[own].Method().ReadsLogClosely() {
			return Neighbours{}, err
		}
		return records[own].neighboursAmong(records), err
	})
}

func (r *Record) neighboursAmong(records []*Record) Neighbours {
	found := Neighbours{Planned: map[string]time.Time{}}
	for _, other := range records {
		if other.ID == r.ID || other.Archival != nil || other.Plan.SlotName() != r.Plan.SlotName() {
			continue
		}
		for _, run := range other.runs() {
			var planned time.Time
			if p := run.Protocol; !run.IsRollout() && !p.IsTriggered() && p.Waves.Count == 1 {
				planned = p.SendAt
			}
			found.Planned[run.ID] = planned
			if run.IsRollout() || run.Protocol.Period().Overlaps(r.Protocol.Period()) {
				found.Concurrent = append(found.Concurrent, run.ID)
			}
		}
	}
	return found
}

// LeaveOutUnserved marks absent, on both sides, the customers whom a roll-out did not have to itself throughout a period: members of
// the global holdout, and those of the slot's tests and newer roll-outs.
// They would dilute its lift, and be charged for sends that they never got.
func (s *Service) LeaveOutUnserved(ctx context.Context, rollout *Run, period design.Period, placements []randomize.Placement) error {
	records, err := s.Records(ctx)
	if err != nil {
		return err
	}
	rivals := rollout.Test.aheadOfRollout(records, period)
	held, err := s.heldBy(ctx, rivals, rollout, period)
	if err != nil {
		return err
	}
	leaveOut := func(marks []bool) {
		for row, marked := range marks {
			if marked {
				placements[row] = randomize.Absent
			}
		}
	}
	leaveOut(held)
	holdouts, err := s.holdout.Periods(ctx)
	for _, withheld := range holdouts {
		if withheld.From.Before(period.End) && (withheld.To == nil || withheld.To.After(period.Start)) {
			members, err := s.HoldoutMembers(ctx, withheld, rollout)
			if err != nil {
				return err
			}
			leaveOut(members)
		}
	}
	if len(rivals) > 0 && !slices.ContainsFunc(placements, randomize.Placement.Enrolled) {
		return problem.Fieldf("from", "in this period, all of the roll-out's customers were left to %s; measure a period that is clear of that",
			Titles(rivals))
	}
	return err
}

// aheadOfRollout returns the runs that came before a test's roll-out at some time in a period.
// Each roll-out among them has the actions of that period, and not today's.
func (r *Record) aheadOfRollout(records []*Record, period design.Period) []*Run {
	others := slices.DeleteFunc(records, func(other *Record) bool { return other.ID == r.ID || other.Plan.SlotName() != r.Plan.SlotName() })
	ahead := Rivals(others, r.Plan.SlotName(), period)
	for _, other := range others {
		if other.Rollout == nil || !other.Rollout.At.After(r.Rollout.At) || !other.Rollout.At.Before(period.End) {
			continue
		}
		if served := other.Rollout.Rule.During(period, other.RolloutChanges(), other.Plan.Control()); len(served.Winners) > 0 {
			run := other.RolloutRun()
			run.Protocol = served.Protocol(other.Protocol)
			ahead = append(ahead, run)
		}
	}
	return ahead
}
