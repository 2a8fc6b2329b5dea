package event

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// This file finds what [Settle] may get wrong when loads share no order ids. It changes no count, since only the user knows the truth.

// Mix tells whether some entries can be in doubt at all. The zero value has seen none.
type Mix struct {
	load                       int64
	begun, severalLoads, filed bool
}

// Add takes in an entry as it arrived.
func (m *Mix) Add(e *Entry) {
	m.severalLoads = m.severalLoads || m.begun && e.load != m.load
	m.load, m.begun, m.filed = e.load, true, m.filed || e.is(filed)
}

// Doubtful reports whether there are several loads, with a file among them.
func (m *Mix) Doubtful() bool { return m.severalLoads && m.filed }

// Disputes tells of each of a customer's events to which a later file gives another amount in vain, since a repeated event id
// changes nothing. It takes the entries as they arrived, and reorders them.
func Disputes(entries []Entry, each func(micros int64, difference float64)) {
	var restated map[uint64]bool
	eachRun(entries, byEvent, func(copies []Entry) {
		first := slices.IndexFunc(copies, func(e Entry) bool { return e.valued && !e.foreign })
		if first < 0 || copies[first].id == 0 {
			return
		}
		stands, difference := &copies[first], 0.0
		for i := first + 1; i < len(copies); i++ {
			e := &copies[i] // of a load's copies, the first is the largest and stands for the others
			if e.load != copies[i-1].load && e.is(filed) && e.valued && !e.foreign {
				difference = max(difference, math.Abs(e.Value-stands.Value))
			}
		}
		if difference <= roundingOf(stands.Value) {
			return
		}
		if restated == nil {
			restated = restatedOrders(entries)
		}
		if !slices.ContainsFunc(copies, func(e Entry) bool { return restated[e.name()] }) {
			each(stands.Micros, difference)
		}
	})
}

// roundingOf is how far two writings of one amount may differ: one is rounded to the cent, or was kept in single precision.
func roundingOf(amount float64) float64 { return 0.005 + 1e-7*math.Abs(amount) }

// restatedOrders returns those whose amount a file gives under their order id.
func restatedOrders(entries []Entry) map[uint64]bool {
	orders := map[uint64]bool{}
	for i := range entries {
		if e := &entries[i]; e.route == ViaFile && e.valued {
			orders[e.order] = true
		}
	}
	return orders
}

// Source is a set of orders that are surely distinct: those of one file, or of all calls, that have the same kind of id.
// Two sources may have one order under different ids, as a shop's export and its tracking often do.
type Source struct {
	ids  traits
	file int64
}

// Source returns that of an entry.
func (e *Entry) Source() Source {
	source := Source{ids: e.traits & (filed | noIDs | eventIDOnly)}
	if e.is(filed) {
		source.file = e.load
	}
	return source
}

// DifferByID reports whether settled entries all have ids of one kind, which say that they are different orders.
func DifferByID(entries []Entry) bool {
	return !slices.ContainsFunc(entries, func(e Entry) bool { return e.is(noIDs) || e.is(eventIDOnly) != entries[0].is(eventIDOnly) })
}

// Twins takes what [Settle] left of one customer's day, which it reorders, and returns the entries that
// look like another source's: they have the same minute or the same amount, or one of them has no time of day.
// One such pair may be two orders. Most of a source's day cannot be.
func Twins(day []Entry) (twins []Entry) {
	mark := func(alike []Entry) {
		if clash(alike) {
			for i := range alike {
				alike[i].traits |= twin
			}
		}
	}
	eachRun(day, byKind, func(run []Entry) {
		if slices.ContainsFunc(run, func(e Entry) bool { return e.is(dateOnly) || !e.valued }) {
			mark(run)
			return
		}
		eachRun(run, byMinute, mark)
		eachRun(run, byAmount, mark)
	})
	for _, e := range day {
		if e.is(twin) {
			twins = append(twins, e)
		}
	}
	return twins
}

// clash reports whether entries come from several sources and several loads, with a file among them.
func clash(entries []Entry) bool {
	var sources, loads, file bool
	for i := range entries {
		e := &entries[i]
		sources, loads, file = sources || e.Source() != entries[0].Source(), loads || e.load != entries[0].load, file || e.is(filed)
	}
	return sources && loads && file
}

func byKind(a, b *Entry) int { return cmp.Compare(a.Kind, b.Kind) }

func byAmount(a, b *Entry) int { return cmp.Compare(a.Value, b.Value) }

func byMinute(a, b *Entry) int {
	const minute = int64(time.Minute / time.Microsecond)
	return cmp.Compare(a.Micros/minute, b.Micros/minute)
}
