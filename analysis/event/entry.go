package event

import (
	"math"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Entry is a conversion, a refund or a cancellation, reduced to what [Settle] needs. It fills one cache line.
type Entry struct {
	Micros int64 // an instant
	// Value is what the entry adds to revenue.
	Value float64
	// Customer is the caller's own number for the customer.
	Customer int32
	Kind     EntryKind

	standing      standing
	valued, total bool
	refunded      float64
	// id and order are hashes, and 0 when there is none. They need to differ only within one customer's events.
	id, order uint64

	load   int64
	newest uint32 // [Event.Newest], in seconds
	// route is ViaFile only for a row with an order id: a file restates orders, and not events.
	route   Route
	foreign bool
	// negativeLine marks a refund that came as a conversion with a negative value, such as an order's discount.
	negativeLine bool
	traits       traits
}

// traits are a set of facts about how an entry came. They share the last byte of its cache line.
type traits uint8

const (
	filed traits = 1 << iota // a row of a file, with or without an order id
	eventIDOnly
	noIDs
	dateOnly
	unpriced // see [Event.Unpriced]
	twin     // set by [Twins]
)

// basisShift leaves the two highest bits of the traits to a [refund.Basis].
const basisShift = 6

func (e *Entry) is(t traits) bool { return e.traits&t != 0 }

func traitIf(holds bool, t traits) traits {
	if holds {
		return t
	}
	return 0
}

// EntryKind says what an entry does to its customer's outcome.
type EntryKind uint8

const (
	Converts EntryKind = iota
	Refunds
	Cancels
)

// standing says whether an order counts. A higher one is harder to undo.
type standing uint8

const (
	counted standing = iota
	unpaid           // until a newer export says otherwise
	cancelled
)

// Entry returns an event as an entry of the given kind, at the instant that it was resolved to, and in the
// plan's currency at the rate that [Rates.Between] gave for its label. A conversion with a negative value becomes a refund.
func (b *Batch) Entry(i int, customer int32, kind EntryKind, micros int64, rate Rate) Entry {
	label := &b.labels[b.codes[i]]
	e := Entry{
		Micros: micros, Customer: customer, Kind: kind, total: label.Total, refunded: b.refunded[i],
		id: hashOf(b.eventIDs.At(i)), order: hashOf(b.orderIDs.At(i)),
		load: b.loads[i], newest: uint32(min(label.Newest/1e6, math.MaxUint32)), route: label.Route,
	}
	switch {
	case kind == Cancels || label.Cancelled && !label.Unpaid:
		e.standing = cancelled
	case label.Cancelled:
		e.standing = unpaid
	}
	e.traits = traitIf(e.route == ViaFile, filed) | traitIf(label.TimeKind == Date, dateOnly) | traitIf(label.Unpriced, unpriced)
	e.traits |= traits(label.RefundBasis) << basisShift
	if e.order == 0 {
		e.traits |= traitIf(e.id != 0, eventIDOnly) | traitIf(e.id == 0, noIDs)
		if e.route == ViaFile {
			e.route = ViaCall
		}
	}
	if !math.IsNaN(b.values[i]) {
		e.Value, e.valued = b.values[i], true
	}
	if e.Value < 0 && kind == Converts {
		e.Kind, e.negativeLine = Refunds, true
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

// Unpriced reports whether the entry is a refund of some of an order's products, whose amount no load gives.
// Ask it of what [Settle] returns.
func (e *Entry) Unpriced() bool { return e.is(unpriced) && e.Kind == Refunds && !e.valued }

// hashOf is the same for an event id and an order id that are written alike.
func hashOf(id string) uint64 {
	if id == "" {
		return 0
	}
	return max(xxhash.Sum64String(strings.TrimPrefix(id, "#")), 1)
}
