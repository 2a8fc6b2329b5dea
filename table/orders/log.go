// Package orders reads logs of orders and events. [Gather] gives their rows to whoever counts them,
// and [Read] turns a shop's order log into features to segment
// customers by, and who bought and spent what in a period.
//
// A log may have a row for each order or for each line item. A negative amount is a return, which
// lowers spend and is not an order. A pending order counts and a cancelled one does not.
// Shopify's export is recognised, as are the usual headers; [Columns] names any others.
package orders

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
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
	Value, Refunded     float64 // as in Line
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

// spend is the entry's value after refunds, which take back no more than it.
func (e *Entry) spend() float64 {
	if math.IsNaN(e.Value) {
		return 0
	}
	return e.Value - min(e.Refunded, max(e.Value, 0))
}

// Read reads an order log. A row without a customer id is set aside, unless its address has ordered under one.
func Read(ctx context.Context, f *tablefile.File, c Columns) (*Log, error) {
	r, err := readLines(ctx, f, c)
	if err != nil {
		return nil, err
	}
	if err := r.check(); err != nil {
		return nil, err
	}
	log := &Log{Entries: r.entries, Report: r.report, Columns: r.String(), zone: f.NamedZone()}
	log.Report.Skip("of events that are not orders", r.otherEvents)
	log.Report.Skip("with no customer id", r.anonymous)
	log.Report.Skip("that repeat another", r.repeats)
	customers, customerOf, laterLines, err := r.groups.resolve(ctx)
	if err != nil {
		return nil, err
	}
	log.customers, log.customerOf = customers, customerOf
	log.warn(r, slices.ContainsFunc(laterLines, func(lines []line) bool { return len(lines) > 0 }))
	if r.refunded != nil && !r.totals {
		for _, lines := range laterLines {
			log.gatherRefunds(lines, r.RefundBasis)
		}
	}
	log.sumLines(laterLines, r.totals)
	log.dropGuests()
	log.compact()
	return log, nil
}

func readLines(ctx context.Context, f *tablefile.File, c Columns) (*reader, error) {
	rates := map[string]float64{}
	for text := range strings.FieldsFuncSeq(c.Rates, func(r rune) bool { return r == ',' }) {
		from, rate, err := vocabulary.ParseRate(text)
		if err != nil {
			return nil, err
		}
		rates[from] = rate
	}
	layout, err := Recognise(f, c)
	if err != nil {
		return nil, err
	}
	rows, err := f.MostRows(ctx)
	if err != nil {
		return nil, err
	}
	if rows > maxRows {
		return nil, problem.TooLarge.Errorf("%s has more than the limit of %s rows of orders; leave out the oldest",
			f.Name, human.Count(maxRows))
	}
	r := newReader(layout, rates)
	if err := r.gather(ctx, rows); err != nil || len(r.guests) == 0 {
		return r, err
	}
	r.accounts, err = r.findAccounts(ctx)
	if err != nil || len(r.accounts) == 0 {
		return r, err
	}
	return r, r.gather(ctx, rows)
}

// check refuses a log from which no table of customers can be made.
func (r *reader) check() error {
	switch file := r.file.Name; {
	case r.otherEvents == r.report.Read:
		return problem.Invalid.Errorf("%s has no purchases in its column %s; if every row is an order, set the %s to %s",
			file, cmp.Or(r.Event, r.activity), problem.Setting("event_column"), None)
	case len(r.entries) == 0:
		return r.NoCustomers()
	case !oneCurrency(slices.Collect(maps.Keys(r.currencies))):
		return problem.Invalid.Errorf("%s has amounts in %s, which cannot be added up; choose a converted column as the %s, "+
			"or give a %s for all but one of them, as in JPY=0.0067, or if they are converted already, set the %s to %s",
			file, commonest(r.currencies), problem.Setting("value_column"), problem.Setting("rate"),
			problem.Setting("currency_column"), None)
	}
	return nil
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

// warn tells of what the log lacks. With merged, some orders have several lines.
func (l *Log) warn(r *reader, merged bool) {
	file := l.Report.File
	switch {
	case !r.HasAmounts():
		l.warnf("no_amounts", "%s has no column with a usual name for amounts, so spend is left out. If it has amounts, "+
			"name the %s, or the %s and the %s.",
			file, problem.Setting("value_column"), problem.Setting("quantity_column"), problem.Setting("price_column"))
	case r.unpriced > 0:
		l.warnf("missing_amounts", "%s has no amount in %s, where nothing is added to spend. Fill them in if they were paid for.",
			file, human.Quantity(r.unpriced, "row"))
	}
	if r.byTime && merged {
		l.warnf("no_order_ids", "%s lists items and no order ids, so a customer's items with the same time count as one order. "+
			"If it has ids, name the %s.",
			file, problem.Setting("order_column"))
	}
}
