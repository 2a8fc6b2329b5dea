package eventlog

import (
	"testing"

	"seglift/analysis/event"
	"seglift/storage/storagetest"
)

func TestAStampChangesOnlyWithTheEventsOfItsInterest(t *testing.T) {
	log := newLog(storagetest.New(t))
	interest := Interest{
		Experiment: "test", Horizon: start.AddDate(1, 0, 0), Span: february, Concerns: func(name string) bool { return name == Purchase },
	}
	on := func(name string, day int) []event.Event {
		return []event.Event{{Customer: "ann", Name: name, Time: event.At(start.AddDate(0, 0, day))}}
	}
	call := func(name string, day int) func() {
		return func() { noError(t, log.Append(t.Context(), on(name, day))) }
	}
	var file string
	last, err := log.Stamp(t.Context(), interest)
	noError(t, err)
	for _, step := range []struct {
		name    string
		do      func()
		changes bool
	}{
		{"an order in the span", call(Purchase, 40), true},
		{"a page view in the span", call("page view", 40), false},
		{"an order in a mistyped year", call(Purchase, 4000), false},
		{"the first order after the span", call(Purchase, 100), true},
		{"more of those, and a compaction", func() {
			for range 2 * quietEntries {
				call(Purchase, 101)()
			}
			noError(t, log.Compact(t.Context()))
		}, false},
		{"a file of later orders", func() { upload(t, log, on(Purchase, 120)) }, false},
		{"a file of page views", func() { upload(t, log, on("page view", 41)) }, false},
		{"a file of orders in the span", func() { upload(t, log, on(Purchase, 41)) }, true},
		{"the same file again", func() { file, _ = upload(t, log, on(Purchase, 41)) }, true},
		{"taking that back", func() { takeBack(t, log, file) }, true},
		{"an erasure, and an order in its place", func() { erase(t, log, "ann"); call(Purchase, 40)(); call(Purchase, 100)() }, true},
	} {
		step.do()
		stamp, err := log.Stamp(t.Context(), interest)
		noError(t, err)
		if changed := stamp != last; changed != step.changes {
			t.Errorf("%s changed the stamp: got %v, want %v", step.name, changed, step.changes)
		}
		last = stamp
	}
}
