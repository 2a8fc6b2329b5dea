package eventlog

import (
	"context"
	"time"

	"seglift/analysis/event"
	"seglift/storage"
)

// maxNames bounds the names that one description lists, for a file whose name column is really free text.
const maxNames = 100

func noContents() storage.EventContents {
	return storage.EventContents{Span: new(event.Batch).Span(), Names: map[string]int{}}
}

func countName(names map[string]int, name string, events int) {
	if len(names) < maxNames || names[name] > 0 {
		names[name] += events
	}
}

// describe returns what is stored beside a chunk.
func describe(batch *event.Batch) storage.EventContents {
	contents := storage.EventContents{Span: batch.Span(), Names: map[string]int{}}
	labels, codes := batch.Labels()
	counts := make([]int, len(labels))
	for i, code := range codes {
		counts[code]++
		contents.Latest = max(contents.Latest, batch.Time(i).Micros)
	}
	for code, label := range labels {
		countName(contents.Names, label.Name, counts[code])
	}
	return contents
}

// describeByDay is [describe] for what came through the inbox, where events of all kinds and times meet in one chunk.
func describeByDay(batch *event.Batch) storage.EventContents {
	contents := describe(batch)
	if len(contents.Names) == maxNames || contents.Span == event.AllTime() {
		return contents
	}
	contents.Days = map[string]map[int64]int{}
	for name := range contents.Names {
		contents.Days[name] = map[int64]int{}
	}
	labels, codes := batch.Labels()
	for i, code := range codes {
		contents.Days[labels[code].Name][dayOf(batch.Time(i).Micros)]++
	}
	return contents
}

func dayOf(micros int64) int64 { return micros / (24 * time.Hour).Microseconds() }

// joined adds more to a description, whose names it changes.
func joined(contents, more storage.EventContents) storage.EventContents {
	contents.Span = event.Span{From: min(contents.Span.From, more.Span.From), To: max(contents.Span.To, more.Span.To)}
	contents.Latest = max(contents.Latest, more.Latest)
	for name, events := range more.Names {
		countName(contents.Names, name, events)
	}
	return contents
}

// ContentsOf describes all of a load's events, those that it shares with earlier files included.
func ContentsOf(load storage.EventLoad) storage.EventContents {
	if load.Upload != nil {
		return load.Upload.Contents
	}
	contents := noContents()
	for _, chunk := range load.Chunks {
		contents = joined(contents, chunk)
	}
	return contents
}

// lastWritable is the last time that JSON can carry. A placeholder such as 9999-12-31T23:59:59-05:00 lies beyond it.
var lastWritable = time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC).UnixMicro()

// Writable returns a stored time as one that JSON can carry.
func Writable(micros int64) time.Time {
	return time.UnixMicro(max(min(micros, lastWritable), time.Time{}.UnixMicro())).UTC()
}

// Contents counts the events by name, repeats included, and returns the latest time among them, or the zero time.
func (l *Log) Contents(ctx context.Context) (names map[string]int, latest time.Time, err error) {
	loads, inbox, err := l.db.EventDescriptions(ctx)
	names = map[string]int{}
	addNames := func(contents storage.EventContents) {
		for name, count := range contents.Names {
			names[name] += count
		}
	}
	addLatest := func(chunk storage.EventContents) {
		if last := Writable(chunk.Latest); chunk.Latest != 0 && last.After(latest) {
			latest = last
		}
	}
	for _, load := range loads {
		addNames(ContentsOf(load))
		for _, chunk := range load.Chunks {
			addLatest(chunk)
		}
	}
	for _, entry := range inbox {
		addNames(entry.Contents)
		addLatest(entry.Contents)
	}
	return names, latest, err
}
