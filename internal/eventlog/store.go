package eventlog

import (
	"context"
	"errors"
	"slices"

	"seglift/analysis/event"
	"seglift/base/parallel"
	"seglift/storage"
)

// Store keeps, as one file, the batches that fill adds: several at a time if it likes, and never to be changed again.
// All their events have one [event.Event.Load]. It keeps none of them if fill fails. alongside runs in the transaction
// that publishes the load. Call it inside [storage.DB.Derive].
func (l *Log) Store(ctx context.Context, load *storage.EventLoad,
	fill func(add func(*event.Batch) error) error, alongside func(ctx context.Context) error,
) error {
	spooled, err := newSpool()
	if err != nil {
		return err
	}
	defer spooled.file.Close()
	if err := fill(func(batch *event.Batch) error { return spooled.add(ctx, batch) }); err != nil {
		return err
	}
	prints, err := spooled.finish(ctx)
	if err != nil {
		return err
	}
	if load.SendLogOf != "" { // which only one test reads, and so shares no rows
		prints, spooled.upload.Campaign = nil, spooled.campaign
	}
	load.ID, load.At, load.Events, load.Upload = storage.NewID("load"), l.db.Now(), spooled.events, new(spooled.upload)
	load.Upload.Fingerprinted = prints != nil

	const attempts = 5
	for range attempts {
		err = l.publish(ctx, load, spooled, prints, alongside)
		if !errors.Is(err, storage.ErrBlobGone) {
			break
		}
	}
	return err
}

// publish stores a file's new rows, and refers to the others. It fails with [storage.ErrBlobGone] if a file is taken back meanwhile.
func (l *Log) publish(ctx context.Context, load *storage.EventLoad, spooled *spool, prints [][]fingerprint,
	alongside func(ctx context.Context) error,
) error {
	earlier, err := l.db.EventLoads(ctx)
	if err != nil {
		return err
	}
	found, err := l.findRepeats(ctx, load, prints, earlier)
	if err != nil {
		return err
	}
	load.Shares = found.shares
	err = l.putChunks(ctx, load, func(w *chunkWriter) error {
		return parallel.Each(ctx, len(spooled.chunks), func(c int) error {
			if prints == nil {
				return w.addSpooled(ctx, spooled, c, nil)
			}
			return w.addNewRows(ctx, spooled, c, prints[c], found)
		})
	})
	if err != nil {
		return err
	}
	defer l.db.Discard(ctx, load.BlobID)
	return l.db.WriteLocked(ctx, storage.EventFilesLock, func(ctx context.Context) error {
		if err := l.requireFiles(ctx, earlier); err != nil {
			return err
		}
		if err := l.db.AddEventLoad(ctx, *load); err != nil {
			return err
		}
		return alongside(ctx)
	})
}

// requireFiles fails with [storage.ErrBlobGone] if a file among the loads has been taken back since they were read.
func (l *Log) requireFiles(ctx context.Context, loads []storage.EventLoad) error {
	ids, err := l.db.EventFileIDs(ctx)
	if err != nil {
		return err
	}
	slices.Sort(ids)
	for _, load := range loads {
		if _, found := slices.BinarySearch(ids, load.ID); load.File != "" && !found {
			return storage.ErrBlobGone
		}
	}
	return nil
}
