package orders

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/notation"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// Line is what one row of a log says. Its strings are valid as long as the row's block.
type Line struct {
	// Customer is the row's id or, for a Guest, its address. Email is the address beside an id.
	Customer, Email string
	Guest           bool
	EventID, Order  string
	// Activity may name the event of a row that has neither an order id nor an amount, in a log with no column of events.
	Activity string

	Value    float64 // negative for a return, and NaN if it is not given
	Refunded float64 // of this order, at a time that the log does not give; never negative
	Currency string  // as [Currency] gives it; empty if the log does not say
	// Cancelled says that the order does not count, and Unpaid that the reason is a payment which may yet be made.
	Cancelled, Unpaid bool
}

// Rows is a block of a log. Rows are read only on request, so that a caller can pass over those of no interest.
type Rows struct {
	*tablefile.Block
	// Times has [tablefile.Unread] for a cell that [Rows.Read] refuses.
	Times []notation.Time

	layout                          *Layout
	loaded                          bool
	events, kinds                   words[vocabulary.Meaning]
	statuses, payments              words[status]
	currencies, convertedCurrencies words[string]
	notes                           notes
}

// Gather is the one reader of logs, and works as [tablefile.Gather] does; its blocks also hold the extra fields.
// It ends by refusing a log that leaves its orders in doubt, and otherwise reports what it guessed.
func Gather[T any](
	ctx context.Context, l *Layout, extra []*tablefile.Field, work func(*Rows, *T) error, keep func(part *T, done float64) error,
) (table.Report, error) {
	type part struct {
		rows Rows
		own  T
	}
	survey := newSurvey(l)
	read := func(b *tablefile.Block, p *part) error {
		r := &p.rows
		r.Block, r.layout, r.loaded, r.Times = b, l, false, slices.Grow(r.Times[:0], b.Len())[:b.Len()]
		r.notes.reset(survey, b.Len())
		b.Times(l.Time, r.Times)
		return work(r, &p.own)
	}
	err := tablefile.Gather(ctx, l.file, append(l.fields(), extra...), read, func(p *part, done float64) error {
		survey.add(&p.rows)
		return keep(&p.own, done)
	})
	switch {
	case err != nil:
		return table.Report{}, err
	case survey.rows == 0:
		return table.Report{}, l.file.NoRows()
	}
	return survey.conclude()
}

// NoCustomers is the refusal of a log in which no row names one.
func (l *Layout) NoCustomers() error {
	return problem.Invalid.Errorf("%s has no customer ids in its column %q; choose another %s",
		l.file.Name, l.ID.Name, problem.Setting("id_column"))
}

func (r *Rows) load() {
	l := r.layout
	r.loaded = true
	r.events.load(r.Block, l.Event, vocabulary.MeaningOf)
	r.kinds.load(r.Block, l.kind, vocabulary.MeaningOf)
	r.statuses.load(r.Block, l.status, statusOf)
	r.payments.load(r.Block, l.payment, statusOf)
	r.currencies.load(r.Block, l.currency.field, vocabulary.Currency)
	r.convertedCurrencies.load(r.Block, l.converted.currency.field, vocabulary.Currency)
}

// Continues reports whether a row only adds a line item to the order above it, whose first row has
// the whole amount and status, as in Shopify's and Squarespace's exports. Such a row is to be passed over.
func (r *Rows) Continues(row int) bool {
	l := r.layout
	return l.itemRows && l.Value != nil && r.Missing(l.Value, row) && r.Missing(cmp.Or(l.payment, l.status, l.Value), row)
}

// Event returns the name of a row's event, which may be empty, and its usual meaning.
func (r *Rows) Event(row int) (string, vocabulary.Meaning) {
	if !r.loaded {
		r.load()
	}
	event := r.events.at(row)
	return event.text, event.meaning
}

