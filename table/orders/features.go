package orders

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"seglift/base/parallel"
	"seglift/table"
)

// history is one customer's orders and returns in a period.
type history struct {
	spend         float64
	first, last   int64
	orders, lines int32
}

// noHistory needs no test for a first order, which would wait on memory in every row.
var noHistory = history{first: math.MaxInt64, last: math.MinInt64}

func (h *history) add(e *Entry) {
	h.spend, h.lines = h.spend+e.spend(), h.lines+e.Lines
	if e.isReturn() {
		return
	}
	h.orders, h.first, h.last = h.orders+1, min(h.first, e.Micros), max(h.last, e.Micros)
}

// before reports whether the entry is sure to precede limit: a date with no time, once its day is over.
func (e *Entry) before(limitMicros int64) bool {
	const shortestDay = int64(23 * time.Hour / time.Microsecond) // when the clocks go forward
	if e.DateOnly {
		return e.Micros+shortestDay <= limitMicros
	}
	return e.Micros < limitMicros
}

// Features describes each customer by their orders before asOf: recency_days, orders, spend,
// average_order and tenure_days. The table's report says which rows of the log went into it.
// A log without any amounts gives no spend or average_order.
//
// Without an audience the customers are those who had ordered, in order of first appearance, with
// accepts_marketing if the log states consent. With one they are exactly the audience, and the
// column [table.NeverOrdered] marks those who had not.
func (l *Log) Features(asOf time.Time, audience *table.Strings) *table.Table {
	t := &table.Table{Name: l.Report.File, IDColumn: "customer_id", IDs: l.customers, Report: l.Report.Clone()}
	customerOf := l.customerOf
	if audience != nil {
		t.IDs, customerOf = audience, l.rowsIn(audience)
	}
	histories := l.histories(customerOf, t.Len(), asOf.UnixMicro(), &t.Report)
	t.Columns = featureColumns(histories, asOf.In(cmp.Or(l.zone, time.UTC)))
	if !slices.ContainsFunc(l.Entries, func(e Entry) bool { return !math.IsNaN(e.Value) }) {
		t.Columns = slices.DeleteFunc(t.Columns, func(c *table.Column) bool { return c.Name == "spend" || c.Name == "average_order" })
	}
	if audience != nil {
		t.Columns = append(t.Columns, column(table.NeverOrdered, table.Flag, histories,
			func(h history) float64 { return flag(h.orders == 0) }))
		return t
	}
	if consent := l.latestConsent(); consent != nil {
		t.Columns = append(t.Columns, consent)
	}
	buyers := make([]int32, 0, len(histories))
	for customer, h := range histories {
		if h.orders > 0 {
			buyers = append(buyers, int32(customer))
		} else {
			t.Report.Skip("returned by customers with no order", int(h.lines))
		}
	}
	if len(buyers) == t.Len() {
		return t
	}
	return t.Take(buyers)
}

// rowsIn returns the row of each entry's customer among ids, or -1.
func (l *Log) rowsIn(ids *table.Strings) []int32 {
	rowOf, rows := table.NewIndex(ids).Rows(l.customers), slices.Clone(l.customerOf)
	for entry, customer := range rows {
		if customer >= 0 {
			rows[entry] = rowOf[customer]
		}
	}
	return rows
}

// histories sums each customer's entries before a time, and reports the others.
func (l *Log) histories(customerOf []int32, customers int, beforeMicros int64, report *table.Report) []history {
	histories := make([]history, customers)
	var late, cancelled atomic.Int64
	// Each core takes some of the customers, so that a customer's amounts are always added in the log's order.
	inParallel(customers, max(1, parallel.BlockCount(customers, min(parallel.Cores(), 4))), func(lo, hi int) {
		for customer := lo; customer < hi; customer++ {
			histories[customer] = noHistory
		}
		lateLines, cancelledLines := 0, 0
		for row, customer := range customerOf {
			switch entry := &l.Entries[row]; {
			case int(customer) < lo || int(customer) >= hi:
			case !entry.before(beforeMicros):
				lateLines += int(entry.Lines)
			case entry.Cancelled:
				cancelledLines += int(entry.Lines)
			default:
				histories[customer].add(entry)
			}
		}
		late.Add(int64(lateLines))
		cancelled.Add(int64(cancelledLines))
	})
	outside := 0
	for row, customer := range customerOf {
		if customer < 0 {
			outside += int(l.Entries[row].Lines)
		}
	}
	report.Skip("of customers outside the audience", outside)
	report.Skip("not before the as-of date", int(late.Load()))
	report.Skip("of cancelled orders", int(cancelled.Load()))
	return histories
}

// inParallel is for work that is too brief to be worth cancelling.
func inParallel(n, size int, work func(lo, hi int)) {
	_ = parallel.Blocks(context.Background(), n, size, func(_, lo, hi int) { work(lo, hi) })
}

func featureColumns(histories []history, asOf time.Time) []*table.Column {
	ofBuyers := func(name string, value func(history) float64) *table.Column {
		return column(name, table.Number, histories, func(h history) float64 {
			if h.orders == 0 {
				return math.NaN()
			}
			return value(h)
		})
	}
	// Days count back from the start of the as-of day, so that the hour of an upload does not split a day's customers.
	year, month, day := asOf.Date()
	end := time.Date(year, month, day, 0, 0, 0, 0, time.UTC).UnixMicro()
	daysSince := func(micros int64) float64 {
		return float64(max(end-onTheClock(time.UnixMicro(micros).In(asOf.Location())), 0) / (24 * time.Hour).Microseconds())
	}
	return []*table.Column{
		ofBuyers("recency_days", func(h history) float64 { return daysSince(h.last) }),
		column("orders", table.Number, histories, func(h history) float64 { return float64(h.orders) }),
		column("spend", table.Number, histories, func(h history) float64 { return roundMoney(h.spend) }),
		ofBuyers("average_order", func(h history) float64 { return roundMoney(h.spend / float64(h.orders)) }),
		ofBuyers("tenure_days", func(h history) float64 { return daysSince(h.first) }),
	}
}

// onTheClock returns microseconds by which every day is 24 hours long, also one on which the clocks change.
func onTheClock(t time.Time) int64 {
	_, offset := t.Zone()
	return t.UnixMicro() + int64(offset)*1e6
}

func column[T any](name string, kind table.Kind, rows []T, value func(T) float64) *table.Column {
	c := &table.Column{Name: name, Kind: kind, Numbers: make([]float64, len(rows))}
	inParallel(len(rows), 1<<16, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			c.Numbers[i] = value(rows[i])
		}
	})
	return c
}

// roundMoney drops the noise of adding binary fractions, and keeps more decimals than any currency has.
func roundMoney(amount float64) float64 { return math.Round(amount*1e4) / 1e4 }

// latestConsent returns what each customer last said, also after the as-of date, or nil if nobody said anything.
func (l *Log) latestConsent() *table.Column {
	var latest []*Entry
	for row := range l.Entries {
		entry, customer := &l.Entries[row], l.customerOf[row]
		if entry.Consent == Unstated || customer < 0 {
			continue
		}
		if latest == nil {
			latest = make([]*Entry, l.customers.Len())
		}
		if known := latest[customer]; known == nil || entry.Micros > known.Micros ||
			entry.Micros == known.Micros && entry.Consent == Refused {
			latest[customer] = entry
		}
	}
	if latest == nil {
		return nil
	}
	return column("accepts_marketing", table.Flag, latest, func(e *Entry) float64 {
		if e == nil {
			return math.NaN()
		}
		return flag(e.Consent == Given)
	})
}
