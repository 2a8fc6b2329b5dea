package event

import (
	"strings"

	"seglift/table"
	"seglift/table/orders/refund"
)

// Batch holds events in columns. The zero value is empty and ready.
type Batch struct {
	customers, emails, eventIDs, orderIDs table.Strings
	micros, loads                         []int64
	values, refunded                      []float64
	// codes index labels, which hold what many rows have in common.
	codes  []int32
	labels []Label
	known  map[Label]int32
}

// Label is the part of an event that says what kind of thing it is. A batch has few different ones.
type Label struct {
	Name        string       `json:"name,omitempty"`
	Campaign    string       `json:"campaign,omitempty"`
	Experiment  string       `json:"experiment,omitempty"`
	TimeKind    TimeKind     `json:"time_kind,omitempty"`
	Total       bool         `json:"total,omitempty"`
	Unpriced    bool         `json:"unpriced,omitempty"`
	RefundBasis refund.Basis `json:"refund_basis,omitempty"`
	Cancelled   bool         `json:"cancelled,omitempty"`
	Unpaid      bool         `json:"unpaid,omitempty"`
	Currency    string       `json:"currency,omitempty"`
	Route       Route        `json:"route,omitempty"`
	Newest      int64        `json:"newest,omitempty"`
}

// Append adds an event, with its ids in the form that [table.ID] gives.
func (b *Batch) Append(e Event) {
	e.Customer, e.Email, e.EventID, e.OrderID = table.ID(e.Customer), table.ID(e.Email), table.ID(e.EventID), table.ID(e.OrderID)
	b.AppendNormal(&e)
}

// AppendNormal copies an event whose ids are already in their form.
func (b *Batch) AppendNormal(e *Event) {
	b.customers.Append(e.Customer)
	b.emails.Append(e.Email)
	b.eventIDs.Append(e.EventID)
	b.orderIDs.Append(strings.TrimPrefix(e.OrderID, "#")) // a shop's export has #1001 where its events have 1001
	b.micros = append(b.micros, e.Time.Micros)
	b.loads = append(b.loads, e.Load)
	b.values = append(b.values, e.Value)
	b.refunded = append(b.refunded, e.Refunded)
	b.codes = append(b.codes, b.code(Label{
		Name: e.Name, Campaign: e.Campaign, Experiment: e.Experiment, TimeKind: e.Time.Kind, Total: e.Total, Cancelled: e.Cancelled,
		Unpaid: e.Unpaid, Unpriced: e.Unpriced, Currency: e.Currency, Route: e.Route, Newest: e.Newest, RefundBasis: e.RefundBasis,
	}))
}

func (b *Batch) code(label Label) int32 {
	if n := len(b.codes); n > 0 && b.labels[b.codes[n-1]] == label {
		return b.codes[n-1]
	}
	code, ok := b.known[label]
	if !ok {
		if b.known == nil {
			b.known = map[Label]int32{}
		}
		for _, text := range []*string{&label.Name, &label.Campaign, &label.Experiment, &label.Currency} {
			*text = strings.Clone(*text)
		}
		code = int32(len(b.labels))
		b.labels, b.known[label] = append(b.labels, label), code
	}
	return code
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	b.customers.Reset()
	b.emails.Reset()
	b.eventIDs.Reset()
	b.orderIDs.Reset()
	b.micros, b.loads, b.values, b.refunded = b.micros[:0], b.loads[:0], b.values[:0], b.refunded[:0]
	b.codes, b.labels = b.codes[:0], b.labels[:0]
	clear(b.known)
}

// Len returns the number of events.
func (b *Batch) Len() int { return len(b.codes) }

// At returns an event. Its strings are the batch's own.
func (b *Batch) At(i int) Event {
	label := &b.labels[b.codes[i]]
	return Event{
		Customer: b.customers.At(i), Name: label.Name, Time: b.Time(i), Value: b.values[i],
		EventID: b.eventIDs.At(i), OrderID: b.orderIDs.At(i), Campaign: label.Campaign, Experiment: label.Experiment,
		Total: label.Total, Refunded: b.refunded[i], Cancelled: label.Cancelled, Load: b.loads[i],
		Email: b.emails.At(i), Unpaid: label.Unpaid, Unpriced: label.Unpriced, Currency: label.Currency,
		Route: label.Route, Newest: label.Newest, RefundBasis: label.RefundBasis,
	}
}

// Customers returns the column of customer ids, which the caller must not change.
func (b *Batch) Customers() *table.Strings { return &b.customers }

// Emails returns the column of [Event.Email], which the caller must not change.
func (b *Batch) Emails() *table.Strings { return &b.emails }

// Time returns an event's time.
func (b *Batch) Time(i int) Time { return Time{b.micros[i], b.labels[b.codes[i]].TimeKind} }

// Labels returns the batch's distinct labels, and each event's position among them.
func (b *Batch) Labels() (labels []Label, codes []int32) { return b.labels, b.codes }

// Span returns the bounds of the events' times. Stored beside a batch, they tell which tests need it.
func (b *Batch) Span() Span {
	span := noTime
	for i := range b.Len() {
		span = span.with(b.Time(i))
	}
	return span
}

// Without returns the events that drop does not pick: the batch itself, if it picks none.
func (b *Batch) Without(drop func(i int) bool) *Batch {
	first := 0
	for first < b.Len() && !drop(first) {
		first++
	}
	if first == b.Len() {
		return b
	}
	rest := new(Batch)
	for i := range b.Len() {
		if !drop(i) {
			rest.AppendNormal(new(b.At(i)))
		}
	}
	return rest
}
