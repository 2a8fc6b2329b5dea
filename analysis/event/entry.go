package event

import (
	"math"

	"github.com/cespare/xxhash/v2"
)

// Entry is a conversion, a refund or a cancellation, reduced to what [Settle] needs.
type Entry struct {
	Micros int64 // an instant
	// Value is what the entry adds to revenue.
	Value float64
	// Customer is the caller's own number for the customer.
	Customer int32
	Kind     EntryKind

	cancelled, valued, total bool
	refunded                 float64
	// id and order are hashes, and 0 when there is none. They need to differ only within one customer's events.
	id, order uint64
	load      int64

	// newest is [Event.Newest] in seconds, which keeps an entry within one cache line.
	newest  uint32
	route   Route
	foreign bool
}

// EntryKind says what an entry does to its customer's outcome.
type EntryKind uint8

const (
	Converts EntryKind = iota
	Refunds
	Cancels
)

// Entry returns an event as an entry of the given kind, at the instant that it was resolved to, and in the
// plan's currency at the rate that [Rates.Between] gave for its label. A conversion with a negative value becomes a refund.
func (b *Batch) Entry(i int, customer int32, kind EntryKind, micros int64, rate Rate) Entry {
	label := &b.labels[b.codes[i]]
	e := Entry{
		Micros: micros, Customer: customer, Kind: kind, cancelled: label.Cancelled, total: label.Total, refunded: b.refunded[i],
		id: hashOf(b.eventIDs.At(i)), order: hashOf(b.orderIDs.At(i)), load: b.loads[i],
		newest: uint32(min(label.Newest/1e6, math.MaxUint32)), route: label.Route,
	}
	if e.valued = !math.IsNaN(b.values[i]); e.valued {
		e.Value = b.values[i]
	}
	if e.Value < 0 && kind == Converts {
		e.Kind = Refunds
	}
	if e.Kind == Refunds {
		e.Value = -math.Abs(e.Value)
	}
	e.foreign = rate == NoRate && (e.Value != 0 || e.refunded != 0)
	e.Value, e.refunded = e.Value*float64(rate), e.refunded*float64(rate)
	return e
}

// Foreign reports whether the entry lacks an amount that was in a currency with no rate. Ask it of what [Settle]
// returns: an order that a later file restates in the plan's currency is foreign no more.
func (e *Entry) Foreign() bool { return e.foreign }

// Valued reports whether the event came with a value.
func (e *Entry) Valued() bool { return e.valued }

func hashOf(id string) uint64 {
	if id == "" {
		return 0
	}
	return max(xxhash.Sum64String(id), 1)
}
