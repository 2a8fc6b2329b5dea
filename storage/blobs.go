package storage

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"seglift/base/problem"
	"seglift/storage/engine"
)

// Blob is the id of some bulk data: named parts, such as columns, each a numbered run of chunks.
// A blob is written by short transactions and stays pending until [DB.Publish]. From then on
// only an erasure can change it. Refer to one with a foreign key, which keeps it from being deleted.
type Blob string

// Chunk is one piece of a blob's part.
type Chunk struct {
	BlobID Blob
	Part   string
	Seq    int
	Data   []byte
}

// OrphanAge is how long a pending blob may lie untouched before [DB.SweepBlobs] takes it.
const OrphanAge = time.Hour

// ErrBlobGone is the failure to read or write what has been deleted meanwhile.
var ErrBlobGone = problem.Unavailable.Errorf("the stored data was removed while it was in use; try again")

// BlobWriter fills a pending blob. It is safe for concurrent use.
type BlobWriter struct {
	db *DB
	id Blob

	mu       sync.Mutex
	created  bool
	buffered []Chunk
	size     int
	// writing is the flush in hand, beside which the next chunks are made.
	writing errgroup.Group
}

// PutBlob stores what fill adds as a pending blob. On failure it leaves nothing behind.
// Inside a transaction, fill must ask nothing else of the database.
func (db *DB) PutBlob(ctx context.Context, fill func(w *BlobWriter) error) (Blob, error) {
	w := &BlobWriter{db: db, id: Blob(NewID("blob"))}
	err := w.finish(ctx, fill(w))
	switch {
	case err == nil:
		return w.id, nil
	case engine.IsOutOfRoom(err) && db.transaction(ctx) == nil:
		_ = db.engine.Reclaim(ctx, deletePendingWhere+"id = ?", w.id) // what it fails to remove is left to SweepBlobs
	default:
		db.Discard(ctx, w.id)
	}
	return "", err
}

// Add stores a chunk, and keeps data until it has been written.
func (w *BlobWriter) Add(ctx context.Context, part string, seq int, data []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.buffered = append(w.buffered, Chunk{w.id, part, seq, data})
	w.size += len(data)
	if w.size < engine.StepBytes {
		return nil
	}
	return w.flush(ctx)
}

// AddBytes stores a whole part, such as a JSON document, for [DB.Bytes] to return.
func (w *BlobWriter) AddBytes(ctx context.Context, part string, data []byte) error {
	for seq, piece := range slices.Collect(slices.Chunk(data, engine.StepBytes)) {
		if err := w.Add(ctx, part, seq, piece); err != nil {
			return err
		}
	}
	return nil
}

// finish writes what is left, unless filling the blob has failed, and waits for every write.
func (w *BlobWriter) finish(ctx context.Context, failure error) error {
	if failure == nil {
		failure = w.flush(ctx)
	}
	return cmp.Or(w.writing.Wait(), failure)
}

// flush waits for the write before, and begins the next.
func (w *BlobWriter) flush(ctx context.Context) error {
	if err := w.writing.Wait(); err != nil {
		return err
	}
	if w.db.transaction(ctx) == nil {
		if err := w.db.engine.RequireRoom(ctx, w.size); err != nil {
			return err
		}
	}
	statement := "INSERT INTO blobs (touched_at, id) VALUES (?, ?)"
	if w.created {
		statement = "UPDATE blobs SET touched_at = ? WHERE id = ?"
	}
	chunks := w.buffered
	w.created, w.buffered, w.size = true, nil, 0
	w.writing.Go(func() error {
		return w.db.Write(ctx, func(ctx context.Context) error {
			if err := w.db.changeBlob(ctx, statement, w.db.Now(), w.id); err != nil {
				return err
			}
			return w.db.insertChunks(ctx, chunks)
		})
	})
	return nil
}

