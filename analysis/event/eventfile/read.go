// Package eventfile reads logs of events and orders, and lists of recipients, into batches.
package eventfile

import (
	"cmp"
	"context"
	"math"
	"time"

	"seglift/analysis/event"
	"seglift/table"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

// Source is what a file does not say about its events.
type Source struct {
	Columns orders.Columns
	Load    int64
	// Alone promises that no other load is counted with this file, which spares the search for its [event.Event.Newest].
	Alone bool
	// Now, if not zero, keeps rows that are dated in the future from being the file's [event.Event.Newest].
	Now time.Time
	// Name is given to the rows that have none, and Experiment to the rows that name no test.
	Name, Experiment string
	// Horizon, if not zero, sets aside the rows that are dated after it.
	Horizon time.Time
	// Reach, if not nil, is asked now and then for the span of times that the caller needs.
	// Rows outside it are not read further: Beyond is told of their number and their latest time.
	Reach  func() event.Span
	Beyond func(rows int, latest event.Time)
}

// counts tells of a file's rows that give no event.
type counts struct{ nameless, lineItems, future int }

// Read reads a log of events or of orders. It calls each with batches that are valid only during the call,
// several at a time and in no order. Unless the file was opened with a time zone, times without an offset stay [event.Local].
// It may still refuse the file after its last batch.
func Read(ctx context.Context, f *tablefile.File, s Source, each func(*event.Batch) error) (table.Report, error) {
	r, err := newReader(ctx, f, s)
	if err != nil {
		return table.Report{}, err
	}
	read := func(rows *orders.Rows, p *part) error {
		if err := r.fill(p, rows); err != nil || p.batch.Len() == 0 {
			return err
		}
		return each(&p.batch)
	}
	var total counts
	report, err := orders.Gather(ctx, r.Layout, []*tablefile.Field{r.campaign, r.experiment}, read, func(p *part, _ float64) error {
		total = counts{total.nameless + p.nameless, total.lineItems + p.lineItems, total.future + p.future}
		return nil
	})
	if err != nil {
		return table.Report{}, err
	}
	if total.nameless+total.lineItems == report.Read {
		return table.Report{}, r.NoCustomers()
	}
	report.Skip("with no customer id", total.nameless)
	report.Skip("that only list further items of an order", total.lineItems)
	report.Skip("dated in the future", total.future)
	return report, nil
}

// reader knows where a file keeps what: the columns of any log, and those that only sends have.
type reader struct {
	Source
	*orders.Layout
	zone                 *time.Location
	newest               int64
	campaign, experiment *tablefile.Field // nil if absent
}

func newReader(ctx context.Context, f *tablefile.File, s Source) (*reader, error) {
	layout, err := orders.Recognise(f, s.Columns)
	if err != nil {
		return nil, err
	}
	// The only log of a test must hold its conversions, so a column of ones there is no sign of sends.
	layout.Vouched = layout.Vouched || s.Name != "" || s.Alone && layout.Time != f.Find("sent_at")
	r := &reader{
		Source: s, Layout: layout, zone: f.NamedZone(),
		campaign: f.Find("campaign", "campaign_id", "campaign_name"), experiment: f.Find("experiment_id"),
	}
	if r.Name == "" && r.Event == nil && !r.HasAmounts() && r.Time == f.Find("sent_at") {
		r.Name = event.Sent
	}
	r.newest, err = r.newestOrder(ctx, f)
	return r, err
}

// part is the memory into which one block after another is read.
type part struct {
	counts
	batch event.Batch
}

func (r *reader) fill(p *part, rows *orders.Rows) error {
	p.counts = counts{}
	p.batch.Reset()
	reach := event.AllTime()
	if r.Reach != nil {
		reach = r.Reach()
	}
	horizon := int64(math.MaxInt64)
	if !r.Horizon.IsZero() {
		horizon = r.Horizon.UnixMicro()
	}
	beyond, latest := 0, event.Time{Micros: math.MinInt64}
	for row, written := range rows.Times {
		switch when, dated := event.TimeOf(written, r.zone), written != tablefile.Unread; {
		case rows.Continues(row):
			p.lineItems++
		case dated && when.Micros > horizon:
			p.future++
		case dated && !reach.Contains(when):
			beyond++
			if when.Micros > latest.Micros {
				latest = when
			}
		default:
			if err := r.add(p, rows, row, when); err != nil {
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
func (r *reader) add(p *part, rows *orders.Rows, row int, when event.Time) error {
	var line orders.Line
	if err := rows.Read(row, &line); err != nil {
		return err
	}
	if line.Customer == "" {
		p.nameless++
		return nil
	}
	text := func(field *tablefile.Field) string {
		if field == nil || rows.Missing(field, row) {
			return ""
		}
		return table.View(rows.Bytes(field, row))
	}
	name, _ := rows.Event(row)
	p.batch.AppendNormal(&event.Event{
		Customer: line.Customer, Email: line.Email, Name: cmp.Or(name, r.Name, line.Activity), Time: when,
		EventID: line.EventID, OrderID: line.Order, Value: line.Value, Currency: line.Currency, Total: r.HasOrderTotals(),
		Refunded: line.Refunded, RefundBasis: r.RefundBasis, Cancelled: line.Cancelled, Unpaid: line.Unpaid,
		Campaign: text(r.campaign), Experiment: cmp.Or(text(r.experiment), r.Experiment),
		Load: r.Load, Route: event.ViaFile, Newest: r.newest,
	})
	return nil
}
