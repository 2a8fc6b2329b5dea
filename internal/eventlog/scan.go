package eventlog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"seglift/analysis/event"
	"seglift/base/parallel"
	"seglift/storage"
)

// Reader is what [Log.Scan] feeds.
type Reader interface {
	// Needs is told of every chunk, and says whether to open it.
	Needs(event.Span) bool
	// Add is called with several batches at a time, in no order.
	Add(*event.Batch)
}

// Scan gives r every event that it needs for an experiment, each once, however many files have it. It withholds those
// dated after the horizon: one mistyped year would otherwise make the log look complete for every test.
// Of the lists of recipients it reads the experiment's own, and those of the experiments alongside.
func (l *Log) Scan(ctx context.Context, experiment string, horizon time.Time, r Reader, alongside ...string) error {
	loads, inbox, err := l.db.Events(ctx)
	if err != nil {
		return err
	}
	test, _, _ := strings.Cut(experiment, "/") // a roll-out goes by its test's id and a suffix
	keepsUnnamed, err := l.db.CountsUnnamedEvents(ctx, test)
	if err != nil {
		return err
	}
	last := horizon.UnixMicro()
	opens := func(chunk storage.EventContents) bool {
		if chunk.Latest > last {
			return chunk.Span.From <= last
		}
		return r.Needs(chunk.Span)
	}
	shared, trust := sharingAmong(loads), trustAmong(loads)
	var needed []func() (*event.Batch, error)
	for _, load := range loads {
		for seq, chunk := range load.Chunks {
			if isFor(load, experiment, alongside) && opens(chunk) {
				needed = append(needed, func() (*event.Batch, error) { return l.readShared(ctx, &load, seq, shared, trust) })
			}
		}
	}
	for _, entry := range inbox {
		if opens(entry.Contents) {
			needed = append(needed, func() (*event.Batch, error) { return event.Decode(entry.Data) })
		}
	}
	err = parallel.Each(ctx, len(needed), func(i int) error {
		batch, err := needed[i]()
		if err != nil {
			return err
		}
		batch = batch.Without(func(row int) bool { return batch.Time(row).Micros > last || isRemoved(batch, row) })
		if !keepsUnnamed {
			batch = withNames(batch)
		}
		r.Add(batch)
		return nil
	})
	if err != nil {
		return err
	}
	return l.requireFiles(ctx, loads)
}

// isFor reports whether an experiment reads a load.
func isFor(load storage.EventLoad, experiment string, alongside []string) bool {
	return load.SendLogOf == "" || load.SendLogOf == experiment || slices.Contains(alongside, load.SendLogOf)
}

func (l *Log) read(ctx context.Context, load *storage.EventLoad, seq int) (*event.Batch, error) {
	data, err := l.db.EventChunk(ctx, load.BlobID, storage.EventPart, seq)
	if err != nil {
		return nil, err
	}
	return event.Decode(data)
}

// readShared returns a chunk with one copy of each row, however many files have it. [event.Settle] takes an order's time from
// the first of them and its amount from the most trusted, so the copy has the Load of the one and the Newest of the other.
func (l *Log) readShared(ctx context.Context, load *storage.EventLoad, seq int, shared sharing, trust trust) (*event.Batch, error) {
	batch, err := l.read(ctx, load, seq)
	if err != nil || load.Upload == nil {
		return batch, err
	}
	holders := shared.holders(load, seq, batch.Len())
	first, newest := make([]int64, batch.Len()), make([]int64, batch.Len())
	slices.SortFunc(holders, func(a, b holding) int { return cmp.Compare(b.file.Upload.Load, a.file.Upload.Load) })
	for _, holder := range holders {
		fill(first, holder.rows, holder.file.Upload.Load)
	}
	slices.SortFunc(holders, func(a, b holding) int { return cmp.Compare(trust[a.file.ID], trust[b.file.ID]) })
	for _, holder := range holders {
		fill(newest, holder.rows, trust[holder.file.ID])
	}
	batch.SetOrigins(first, newest)
	return batch, nil
}

// trust has a stand-in for each file's [event.Event.Newest], by the file's id. The stand-ins rank the files as
// [event.Settle] does, but never tie: it breaks a tie by Load, which may be another file's in a shared row.
type trust map[string]int64

func trustAmong(loads []storage.EventLoad) trust {
	files := slices.DeleteFunc(slices.Clone(loads), func(load storage.EventLoad) bool { return load.Upload == nil })
	slices.SortFunc(files, func(a, b storage.EventLoad) int { return a.Upload.Compare(b.Upload.Origin) })
	ranks := trust{}
	for rank, file := range files {
		ranks[file.ID] = int64(rank+1) * event.NewestStep
	}
	return ranks
}
