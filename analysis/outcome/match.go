package outcome

import (
	"strings"

	"seglift/analysis/event"
	"seglift/table"
)

// finder finds an enrolment's rows by their ids and aliases.
type finder struct {
	enrolment *Enrolment
	index     *table.Index
}

func newFinder(r *Enrolment) finder {
	if r.Index == nil {
		return finder{r, table.NewIndex(r.IDs)}
	}
	return finder{r, r.Index}
}

// rowOf returns the row of the customer whom an id or an alias names, or -1.
func (c *finder) rowOf(key string) int32 {
	if row, found := c.index.Find(key); found {
		return int32(row)
	}
	return c.byAlias(key)
}

// rowsOf finds the customers of a batch's wanted events: by their id or, failing that, by the address beside it.
func (c *Collector) rowsOf(b *event.Batch, w *workspace) []int32 {
	rows := c.index.Rows(&w.customers)
	for j, row := range rows {
		if row >= 0 {
			continue
		}
		rows[j] = c.byAlias(w.customers.At(j))
		if address := b.Emails().At(int(w.wanted[j])); rows[j] < 0 && address != "" {
			rows[j] = c.rowOf(address)
		}
	}
	return rows
}

// byAlias finds nobody who was erased, whatever is still known of them.
func (c *finder) byAlias(key string) int32 {
	row := c.enrolment.Aliases.Row(key)
	if row >= 0 && c.enrolment.IDs.At(int(row)) == "" {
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
	unmatchedForms map[keyForms]int // during the test
}

// keyForms are those of the keys that an event has for its customer.
type keyForms struct {
	id      IDForm
	address bool
}

func (m *matching) count(c *calendar, b *event.Batch, i int, matched bool) {
	one := Matches{Unmatched: 1}
	if matched {
		one = Matches{Matched: 1}
	}
	switch micros := c.instant(b.Time(i), c.waves[0]); {
	case c.before.contains(micros):
		m.before.merge(one)
	case c.span().contains(micros):
		m.during.merge(one)
		if id := b.Customers().At(i); !matched && id != "" {
			m.addForm(keyForms{formOf(id), b.Emails().At(i) != ""}, 1)
		}
	}
}

func (m *matching) addForm(form keyForms, conversions int) {
	if m.unmatchedForms == nil {
		m.unmatchedForms = map[keyForms]int{}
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

// unknownForms counts, by the form of their ids, the unmatched conversions none of whose keys has a form that a customer's has.
func (c *Collector) unknownForms(unmatched map[keyForms]int) (unknown map[IDForm]int) {
	for forms, conversions := range unmatched {
		if c.hasForm(forms.id) || forms.address && c.hasForm(AddressForm) {
			continue
		}
		if unknown == nil {
			unknown = map[IDForm]int{}
		}
		unknown[forms.id] += conversions
	}
	return unknown
}

// hasForm reports whether any customer's id or alias has a form.
func (c *Collector) hasForm(form IDForm) bool {
	for id := range c.enrolment.IDs.All() {
		if id != "" && formOf(id) == form {
			return true
		}
	}
	for key := range c.enrolment.Aliases.all() {
		if key != "" && formOf(key) == form {
			return true
		}
	}
	return false
}
