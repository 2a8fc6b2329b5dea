package impact

import (
	"context"
	"slices"
	"time"

	"seglift/analysis/programme"
	"seglift/design"
	"seglift/internal/delivery"
	"seglift/internal/experiments"
)

// entrants returns a triggered test's enrolment, in which only those who entered are enrolled.
func (c counting) entrants(ctx context.Context, p *population, r *experiments.Record) (*placed, error) {
	entered, err := c.from.Experiments.EnrolmentFor(ctx, r.Run(), r.Protocol)
	if err != nil {
		return nil, err
	}
	return &placed{entered, r.Run(), p.rowsOf(entered.IDs)}, nil
}

// addFlowTest charges each entrant's sends, and an offer for each order in their own window.
func (l *ledger) addFlowTest(ctx context.Context, r *experiments.Record, charge *charge) error {
	entered, err := l.entrants(ctx, l.people, r)
	if err != nil {
		return err
	}
	type offer struct {
		window design.Period
		cost   float64
	}
	offers := map[int32]offer{}
	for row, person := range entered.persons {
		if !entered.Placements[row].Enrolled() {
			continue
		}
		window, costs := r.Protocol.WindowFrom(entered.EnteredAt(row)), entered.costs(row)
		switch {
		case l.people.isReached(person):
			charge.Sending += float64(l.sendsOf(r, window)) * costs.Extra
			offers[person] = offer{window, costs.Offer}
		case person < 0 && window.Overlaps(l.Period):
			l.unlisted++
		}
	}
	for _, purchase := range l.during(r.Protocol.Period()) {
		if o := offers[purchase.Row]; o.window.Contains(time.UnixMicro(purchase.Micros)) {
			charge.Offers += o.cost
		}
	}
	return nil
}

// addFlowSlot charges what a flow sent outside its tests, which come newest first. Nothing records whom it reached then,
// so the request must count its messages, and each is charged as the dearest generic campaign of those times.
func (l *ledger) addFlowSlot(tests []*experiments.Record, cuts []time.Time) {
	var dearest float64
	for _, at := range cuts[:len(cuts)-1] {
		if slices.ContainsFunc(tests, func(r *experiments.Record) bool { return servedPeriod(r).Contains(at) }) {
			continue
		}
		dearest = max(dearest, genericCost(usualAt(tests, at).Plan))
	}
	l.chargeOf(programme.Flow, "", tests[0].Plan).eachSend = dearest
}

// usualAt returns the protocol that names a slot's generic campaign, of tests that come newest first.
func usualAt(tests []*experiments.Record, at time.Time) *design.Protocol {
	oldestFirst := slices.Clone(tests)
	slices.Reverse(oldestFirst)
	return delivery.UsualAt(oldestFirst, at)
}
