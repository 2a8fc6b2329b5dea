package delivery

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/holdout"
)

// lineup is what a slot serves at one time, in the order of precedence. It holds no customers.
type lineup struct {
	slot string
	// isAhead says that the time is yet to come.
	isAhead bool

	running  []claim
	holdout  holdout.Period
	rollouts []claim
	// The customers of lists and unlisted, whom nothing above holds, get the control of the usual protocol.
	lists    []experiments.List
	unlisted []*experiments.Run
	usual    *design.Protocol

	// next is the first test that starts after the time, if any does.
	next *experiments.Record
}

// String changes whenever the slot's roll would, other than by who is who.
func (l *lineup) String() string {
	return fmt.Sprint(l.running, l.rollouts, l.lists, l.unlisted, l.usual.Campaign(-1, design.NoArm))
}

// slotRecords returns a slot's tests, and refuses a slot that has none: a mistyped name must not look like an empty list.
func (s *Service) slotRecords(ctx context.Context, slot string) ([]*experiments.Record, error) {
	h, err := s.history(ctx)
	if err != nil {
		return nil, err
	}
	records := h.in(slot)
	if len(records) == 0 {
		return nil, problem.NotFound.Errorf("no registered test has the slot %.70q; check the name, or register the slot's first test", slot)
	}
	return records, nil
}

func (s *Service) lineup(ctx context.Context, slot string, at time.Time) (*lineup, error) {
	records, err := s.slotRecords(ctx, slot)
	if err != nil {
		return nil, err
	}
	l := &lineup{slot: slot, isAhead: at.After(s.db.Now()), usual: UsualAt(records, at), next: nextAfter(records, at)}
	if l.running, err = s.released(ctx, records, at); err != nil {
		return nil, err
	}
	if l.holdout, err = s.holdout.Current(ctx); err != nil {
		return nil, err
	}
	standing, err := s.standing(ctx, slot)
	l.lists = standing.lists
	for _, run := range standing.rollouts {
		if isServed(run.Test) {
			l.rollouts = append(l.rollouts, wholeClaim(run))
		}
		if run.HasUnlisted() {
			l.unlisted = append(l.unlisted, run)
		}
	}
	for _, test := range l.running {
		if test.HasUnlisted() {
			l.unlisted = append(l.unlisted, test.Run)
		}
	}
	return l, err
}

// released is [runningAt] after the looks that are due. It cannot foresee a look that is yet to be taken.
func (s *Service) released(ctx context.Context, records []*experiments.Record, at time.Time) ([]claim, error) {
	var looked []*experiments.Record
	for _, test := range runningAt(records, at) {
		run, waves, err := s.afterLooks(ctx, test.ID)
		if err != nil {
			return nil, err
		}
		if protocol := run.Protocol; protocol.WavesSent(at) > waves && len(run.Test.Stops) < len(protocol.Segments) {
			return nil, problem.Conflict.Errorf("wave %d of %s is released on %s, unless a look stops it; ask about that send then",
				waves+1, run.Title(), human.Time(protocol.WindowOf(waves).Start))
		}
		looked = append(looked, run.Test)
	}
	return runningAt(looked, at), nil
}

// UsualAt returns the protocol whose control is the slot's generic campaign:
// that of the test that began last, or else of the first to come.
func UsualAt(records []*experiments.Record, at time.Time) *design.Protocol {
	var latest *design.Protocol
	for _, r := range records {
		if p := r.Protocol; r.Cancellation == nil && !p.SendAt.After(at) && (latest == nil || !p.SendAt.Before(latest.SendAt)) {
			latest = p
		}
	}
	if latest != nil {
		return latest
	}
	return cmp.Or(nextAfter(records, at), records[len(records)-1]).Protocol
}

func nextAfter(records []*experiments.Record, at time.Time) (next *experiments.Record) {
	for _, r := range records {
		if starts := r.Protocol.SendAt; r.Cancellation == nil && starts.After(at) && (next == nil || starts.Before(next.Protocol.SendAt)) {
			next = r
		}
	}
	return next
}
