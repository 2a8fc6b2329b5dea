package eventlog

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	"seglift/analysis/event"
	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/base/tempfile"
	"seglift/storage"
)

const (
	chunkEvents = 1 << 15
	// sortedEvents is how many events are put in order of time together. It bounds the memory
	// of a load, and lets a readout skip most of even a shuffled file.
	sortedEvents = 16 * chunkEvents
	// maxSharingEvents bounds the memory that finding a file's repeats takes, at about 50 bytes a row. A larger file is stored whole.
	maxSharingEvents = 1 << 24
)

// byTime regroups batches into chunks that each cover a stretch of time, and calls each with several at once.
func byTime(ctx context.Context, batches []*event.Batch, each func(*event.Batch) error) error {
	type place struct {
		micros     int64
		batch, row int32
	}
	var places []place
	for b, batch := range batches {
		for row := range batch.Len() {
			places = append(places, place{batch.Time(row).Micros, int32(b), int32(row)})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.micros, b.micros) })
	chunks := max(len(places)/chunkEvents, min(len(places), 1))
	return parallel.Each(ctx, chunks, func(i int) error {
		var chunk event.Batch
		for _, p := range places[i*len(places)/chunks : (i+1)*len(places)/chunks] {
			chunk.Append(batches[p.batch].At(int(p.row)))
		}
		return each(&chunk)
	})
}

// spool keeps a file's chunks outside the database, until the whole file shows which of its rows are new.
type spool struct {
	file *os.File

	mu         sync.Mutex
	held       []*event.Batch
	heldEvents int
	size       int64
	events     int
	upload     storage.EventUpload
	campaign   string // of some row
	chunks     []spooledChunk
	hashes     []rowHashes // by chunk; nil past maxSharingEvents
}

type spooledChunk struct {
	contents storage.EventContents
	offset   int64
	size     int
}

func newSpool() (*spool, error) {
	file, err := tempfile.New()
	return &spool{file: file, upload: storage.EventUpload{Contents: noContents()}}, spoolFailure(err)
}

func spoolFailure(err error) error {
	if err == nil {
		return nil
	}
	return problem.Unavailable.Errorf("the temporary folder cannot hold the file's events (%v); free some space there and try again", err)
}

// add takes a batch, and writes all that it holds once they are enough to sort. It is safe for concurrent use.
func (s *spool) add(ctx context.Context, batch *event.Batch) error {
	var full []*event.Batch
	s.mu.Lock()
	s.held = append(s.held, batch)
	s.heldEvents += batch.Len()
	if s.heldEvents >= sortedEvents {
		full, s.held, s.heldEvents = s.held, nil, 0
	}
	s.mu.Unlock()
	return byTime(ctx, full, s.write)
}

// finish writes what is left, and returns the rows' fingerprints by chunk, or nil if there are too many.
func (s *spool) finish(ctx context.Context) ([][]fingerprint, error) {
	err := byTime(ctx, s.held, s.write)
	hashes := s.hashes
	s.held, s.hashes = nil, nil
	if err != nil || hashes == nil {
		return nil, err
	}
	return fingerprintsOf(ctx, hashes)
}

func (s *spool) write(chunk *event.Batch) error {
	data, err := chunk.Encode()
	if err != nil {
		return err
	}
	contents, hashes, first := describe(chunk), hashRows(chunk), chunk.At(0)

	s.mu.Lock()
	offset := s.size
	s.size += int64(len(data))
	s.events += chunk.Len()
	s.upload.Origin, s.upload.Contents = event.Origin{Load: first.Load, Newest: first.Newest}, joined(s.upload.Contents, contents)
	s.campaign = first.Campaign
	s.chunks = append(s.chunks, spooledChunk{contents, offset, len(data)})
	s.hashes = append(s.hashes, hashes)
	if s.events > maxSharingEvents {
		s.hashes = nil
	}
	s.mu.Unlock()

	_, err = s.file.WriteAt(data, offset)
	return spoolFailure(err)
}

func (s *spool) read(chunk spooledChunk) ([]byte, error) {
	data := make([]byte, chunk.size)
	_, err := s.file.ReadAt(data, chunk.offset)
	return data, err
}
