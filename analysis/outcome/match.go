package outcome

import (
	"strings"

	"seglift/analysis/event"
	"seglift/table"
)

// rowOf returns the row of the customer whom an id or an alias names, or -1.
func (c *Collector) rowOf(key string) int32 {
	if row, found := c.index.Find(key); found {
		return int32(row)
	}
	return c.byAlias(key)
}

// rowsOf is [Collector.rowOf] for many keys, and faster.
func (c *Collector) rowsOf(keys *table.Strings) []int32 {
	rows := c.index.Rows(keys)
	if c.roster.Aliases != nil {
		for i, row := range rows {
			if row < 0 {
				rows[i] = c.byAlias(keys.At(i))
			}
		}
	}
	return rows
}

// byAlias finds nobody who was erased, whatever is still known of them.
func (c *Collector) byAlias(key string) int32 {
	row := c.roster.Aliases.Row(key)
	if row >= 0 && c.roster.IDs.At(int(row)) == "" {
		return -1
	}
	return row
}

// IDForm is what kind of thing an id is. The forms are few and broad, so that a new customer's id has the form of an old one's.
// Their names are stored.
type IDForm string

const (
	AddressForm IDForm = "address" // ann@example.com
	NumberForm  IDForm = "number"  // 1001
	PhoneForm   IDForm = "phone"   // +14155550100
	HashForm    IDForm = "hash"    // a UUID or a digest
	PathForm    IDForm = "path"    // gid://shopify/Customer/1001
	CodeForm    IDForm = "code"    // anything else, such as C-1001
)

func formOf(id string) IDForm {
	const shortestHash = 32
	switch {
	case madeOf(id, isDigit):
		return NumberForm
	case strings.IndexByte(id, '@') > 0:
		return AddressForm
	case id[0] == '+':
		return PhoneForm
	case len(id) >= shortestHash && madeOf(id, func(c byte) bool { return isDigit(c) || c == '-' || 'a' <= c|0x20 && c|0x20 <= 'f' }):
		return HashForm
	case strings.Contains(id, "://"):
		return PathForm
	default:
		return CodeForm
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func madeOf(text string, allowed func(byte) bool) bool {
	for i := range len(text) {
		if !allowed(text[i]) {
			return false
		}
	}
	return true
}

// matching counts how conversions found their customers.
type matching struct {
	before, during Matches
	unmatchedForms map[IDForm]int // during the test
}

func (m *matching) count(c *calendar, when event.Time, id string, matched bool) {
	one := Matches{Unmatched: 1}
	if matched {
		one = Matches{Matched: 1}
	}
	switch micros := c.instant(when, 0); {
	case c.before.contains(micros):
		m.before.merge(one)
	case c.span().contains(micros):
		m.during.merge(one)
		if !matched && id != "" {
			m.addForm(formOf(id), 1)
		}
	}
}

func (m *matching) addForm(form IDForm, conversions int) {
	if m.unmatchedForms == nil {
		m.unmatchedForms = map[IDForm]int{}
	}
	m.unmatchedForms[form] += conversions
}

func (m *matching) merge(other matching) {
	m.before.merge(other.before)
	m.during.merge(other.during)
	for form, conversions := range other.unmatchedForms {
		m.addForm(form, conversions)
	}
}

// unknownForms removes from counts the forms that some customer's id or alias has, and returns nil if none is left.
func (c *Collector) unknownForms(counts map[IDForm]int) map[IDForm]int {
	columns := []*table.Strings{c.roster.IDs}
	if c.roster.Aliases != nil {
		columns = append(columns, c.roster.Aliases.keys)
	}
	for _, keys := range columns {
		for i := 0; i < keys.Len() && len(counts) > 0; i++ {
			if key := keys.At(i); key != "" {
				delete(counts, formOf(key))
			}
		}
	}
	if len(counts) == 0 {
		return nil
	}
	return counts
}
