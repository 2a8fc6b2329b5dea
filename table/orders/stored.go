package orders

import (
	"math"

	"seglift/table"
)

// storedColumns says how each part of an Entry is kept as a column of numbers.
// Databases hold these names, so they must not change.
var storedColumns = []struct {
	name string
	kind table.Kind
	get  func(Entry) float64
	set  func(*Entry, float64)
}{
	{"time", table.Date, func(e Entry) float64 { return float64(e.Micros) / 1e6 },
		func(e *Entry, v float64) { e.Micros = int64(math.Round(v * 1e6)) }},
	{"value", table.Number, func(e Entry) float64 { return e.Value }, func(e *Entry, v float64) { e.Value = v }},
	{"refunded", table.Number, func(e Entry) float64 { return e.Refunded }, func(e *Entry, v float64) { e.Refunded = v }},
	{"cancelled", table.Flag, func(e Entry) float64 { return flag(e.Cancelled) }, func(e *Entry, v float64) { e.Cancelled = v == 1 }},
	{"date_only", table.Flag, func(e Entry) float64 { return flag(e.DateOnly) }, func(e *Entry, v float64) { e.DateOnly = v == 1 }},
	{"lines", table.Number, func(e Entry) float64 { return float64(e.Lines) }, func(e *Entry, v float64) { e.Lines = int32(v) }},
	{"consent", table.Number, func(e Entry) float64 { return float64(e.Consent) }, func(e *Entry, v float64) { e.Consent = Consent(v) }},
}

func flag(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// Table returns the log as a table, in which ids repeat, so that it can be stored and erased from like any other.
func (l *Log) Table() *table.Table {
	t := &table.Table{Name: l.Report.File, IDColumn: "customer_id", IDs: l.customers.Take(l.customerOf), Report: l.Report}
	for _, stored := range storedColumns {
		t.Columns = append(t.Columns, column(stored.name, stored.kind, l.Entries, stored.get))
	}
	return t
}

// FromTable undoes [Log.Table].
func FromTable(t *table.Table) (*Log, error) {
	l := &Log{Entries: make([]Entry, t.Len()), Report: t.Report}
	l.customerOf, l.customers = table.Distinct(t.IDs)
	for _, stored := range storedColumns {
		c, err := t.Require(stored.name)
		if err != nil {
			return nil, err
		}
		for row, value := range c.Numbers {
			if l.customerOf[row] >= 0 {
				stored.set(&l.Entries[row], value)
			}
		}
	}
	return l, nil
}
