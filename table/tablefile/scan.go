package tablefile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"sync"

	"seglift/base/parallel"
	"seglift/base/progress"
)

// Scan calls work on each block of a file's rows, several at a time, and returns the results in the
// file's order. Blocks hold the given fields, of which nil ones are ignored. Where they are cut depends
// only on the file, and of several errors the earliest in the file is returned.
func Scan[T any](ctx context.Context, f *File, fields []*Field, work func(*Block) (T, error)) (results []T, err error) {
	err = Gather(ctx, f, fields,
		func(b *Block, result *T) (err error) {
			*result, err = work(b)
			return err
		},
		func(result *T, _ float64) error {
			results = append(results, *result)
			return nil
		})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// Gather is [Scan] for results that need not all be held at once. Each is passed to keep, one at a time and in
// the file's order, with the fraction of the file that is then done. Work is later given the same part to fill again.
func Gather[T any](
	ctx context.Context, f *File, fields []*Field, work func(b *Block, part *T) error, keep func(part *T, done float64) error,
) error {
	if err := f.ready(ctx); err != nil {
		return err
	}
	var loaded []*Field
	for _, field := range fields {
		if field != nil {
			loaded = append(loaded, field, field.clock, field.zone)
		}
	}
	cutter := f.source.cutter(loaded)
	line := newBlockLine(cutter)
	err := parallel.Each(ctx, parallel.Cores(), func(int) (err error) {
		b, part := &Block{file: f}, new(T)
		for err == nil {
			var t turn
			t, err = line.take(ctx, b)
			if err == nil {
				err = cutter.prepare(b)
			}
			if err == nil {
				err = work(b, part)
			}
			err = cmp.Or(<-t.earlier, err)
			if err == nil {
				progress.Report(ctx, "Reading "+f.Name, t.done)
				err = keep(part, t.done)
			}
			t.later <- err
		}
		return err
	})
	if errors.Is(err, errNoMoreBlocks) {
		return nil
	}
	return err
}

var errNoMoreBlocks = errors.New("no more blocks")

// blockLine hands out a file's blocks, each with its turn.
type blockLine struct {
	mu     sync.Mutex
	cutter cutter
	ended  error
	last   chan error
}

// turn is a block's place in the line. Each block passes the first error so far on to the next.
type turn struct {
	earlier <-chan error
	later   chan<- error
	done    float64
}

func newBlockLine(c cutter) *blockLine {
	line := &blockLine{cutter: c, last: make(chan error)}
	close(line.last)
	return line
}

// take loads the next block into b. It gives a turn even when it fails.
func (line *blockLine) take(ctx context.Context, b *Block) (turn, error) {
	line.mu.Lock()
	defer line.mu.Unlock()
	t := turn{earlier: line.last}
	line.last = make(chan error, 1)
	t.later = line.last
	line.ended = cmp.Or(line.ended, ctx.Err())
	if line.ended == nil {
		t.done, line.ended = line.cutter.next(b)
		if errors.Is(line.ended, io.EOF) {
			line.ended = errNoMoreBlocks
		}
	}
	return t, line.ended
}

// blocks yields the file's blocks in order, for a look that may stop early.
// It ends quietly at a fault, which is for a Scan to report.
func (f *File) blocks(fields []*Field) iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		cutter, b := f.source.cutter(fields), &Block{file: f}
		for {
			if _, err := cutter.next(b); err != nil {
				return
			}
			if err := cutter.prepare(b); !yield(b) || err != nil {
				return
			}
		}
	}
}
