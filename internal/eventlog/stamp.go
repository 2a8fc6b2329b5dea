package eventlog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"seglift/analysis/event"
	"seglift/storage"
)

// Interest says which events can change what a test counts.
type Interest struct {
	// Experiment, Alongside and Horizon are those that [Log.Scan] is given.
	Experiment string
	Alongside  []string
	Horizon    time.Time
	Span       event.Span
	// Concerns is asked about names as their sources wrote them.
	Concerns func(name string) bool
}

// Stamp changes whenever the events of some [Interest] do, and seldom otherwise.
type Stamp struct {
	// loads is a digest of the ids of the files that may have such events, and of all else that is not counted by day.
	loads [sha256.Size]byte
	// calls counts those that came through the inbox, from which only an erasure takes any.
	calls    int
	erasures int64
	// before and after say that there are such events at other times, which shows how far the log reaches.
	before, after bool
}

// Stamp sums up what the log holds of an interest, without opening any events.
// Take it before a [Log.Scan], whose result then holds for as long as the stamp is the same.
func (l *Log) Stamp(ctx context.Context, of Interest) (Stamp, error) {
	erasures, err := l.db.Epoch(ctx, storage.ErasureEpoch)
	if err != nil {
		return Stamp{}, err
	}
	loads, inbox, err := l.db.EventDescriptions(ctx)
	if err != nil {
		return Stamp{}, err
	}
	s := stamper{Interest: of, Stamp: Stamp{erasures: erasures}}
	for _, load := range loads {
		switch {
		case !isFor(load, of.Experiment, of.Alongside):
		case load.Upload != nil:
			s.add(load.ID, load.Upload.Contents)
		default:
			for _, chunk := range load.Chunks {
				s.add(load.ID, chunk)
			}
		}
	}
	for _, entry := range inbox {
		s.add(fmt.Sprint(entry.ID), entry.Contents)
	}
	slices.Sort(s.ids)
	s.loads = sha256.Sum256(fmt.Append(nil, s.ids))
	return s.Stamp, nil
}

type stamper struct {
	Interest
	Stamp
	ids []string
}

func (s *stamper) add(id string, contents storage.EventContents) {
	if contents.Days == nil {
		s.addWhole(id, contents)
	}
	first, last, horizon := dayOf(s.Span.From), dayOf(s.Span.To), dayOf(s.Horizon.UnixMicro())
	for name, days := range contents.Days {
		if !s.Concerns(name) {
			continue
		}
		for day, events := range days {
			if first <= day && day <= last {
				s.calls += events
			}
			s.before, s.after = s.before || day < first, s.after || last < day && day < horizon
		}
	}
}

func (s *stamper) addWhole(id string, contents storage.EventContents) {
	concerned := len(contents.Names) == maxNames // it may have more
	for name := range contents.Names {
		concerned = concerned || s.Concerns(name)
	}
	switch {
	case !concerned:
	case contents.Span.Overlaps(s.Span):
		s.ids = append(s.ids, id)
	case contents.Span.To < s.Span.From:
		s.before = true
	case contents.Span.From <= s.Horizon.UnixMicro():
		s.after = true
	}
}