func (db *DB) insertChunks(ctx context.Context, chunks []Chunk) error {
	for batch := range slices.Chunk(chunks, engine.BatchRows) {
		if err := db.write(ctx).Create(batch).Error; err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) changeBlob(ctx context.Context, statement string, args ...any) error {
	result := db.write(ctx).Exec(statement, args...)
	if result.Error == nil && result.RowsAffected == 0 {
		return ErrBlobGone
	}
	return result.Error
}

// Publish makes a pending blob permanent. Call it in the transaction that stores the row that refers to it.
func (db *DB) Publish(ctx context.Context, blob Blob) error {
	return db.changeBlob(ctx, "UPDATE blobs SET published = TRUE WHERE id = ? AND NOT published", blob)
}

// Discard removes a blob unless it was published, so it can be deferred like a rollback.
// What it fails to remove is left to [DB.SweepBlobs].
func (db *DB) Discard(ctx context.Context, blob Blob) {
	_ = db.deletePending(context.WithoutCancel(ctx), "id = ?", blob)
}

// DeleteBlob removes a blob to which no row refers any more.
func (db *DB) DeleteBlob(ctx context.Context, blob Blob) error {
	return db.write(ctx).Exec("DELETE FROM blobs WHERE id = ?", blob).Error
}

// SweepBlobs removes the pending blobs of processes that died.
func (db *DB) SweepBlobs(ctx context.Context) error {
	return db.deletePending(ctx, "touched_at < ?", db.Now().Add(-OrphanAge))
}

const deletePendingWhere = "DELETE FROM blobs WHERE NOT published AND "

// deletePending removes the pending blobs that meet a condition, even from a full disk.
func (db *DB) deletePending(ctx context.Context, condition string, args ...any) error {
	err := db.write(ctx).Exec(deletePendingWhere+condition, args...).Error
	if engine.IsOutOfRoom(err) && db.transaction(ctx) == nil {
		return db.engine.Reclaim(ctx, deletePendingWhere+condition, args...)
	}
	return err
}

// Chunks returns a part's chunks in order, as they were at one instant. A part that was never
// added has none, but a blob that has been deleted is an error.
func (db *DB) Chunks(ctx context.Context, blob Blob, part string) ([][]byte, error) {
	rows, err := db.read(ctx).Raw(`SELECT data FROM chunks WHERE blob_id = ? AND part = ? ORDER BY seq`, blob, part).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var chunks [][]byte
	for rows.Next() {
		var data []byte
		if err := rows.Scan(&data); err != nil {
			return nil, engine.Explain(err)
		}
		chunks = append(chunks, data)
	}
	if err := rows.Err(); err != nil || len(chunks) > 0 {
		return chunks, engine.Explain(err)
	}
	var found int64
	if err := db.read(ctx).Table("blobs").Where("id = ?", blob).Count(&found).Error; err != nil || found > 0 {
		return nil, err
	}
	return nil, ErrBlobGone
}

// Bytes returns what [BlobWriter.AddBytes] stored.
func (db *DB) Bytes(ctx context.Context, blob Blob, part string) ([]byte, error) {
	chunks, err := db.Chunks(ctx, blob, part)
	return slices.Concat(chunks...), err
}

// RewriteChunk replaces a published chunk, which only [DB.Erase] may do.
func (db *DB) RewriteChunk(ctx context.Context, blob Blob, part string, seq int, data []byte) error {
	return rewrite(ctx, func(ctx context.Context) error {
		return db.changeBlob(ctx, "UPDATE chunks SET data = ? WHERE blob_id = ? AND part = ? AND seq = ?", data, blob, part, seq)
	})
}

// RewriteBytes replaces what [BlobWriter.AddBytes] stored, which only [DB.Erase] may do.
func (db *DB) RewriteBytes(ctx context.Context, blob Blob, part string, data []byte) error {
	return rewrite(ctx, func(ctx context.Context) error {
		if err := db.write(ctx).Exec("DELETE FROM chunks WHERE blob_id = ? AND part = ?", blob, part).Error; err != nil {
			return err
		}
		w := &BlobWriter{db: db, id: blob, created: true}
		return w.finish(ctx, w.AddBytes(ctx, part, data))
	})
}
