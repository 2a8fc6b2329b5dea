package orders

import (
	"context"
	"hash/maphash"
	"math"
	"slices"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/contactfile"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// reader gathers a file's lines, each as an entry of its own.
type reader struct {
	*Layout
	consent *tablefile.Field
	rates   map[string]float64
	// accounts has the id of each guest's address that has one. It is nil until the guests are known.
	accounts map[string]string

	counts
	report     table.Report
	entries    []Entry
	groups     *groups
	currencies map[string]int // the rows of each that has no rate
	guests     map[string]bool
	events     map[uint64]bool
	room       int // the bytes of memory that are left
}

type counts struct{ anonymous, otherEvents, unpriced, repeats int }

func newReader(layout *Layout, rates map[string]float64) *reader {
	f := layout.file
	r := &reader{Layout: layout, rates: rates}
	if i := slices.IndexFunc(f.Fields, func(field *tablefile.Field) bool { return vocabulary.IsConsent(field.Name) }); i >= 0 {
		r.consent = f.Fields[i]
	}
	return r
}

// gather reads the whole file, which has about this many rows.
func (r *reader) gather(ctx context.Context, rows int) (err error) {
	r.counts, r.entries, r.groups = counts{}, slices.Grow(r.entries[:0], rows), newGroups(rows)
	r.currencies, r.guests, r.events = map[string]int{}, map[string]bool{}, map[uint64]bool{}
	r.room = tablefile.MemoryLimit()
	r.report, err = Gather(ctx, r.Layout, []*tablefile.Field{r.consent}, r.read, r.keep)
	return err
}

// part is what one block of the file gave.
type part struct {
	counts
	entries    []Entry
	keys       keys
	currencies map[string]int
	guests     table.Strings
	events     []uint64 // by entry, if the log has event ids: a hash that its repeats share, or 0
	refusals   []bool
}

func (r *reader) read(rows *Rows, p *part) error {
	p.counts, p.entries, p.events, p.currencies = counts{}, p.entries[:0], p.events[:0], map[string]int{}
	p.keys.reset(r.groups)
	p.guests.Reset()
	if r.consent != nil {
		p.refusals = contactfile.Refusals(rows.Block, r.consent)
	}
	var line Line
	lastKept := true
	for row := range rows.Len() {
		_, meaning := rows.Event(row)
		switch {
		case meaning == vocabulary.OtherEvent:
			p.otherEvents++
		case !rows.Continues(row):
			if err := rows.Read(row, &line); err != nil {
				return err
			}
			lastKept = r.add(rows, row, &line, meaning, p)
		case !lastKept:
			p.anonymous++
		case len(p.entries) > 0:
			p.entries[len(p.entries)-1].Lines++
		}
	}
	return nil
}

// add makes an entry of a line, and reports whether it did.
func (r *reader) add(rows *Rows, row int, line *Line, meaning vocabulary.Meaning, p *part) bool {
	if line.Activity != "" {
		meaning = vocabulary.MeaningOf(line.Activity)
	}
	if line.Guest && line.Customer != "" {
		p.guests.Append(line.Customer)
		line.Customer = r.accounts[line.Customer]
	}
	switch {
	case meaning == vocabulary.OtherEvent:
		p.otherEvents++
		return false
	case line.Customer == "":
		p.anonymous++
		return false
	}
	when := rows.Times[row]
	entry := Entry{
		Micros: when.Micros, DateOnly: when.DateOnly, Value: line.Value, Refunded: line.Refunded, Cancelled: line.Cancelled, Lines: 1,
	}
	r.convert(&entry, line.Currency, p)
	if meaning == vocabulary.Refund {
		entry.Value = math.Copysign(entry.spend(), -1)
	}
	if math.IsNaN(entry.Value) {
		p.unpriced++
	}
	if r.consent != nil && !rows.Missing(r.consent, row) {
		entry.Consent = Given
		if p.refusals[row] {
			entry.Consent = Refused
		}
	}
	var order uint64
	if line.Order != "" {
		order = maphash.String(seed, line.Order)
	} else if r.byTime {
		order = maphash.Comparable(seed, when.Micros)
	}
	if r.EventID != nil {
		p.events = append(p.events, eventKey(line, &entry))
	}
	p.keys.add(line.Customer, order, len(p.entries))
	p.entries = append(p.entries, entry)
	return true
}

// convert applies a currency's rate, or notes that it has none.
func (r *reader) convert(entry *Entry, currency string, p *part) {
	if currency == "" || entry.Cancelled || !(math.Abs(entry.Value) > 0) {
		return
	}
	if rate, given := r.rates[currency]; given {
		entry.Value, entry.Refunded = entry.Value*rate, entry.Refunded*rate
	} else {
		p.currencies[currency]++
	}
}

// eventKey is the same for a line and its repeats. An order's different lines may share its event id.
func eventKey(line *Line, entry *Entry) uint64 {
	if line.EventID == "" {
		return 0
	}
	key := struct {
		customer, event, order string
		value                  uint64
		isReturn               bool
	}{line.Customer, line.EventID, line.Order, 0, entry.isReturn()}
	if line.Order != "" {
		key.value = math.Float64bits(line.Value)
	}
	return maphash.Comparable(seed, key)
}

// size returns about how many bytes a block's lines take until the log is made: their entries, keys and ids, and their places in the maps.
func (p *part) size() int {
	const perLine, perEvent, perGuest = 56, 24, 64
	size := perLine*len(p.entries) + perEvent*len(p.events) + perGuest*p.guests.Len() + p.guests.TextBytes()
	for i := range p.keys {
		size += p.keys[i].customers.TextBytes()
	}
	return size
}

func (r *reader) keep(p *part, done float64) error {
	r.room -= p.size()
	if r.room < 0 {
		return problem.TooLarge.Errorf("%s needs more than the %.1f GB of memory that a log may take here; leave out the oldest orders",
			r.file.Name, float64(tablefile.MemoryLimit())/1e9)
	}
	for i, key := range p.events {
		if key != 0 && r.events[key] {
			p.entries[i].Value, p.entries[i].Refunded, p.entries[i].Lines = math.NaN(), 0, 0
			r.repeats++
		}
		r.events[key] = true
	}
	r.groups.extend(&p.keys, len(r.entries), done)
	r.entries = append(r.entries, p.entries...)
	r.anonymous, r.otherEvents, r.unpriced = r.anonymous+p.anonymous, r.otherEvents+p.otherEvents, r.unpriced+p.unpriced
	for currency, rows := range p.currencies {
		r.currencies[currency] += rows
	}
	for i := range p.guests.Len() {
		r.guests[string(p.guests.Bytes(i))] = true
	}
	return nil
}
