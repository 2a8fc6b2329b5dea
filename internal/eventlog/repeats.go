package eventlog

import (
	"context"

	"seglift/storage"
)

// repeats are the rows of a new file that earlier files have stored.
type repeats struct {
	// sources has, for each of the file's fingerprints, the position of the load that stores its rows.
	sources map[fingerprint]int32
	shares  []byte
}

const noSource = -1

func (r repeats) has(fp fingerprint) bool {
	source, known := r.sources[fp]
	return known && source != noSource
}

// findRepeats reads the fingerprints, and no events, of the chunks that overlap a new file in time.
func (l *Log) findRepeats(ctx context.Context, file *storage.EventLoad, prints [][]fingerprint,
	earlier []storage.EventLoad,
) (repeats, error) {
	var found repeats
	for position, source := range earlier {
		if prints == nil || source.Upload == nil || !source.Upload.Fingerprinted {
			continue
		}
		for seq, chunk := range source.Chunks {
			if !chunk.Span.Overlaps(file.Upload.Contents.Span) {
				continue
			}
			stored, err := l.db.EventChunk(ctx, source.BlobID, storage.FingerprintPart, seq)
			if err != nil {
				return repeats{}, err
			}
			if found.sources == nil {
				found.sources = withoutSources(prints, file.Events)
			}
			if rows := found.claim(decodeFingerprints(stored), int32(position)); len(rows) > 0 {
				found.shares = appendShare(found.shares, chunkName{source.Upload.Load, seq}, rows)
			}
		}
	}
	return found, nil
}

func withoutSources(prints [][]fingerprint, rows int) map[fingerprint]int32 {
	sources := make(map[fingerprint]int32, rows)
	for _, chunk := range prints {
		for _, fp := range chunk {
			sources[fp] = noSource
		}
	}
	return sources
}

// claim returns the rows of a stored chunk that the new file repeats. Files that were uploaded at the same moment
// may each have stored an order, and it is then taken from the first alone.
func (r repeats) claim(stored []fingerprint, position int32) rowSet {
	repeated := make([]bool, len(stored))
	for row, fp := range stored {
		source, inFile := r.sources[fp]
		if inFile && source == noSource {
			source, r.sources[fp] = position, position
		}
		repeated[row] = inFile && source == position
	}
	return rowSetOf(repeated)
}
