package outcome

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"seglift/analysis/event"
	"seglift/design"
	"seglift/randomize"
)

// EntryEvent names an event that is the trigger of the one test whose id it carries, whatever that test's plan calls its trigger.
const EntryEvent = "flow_entry"

// Gate finds who entered a triggered test, and when. It reads the events before a [Collector] does, which needs to know that.
// It is safe for concurrent use, and its result does not depend on the order in which batches come.
type Gate struct {
	protocol *design.Protocol
	casting
	finder
	entries window

	mu        sync.Mutex
	known     map[int32]int64
	strangers map[string]Entrant
}

// NewGate returns the gate of a triggered plan, as amended. The enrolment holds the arm that each customer would enter.
func NewGate(p *design.Protocol, r *Enrolment, rules Rules) *Gate {
	return &Gate{
		protocol: p, casting: newCasting(p, rules), finder: newFinder(r), entries: windowOf(p.Entries()),
		known: map[int32]int64{}, strangers: map[string]Entrant{},
	}
}

// EntryReach returns the span of the events that can let someone enter a triggered test.
func EntryReach(p *design.Protocol) event.Span {
	return event.Span{From: p.Entries().Start.Add(-margin).UnixMicro(), To: p.Entries().End.Add(margin).UnixMicro()}
}

// Triggers returns a test of whether events of a name, as their source wrote it, can let someone enter.
func Triggers(p *design.Protocol, rules Rules) func(name string) bool {
	c := newCasting(p, rules)
	return func(name string) bool { return c.isTrigger(event.Label{Name: name, Experiment: rules.Experiment}) }
}

// Reach is [EntryReach].
func (g *Gate) Reach() event.Span { return EntryReach(g.protocol) }

// Needs reports whether a stored batch with this span can hold an entry.
func (g *Gate) Needs(span event.Span) bool { return span.Overlaps(g.Reach()) }

// Add takes in a batch, and does not keep it.
func (g *Gate) Add(b *event.Batch) {
	labels, codes := b.Labels()
	triggers := mapped(labels, g.isTrigger)
	if !slices.Contains(triggers, true) {
		return
	}
	zone, takesNewcomers := g.protocol.Location(), g.protocol.TakesNewcomers()
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, code := range codes {
		if !triggers[code] {
			continue
		}
		at, enters := g.entries.entryOf(b.Time(i), zone)
		if !enters {
			continue
		}
		id, address := b.Customers().At(i), b.Emails().At(i)
		row := g.rowOf(id)
		if row < 0 && !takesNewcomers { // a newcomer's arm goes by their id alone, since a lookup is told nothing else
			row = g.rowOf(address)
		}
		switch {
		case row >= 0:
			g.noteKnown(row, at)
		case takesNewcomers && id != "":
			g.noteStranger(id, address, at)
		}
	}
}

// entryOf returns when a trigger lets its customer enter, if it does. A date stands for the start of its day.
func (w window) entryOf(t event.Time, zone *time.Location) (micros int64, enters bool) {
	micros = t.In(zone)
	if t.Kind == event.Date && micros >= w.start {
		year, month, day := time.UnixMicro(t.Micros).UTC().Date()
		micros = max(StartOfDay(year, month, day, zone).UnixMicro(), w.start)
	}
	return micros, t.Kind != event.Undated && w.contains(micros)
}

func (g *Gate) noteKnown(row int32, at int64) {
	if first, seen := g.known[row]; !seen || at < first {
		g.known[row] = at
	}
}

func (g *Gate) noteStranger(id, address string, at int64) {
	e, seen := g.strangers[id]
	if !seen {
		e = Entrant{Row: NoRow, ID: strings.Clone(id), At: at}
	}
	if address > e.Address { // of several, any will do that does not depend on their order
		e.Address = strings.Clone(address)
	}
	e.At = min(e.At, at)
	g.strangers[e.ID] = e
}

// Entrants returns those who have entered an arm, in the order of their entry. place gives a newcomer their placement.
func (g *Gate) Entrants(place func(id string) randomize.Placement) []Entrant {
	g.mu.Lock()
	defer g.mu.Unlock()
	entrants := make([]Entrant, 0, len(g.known)+len(g.strangers))
	for row, at := range g.known {
		entrants = append(entrants, Entrant{Row: row, Placement: g.enrolment.Placements[row], At: at})
	}
	for id, e := range g.strangers {
		e.Placement = place(id)
		entrants = append(entrants, e)
	}
	entrants = slices.DeleteFunc(entrants, func(e Entrant) bool { return !e.Placement.Enrolled() })
	slices.SortFunc(entrants, func(a, b Entrant) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Row, b.Row), cmp.Compare(a.ID, b.ID))
	})
	return entrants
}
