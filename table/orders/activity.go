package orders

import (
	"time"

	"seglift/table"
)

// Activity says of each of ids whether they ordered in [from, to), and what they spent in it.
// It gives pre-period covariates; and, for the customers of [Log.Features] as of from, a baseline.
func (l *Log) Activity(ids *table.Strings, from, to time.Time) (converted []bool, spend []float64) {
	converted, spend = make([]bool, ids.Len()), make([]float64, ids.Len())
	for row, customer := range l.rowsIn(ids) {
		if entry := &l.Entries[row]; customer >= 0 && !entry.Cancelled && !entry.before(from.UnixMicro()) && entry.before(to.UnixMicro()) {
			converted[customer] = converted[customer] || !entry.isReturn()
			spend[customer] += entry.spend()
		}
	}
	return converted, spend
}

// Span returns the times of the log's first and last entries.
func (l *Log) Span() (first, last time.Time) {
	all := noHistory
	for row, entry := range l.Entries {
		if l.customerOf[row] >= 0 {
			all.add(&Entry{Micros: entry.Micros})
		}
	}
	if all.orders == 0 {
		return first, last
	}
	return time.UnixMicro(all.first).UTC(), time.UnixMicro(all.last).UTC()
}

// CoversUntil returns the last instant that the log tells of. A date with no time tells of its whole day.
func (l *Log) CoversUntil() time.Time {
	const day = int64(24 * time.Hour / time.Microsecond)
	var last int64
	for _, entry := range l.Entries {
		if entry.DateOnly {
			entry.Micros += day - 1
		}
		last = max(last, entry.Micros)
	}
	return time.UnixMicro(last).UTC()
}

// OrderCount returns how many entries are orders that were not cancelled, rather than returns.
func (l *Log) OrderCount() (n int) {
	for _, entry := range l.Entries {
		if !entry.Cancelled && !entry.isReturn() {
			n++
		}
	}
	return n
}
