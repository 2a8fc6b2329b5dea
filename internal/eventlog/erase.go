package eventlog

import (
	"context"
	"fmt"

	"seglift/analysis/event"
	"seglift/storage"
)

// Erase removes the events of some customers, inside [storage.DB.Erase], and returns how many there were, repeats included.
// erased is given each event's customer and its address, which may be blank.
func (l *Log) Erase(ctx context.Context, erased func(customer, address string) bool) (removed int, err error) {
	loads, inbox, err := l.db.Events(ctx)
	if err != nil {
		return 0, err
	}
	e := erasure{Log: l, erased: erased, shared: sharingAmong(loads), changed: map[*storage.EventLoad]bool{}}
	for i := range loads {
		for seq := range loads[i].Chunks {
			if err := e.fromChunk(ctx, &loads[i], seq); err != nil {
				return 0, err
			}
		}
	}
	for load := range e.changed {
		if err := l.db.UpdateEventLoad(ctx, *load); err != nil {
			return 0, err
		}
	}
	for _, entry := range inbox {
		if err := e.fromEntry(ctx, entry); err != nil {
			return 0, err
		}
	}
	return e.removed, nil
}

// erasure is one call of [Log.Erase].
type erasure struct {
	*Log
	erased  func(customer, address string) bool
	shared  sharing
	changed map[*storage.EventLoad]bool // the loads that must be stored again
	removed int
}

// pick returns, for each row, whether it is to be erased.
func (e *erasure) pick(batch *event.Batch) []bool {
	picked := make([]bool, batch.Len())
	for row := range picked {
		email := batch.Emails().At(row)
		picked[row] = !isRemoved(batch, row) && e.erased(batch.Customers().At(row), email)
	}
	return picked
}

func (e *erasure) fromChunk(ctx context.Context, load *storage.EventLoad, seq int) error {
	// Taking a file back changes a chunk too, and with it the chunk's description.
	key := fmt.Sprint(load.BlobID, seq, load.Chunks[seq].Names)
	gone, err := storage.Rehearsed(ctx, key, func(ctx context.Context) (erasedRows, error) { return e.blankRows(ctx, *load, seq) })
	if err != nil || len(gone.names) == 0 {
		return err
	}
	e.changed[load], load.Chunks[seq] = true, gone.rest
	for _, holder := range e.shared.holders(load, seq, gone.rows) {
		for start, end := range holder.rows.runs() {
			for row := start; row < end; row++ {
				if name, picked := gone.names[row]; picked {
					e.deduct(holder.file, name)
				}
			}
		}
	}
	return nil
}

// erasedRows is what an erasure took from a chunk, and what it left.
type erasedRows struct {
	rows  int
	names map[int]string // by row
	rest  storage.EventContents
}

func (e *erasure) blankRows(ctx context.Context, load storage.EventLoad, seq int) (erasedRows, error) {
	batch, err := e.read(ctx, &load, seq)
	if err != nil {
		return erasedRows{}, err
	}
	picked, names := e.pick(batch), map[int]string{}
	for row := range picked {
		if picked[row] {
			names[row] = batch.At(row).Name
		}
	}
	err = e.removeRows(ctx, &load, seq, batch, picked)
	return erasedRows{batch.Len(), names, load.Chunks[seq]}, err
}

// deduct takes one event off the counts of a load that had it.
func (e *erasure) deduct(load *storage.EventLoad, name string) {
	e.changed[load] = true
	e.removed++
	load.Events--
	if load.Upload == nil {
		return
	}
	names := load.Upload.Contents.Names
	names[name]--
	if names[name] <= 0 {
		delete(names, name)
	}
}

func (e *erasure) fromEntry(ctx context.Context, entry storage.InboxEntry) error {
	batch, err := event.Decode(entry.Data)
	if err != nil {
		return err
	}
	picked := e.pick(batch)
	rest := batch.Without(func(row int) bool { return picked[row] })
	if rest.Len() == batch.Len() {
		return nil
	}
	e.removed += batch.Len() - rest.Len()
	if _, err := e.db.RemoveFromInbox(ctx, entry.ID); err != nil || rest.Len() == 0 {
		return err
	}
	replacement, err := newEntry(rest)
	if err != nil {
		return err
	}
	return e.db.AddToInbox(ctx, replacement)
}
