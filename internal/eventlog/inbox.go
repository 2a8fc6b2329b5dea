package eventlog

import (
	"context"
	"errors"

	"seglift/analysis/event"
	"seglift/storage"
)

const (
	// crowdedEntries is how many entries the inbox gains between requests for compaction.
	crowdedEntries = 256
	// quietEntries is few enough to be left as they are.
	quietEntries = 16
)

// group is the events that share one commit.
type group struct {
	batch event.Batch
	done  chan struct{}
	err   error
}

// Append stores a few events, all or none, and returns once they are durable.
// Calls that arrive during one commit share the next, so the disk's latency does not bound their rate.
func (l *Log) Append(ctx context.Context, events []event.Event) error {
	if len(events) == 0 {
		return nil
	}
	g, first := l.join(events)
	if first {
		l.committing.Lock()
		defer l.committing.Unlock()
		defer close(g.done)
		l.mu.Lock()
		if l.gathering == g {
			l.gathering = nil
		}
		l.mu.Unlock()
		g.err = l.commit(context.WithoutCancel(ctx), &g.batch) // the others still want theirs
		return g.err
	}
	<-g.done
	return g.err
}

var errNotCommitted = errors.New("the events' commit did not finish")

func (l *Log) join(events []event.Event) (g *group, first bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first = l.gathering == nil || l.gathering.batch.Len() >= chunkEvents
	if first {
		l.gathering = &group{done: make(chan struct{}), err: errNotCommitted}
	}
	for _, e := range events {
		l.gathering.batch.Append(e)
	}
	return l.gathering, first
}

func (l *Log) commit(ctx context.Context, batch *event.Batch) error {
	entry, err := newEntry(batch)
	if err != nil {
		return err
	}
	return l.db.Write(ctx, func(ctx context.Context) error {
		if err := l.db.AddToInbox(ctx, entry); err != nil || entry.ID%crowdedEntries != 0 {
			return err
		}
		return l.crowded(ctx)
	})
}

func newEntry(batch *event.Batch) (*storage.InboxEntry, error) {
	data, err := batch.Encode()
	return &storage.InboxEntry{Events: batch.Len(), Contents: describeByDay(batch), Data: data}, err
}

var errTaken = errors.New("another process is compacting the inbox")

// Compact empties the inbox into chunks. While it holds too few events to fill one, its
// entries are merged instead, so that a trickle leaves neither many entries nor many chunks.
func (l *Log) Compact(ctx context.Context) error {
	for more := true; more; {
		err := l.db.Derive(ctx, func(ctx context.Context) (err error) {
			more, err = l.compactOldest(ctx)
			return err
		})
		if errors.Is(err, errTaken) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) compactOldest(ctx context.Context) (compacted bool, err error) {
	entries, err := l.db.Inbox(ctx, 2*crowdedEntries)
	if err != nil {
		return false, err
	}
	var ids []int64
	events := 0
	for _, entry := range entries {
		if events < sortedEvents {
			ids, events = append(ids, entry.ID), events+entry.Events
		}
	}
	if len(ids) <= quietEntries && events < chunkEvents {
		return false, nil
	}
	merged := &event.Batch{}
	for _, entry := range entries[:len(ids)] {
		batch, err := event.Decode(entry.Data)
		if err != nil {
			return false, err
		}
		for i := range batch.Len() {
			merged.Append(batch.At(i))
		}
	}
	takeEntries := func(ctx context.Context) error {
		all, err := l.db.RemoveFromInbox(ctx, ids...)
		if err == nil && !all {
			return errTaken
		}
		return err
	}
	if events >= chunkEvents {
		return true, l.storeCompacted(ctx, merged, takeEntries)
	}
	entry, err := newEntry(merged)
	if err != nil {
		return false, err
	}
	return true, l.db.Write(ctx, func(ctx context.Context) error {
		if err := takeEntries(ctx); err != nil {
			return err
		}
		return l.db.AddToInbox(ctx, entry)
	})
}

// storeCompacted makes a load of the inbox's events, in the transaction in which takeEntries removes them.
func (l *Log) storeCompacted(ctx context.Context, batch *event.Batch, takeEntries func(context.Context) error) error {
	load := &storage.EventLoad{ID: storage.NewID("load"), At: l.db.Now(), Events: batch.Len()}
	err := l.putChunks(ctx, load, func(w *chunkWriter) error {
		return byTime(ctx, []*event.Batch{batch}, func(chunk *event.Batch) error {
			data, err := chunk.Encode()
			if err != nil {
				return err
			}
			return w.add(ctx, describeByDay(chunk), data, nil)
		})
	})
	if err != nil {
		return err
	}
	defer l.db.Discard(ctx, load.BlobID)
	return l.db.Write(ctx, func(ctx context.Context) error {
		if err := l.db.AddEventLoad(ctx, *load); err != nil {
			return err
		}
		return takeEntries(ctx)
	})
}
