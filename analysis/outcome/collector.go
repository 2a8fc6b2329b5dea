package outcome

import (
	"math"
	"sync"
	"sync/atomic"

	"seglift/analysis/event"
	"seglift/design"
)

// Collector reduces events to an enrolment's outcomes. It is safe for concurrent use,
// and its result does not depend on the order in which batches come.
type Collector struct {
	protocol *design.Protocol
	finder
	calendar
	casting
	reach event.Span

	// everMatched is set once any event's customer has been found, whatever its time.
	everMatched atomic.Bool

	orders *ledger
	mu     sync.Mutex
	parts  []*harvest
}

// NewCollector returns a collector for a plan, as amended.
func NewCollector(p *design.Protocol, r *Enrolment, rules Rules) *Collector {
	return &Collector{
		protocol: p, finder: newFinder(r), calendar: newCalendar(p, r), casting: newCasting(p, rules),
		reach: Reach(p), orders: newLedger(r.Len()),
	}
}

func (c *Collector) keep(h *harvest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.parts = append(c.parts, h)
}

// windowOf returns the window of an enrolled row.
func (c *Collector) windowOf(row int32) window {
	return c.ownWindow(row, c.enrolment.Placements[row].Wave())
}

// Needs reports whether a stored batch with this span can concern the test. Ask it of every
// batch, since one that is not needed still tells how far the log reaches.
func (c *Collector) Needs(span event.Span) bool {
	if span.Overlaps(c.reach) {
		return true
	}
	c.passOver(0, event.Time{Micros: span.To})
	return false
}

func (c *Collector) passOver(rows int, latest event.Time) {
	h := newHarvest()
	h.read, h.outside = rows, rows
	if latest.Micros != math.MinInt64 {
		h.all.add(latest.In(c.zone))
	}
	c.keep(h)
}

// Add takes in a batch, and does not keep it.
func (c *Collector) Add(b *event.Batch) { c.keep(c.harvest(b, &c.everMatched)) }

func (c *Collector) snapshot() []*harvest {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.parts
}
