package event

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"
)

// Dropped counts the entries that [Settle] did not use.
type Dropped struct{ Repeats, Cancelled int }

// Settle is the one rule for repeats, whatever route the events came by. It takes one customer's entries,
// which it overwrites, and returns their conversions and refunds. The order in which they come does not matter.
//
//   - Rows of one load with one order id are that order's lines, and are summed.
//   - An event is then known by its event id, and also by its order id. One that has
//     neither is known by its time, its value and its count among identical rows of its load.
//   - A refund is no repeat of its order, nor of a refund of it at another time.
//   - Between loads the first stands, and any of them can add to its refunds, cancel it or give the value that it lacked.
//   - A cancelled order counts for nothing, and neither do its refunds.
func Settle(entries []Entry, dropped *Dropped) []Entry {
	if len(entries) == 1 {
		return netOrder(entries, dropped)
	}
	dropRepeats := func(same key, merge func([]Entry) []Entry) {
		before := len(entries)
		entries = mergeRuns(entries, same, merge)
		dropped.Repeats += before - len(entries)
	}
	severalLoads := slices.ContainsFunc(entries, func(e Entry) bool { return e.load != entries[0].load })
	numberIdenticalRows(entries)
	dropRepeats(byLine, keepOne)
	entries = mergeRuns(entries, byLoadAndOrder, sumLines)
	if severalLoads {
		dropRepeats(byOrder, func(run []Entry) []Entry { return keepFirstLoad(run, run[0].order != 0) })
		dropRepeats(byEvent, func(run []Entry) []Entry { return keepFirstLoad(run, run[0].id != 0) })
	}
	return mergeRuns(entries, byOrderID, func(run []Entry) []Entry { return net(run, dropped) })
}

// key orders entries, and returns 0 for those that belong together.
type key func(a, b *Entry) int

func byOrderID(a, b *Entry) int { return cmp.Compare(a.order, b.order) }

func byEvent(a, b *Entry) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.Kind, b.Kind)) }

// byOrder tells an order from each of its refunds.
func byOrder(a, b *Entry) int {
	if order := cmp.Or(byOrderID(a, b), cmp.Compare(a.Kind, b.Kind)); order != 0 || a.Kind != Refunds {
		return order
	}
	return cmp.Compare(a.Micros, b.Micros)
}

func byLoadAndOrder(a, b *Entry) int { return cmp.Or(cmp.Compare(a.load, b.load), byOrder(a, b)) }

// byLine is [byEvent] within one load, where an order's different lines may share its event id.
func byLine(a, b *Entry) int {
	if order := cmp.Or(byEvent(a, b), cmp.Compare(a.load, b.load), byOrderID(a, b)); order != 0 || a.order == 0 {
		return order
	}
	return cmp.Compare(a.Value, b.Value)
}

func byRow(a, b *Entry) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Micros, b.Micros), cmp.Compare(a.Value, b.Value))
}

// inFull orders any two entries that differ, so that nothing depends on how they arrived:
// orders before their refunds, earlier loads first, and larger amounts first.
func inFull(a, b *Entry) int {
	return cmp.Or(
		cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.load, b.load), byOrderID(a, b), cmp.Compare(math.Abs(b.Value), math.Abs(a.Value)),
		cmp.Compare(a.Micros, b.Micros), trueFirst(a.cancelled, b.cancelled), cmp.Compare(b.refunded, a.refunded),
		trueFirst(a.valued, b.valued), cmp.Compare(a.id, b.id))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// sortBy compares entries in place, since copies that a key is given pointers to would each be allocated.
func sortBy(entries []Entry, first key) {
	less := func(i, j int) bool {
		if order := first(&entries[i], &entries[j]); order != 0 {
			return order < 0
		}
		return inFull(&entries[i], &entries[j]) < 0
	}
	if len(entries) > 2 {
		sort.Slice(entries, less)
	} else if len(entries) == 2 && less(1, 0) {
		entries[0], entries[1] = entries[1], entries[0]
	}
}

// mergeRuns replaces each set of entries that belong together with what merge keeps of it.
func mergeRuns(entries []Entry, same key, merge func(run []Entry) []Entry) []Entry {
	sortBy(entries, same)
	kept := entries[:0]
	for start := 0; start < len(entries); {
		end := start + 1
		for end < len(entries) && same(&entries[start], &entries[end]) == 0 {
			end++
		}
		kept = append(kept, merge(entries[start:end])...)
		start = end
	}
	return kept
}

