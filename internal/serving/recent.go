package serving

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// lifetime is how long a sheet is reused. Building one again is cheap, since its bulk comes from
// the bounded cache. Doing so keeps that bulk recently used there, and lets go of what is not.
const lifetime = 2 * time.Second

// buildTimeout ends the wait for a database that has stopped answering.
const buildTimeout = time.Minute

// Recent holds the sheets or slots in use, so that a lookup takes no lock.
type Recent[Key comparable, Value any] struct {
	// Build makes a sheet from the database as it is now.
	Build func(context.Context, Key) (Value, error)

	current atomic.Pointer[generation]
}

type generation struct {
	epoch  int64
	sheets sync.Map // from Key to func() (Value, error)
}

// Get returns a sheet that was built after the epoch had this value. Callers share one build,
// and a failed one is not kept.
func (r *Recent[Key, Value]) Get(ctx context.Context, key Key, epoch int64) (Value, error) {
	g := r.generation(epoch)
	entry, found := g.sheets.Load(key)
	if !found {
		entry, _ = g.sheets.LoadOrStore(key, r.builder(ctx, key))
	}
	sheet, err := entry.(func() (Value, error))()
	if err != nil {
		g.sheets.Delete(key)
	}
	return sheet, err
}

func (r *Recent[Key, Value]) builder(ctx context.Context, key Key) func() (Value, error) {
	return sync.OnceValues(func() (Value, error) {
		// Others may be waiting for it, so it outlives the request that began it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), buildTimeout)
		defer cancel()
		return r.Build(ctx, key)
	})
}

func (r *Recent[Key, Value]) generation(epoch int64) *generation {
	for {
		old := r.current.Load()
		if old != nil && old.epoch >= epoch {
			return old
		}
		if next := (&generation{epoch: epoch}); r.current.CompareAndSwap(old, next) {
			time.AfterFunc(lifetime, func() { r.current.CompareAndSwap(next, nil) })
			return next
		}
	}
}
