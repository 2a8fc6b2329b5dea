package event

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"
	"unsafe"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/notation"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

// Source is what a file does not say about its events.
type Source struct {
	Columns orders.Columns
	Load    int64
	// Alone promises that no other load is counted with this file, which spares the search for its [Event.Newest].
	Alone bool
	// Now, if not zero, keeps rows that are dated in the future from being the file's [Event.Newest].
	Now time.Time
	// Name is given to the rows that have none, and Experiment to the rows that name no test.
	Name, Experiment string
	// Horizon, if not zero, sets aside the rows that are dated after it.
	Horizon time.Time
	// Reach, if not nil, is asked now and then for the span of times that the caller needs.
	// Rows outside it are not read further: Beyond is told of their number and their latest time.
	Reach  func() Span
	Beyond func(rows int, latest Time)
}

// counts tells of a file's rows, and of those that give no event.
type counts struct{ rows, nameless, lineItems, future int }

// Read reads a log of events or of orders. It calls each with batches that are valid only during the call,
// several at a time and in no order. Unless the file was opened with a time zone, times without an offset stay [Local].
func Read(ctx context.Context, f *tablefile.File, s Source, each func(*Batch) error) (table.Report, error) {
	r, err := newReader(f, s)
	if err != nil {
		return table.Report{}, err
	}
	if r.newest, err = r.newestOrder(ctx, f); err != nil {
		return table.Report{}, err
	}
	var total counts
	read := func(block *tablefile.Block, p *part) error {
		if err := r.fill(p, block); err != nil || p.batch.Len() == 0 {
			return err
		}
		return each(&p.batch)
	}
	err = tablefile.Gather(ctx, f, r.fields(), read, func(p *part, _ float64) error {
		total = counts{total.rows + p.rows, total.nameless + p.nameless, total.lineItems + p.lineItems, total.future + p.future}
		return nil
	})
	if err != nil {
		return table.Report{}, err
	}
	if total.rows == 0 {
		return table.Report{}, f.NoRows()
	}
	if total.nameless+total.lineItems == total.rows {
		return table.Report{}, problem.Invalid.Errorf("%s has no customer ids in its column %q; choose the column that has them", f.Name, r.ID.Name)
	}
	report := f.Report(total.rows)
	report.Skip("with no customer id", total.nameless)
	report.Skip("that only list further items of an order", total.lineItems)
	report.Skip("dated in the future", total.future)
	return report, nil
}

// reader knows where a file keeps what: the columns of an order log, and those that only events have.
type reader struct {
	Source
	*orders.Layout
	zone                                *time.Location
	totals                              bool
	newest                              int64
	name, campaign, experiment, eventID *tablefile.Field // nil if absent
	// kind is a column that may name events, or may only tell kinds of order apart.
	kind *tablefile.Field
}

func newReader(f *tablefile.File, s Source) (*reader, error) {
	layout, err := orders.Recognise(f, s.Columns)
	if err != nil {
		return nil, err
	}
	r := &reader{
		Source: s, Layout: layout, zone: f.NamedZone(), totals: layout.HasOrderTotals(),
		name: layout.Event, campaign: f.Find("campaign", "campaign_id", "campaign_name"),
		experiment: f.Find("experiment_id"), eventID: f.Find("event_id"),
	}
	switch {
	case r.Name != "" || r.name != nil:
	case !r.HasAmounts() && r.Time == f.Find("sent_at"):
		r.Name = Sent
	default:
		r.kind = f.Find("action", "activity", "metric", "metric_name", "type")
	}
	return r, nil
}

func (r *reader) fields() []*tablefile.Field {
	return append(r.Fields(), r.Email, r.Currency, r.kind, r.campaign, r.experiment, r.eventID)
}

// part is the memory into which one block after another is read.
type part struct {
	counts
	batch Batch
	times []notation.Time
}

func (r *reader) fill(p *part, block *tablefile.Block) error {
	p.counts = counts{rows: block.Len()}
	p.batch.reset()
	p.times = slices.Grow(p.times[:0], block.Len())[:block.Len()]
	block.Times(r.Time, p.times)
	reach := AllTime()
	if r.Reach != nil {
		reach = r.Reach()
	}
	horizon := int64(math.MaxInt64)
	if !r.Horizon.IsZero() {
		horizon = r.Horizon.UnixMicro()
	}
	beyond, latest := 0, Time{Micros: math.MinInt64}
	for row, written := range p.times {
		switch when, dated := TimeOf(written, r.zone), written != tablefile.Unread; {
		case r.Continues(block, row):
			p.lineItems++
		case dated && when.Micros > horizon:
			p.future++
		case dated && !reach.Contains(when):
			if beyond++; when.Micros > latest.Micros {
				latest = when
			}
		default:
			if err := r.add(p, block, row); err != nil {
				return err
			}
		}
	}
	if beyond > 0 {
		r.Beyond(beyond, latest)
	}
	return nil
}

// add adds a row's event to the batch. One without a customer is only counted, whatever its time says.
func (r *reader) add(p *part, block *tablefile.Block, row int) error {
	e := Event{Time: TimeOf(p.times[row], r.zone), Total: r.totals, Load: r.Load, Route: ViaFile, Newest: r.newest}
	err := r.complete(&e, block, row)
	switch {
	case err != nil:
	case e.Customer == "":
		p.nameless++
	case p.times[row] == tablefile.Unread:
		_, err = block.Time(r.Time, row)
	default:
		p.batch.add(&e)
	}
	return err
}

// complete reads the rest of a row. The event's strings are the block's own.
func (r *reader) complete(e *Event, block *tablefile.Block, row int) (err error) {
	id := func(field *tablefile.Field) (text string) {
		if field != nil && err == nil {
			var cell []byte
			cell, err = block.ID(field, row)
			text = view(cell)
		}
		return text
	}
	text := func(field *tablefile.Field, otherwise string) string {
		if field == nil || block.Missing(field, row) {
			return otherwise
		}
		return view(block.Bytes(field, row))
	}
	e.Customer, e.EventID, e.OrderID = id(r.ID), id(r.eventID), id(r.Order)
	if address := id(r.Email); strings.Contains(address, "@") && address != e.Customer {
		e.Email = address
	}
	if e.Customer == "" {
		e.Customer, e.Email = e.Email, ""
	}
	e.Currency = orders.Currency(text(r.Currency, ""))
	e.Name, e.Campaign, e.Experiment = text(r.name, r.Name), text(r.campaign, ""), text(r.experiment, r.Experiment)
	if err != nil {
		return err
	}
	amount, err := r.Amount(block, row)
	e.Value, e.Refunded, e.Cancelled = amount.Value, amount.Refunded, amount.Cancelled
	if isOrder := e.OrderID != "" || math.Abs(e.Value) > 0; !isOrder {
		e.Name = text(r.kind, e.Name)
	}
	return err
}

// view reads a cell as a string without copying it.
func view(cell []byte) string { return unsafe.String(unsafe.SliceData(cell), len(cell)) }
