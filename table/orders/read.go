package orders

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"seglift/table"
	"seglift/table/notation"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// reader gathers a file's lines, each as an entry of its own.
type reader struct {
	*Layout
	currency, consent *tablefile.Field

	counts
	entries    []Entry
	groups     *groups
	currencies []string // the first few
}

type counts struct{ rows, anonymous, otherEvents, unpriced int }

func newReader(f *tablefile.File, layout *Layout, rows int) *reader {
	layout.Event = cmp.Or(layout.Event, f.Find("metric", "metric_name"))
	r := &reader{Layout: layout, currency: f.Find("currency", "currency_code", "order_currency"), entries: make([]Entry, 0, rows), groups: newGroups(rows)}
	if i := slices.IndexFunc(f.Fields, func(field *tablefile.Field) bool { return vocabulary.IsConsent(field.Name) }); i >= 0 {
		r.consent = f.Fields[i]
	}
	return r
}

func (r *reader) fields() []*tablefile.Field { return append(r.Fields(), r.currency, r.consent) }

// part is what one block of the file gave.
type part struct {
	counts
	entries    []Entry
	keys       keys
	currencies *table.Strings

	// The block's columns, kept for their memory.
	customers, orders table.Strings
	times             []notation.Time
	refusals          []bool
}

func (r *reader) read(b *tablefile.Block, p *part) error {
	p.counts, p.entries = counts{rows: b.Len()}, p.entries[:0]
	p.keys.reset(r.groups)
	if err := r.readColumns(b, p); err != nil {
		return err
	}
	for row := range b.Len() {
		isRefund := says(b, r.Event, row, refundEvents...)
		switch {
		case r.Event != nil && !isRefund && !says(b, r.Event, row, orderEvents...):
			p.otherEvents++
		case p.customers.At(row) == "":
			p.anonymous++
		case r.Continues(b, row):
			if n := len(p.entries); n > 0 {
				p.entries[n-1].Lines++
			}
		default:
			if err := r.readLine(b, row, isRefund, p); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) readColumns(b *tablefile.Block, p *part) error {
	p.times = slices.Grow(p.times[:0], b.Len())[:b.Len()]
	b.Times(r.Time, p.times)
	if r.consent != nil {
		p.refusals = b.Refusals(r.consent)
	}
	if r.currency != nil {
		p.currencies = b.Codes(r.currency, make([]int32, b.Len()))
	}
	if r.Order != nil {
		if err := b.IDs(r.Order, &p.orders); err != nil {
			return err
		}
	}
	return b.IDs(r.ID, &p.customers)
}

func (r *reader) readLine(b *tablefile.Block, row int, isRefund bool, p *part) error {
	when := p.times[row]
	if when == tablefile.Unread {
		_, err := b.Time(r.Time, row)
		return err
	}
	amount, err := r.Amount(b, row)
	if err != nil {
		return err
	}
	entry := Entry{Micros: when.Micros, DateOnly: when.DateOnly, Value: amount.Value, Refunded: amount.Refunded, Cancelled: amount.Cancelled, Lines: 1}
	if isRefund {
		entry.Refunded = 0 // the amount may be under either header, or under both
		entry.Value = math.Copysign(cmp.Or(entry.spend(), amount.Refunded), -1)
	}
	if math.IsNaN(entry.Value) {
		p.unpriced++
	}
	if r.consent != nil && !b.Missing(r.consent, row) {
		if entry.Consent = Given; p.refusals[row] {
			entry.Consent = Refused
		}
	}
	order := ""
	if r.Order != nil {
		order = p.orders.At(row)
	}
	p.keys.add(p.customers.At(row), order, len(p.entries))
	p.entries = append(p.entries, entry)
	return nil
}

func (r *reader) keep(p *part, done float64) error {
	r.groups.extend(&p.keys, len(r.entries), done)
	r.entries = append(r.entries, p.entries...)
	r.counts = counts{r.rows + p.rows, r.anonymous + p.anonymous, r.otherEvents + p.otherEvents, r.unpriced + p.unpriced}
	for i := 0; r.currency != nil && i < p.currencies.Len(); i++ {
		if code := strings.ToUpper(p.currencies.At(i)); code != "" && len(r.currencies) < 5 && !slices.Contains(r.currencies, code) {
			r.currencies = append(r.currencies, code)
		}
	}
	return nil
}
