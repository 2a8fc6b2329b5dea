package event

import (
	"cmp"
	"math"
	"sort"
)

// key orders entries, and returns 0 for those that belong together.
type key func(a, b *Entry) int

func byLoad(a, b *Entry) int { return cmp.Compare(a.load, b.load) }

// byAccount keeps a file's rows that name an order apart from those that only have its event id.
func byAccount(a, b *Entry) int { return cmp.Or(byLoad(a, b), cmp.Compare(a.route, b.route)) }

func byOrderID(a, b *Entry) int { return cmp.Compare(a.order, b.order) }

func byEvent(a, b *Entry) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.Kind, b.Kind)) }

// byOrder tells an order from each of its refunds.
func byOrder(a, b *Entry) int {
	order := cmp.Or(byOrderID(a, b), cmp.Compare(a.Kind, b.Kind))
	if order != 0 || a.Kind != Refunds {
		return order
	}
	return cmp.Compare(a.Micros, b.Micros)
}

// byLine is [byEvent] within one load, where an order's different lines may share its event id.
func byLine(a, b *Entry) int {
	order := cmp.Or(byEvent(a, b), byLoad(a, b), byOrderID(a, b))
	if order != 0 || a.order == 0 {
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
	order := cmp.Or(cmp.Compare(a.Kind, b.Kind), byLoad(a, b), byOrderID(a, b), cmp.Compare(math.Abs(b.Value), math.Abs(a.Value)))
	if order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(a.Micros, b.Micros), cmp.Compare(b.standing, a.standing), cmp.Compare(b.refunded, a.refunded),
		trueFirst(a.valued, b.valued), trueFirst(a.total, b.total), trueFirst(a.foreign, b.foreign),
		trueFirst(a.negativeLine, b.negativeLine), cmp.Compare(a.id, b.id), cmp.Compare(a.route, b.route), cmp.Compare(a.traits, b.traits))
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

// eachRun sorts entries, and visits each set of those that belong together. Each set comes sorted by [inFull].
func eachRun(entries []Entry, same key, visit func(run []Entry)) {
	sortBy(entries, same)
	for start := 0; start < len(entries); {
		end := start + 1
		for end < len(entries) && same(&entries[start], &entries[end]) == 0 {
			end++
		}
		visit(entries[start:end])
		start = end
	}
}

// mergeRuns replaces each of those sets with what merge keeps of it.
func mergeRuns(entries []Entry, same key, merge func(run []Entry) []Entry) []Entry {
	kept := entries[:0]
	eachRun(entries, same, func(run []Entry) { kept = append(kept, merge(run)...) })
	return kept
}
