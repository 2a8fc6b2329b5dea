// Package event holds what customers did and were sent, as it arrived.
//
// A [Batch] keeps events raw: names as the source wrote them, order lines unsummed, repeats
// included, and times without an offset unresolved. So storing events is a blind append that
// serves every test. Their meaning is settled when a test is read: a [Mapping] names them,
// the plan's zone places them in time, and [Settle] decides what is a repeat.
package event

import (
	"math"
	"time"

	"seglift/design"
	"seglift/table/notation"
	"seglift/table/orders/refund"
)

// Event is one row of a log.
type Event struct {
	// Customer is the customer's id or, where the source gives none, their address. It is never empty.
	Customer string
	// Email is a second key for the customer: the address that the source gives beside the id. It may be empty.
	Email string
	// Name is empty for the plan's own conversion event.
	Name string
	Time Time
	// Value is [NoValue] if there is none. A negative one is a refund.
	Value float64
	// Currency is that of Value and Refunded, as [vocabulary.Currency] gives it. If it is empty, they are in the plan's.
	Currency         string
	EventID, OrderID string
	// Total says that Value is the whole order's, so that rows which repeat it are not lines to be summed.
	Total bool
	// Unpriced says that there is no Value because some of the listed products have no price. Such a refund is not of the whole order.
	Unpriced bool
	// Campaign and Experiment say what a [Sent] event sent, and for which test.
	Campaign, Experiment string
	// Refunded is what an export says has been paid back of this order, at no date of its own.
	Refunded    float64
	RefundBasis refund.Basis
	Cancelled   bool
	// Unpaid says that the order is Cancelled only because its payment failed, which a newer export can correct.
	Unpaid bool
	// Load is the same for all events of one file or request, unique to it, and higher for
	// a later one: the time of arrival in nanoseconds will do. See [Settle].
	Load int64
	// Route says how the event came.
	Route Route
	// Newest is the time, in microseconds, of the newest order in the event's file. Like Load, it describes
	// the load and not the row. It is 0 for a call, and where no other load can be compared with the file.
	Newest int64
}

// Route is the way by which an event came. Its values are stored, so they never change.
type Route uint8

const (
	ViaCall Route = iota // a request to the API, which tells of something new
	ViaFile              // an export, which restates the orders that it lists
	// ViaUnknown marks the events of a version 1 chunk, which does not say. Among those, an order's first load stands.
	ViaUnknown
)

// Sent is the name of the send log's events.
const Sent = design.SentEvent

// NoValue returns the Value of an event that has none.
func NoValue() float64 { return math.NaN() }

// Time is a time as it was written.
type Time struct {
	Micros int64 // since the Unix epoch; for [Local] and [Date], as if the clock were UTC's
	Kind   TimeKind
}

// TimeKind says how much of a time was written. Its values are stored, so they never change.
type TimeKind uint8

const (
	Instant TimeKind = iota
	Local            // no offset: it is in the plan's zone
	Date             // no time of day
	Undated          // no time at all, as in a list of recipients
)

// At returns an instant.
func At(t time.Time) Time { return Time{Micros: t.UnixMicro()} }

// ParseTime reads a date or a time in any usual spelling that has only one meaning.
func ParseTime(text string) (Time, error) {
	t, err := notation.ParseTime(text, time.UTC)
	return TimeOf(t, nil), err
}

// TimeOf converts a cell of a file whose zone the user named, or with nil, did not.
func TimeOf(t notation.Time, named *time.Location) Time {
	switch {
	case t.DateOnly && named != nil:
		year, month, day := t.Time().Add(12 * time.Hour).In(named).Date() // noon, since some zones skip midnight
		return Time{time.Date(year, month, day, 0, 0, 0, 0, time.UTC).UnixMicro(), Date}
	case t.DateOnly:
		return Time{t.Micros, Date}
	case t.NoOffset && named == nil:
		return Time{t.Micros, Local}
	default:
		return Time{t.Micros, Instant}
	}
}

// In returns the instant in microseconds, given the plan's zone. A date stands for its last instant.
func (t Time) In(zone *time.Location) int64 {
	const day = 24 * int64(time.Hour/time.Microsecond)
	switch t.Kind {
	case Local:
		return inZone(t.Micros, zone)
	case Date:
		return inZone(t.Micros+day-1, zone)
	default:
		return t.Micros
	}
}

func inZone(clock int64, zone *time.Location) int64 {
	if zone == time.UTC {
		return clock
	}
	return notation.WhenClocksShow(time.UnixMicro(clock).UTC(), zone).UnixMicro()
}

// Span bounds some times, both ends included, in the microseconds of [Time].
type Span struct{ From, To int64 }

// AllTime returns the span that holds every time.
func AllTime() Span { return Span{math.MinInt64, math.MaxInt64} }

// noTime is the span of no events, which any time extends.
var noTime = Span{math.MaxInt64, math.MinInt64}

// Contains reports whether a time lies in the span. An undated event lies in every one.
func (s Span) Contains(t Time) bool {
	return t.Kind == Undated || s.From <= t.Micros && t.Micros <= s.To
}

// Overlaps reports whether two spans share a time.
func (s Span) Overlaps(other Span) bool { return s.From <= other.To && other.From <= s.To }

func (s Span) with(t Time) Span {
	if t.Kind == Undated {
		return AllTime()
	}
	return Span{min(s.From, t.Micros), max(s.To, t.Micros)}
}
