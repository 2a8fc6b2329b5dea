package snapshot

import (
	"context"
	"fmt"
	"math"
	"runtime/debug"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"

	"seglift/storage"
)

// DefaultCacheBytes is a quarter of the memory that the process may use, and at least a gibibyte.
// One list or roll-out takes about 30 bytes a customer, and a programme has many in use at once.
func DefaultCacheBytes() int64 {
	const least = 1 << 30
	if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64 {
		return max(least, limit/4)
	}
	return least
}

// Memo is one kind of value in the cache. Key says what a value is of, and Version says all
// that it depends on: each version of a key replaces the one before.
type Memo[Key, Version comparable, Value any] struct {
	size func(Value) int
}

// Fixed is the version of a value that never changes, and the key of one that is the only of its kind.
type Fixed struct{}

// NewMemo declares a kind of value. size returns the bytes that one holds.
func NewMemo[Key, Version comparable, Value any](size func(Value) int) *Memo[Key, Version, Value] {
	return &Memo[Key, Version, Value]{size}
}

// Get returns a value, calling load if it is not in memory. Callers share one load and one value,
// which none of them may change. It fails whenever the database does, so that no answer is stale.
func (m *Memo[Key, Version, Value]) Get(ctx context.Context, s *Store, key Key, version Version,
	load func(ctx context.Context) (Value, error)) (none Value, err error) {
	erasures, err := s.DB.Epoch(ctx, storage.ErasureEpoch)
	if err != nil {
		return none, err
	}
	place := slot{m, key}
	if found, ok := s.cache.get(place, erasures); ok && found.version == version {
		return found.value.(Value), nil
	}
	value, err, _ := s.cache.loading.Do(fmt.Sprintf("%p %#v %#v %d", m, key, version, erasures), func() (any, error) {
		value, err := load(context.WithoutCancel(ctx)) // others may be waiting for it
		if err == nil {
			s.cache.put(place, erasures, entry{version, value, int64(m.size(value)) + entryOverhead})
		}
		return value, err
	})
	if err != nil {
		return none, err
	}
	return value.(Value), nil
}

// Drop forgets a key's value, so that the next [Memo.Get] loads it again.
func (m *Memo[Key, Version, Value]) Drop(s *Store, key Key) {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	s.cache.entries.Remove(slot{m, key})
}

// slot and entry are untyped so that all memos can share one budget. Only a [Memo] looks inside.
type slot struct{ memo, key any }

type entry struct {
	version, value any
	bytes          int64
}

// entryOverhead is charged to every entry, so that the number of small ones is bounded too.
const entryOverhead = 16 << 10

// cache keeps the most recently used values within a budget of bytes, and none from before an erasure.
type cache struct {
	budget  int64
	loading singleflight.Group

	mu       sync.Mutex
	erasures int64
	entries  *simplelru.LRU[slot, entry]
	held     int64
}

func newCache(budget int64) *cache {
	c := &cache{budget: budget}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ slot, evicted entry) { c.held -= evicted.bytes })
	return c
}

func (c *cache) get(place slot, erasures int64) (entry, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if erasures > c.erasures {
		c.erasures = erasures
		c.entries.Purge()
	}
	return c.entries.Get(place)
}

// put keeps the newest value even when it alone is over the budget: it is in use anyway.
func (c *cache) put(place slot, erasures int64, loaded entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if erasures < c.erasures {
		return
	}
	c.entries.Remove(place)
	c.entries.Add(place, loaded)
	c.held += loaded.bytes
	for c.held > c.budget && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
}
