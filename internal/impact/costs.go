package impact

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"seglift/analysis/outcome"
	"seglift/analysis/programme"
	"seglift/base/parallel"
	"seglift/design"
	"seglift/internal/experiments"
)

// charge is an expense, before it is known how often its slot went out.
type charge struct {
	programme.Expense
	currency string
	// eachSend is what every send of the slot adds. A test has none, since its plan counts its sends.
	eachSend float64
}

// ledger adds up what was spent on those of a population who are reached.
type ledger struct {
	counting
	people *population
	// purchases are in order of time.
	purchases []outcome.Purchase
	spending
}

// spending is a period's costs by the registered plans.
type spending struct {
	charges []*charge
	// unlisted counts the flows' entrants who are on no list, and so are neither compared nor charged.
	unlisted int
}

func (c counting) spending(ctx context.Context, p *population, purchases []outcome.Purchase) (spending, error) {
	slices.SortFunc(purchases, func(a, b outcome.Purchase) int { return cmp.Compare(a.Micros, b.Micros) })
	var entries []func(*ledger) error
	for _, r := range c.running() {
		if !c.predates(r) && !r.Imported { // the one is not compared, and the other was sent by another tool, to both sides
			entries = append(entries, func(l *ledger) error { return l.addTest(ctx, r) })
		}
	}
	slots := c.slots()
	for _, name := range slices.Sorted(maps.Keys(slots)) {
		entries = append(entries, func(l *ledger) error { return l.addSlot(ctx, slots[name]) })
	}
	// No two tests or slots share a charge, so each has a ledger of its own.
	ledgers := make([]ledger, len(entries))
	err := parallel.Each(ctx, len(entries), func(i int) error {
		ledgers[i] = ledger{counting: c, people: p, purchases: purchases}
		return entries[i](&ledgers[i])
	})
	var all spending
	for _, l := range ledgers {
		all.charges, all.unlisted = append(all.charges, l.charges...), all.unlisted+l.unlisted
	}
	all.charges = slices.DeleteFunc(all.charges, func(c *charge) bool { return c.Total() == 0 && c.eachSend == 0 })
	return all, err
}

// chargeOf finds or begins the charge of a test, of its roll-out, or of its slot's generic campaign, which has no id.
func (l *ledger) chargeOf(kind programme.Kind, experimentID string, plan *design.Plan) *charge {
	for _, c := range l.charges {
		if c.Kind == kind && c.Slot == plan.SlotName() && c.ExperimentID == experimentID && c.currency == plan.Currency {
			return c
		}
	}
	begun := &charge{Expense: programme.Expense{Kind: kind, Slot: plan.SlotName(), ExperimentID: experimentID}, currency: plan.Currency}
	if experimentID != "" {
		begun.Name = plan.Name
	}
	l.charges = append(l.charges, begun)
	return begun
}

// during returns the purchases of a time.
func (l *ledger) during(period design.Period) []outcome.Purchase {
	position := func(at time.Time) int {
		i, _ := slices.BinarySearchFunc(l.purchases, at.UnixMicro(), func(p outcome.Purchase, micros int64) int {
			return cmp.Compare(p.Micros, micros)
		})
		return i
	}
	return l.purchases[position(period.Start):position(period.End)]
}

// genericCost is what the control costs for each customer and send.
func genericCost(plan *design.Plan) float64 {
	if plan.Control() == design.Generic {
		return plan.GenericCost
	}
	return 0
}

// costsOf returns what an arm costs over silence.
func costsOf(protocol *design.Protocol, segment, arm int) design.Costs {
	costs := protocol.Segments[segment].Arms[arm].Costs
	costs.Extra += genericCost(protocol.Plan)
	return costs
}

func (p *placed) costs(row int) design.Costs {
	return costsOf(p.run.Protocol, int(p.Segments[row]), p.Placements[row].Arm())
}

// isSent reports whether a row is in an arm, and in a wave that its segment gets.
func (p *placed) isSent(row int, waves []int) bool {
	return p.Placements[row].Enrolled() && p.Placements[row].Wave() < waves[p.Segments[row]]
}

// wavesSent returns how many waves each segment of a test gets.
func wavesSent(r *experiments.Record) []int {
	held, _ := r.HeldPeriod()
	waves := make([]int, len(r.Protocol.Segments))
	for i, segment := range r.Protocol.Segments {
		waves[i], _ = r.WavesOf(segment.Name, r.Protocol.LooksDone(held.End))
	}
	return waves
}

// addTest charges a test's sends, and an offer for each order in a customer's window. Fixed costs fall on its first send.
func (l *ledger) addTest(ctx context.Context, r *experiments.Record) error {
	charge := l.chargeOf(programme.Test, r.ID, r.Plan)
	if l.Contains(r.Protocol.SendAt) {
		for _, segment := range r.Protocol.Segments {
			for _, variant := range segment.Variants() {
				charge.Fixed += segment.Arms[variant].Costs.Fixed
			}
		}
	}
	if r.Protocol.IsTriggered() {
		return l.addFlowTest(ctx, r, charge)
	}
	placed, err := l.placed(ctx, l.people, r.Run())
	if err != nil {
		return err
	}
	waves := wavesSent(r)
	for wave := range slices.Max(waves) {
		window := r.Protocol.WindowOf(wave)
		sends, offers := float64(l.sendsOf(r, window)), make([]float64, l.people.Len())
		for row, person := range placed.persons {
			if l.people.isReached(person) && placed.isSent(row, waves) && placed.Placements[row].Wave() == wave {
				costs := placed.costs(row)
				charge.Sending += sends * costs.Extra
				offers[person] = costs.Offer
			}
		}
		for _, purchase := range l.during(window) {
			charge.Offers += offers[purchase.Row]
		}
	}
	return nil
}

// sendsOf counts those of a window's sends that fall in the period. They are evenly spaced, from its start.
func (l *ledger) sendsOf(r *experiments.Record, window design.Period) (sends int) {
	gap := window.End.Sub(window.Start) / time.Duration(r.Protocol.Sends)
	for i := range r.Protocol.Sends {
		at := window.Start.Add(time.Duration(i) * gap)
		if l.Contains(at) && (i == 0 || r.Cancellation == nil || at.Before(r.Cancellation.At)) {
			sends++
		}
	}
	return sends
}
