// Package orders turns a shop's order log into what a test needs of it: features to segment
// customers by, and who bought and spent what in a period.
//
// A log may have a row for each order or for each line item. A negative amount is a return, which
// lowers spend and is not an order. A pending order counts and a cancelled one does not.
// Shopify's export is recognised, as are the usual headers; a [Columns] names any others.
package orders

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/tablefile"
)

// maxRows is the longest log that is read, since it is held in memory.
const maxRows = 50_000_000

// Log has an entry for each order, its lines summed, and for each returned line.
type Log struct {
	Entries []Entry
	Report  table.Report
	Columns string // which of the file's were taken for what; it is not stored

	zone *time.Location // the file's, if the user named one; it is not stored

	customers  *table.Strings // in order of first appearance
	customerOf []int32        // each entry's row in customers, or -1 for one who was erased
}

// Entry is one order or return. Logs have millions, so it is kept to 32 bytes.
type Entry struct {
	Micros              int64   // since the Unix epoch
	Value, Refunded     float64 // as in Amount
	Lines               int32   // of the file
	DateOnly, Cancelled bool
	Consent             Consent
}

// Consent is what an order says about marketing to its customer.
type Consent int8

// The values of Consent.
const (
	Unstated Consent = iota
	Given
	Refused
)

func (e *Entry) isReturn() bool { return math.Signbit(e.Value) && !math.IsNaN(e.Value) }

// spend is the entry's value after refunds.
func (e *Entry) spend() float64 {
	if math.IsNaN(e.Value) {
		return 0
	}
	return e.Value - e.Refunded
}

// Read reads an order log. Rows without a customer id, such as guests' orders, are set aside.
func Read(ctx context.Context, f *tablefile.File, m Columns) (*Log, error) {
	layout, err := Recognise(f, m)
	if err != nil {
		return nil, err
	}
	rows, err := f.MostRows(ctx)
	if err != nil {
		return nil, err
	}
	if rows > maxRows {
		return nil, problem.TooLarge.Errorf("%s has more than the limit of %s rows of orders; leave out the oldest", f.Name, human.Count(maxRows))
	}
	r := newReader(f, layout, rows)
	if err := tablefile.Gather(ctx, f, r.fields(), r.read, r.keep); err != nil {
		return nil, err
	}
	switch {
	case r.rows == 0:
		return nil, f.NoRows()
	case r.otherEvents == r.rows:
		return nil, problem.Invalid.Errorf("%s has no purchases in its column %q; if every row is an order, rename that column", f.Name, r.Event.Name)
	case len(r.entries) == 0:
		return nil, problem.Invalid.Errorf("%s has no customer id in column %q of any row; name another customer id column (--id)", f.Name, layout.ID.Name)
	}
	log := &Log{Entries: r.entries, Report: f.Report(r.rows), Columns: layout.String(), zone: f.NamedZone()}
	log.Report.Skip("of events that are not orders", r.otherEvents)
	log.Report.Skip("with no customer id", r.anonymous)
	log.warnOfAmounts(r)
	var laterLines [][]line
	if log.customers, log.customerOf, laterLines, err = r.groups.resolve(ctx); err != nil {
		return nil, err
	}
	log.sumLines(layout, laterLines)
	log.dropGuests()
	log.compact()
	return log, nil
}

// compact drops the entries that were left with no lines.
func (l *Log) compact() {
	kept := slices.IndexFunc(l.Entries, func(e Entry) bool { return e.Lines == 0 })
	if kept < 0 {
		return
	}
	for row := kept; row < len(l.Entries); row++ {
		if l.Entries[row].Lines > 0 {
			l.Entries[kept], l.customerOf[kept] = l.Entries[row], l.customerOf[row]
			kept++
		}
	}
	l.Entries, l.customerOf = l.Entries[:kept], l.customerOf[:kept]
}

func (l *Log) warnf(code, format string, args ...any) {
	l.Report.Warnings = append(l.Report.Warnings, problem.Warningf(code, format, args...))
}

func (l *Log) warnOfAmounts(r *reader) {
	file := l.Report.File
	if len(r.currencies) > 1 {
		l.warnf("mixed_currencies", "%s has amounts in %s, which were added up as they are. Convert them to one currency.", file, strings.Join(r.currencies, ", "))
	}
	switch {
	case !r.HasAmounts():
		l.warnf("no_amounts", "%s has no column with a usual name for amounts, so spend is left out. If it has amounts, name the value column (--value), or the quantity and price columns (--quantity, --price).", file)
	case r.unpriced > 0:
		l.warnf("missing_amounts", "%s has no amount in %s, where nothing is added to spend. Fill them in if they were paid for.", file, human.Quantity(r.unpriced, "row"))
	}
	if r.Order == nil && r.Quantity != nil {
		l.warnf("no_order_ids", "%s has no column of order ids, so each line counts as an order. If it has one, name the order id column (--order).", file)
	}
}
