package event

import (
	"encoding/binary"
	"math"

	"github.com/cespare/xxhash/v2"
)

// Dropped counts the entries that [Settle] did not use.
type Dropped struct{ Repeats, Cancelled int }

// Settle is the one rule for repeats, whatever route the events came by. It takes one customer's entries,
// which it overwrites, and returns their conversions and refunds. The order in which they come does not matter.
//
//  1. A repeated event id changes nothing. A row with no ids is known by its time, its value and its count
//     among identical rows of its load.
//  2. An event without an order id is the whole of the order that has its event id.
//  3. Each load gives an account of an order, by summing its lines. Calls with different event ids give one between them.
//  4. The most trusted account gives the amount, and the first one the time. Any of them can refund or cancel.
//  5. Refunds take back no more than their order counted. A cancelled order counts for nothing, and neither do its refunds.
//
// Each of an order's refunds is known by its time, and goes through steps 3 and 4 as the order does.
func Settle(entries []Entry, dropped *Dropped) []Entry {
	if len(entries) == 1 {
		return net(entries, dropped)
	}
	numberIdenticalRows(entries)
	before := len(entries)
	entries = mergeRuns(entries, byEvent, dropRepeatedEvents)
	dropped.Repeats += before - len(entries)

	entries = mergeRuns(entries, byOrder, func(run []Entry) []Entry { return reconcile(run, dropped) })
	return mergeRuns(entries, byOrderID, func(run []Entry) []Entry { return net(run, dropped) })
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
		count++
		if i == 0 || byRow(&rows[i-1], &rows[i]) != 0 || rows[i-1].load != rows[i].load {
			count = 0
		}
		var row [3*8 + 1]byte
		binary.LittleEndian.PutUint64(row[0:], uint64(rows[i].Micros))
		binary.LittleEndian.PutUint64(row[8:], math.Float64bits(math.Abs(rows[i].Value)))
		binary.LittleEndian.PutUint64(row[16:], count)
		row[24] = byte(rows[i].Kind)
		rows[i].id = max(xxhash.Sum64(row[:]), 1)
	}
}

// dropRepeatedEvents takes the entries that have one event id, and leaves each that it keeps with an order id.
func dropRepeatedEvents(run []Entry) []Entry {
	if run[0].id == 0 {
		return run
	}
	order := orderOf(run)
	if len(run) > 1 {
		run = mergeRuns(run, byLine, keepOne)
		keepFirstTime(run)
		run = keepFirstLoad(run)
	}
	for i := range run {
		if run[i].order == 0 {
			run[i].order, run[i].total = order, true
		}
	}
	return run
}

// orderOf returns the order to which an event belongs: the one that its copies name, or else the one that has its event id.
func orderOf(copies []Entry) uint64 {
	var named uint64
	for i := range copies {
		switch order := copies[i].order; {
		case named == 0:
			named = order
		case order != 0 && order != named:
			return ownOrder(&copies[0])
		}
	}
	if named == 0 {
		return ownOrder(&copies[0])
	}
	return named
}

func ownOrder(e *Entry) uint64 {
	if e.Kind == Cancels {
		return 0 // it must name the order that it cancels
	}
	return e.id
}

// keepOne merges a load's copies of one event. Should they disagree, the earliest time and the largest amount stand.
func keepOne(copies []Entry) []Entry {
	kept := &copies[0]
	for i := range copies {
		repeat := &copies[i]
		foreign := kept.foreign || repeat.foreign
		kept.absorb(repeat)
		kept.Micros, kept.foreign = min(kept.Micros, repeat.Micros), foreign
		kept.total, kept.negativeLine = kept.total || repeat.total, kept.negativeLine || repeat.negativeLine
	}
	return copies[:1]
}

// keepFirstTime gives an event's copies, which come sorted by load, the time of the first. A refund is known
// by its time, which a file may write more coarsely than a call did. Lines that share an event id keep their own.
func keepFirstTime(copies []Entry) {
	for i := 1; i < len(copies); i++ {
		if copies[i].load == copies[i-1].load {
			return
		}
	}
	for i := range copies {
		copies[i].Micros = copies[0].Micros
	}
}

// keepFirstLoad drops the later loads' copies of an event, which come sorted by load.
// Rows that may come from a file and name their order are left to [reconcile].
func keepFirstLoad(copies []Entry) []Entry {
	kept := copies[:0]
	var first *Entry
	lines := 0 // of the first load
	for _, e := range copies {
		switch {
		case e.route == ViaFile:
			kept = append(kept, e)
		case first == nil || e.load == first.load:
			kept = append(kept, e)
			first, lines = &kept[len(kept)-1], lines+1
		case e.route == ViaUnknown && e.order != 0 && e.order == first.order:
			kept = append(kept, e)
		case lines == 1:
			first.absorb(&e)
		}
	}
	return kept
}

// absorb keeps what a repeat adds: a refund, a cancellation, or the value that was lacking.
func (e *Entry) absorb(repeat *Entry) {
	e.refunded, e.standing = max(e.refunded, repeat.refunded), max(e.standing, repeat.standing)
	if !e.valued {
		e.Value, e.valued, e.foreign = repeat.Value, repeat.valued, repeat.foreign
	}
}