// numberIdenticalRows gives an id to each entry that has none: a hash of its row and of its count among such rows of its load.
func numberIdenticalRows(entries []Entry) {
	nameless := 0
	for i := range entries {
		if entries[i].id == 0 && entries[i].order == 0 {
			entries[i], entries[nameless] = entries[nameless], entries[i]
			nameless++
		}
	}
	rows := entries[:nameless]
	sortBy(rows, byRow)
	var count uint64
	for i := range rows {
		if count++; i == 0 || byRow(&rows[i-1], &rows[i]) != 0 || rows[i-1].load != rows[i].load {
			count = 0
		}
		var row [3 * 8]byte
		binary.LittleEndian.PutUint64(row[0:], uint64(rows[i].Micros))
		binary.LittleEndian.PutUint64(row[8:], math.Float64bits(math.Abs(rows[i].Value)))
		binary.LittleEndian.PutUint64(row[16:], count)
		rows[i].id = max(xxhash.Sum64(row[:]), 1)
	}
}

func (e *Entry) update(repeat *Entry) {
	e.refunded, e.cancelled = max(e.refunded, repeat.refunded), e.cancelled || repeat.cancelled
}

// keepOne merges a load's copies of one event. Should they disagree, the earliest time and the largest amount stand.
func keepOne(run []Entry) []Entry {
	if run[0].id == 0 {
		return run
	}
	for _, repeat := range run[1:] {
		run[0].update(&repeat)
		run[0].Micros = min(run[0].Micros, repeat.Micros)
	}
	return run[:1]
}

// sumLines makes one entry of an order, or of one of its refunds. A cancelled
// line is left out, and the order is cancelled only if all its lines are.
func sumLines(run []Entry) []Entry {
	sum := &run[0]
	if sum.order == 0 {
		return run
	}
	for _, line := range run[1:] {
		first := min(sum.Micros, line.Micros)
		switch {
		case sum.cancelled && !line.cancelled:
			*sum = line
		case line.cancelled && !sum.cancelled:
		case sum.total:
			sum.update(&line)
		default:
			sum.foreign = sum.foreign || line.foreign
			sum.Value, sum.refunded, sum.valued = sum.Value+line.Value, sum.refunded+line.refunded, sum.valued || line.valued
		}
		sum.Micros = first
	}
	return run[:1]
}

// keepFirstLoad drops the later loads' copies of an event, if the run is one event, and keeps what they add.
func keepFirstLoad(run []Entry, oneEvent bool) []Entry {
	later := slices.IndexFunc(run, func(e Entry) bool { return e.load != run[0].load })
	if !oneEvent || later < 0 {
		return run
	}
	for _, repeat := range run[later:] {
		run[0].update(&repeat)
		run[0].order = cmp.Or(run[0].order, repeat.order)
		if !run[0].valued {
			run[0].Value, run[0].valued = repeat.Value, repeat.valued
		}
	}
	return run[:later]
}

// net applies an order's cancellation and refunds. Entries without an order id stand each for itself.
func net(run []Entry, dropped *Dropped) []Entry {
	if run[0].order != 0 {
		return netOrder(run, dropped)
	}
	kept := run[:0]
	for i := range run {
		kept = append(kept, netOrder(run[i:i+1], dropped)...)
	}
	return kept
}

func netOrder(run []Entry, dropped *Dropped) []Entry {
	if slices.ContainsFunc(run, func(e Entry) bool { return e.cancelled || e.Kind == Cancels }) {
		dropped.Cancelled += len(run)
		return nil
	}
	order := &run[0]
	if order.Kind != Converts {
		return run
	}
	left, paidBack, atOnce := order.Value, 0.0, 0.0
	for _, refund := range run[1:] {
		left, paidBack = left+refund.Value, paidBack-refund.Value
		if refund.Micros == order.Micros {
			atOnce -= refund.Value
		}
	}
	if whole := slices.IndexFunc(run[1:], func(refund Entry) bool { return !refund.valued }); whole >= 0 && left > 0 {
		run[1+whole].Value, paidBack = -left, paidBack+left
	}
	// Negative lines that outweigh the others make the order a return.
	if atOnce > order.Value+1e-9 {
		order.Kind = Refunds
	}
	// What an export says was refunded may have come as events of its own too.
	order.Value -= max(order.refunded-paidBack, 0)
	return run
}
