package eventlog

import (
	"context"
	"slices"

	"seglift/analysis/event"
	"seglift/storage"
)

// TakeBack removes a file, and leaves the log as if it had never been uploaded. Of its rows, only those that
// another file also has remain. alongside runs in the same transaction, and is given the load as it was.
func (l *Log) TakeBack(ctx context.Context, id string, alongside func(context.Context, storage.EventLoad) error) error {
	return l.db.TakeBackEvents(ctx, func(ctx context.Context) error {
		file, err := l.db.EventFile(ctx, id)
		if err != nil {
			return err
		}
		remains := *file
		remains.TakenBack, remains.File, remains.Events, remains.Shares = true, "", 0, nil
		if file.Upload != nil {
			remains.Upload = new(*file.Upload)
			remains.Upload.Contents = noContents()
		}
		if err := l.db.UpdateEventLoad(ctx, remains); err != nil {
			return err
		}
		if err := l.removeRowsOf(ctx, *file); err != nil {
			return err
		}
		return alongside(ctx, *file)
	})
}

// removeRowsOf removes the rows that a file was the last to have, whichever load stores them.
func (l *Log) removeRowsOf(ctx context.Context, file storage.EventLoad) error {
	loads, err := l.db.EventLoads(ctx)
	if err != nil {
		return err
	}
	shared, released := sharingAmong(loads), sharingAmong([]storage.EventLoad{file})
	for _, load := range loads {
		if !load.TakenBack {
			continue
		}
		had := func(seq int) bool { return load.ID == file.ID || len(released.sharers(&load, seq)) > 0 }
		if err := l.removeUnshared(ctx, &load, had, shared); err != nil {
			return err
		}
	}
	return nil
}

// removeUnshared removes the rows that no file shares from some chunks of a load that was taken back, or else the whole load.
func (l *Log) removeUnshared(ctx context.Context, load *storage.EventLoad, chunks func(seq int) bool, shared sharing) error {
	inUse := false
	for seq := range load.Chunks {
		inUse = inUse || len(shared.sharers(load, seq)) > 0
	}
	if !inUse {
		return l.db.DeleteEventLoad(ctx, load.ID)
	}
	for seq := range load.Chunks {
		if !chunks(seq) {
			continue
		}
		batch, err := l.read(ctx, load, seq)
		if err != nil {
			return err
		}
		unshared := make([]bool, batch.Len())
		for row := range unshared {
			unshared[row] = !isRemoved(batch, row)
		}
		for _, sharer := range shared.sharers(load, seq) {
			fill(unshared, sharer.rows, false)
		}
		if err := l.removeRows(ctx, load, seq, batch, unshared); err != nil {
			return err
		}
	}
	return l.db.UpdateEventLoad(ctx, *load)
}

// isRemoved reports whether a row is the blank that [Log.removeRows] leaves.
func isRemoved(batch *event.Batch, row int) bool { return batch.Customers().At(row) == "" }

// removeRows blanks the picked rows of a chunk, and describes it anew in load, which the caller must store.
// Blanks keep the other rows in their places, by which files share them.
func (l *Log) removeRows(ctx context.Context, load *storage.EventLoad, seq int, batch *event.Batch, picked []bool) error {
	if !slices.Contains(picked, true) {
		return nil
	}
	var blanked event.Batch
	for row := range batch.Len() {
		if picked[row] {
			blanked.Append(event.Event{})
		} else {
			blanked.Append(batch.At(row))
		}
	}
	data, err := blanked.Encode()
	if err != nil {
		return err
	}
	rest := blanked.Without(func(row int) bool { return isRemoved(&blanked, row) })
	if load.Chunks[seq].Days != nil {
		load.Chunks[seq] = describeByDay(rest)
	} else {
		load.Chunks[seq] = describe(rest)
	}
	if err := l.db.RewriteChunk(ctx, load.BlobID, storage.EventPart, seq, data); err != nil {
		return err
	}
	if load.Upload == nil || !load.Upload.Fingerprinted {
		return nil
	}
	stored, err := l.db.EventChunk(ctx, load.BlobID, storage.FingerprintPart, seq)
	if err != nil {
		return err
	}
	prints := decodeFingerprints(stored)
	fill(prints, rowSetOf(picked), noFingerprint)
	return l.db.RewriteChunk(ctx, load.BlobID, storage.FingerprintPart, seq, encodeFingerprints(prints))
}
