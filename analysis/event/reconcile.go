package event

import (
	"cmp"
	"slices"

	"seglift/table/orders/refund"
)

// reconcile makes one entry of all that the loads say of an order, or of one of its refunds.
func reconcile(run []Entry, dropped *Dropped) []Entry {
	if len(run) == 1 {
		return run
	}
	joinCalls(run)
	accounts := mergeRuns(run, byAccount, sumLines)
	dropped.Repeats += len(accounts) - 1
	first := slices.MinFunc(accounts, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.load, b.load), cmp.Compare(a.Micros, b.Micros)) })

	sortBy(accounts, byTrust)
	order := accounts[max(slices.IndexFunc(accounts, func(e Entry) bool { return e.valued }), 0)]
	order.Micros, order.standing = first.Micros, accounts[0].standing
	for i := range accounts {
		account := &accounts[i]
		order.refunded = max(order.refunded, account.refundedOf(&order))
		order.negativeLine = order.negativeLine || account.negativeLine
		if account.standing == cancelled {
			order.standing = cancelled
		}
	}
	order.load = first.load
	return append(run[:0], order)
}

// joinCalls moves the calls that each bring a line of their own, which come sorted by load, into the first one's load.
func joinCalls(run []Entry) {
	var first *Entry
	for i := range run {
		if e := &run[i]; e.route == ViaCall && e.id != 0 && !e.total {
			first = cmp.Or(first, e)
			e.load = first.load
		}
	}
}

// sumLines gives one load's account of an order. A line that carries the order's total stands for all of them.
// A cancelled line is left out, and the order is cancelled only if all its lines are.
func sumLines(lines []Entry) []Entry {
	first := &lines[0]
	sum := Entry{
		Micros: first.Micros, Customer: first.Customer, Kind: first.Kind, standing: first.standing,
		order: first.order, load: first.load, newest: first.newest, route: first.route, traits: first.traits,
	}
	for i := range lines {
		line := &lines[i]
		sum.Micros, sum.standing = min(sum.Micros, line.Micros), min(sum.standing, line.standing)
	}
	var total *Entry // the largest, which comes first
	var refunded refund.Lines
	for i := range lines {
		line := &lines[i]
		if line.standing != sum.standing {
			continue
		}
		sum.Value += line.Value
		refunded.Add(line.Value, line.refunded)
		sum.valued, sum.total = sum.valued || line.valued, sum.total || line.total
		sum.foreign, sum.negativeLine = sum.foreign || line.foreign, sum.negativeLine || line.negativeLine
		if total == nil && line.total && line.valued {
			total = line
		}
	}
	if total != nil {
		sum.Value = total.Value
	}
	sum.refunded = refunded.Total(refund.Basis(first.traits >> basisShift))
	if sum.total {
		sum.refunded = refunded.Largest()
	}
	return append(lines[:0], sum)
}

// byTrust puts files first: the one with the newest order and, of two that reach as far, the later one.
// So a corrected export corrects, and an old one that is loaded again does not. Calls that carry a total come before lines.
func byTrust(a, b *Entry) int {
	if a.route == ViaFile && b.route == ViaFile {
		return cmp.Or(cmp.Compare(b.newest, a.newest), byLoad(b, a))
	}
	whole := func(e *Entry) bool { return e.total || e.route == ViaUnknown }
	return cmp.Or(trueFirst(a.route == ViaFile, b.route == ViaFile), trueFirst(whole(a), whole(b)), byLoad(a, b))
}

// refundedOf returns what an account says was paid back of the order. In another load, more than all
// of it can only be in that load's own unit, as in an export in cents, and then stands for the same share.
func (e *Entry) refundedOf(order *Entry) float64 {
	if e.load != order.load && order.Value >= 0 && min(e.refunded, e.Value) > order.Value {
		return order.Value * e.refunded / e.Value
	}
	return e.refunded
}

// net applies an order's cancellation and its refunds, which follow it in the run.
func net(run []Entry, dropped *Dropped) []Entry {
	if slices.ContainsFunc(run, func(e Entry) bool { return e.standing != counted }) {
		dropped.Cancelled += len(run)
		return nil
	}
	// While one of them has no rate, what is left of the order is not known.
	foreign := slices.ContainsFunc(run, func(e Entry) bool { return e.foreign })
	for i := range run {
		run[i].foreign = foreign
	}
	order, refunds := &run[0], run[1:]
	if order.Kind != Converts {
		return run // the order is older than the events that were read, or was never sent
	}
	// Refunds without a value pay back whatever the others leave, so they come last.
	sortBy(refunds, func(a, b *Entry) int { return cmp.Or(trueFirst(a.valued, b.valued), cmp.Compare(a.Micros, b.Micros)) })
	if slices.ContainsFunc(refunds, order.outweighedBy) {
		order.Kind = Refunds
		return run
	}
	left := order.Value
	for i := range refunds {
		back := &refunds[i]
		if !back.valued && !back.is(unpriced) || -back.Value > left {
			back.Value = -left
		}
		left += back.Value
	}
	// What an export says was refunded may have come as events of its own too.
	paidBack := order.Value - left
	order.Value -= min(max(order.refunded-paidBack, 0), left)
	if left == 0 || order.refunded > 0 { // an unpriced refund has nothing to take, or an export says what it took
		for i := range refunds {
			refunds[i].traits &^= unpriced
		}
	}
	return run
}

// outweighedBy reports whether an order's own negative lines make it a return, as in an exchange for something cheaper.
func (e *Entry) outweighedBy(line Entry) bool {
	const noise = 1e-9
	return line.negativeLine && line.Micros == e.Micros && -line.Value > e.Value+noise
}
