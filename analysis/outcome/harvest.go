package outcome

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"seglift/analysis/event"
	"seglift/randomize"
	"seglift/table"
)

// harvest is what one batch holds for the test, besides its orders.
type harvest struct {
	marks []mark
	// sendTimes are those of the sends from any source in the slot, and strays those of others that contaminate.
	sendTimes, strays []sendTime

	read, outside, matched, unmatched, unenrolled, triggers int
	unused                                                  map[string]int // by reason
	unknownCampaigns, foreignCurrencies                     []string
	all, conversions                                        extent
	matching
	// strangers are a few ids that matched nobody.
	strangers []string
}

// mark is a guardrail event or a send. Repeats of those are harmless.
type mark struct {
	micros    int64
	row       int32
	guardrail int16 // -1 for a send
	send      Send
	untimed   bool // a send that cannot be early or late
}

func newHarvest() *harvest { return &harvest{all: noExtent, conversions: noExtent} }

// workspace is the memory in which one batch after another is harvested.
type workspace struct {
	wanted     []int32
	customers  table.Strings
	placements []randomize.Placement
	orders     []event.Entry
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// harvest filters a batch by time and name, and only then looks its customers up.
func (c *Collector) harvest(b *event.Batch, matched *atomic.Bool) *harvest {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	h := newHarvest()
	labels, codes := b.Labels()
	roles := mapped(labels, c.roleOf)
	c.filter(b, roles, h, w)

	rows := c.rowsOf(b, w)
	w.placements, w.orders = slices.Grow(w.placements[:0], len(rows))[:len(rows)], w.orders[:0]
	for j, row := range rows { // fetched in a loop of their own, these cache misses overlap
		if row >= 0 {
			w.placements[j] = c.enrolment.Placements[row]
		}
	}
	for j, row := range rows {
		i := int(w.wanted[j])
		if role := &roles[codes[i]]; role.use == forOrder && role.entry == event.Converts {
			h.count(&c.calendar, b, i, row >= 0)
		}
		switch {
		case row < 0:
			h.unmatched++
			h.noteStranger(w.customers.At(j))
		case !w.placements[j].Enrolled():
			h.unenrolled++
		default:
			c.take(h, w, b, i, &roles[codes[i]], row, w.placements[j])
		}
	}
	c.orders.file(w.orders, c.before)
	h.matched = len(rows) - h.unmatched
	if h.matched > 0 || h.triggers > 0 && c.protocol.TakesNewcomers() || !matched.Load() && c.matchesAny(b, h) {
		matched.Store(true)
	}
	return h
}

// filter lists the events that the test has a use for, and counts the others.
func (c *Collector) filter(b *event.Batch, roles []role, h *harvest, w *workspace) {
	h.read, w.wanted = b.Len(), w.wanted[:0]
	w.customers.Reset()
	unusedRows := make([]int, len(roles))
	_, codes := b.Labels()
	for i, code := range codes {
		when, role := b.Time(i), &roles[code]
		micros := when.In(c.zone)
		if when.Kind != event.Undated {
			h.all.add(micros)
		}
		switch {
		case !c.reach.Contains(when):
			h.outside++
		case role.use == unused:
			unusedRows[code]++
		case role.use == forEntry: // a [Gate] has made use of it
			if _, enters := c.entries.entryOf(when, c.zone); enters {
				h.triggers++
			} else {
				h.outside++
			}
		default:
			if role.use == forOrder && role.entry == event.Converts {
				h.conversions.add(micros)
			}
			w.wanted = append(w.wanted, int32(i))
			w.customers.Append(b.Customers().At(i))
		}
	}
	h.noteLabels(roles, unusedRows)
}

func (c *Collector) take(h *harvest, w *workspace, b *event.Batch, i int, role *role, row int32, placement randomize.Placement) {
	when := b.Time(i)
	own := c.ownWindow(row, placement.Wave())
	micros := c.instant(when, own)
	inWindow := own.contains(micros)
	switch role.use {
	case forOrder:
		w.orders = append(w.orders, b.Entry(i, row, role.entry, micros, role.rate))
		if inWindow && role.rate == event.NoRate {
			h.noteCurrency(role.currency)
		}
		if role.guardrail < 0 || !inWindow {
			return
		}
		fallthrough
	case forGuardrail:
		h.marks = append(h.marks, mark{micros: micros, row: row, guardrail: int16(role.guardrail)})
	case forStray:
		c.takeStray(h, when, role, row)
	default:
		if c.recurring && !inWindow {
			h.outside++
			return
		}
		send := c.judge(role.campaign, c.enrolment.Segments[row], placement.Arm())
		h.marks = append(h.marks, mark{micros, row, -1, send, c.recurring || when.Kind == event.Undated})
		// Where sends name no test, one of an unknown campaign is probably other mail.
		if inWindow && when.Kind != event.Undated && (c.experiment != "" || role.why == "") {
			h.sendTimes = append(h.sendTimes, sendTime{micros, row})
		}
	}
}

// matchesAny looks up every customer of a batch, whatever the event.
func (c *Collector) matchesAny(b *event.Batch, h *harvest) bool {
	for i := range b.Len() {
		if c.rowOf(b.Customers().At(i)) >= 0 || c.rowOf(b.Emails().At(i)) >= 0 {
			return true
		}
	}
	if h.strangers == nil && b.Len() > 0 {
		h.noteStranger(b.Customers().At(0))
	}
	return false
}

func (h *harvest) noteStranger(id string) {
	const kept = 32
	if len(h.strangers) < kept && id != "" {
		h.strangers = append(h.strangers, strings.Clone(id))
	}
}

func (h *harvest) noteCurrency(currency string) {
	const kept = 32 // the bound matters only if the column holds something else
	if len(h.foreignCurrencies) < kept && !slices.Contains(h.foreignCurrencies, currency) {
		h.foreignCurrencies = append(h.foreignCurrencies, currency)
	}
}

func (h *harvest) noteLabels(roles []role, unusedRows []int) {
	for code, role := range roles {
		if unusedRows[code] > 0 {
			if h.unused == nil {
				h.unused = map[string]int{}
			}
			h.unused[role.why] += unusedRows[code]
		}
		if role.use == forSend && role.why != "" {
			h.unknownCampaigns = append(h.unknownCampaigns, role.why)
		}
	}
}
