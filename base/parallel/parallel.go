// Package parallel spreads work over the processor's cores without letting the
// number of cores change the result: work is cut into pieces that depend only on
// its size, and callers merge the pieces' results in index order.
package parallel

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
)

// Each calls work for every i in [0, n), several at a time. After a failure it starts
// no more, and returns the error of the lowest i that failed, or else the context's.
func Each(ctx context.Context, n int, work func(i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failedAt = n
		failure  error
	)
	drain := func() {
		for ctx.Err() == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			if err := work(i); err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failedAt {
					failedAt, failure = i, err
				}
				mu.Unlock()
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(n, Cores()) - 1 {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
	if failure != nil {
		return failure
	}
	return ctx.Err()
}

// BlockCount returns how many blocks of the given size cover n items.
func BlockCount(n, size int) int {
	return (n + size - 1) / size
}

// Blocks calls work for each run [lo, hi) of up to size items out of n, several at a time.
// It fails only when the context ends.
func Blocks(ctx context.Context, n, size int, work func(block, lo, hi int)) error {
	return Each(ctx, BlockCount(n, size), func(block int) error {
		work(block, block*size, min((block+1)*size, n))
		return nil
	})
}

// Do is [Each] for work that cannot fail and is too brief to be worth cancelling.
func Do(n int, work func(i int)) {
	_ = Each(context.Background(), n, func(i int) error {
		work(i)
		return nil
	})
}

// InOrder prepares each of n items while the one before it is used, and so holds no more than two. It stops at the first failure.
func InOrder[T any](ctx context.Context, n int, prepare func(i int) (T, error), use func(i int, item T)) error {
	var using sync.WaitGroup
	defer using.Wait()
	for i := range n {
		item, err := prepare(i)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		using.Wait()
		using.Go(func() { use(i, item) })
	}
	return nil
}
