package impact

import (
	"context"
	"slices"
	"time"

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
	s := &stretch{ledger: l, answered: make([]bool, l.people.Len()), layers: map[string]*layer{}}
	for i := range len(cuts) - 1 {
		clear(s.answered)
		s.Period = design.Period{Start: cuts[i], End: cuts[i+1]}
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