// Read reads a row. If it names no customer, nothing more of it is read or refused.
func (r *Rows) Read(row int, line *Line) (err error) {
	l := r.layout
	id := func(field *tablefile.Field) string {
		if field == nil || err != nil {
			return ""
		}
		var cell []byte
		cell, err = r.ID(field, row)
		return table.View(cell)
	}
	*line = Line{Customer: id(l.ID)}
	if l.Email != nil && bytes.IndexByte(r.Bytes(l.Email, row), '@') > 0 {
		line.Email = id(l.Email)
	}
	if line.Customer == "" || line.Customer == line.Email {
		line.Customer, line.Email, line.Guest = line.Email, "", line.Customer == ""
	}
	if line.Customer == "" {
		return err
	}
	line.EventID, line.Order = id(l.EventID), strings.TrimPrefix(id(l.Order), "#") // an export has #1001 where events have 1001
	if err == nil && r.Times[row] == tablefile.Unread {
		_, err = r.Time(l.Time, row)
	}
	if err != nil {
		return err
	}
	if err := r.readOrder(row, line); err != nil {
		return err
	}
	if isOrder := line.Order != "" || math.Abs(line.Value) > 0; isOrder {
		r.note(row, line)
	} else if l.activity != nil && !r.Missing(l.activity, row) {
		line.Activity = table.View(r.Bytes(l.activity, row))
	}
	return nil
}

// readOrder reads what a row says about money.
func (r *Rows) readOrder(row int, line *Line) error {
	_, meaning := r.Event(row)
	if err := r.readAmounts(row, line); err != nil {
		return err
	}
	if meaning == vocabulary.Refund && line.Refunded > 0 { // the amount may be under either header, or under both
		if !(math.Abs(line.Value) > 0) {
			line.Value = line.Refunded
		}
		line.Refunded = 0
	}
	if r.kinds.at(row).meaning == vocabulary.Refund || r.returnsUnits(row) {
		line.Value = -math.Abs(line.Value)
	}
	status := max(r.statuses.at(row).meaning, r.payments.at(row).meaning)
	if status == paidBack && meaning != vocabulary.Refund && line.Value > 0 && math.IsNaN(line.Refunded) {
		line.Refunded = line.Value
	}
	if math.IsNaN(line.Refunded) {
		line.Refunded = 0
	}
	if r.markedCancelled(row) {
		status = cancelled
	}
	line.Cancelled, line.Unpaid = status >= unpaid, status == unpaid
	return nil
}

// readAmounts leaves NaN for a value or a refunded amount that is not given.
func (r *Rows) readAmounts(row int, line *Line) (err error) {
	l := r.layout
	amount := func(field *tablefile.Field) float64 {
		if field == nil || err != nil {
			return math.NaN()
		}
		var value float64
		value, err = r.Number(field, row)
		if math.Abs(value) > MaxAmount {
			err = r.Errorf(field, row, "%s is too large for an order, and may be a barcode; correct it or remove the row",
				notation.Quote(string(r.Bytes(field, row))))
		}
		return value
	}
	line.Value, line.Refunded = amount(l.AmountField()), math.Abs(amount(l.refunded))
	line.Currency = cmp.Or(r.currencies.at(row).meaning, l.currency.code)
	if l.Quantity != nil {
		quantity := amount(l.Quantity)
		if quantity < 0 && line.Value < 0 {
			quantity = -quantity // some shops sign both on a return
		}
		line.Value *= quantity
	}
	// A payment that is not settled yet has no converted amount, and keeps its own.
	if converted := amount(l.converted.value); !math.IsNaN(converted) {
		refunded := math.Abs(amount(l.converted.refunded))
		if math.IsNaN(refunded) && line.Value != 0 {
			refunded = math.Abs(line.Refunded * converted / line.Value)
		}
		line.Value, line.Refunded = converted, refunded
		line.Currency = cmp.Or(r.convertedCurrencies.at(row).meaning, l.converted.currency.code)
	}
	return err
}

func (r *Rows) returnsUnits(row int) bool {
	field := r.layout.units
	if field == nil || !isNegative(r.Bytes(field, row)) {
		return false
	}
	units, err := r.Number(field, row)
	return err == nil && units < 0
}

// markedCancelled reads a column of flags, or of times among which MySQL's zero date means none.
func (r *Rows) markedCancelled(row int) bool {
	field := r.layout.cancelled
	if field == nil || r.Missing(field, row) || bytes.HasPrefix(r.Bytes(field, row), []byte("0000-00-00")) {
		return false
	}
	yes, notAFlag := r.Flag(field, row)
	return yes == 1 || notAFlag != nil
}
