// Package eventlog keeps the events of every experiment.
//
// Events are stored as they came, repeats included, so a write needs no lock and may safely be
// made twice: the one rule for repeats runs when they are counted. Small writes go to an inbox.
// Files, and the inbox once it has grown, become chunks that each cover a stretch of time,
// so that a readout opens only those near its window.
//
// A file stores only the rows that no earlier file has, and notes which of theirs it shares. So
// overlapping exports cost no more to keep or to read than one, and any of them can be taken back.
package eventlog

import (
	"context"
	"sync"
	"time"

	"seglift/storage"
)

// Log is the event log in one database. It is safe for concurrent use, also beside other processes.
type Log struct {
	db      *storage.DB
	crowded func(ctx context.Context) error

	committing sync.Mutex

	mu        sync.Mutex
	gathering *group
	lastLoad  int64
}

// New returns a database's log. Now and then a write to the inbox calls crowded, inside its
// transaction, to ask for a [Log.Compact].
func New(db *storage.DB, crowded func(ctx context.Context) error) *Log {
	return &Log{db: db, crowded: crowded}
}

// NewLoads reserves n consecutive values of [event.Event.Load], and returns the first.
func (l *Log) NewLoads(n int) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := max(l.lastLoad+1, time.Now().UnixNano())
	l.lastLoad = first + int64(n) - 1
	return first
}
