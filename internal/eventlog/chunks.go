package eventlog

import (
	"context"
	"errors"
	"sync"

	"seglift/analysis/event"
	"seglift/storage"
)

// putChunks gives a load a pending blob, with the chunks that fill writes.
func (l *Log) putChunks(ctx context.Context, load *storage.EventLoad, fill func(*chunkWriter) error) (err error) {
	load.Chunks = []storage.EventContents{}
	load.BlobID, err = l.db.PutBlob(ctx, func(blob *storage.BlobWriter) error { return fill(&chunkWriter{blob: blob, load: load}) })
	return err
}

// chunkWriter adds chunks to a load. It is safe for concurrent use.
type chunkWriter struct {
	blob *storage.BlobWriter

	mu   sync.Mutex
	load *storage.EventLoad
}

// add stores an encoded chunk, and its fingerprints if it has any.
func (w *chunkWriter) add(ctx context.Context, contents storage.EventContents, data []byte, prints []fingerprint) error {
	w.mu.Lock()
	seq := len(w.load.Chunks)
	w.load.Chunks = append(w.load.Chunks, contents)
	w.mu.Unlock()
	if err := w.blob.Add(ctx, storage.EventPart, seq, data); err != nil || prints == nil {
		return err
	}
	return w.blob.Add(ctx, storage.FingerprintPart, seq, encodeFingerprints(prints))
}

func (w *chunkWriter) addSpooled(ctx context.Context, spooled *spool, c int, prints []fingerprint) error {
	data, err := spooled.read(spooled.chunks[c])
	if err != nil {
		return err
	}
	return w.add(ctx, spooled.chunks[c].contents, data, prints)
}

// addNewRows stores what no earlier file has of a spooled chunk. The rows that lie among repeated ones are late or corrected
// orders, and go into a chunk of their own, however few: readouts of their time would otherwise open the newest orders too.
func (w *chunkWriter) addNewRows(ctx context.Context, spooled *spool, c int, prints []fingerprint, found repeats) error {
	repeated, repeats, newestStart := make([]bool, len(prints)), 0, 0
	for row, fp := range prints {
		if found.has(fp) {
			repeated[row], repeats, newestStart = true, repeats+1, row+1
		}
	}
	switch repeats {
	case len(prints):
		return nil
	case 0:
		return w.addSpooled(ctx, spooled, c, prints)
	}
	data, err := spooled.read(spooled.chunks[c])
	if err != nil {
		return err
	}
	chunk, err := event.Decode(data)
	if err != nil {
		return err
	}
	return errors.Join(
		w.addRows(ctx, chunk, prints, func(row int) bool { return row < newestStart && !repeated[row] }),
		w.addRows(ctx, chunk, prints, func(row int) bool { return row >= newestStart }),
	)
}

// addRows stores the picked rows of a chunk, if there are any.
func (w *chunkWriter) addRows(ctx context.Context, chunk *event.Batch, prints []fingerprint, picked func(row int) bool) error {
	var rows event.Batch
	var theirPrints []fingerprint
	for row, fp := range prints {
		if picked(row) {
			rows.Append(chunk.At(row))
			theirPrints = append(theirPrints, fp)
		}
	}
	if rows.Len() == 0 {
		return nil
	}
	data, err := rows.Encode()
	if err != nil {
		return err
	}
	return w.add(ctx, describe(&rows), data, theirPrints)
}
