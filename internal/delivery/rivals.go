package delivery

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/internal/serving"
	"seglift/internal/snapshot"
	"seglift/randomize"
)

// rival is another run in the slot, to which a run's own routes leave some customers.
type rival struct {
	claim
	rank rank
}

// rank says which customers a run leaves to a rival.
type rank int

const (
	behind    rank = iota // its left-overs whom the rival holds
	ahead                 // all whom the rival holds
	successor             // those, and its left-overs whom the rival sends the generic campaign
)

func (r rival) String() string { return fmt.Sprint(r.claim, r.rank) }

// rivalsOf returns whom a run must give way to, in a send at some time.
func (s *Service) rivalsOf(ctx context.Context, run *experiments.Run, at time.Time) ([]rival, error) {
	h, err := s.history(ctx)
	if err != nil {
		return nil, err
	}
	slot := run.Test.Plan.SlotName()
	if !run.IsRollout() {
		return rivalsOfTest(run.Test, h.in(slot), at), nil
	}
	var rivals []rival
	for _, test := range runningAt(h.in(slot), at) {
		if test.ID != run.Test.ID { // a replica's history may not show yet that this test was closed
			rivals = append(rivals, rival{test, ahead})
		}
	}
	standing, err := s.standing(ctx, slot)
	for _, other := range standing.rollouts {
		switch {
		case other.ID == run.ID || !isServed(other.Test):
		case other.Test.Rollout.At.After(run.Test.Rollout.At) || !isServed(run.Test):
			rivals = append(rivals, rival{wholeClaim(other), successor})
		default:
			rivals = append(rivals, rival{wholeClaim(other), behind})
		}
	}
	return rivals, err
}

func rivalsOfTest(r *experiments.Record, inSlot []*experiments.Record, at time.Time) (rivals []rival) {
	others := slices.DeleteFunc(inSlot, func(other *experiments.Record) bool { return other.ID == r.ID })
	if at.Before(r.Protocol.SendAt) { // lists are loaded ahead of the send
		at = r.Protocol.SendAt
	}
	for _, other := range runningAt(others, at) {
		if isOngoing(r, at) && other.Test.RegisteredAt.After(*r.RegisteredAt) {
			rivals = append(rivals, rival{other, behind})
		} else {
			rivals = append(rivals, rival{other, ahead})
		}
	}
	// The generic campaign would also blur a test that is yet to start, if that was known at this one's send.
	isSampled := func(s design.SegmentProtocol) bool { return s.PerArm > 0 }
	if len(r.Protocol.Untested) > 0 || slices.ContainsFunc(r.Protocol.Segments, isSampled) {
		for _, other := range experiments.Rivals(others, r.Plan.SlotName(), r.Protocol.Period()) {
			if !other.Test.RegisteredAt.After(r.Protocol.SendAt) {
				rivals = append(rivals, rival{wholeClaim(other), behind})
			}
		}
	}
	return rivals
}

// isOngoing reports whether a test is running at a time, or is yet to.
func isOngoing(r *experiments.Record, at time.Time) bool {
	return r.State() == experiments.Registered && at.Before(r.Protocol.Period().End)
}

type yieldVersion struct {
	runs  string
	files people.Version
}

// yieldedMemo is keyed by the run's id.
var yieldedMemo = snapshot.NewMemo[string, yieldVersion](func(yielded []bool) int { return len(yielded) })

// yielded marks the rows of a release's sheet that it leaves to its rivals. It is nil if it has no rival.
func (s *Service) yielded(ctx context.Context, r *release, own *serving.Sheet) ([]bool, error) {
	version, err := s.people.Version(ctx)
	if err != nil || len(r.rivals) == 0 {
		return nil, err
	}
	state := yieldVersion{fmt.Sprint(r.Run, r.rivals), version.OfFiles()}
	return yieldedMemo.Get(ctx, s.store, r.ID, state, func(ctx context.Context) ([]bool, error) {
		yielded := make([]bool, len(own.Placements))
		for _, other := range r.rivals {
			theirs, err := s.claimSheet(ctx, other.claim)
			if err != nil {
				return nil, err
			}
			theirRows, err := s.people.Join(ctx, own.Files, theirs.Files)
			if err != nil {
				return nil, err
			}
			for row, theirRow := range theirRows {
				yielded[row] = yielded[row] || theirRow >= 0 && other.rank.takes(own.Placements[row], theirs, int(theirRow))
			}
		}
		return yielded, nil
	})
}

func (r rank) takes(own randomize.Placement, theirs *serving.Sheet, theirRow int) bool {
	if theirs.Holds(theirRow) {
		return r != behind || !own.Enrolled()
	}
	return r == successor && !own.Enrolled() && theirs.Placements[theirRow].Reason() == randomize.NotSampled
}
