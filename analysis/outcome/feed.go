package outcome

import (
	"sync/atomic"

	"seglift/analysis/event"
	"seglift/table"
)

// Feed gives a collector the batches of one file, and finds out whether that file's ids are of the right kind.
// A collector takes one feed at a time.
type Feed struct {
	collector *Collector
	firstPart int
	matched   atomic.Bool
}

// NewFeed begins a file.
func (c *Collector) NewFeed() *Feed { return &Feed{collector: c, firstPart: len(c.snapshot())} }

// Add is [Collector.Add], in the form that a reader calls. It never fails.
func (f *Feed) Add(b *event.Batch) error {
	f.collector.keep(f.collector.harvest(b, &f.matched))
	return nil
}

// Reach returns the span of the rows that are still worth reading.
func (f *Feed) Reach() event.Span {
	if f.matched.Load() {
		return f.collector.reach
	}
	return event.AllTime() // an event at any time would show that the ids are of the right kind
}

// PassOver counts rows that were out of reach, and notes their latest time.
func (f *Feed) PassOver(rows int, latest event.Time) { f.collector.passOver(rows, latest) }

// Finish ends the named file, and refuses it if its ids match nobody.
func (f *Feed) Finish(file string) error {
	c := f.collector
	if f.matched.Load() {
		c.everMatched.Store(true)
		return nil
	}
	if strangers := strangersOf(c.snapshot()[f.firstPart:]); strangers != nil {
		return MatchesNobody(file, table.StringsOf(strangers...), "the test", c.enrolment.IDs)
	}
	return nil
}
