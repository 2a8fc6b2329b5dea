package impact

import (
	"context"
	"slices"
	"time"

	"seglift/analysis/programme"
	"seglift/design"
	"seglift/internal/experiments"
)

// addSlot charges what a slot sent outside its tests, which come newest first. Its time is cut into stretches in
// which nobody's answer changed, and each gets its share of the slot's sends.
func (l *ledger) addSlot(ctx context.Context, tests []*experiments.Record) error {
	mayCost := func(r *experiments.Record) bool {
		return genericCost(r.Plan) > 0 || l.lifeOfRollout(r).Overlaps(l.Period)
	}
	if !slices.ContainsFunc(tests, mayCost) {
		return nil
	}
	open := design.Period{Start: later(l.Start, *tests[len(tests)-1].RegisteredAt), End: l.End}
	cuts := l.turningPoints(tests, open)
	if tests[0].Protocol.IsTriggered() {
		l.addFlowSlot(tests, cuts)
		return nil
	}
	for i := range len(cuts) - 1 {
		s := stretch{ledger: l, Period: design.Period{Start: cuts[i], End: cuts[i+1]}, answered: make([]bool, l.people.Len())}
		s.share = s.End.Sub(s.Start).Seconds() / open.End.Sub(open.Start).Seconds()
		s.tests = slices.DeleteFunc(slices.Clone(tests), func(r *experiments.Record) bool { return r.RegisteredAt.After(s.Start) })
		for _, step := range []func(context.Context) error{s.skipTested, s.addRollouts, s.addGeneric} {
			if err := step(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// servedPeriod is the time in which a slot answers with a test's arms. It is empty if it never does.
func servedPeriod(r *experiments.Record) design.Period {
	held, _ := r.HeldPeriod()
	if r.Cancellation != nil {
		held.End = earlier(held.End, r.Cancellation.At)
	}
	return held
}

// turningPoints returns a period's ends, and the times between at which a slot's answers may have changed.
func (l *ledger) turningPoints(tests []*experiments.Record, period design.Period) []time.Time {
	var times []time.Time
	for _, r := range tests {
		held := servedPeriod(r)
		times = append(times, *r.RegisteredAt, held.Start, held.End)
		for _, cohort := range r.Cohorts {
			times = append(times, cohort.At)
		}
		for _, change := range r.RolloutChanges() {
			times = append(times, change.At)
		}
	}
	for _, dataset := range l.people.datasets {
		times = append(times, dataset.CreatedAt)
	}
	times = append(slices.DeleteFunc(times, func(at time.Time) bool { return !period.Contains(at) }), period.Start, period.End)
	slices.SortFunc(times, time.Time.Compare)
	return slices.CompactFunc(times, time.Time.Equal)
}

// stretch is a time in which a slot gave each customer one answer: a test's, a roll-out's, or else the generic campaign.
type stretch struct {
	*ledger
	design.Period
	// share is its part of the slot's sends.
	share float64
	// tests are those registered by its start.
	tests    []*experiments.Record
	answered []bool
}

// claim reports whether a person is reached and has no answer yet. From then on they have one.
func (s stretch) claim(person int32) bool {
	if !s.people.isReached(person) || s.answered[person] {
		return false
	}
	s.answered[person] = true
	return true
}

func (s stretch) skipTested(ctx context.Context) error {
	for _, r := range s.tests {
		if !servedPeriod(r).Contains(s.Start) {
			continue
		}
		placed, err := s.placed(ctx, s.people, r.Run())
		if err != nil {
			return err
		}
		waves := wavesSent(r)
		for row, person := range placed.persons {
			if placed.isSent(row, waves) {
				s.claim(person)
			}
		}
	}
	return nil
}

func (s stretch) addRollouts(ctx context.Context) error {
	rolledOut := slices.DeleteFunc(slices.Clone(s.tests), func(r *experiments.Record) bool { return !s.lifeOfRollout(r).Contains(s.Start) })
	slices.SortStableFunc(rolledOut, func(a, b *experiments.Record) int { return b.Rollout.At.Compare(a.Rollout.At) })
	for _, r := range rolledOut {
		placed, err := s.placed(ctx, s.people, r.RolloutAt(s.Start))
		if err != nil {
			return err
		}
		charge, offers := s.chargeOf(programme.Rollout, r.ID, r.Plan), make([]float64, s.people.Len())
		for row, person := range placed.persons {
			if placed.Placements[row].Enrolled() && s.claim(person) {
				costs := placed.costs(row)
				charge.eachSend += s.share * costs.Extra
				offers[person] = costs.Offer
			}
		}
		for _, purchase := range s.during(s.Period) {
			charge.Offers += offers[purchase.Row]
		}
	}
	return nil
}

// addGeneric charges the rest of the slot's lists, at the cost in the plan that names that campaign.
func (s stretch) addGeneric(ctx context.Context) error {
	usual := usualAt(s.tests, s.Start)
	cost := genericCost(usual.Plan)
	if cost == 0 {
		return nil
	}
	versions, err := s.versions(ctx)
	if err != nil {
		return err
	}
	charge := s.chargeOf(programme.Generic, "", usual.Plan)
	for _, datasetID := range versions {
		ids, err := s.from.Customers.IDs(ctx, datasetID)
		if err != nil {
			return err
		}
		group, err := s.from.People.Group(ctx, datasetID)
		if err != nil {
			return err
		}
		suppressed := group.Suppressed()
		for row, person := range s.people.find(ids, group) {
			if !suppressed[row] && s.claim(person) {
				charge.eachSend += s.share * cost
			}
		}
	}
	return nil
}

// versions returns the dataset that was the latest of each of the tests' lists, by the list's id.
func (s stretch) versions(ctx context.Context) (map[string]string, error) {
	tested, lists := map[string]bool{}, map[string]bool{}
	for _, r := range s.tests {
		if r.SegmentationID == nil || tested[*r.SegmentationID] {
			continue
		}
		tested[*r.SegmentationID] = true
		segmentation, err := s.from.Segments.FrozenSegmentation(ctx, *r.SegmentationID)
		if err != nil {
			return nil, err
		}
		dataset, err := s.db.Dataset(ctx, segmentation.DatasetID)
		if err != nil {
			return nil, err
		}
		lists[dataset.ListID] = true
	}
	latest := map[string]string{}
	for _, dataset := range s.people.datasets {
		if lists[dataset.ListID] && !dataset.CreatedAt.After(s.Start) {
			latest[dataset.ListID] = dataset.ID
		}
	}
	return latest, nil
}
