package eventlog

import (
	"context"

	"seglift/analysis/event"
	"seglift/storage"
)

// Erase removes the events of some customers, inside [storage.DB.Erase], and returns how many there were.
func (l *Log) Erase(ctx context.Context, erased func(customer string) bool) (removed int, err error) {
	loads, inbox, err := l.db.Events(ctx)
	if err != nil {
		return 0, err
	}
	for _, load := range loads {
		gone, err := l.eraseFromLoad(ctx, load, erased)
		if err != nil {
			return 0, err
		}
		removed += gone
	}
	for _, entry := range inbox {
		gone, err := l.eraseFromEntry(ctx, entry, erased)
		if err != nil {
			return 0, err
		}
		removed += gone
	}
	return removed, nil
}

func (l *Log) eraseFromLoad(ctx context.Context, load storage.EventLoad, erased func(string) bool) (removed int, err error) {
	for seq := range load.Chunks {
		data, err := l.db.EventChunk(ctx, load.BlobID, seq)
		if err != nil {
			return 0, err
		}
		rest, gone, err := eraseFromChunk(data, erased)
		if err != nil {
			return 0, err
		}
		if gone == 0 {
			continue
		}
		removed += gone
		if load.Chunks[seq], data, err = encode(rest); err != nil {
			return 0, err
		}
		if err := l.db.RewriteChunk(ctx, load.BlobID, storage.EventPart, seq, data); err != nil {
			return 0, err
		}
	}
	if removed == 0 {
		return 0, nil
	}
	load.Events -= removed
	return removed, l.db.UpdateEventLoad(ctx, load)
}

func (l *Log) eraseFromEntry(ctx context.Context, entry storage.InboxEntry, erased func(string) bool) (removed int, err error) {
	rest, removed, err := eraseFromChunk(entry.Data, erased)
	if err != nil || removed == 0 {
		return 0, err
	}
	if _, err := l.db.RemoveFromInbox(ctx, entry.ID); err != nil || rest.Len() == 0 {
		return removed, err
	}
	replacement, err := newEntry(rest)
	if err != nil {
		return 0, err
	}
	return removed, l.db.AddToInbox(ctx, replacement)
}

// eraseFromChunk returns a chunk's other events, and how many it left out.
func eraseFromChunk(chunk []byte, erased func(string) bool) (rest *event.Batch, gone int, err error) {
	batch, err := event.Decode(chunk)
	if err != nil {
		return nil, 0, err
	}
	rest = batch.Without(func(i int) bool {
		email := batch.Emails().At(i)
		return erased(batch.Customers().At(i)) || email != "" && erased(email)
	})
	return rest, batch.Len() - rest.Len(), nil
}
