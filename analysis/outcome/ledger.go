package outcome

import (
	"iter"
	"slices"
	"sync"

	"seglift/analysis/event"
	"seglift/base/bulk"
	"seglift/base/parallel"
)

// shardRows is how many of the enrolment's rows are reduced together: few enough for their outcomes to stay in cache.
const shardRows = 1 << 14

// ledger files orders, whose Customer is a row of the enrolment, by shard.
type ledger struct {
	sync.Mutex
	shards []shard
	spare  []event.Entry // from which pages are cut
	pages  int
	// valued says that some order has a value, and earlier that some lies in the window before the send.
	valued, earlier bool
	mix             event.Mix
}

// shard grows by pages, so that no entry is ever moved.
type shard struct {
	full [][]event.Entry
	last []event.Entry
}

func newLedger(rows int) *ledger {
	return &ledger{shards: make([]shard, parallel.BlockCount(rows, shardRows))}
}

func (l *ledger) file(orders []event.Entry, before window) {
	l.Lock()
	defer l.Unlock()
	for i := range orders {
		order := &orders[i]
		l.valued, l.earlier = l.valued || order.Valued(), l.earlier || before.contains(order.Micros)
		l.mix.Add(order)
		s := &l.shards[order.Customer/shardRows]
		if len(s.last) == cap(s.last) {
			s.full, s.last = append(s.full, s.last), l.newPage()
		}
		s.last = append(s.last, *order)
	}
}

// newPage cuts a page from memory that is taken in ever larger pieces, so that a small test takes little.
func (l *ledger) newPage() []event.Entry {
	const pageEntries, mostPages = 256, 1024
	if len(l.spare) == 0 {
		l.spare = bulk.Make[event.Entry](pageEntries * min(l.pages+1, mostPages))
	}
	page := l.spare[:0:pageEntries]
	l.spare, l.pages = l.spare[pageEntries:], l.pages+1
	return page
}

// byCustomer yields a copy of each customer's entries, one shard after another. The caller holds the lock.
func (l *ledger) byCustomer() iter.Seq[[]event.Entry] {
	return func(yield func([]event.Entry) bool) {
		s := new(sorter)
		for _, shard := range l.shards {
			for entries := range s.byCustomer(shard) {
				if !yield(entries) {
					return
				}
			}
		}
	}
}

// sorter is the memory in which one shard after another is sorted.
type sorter struct {
	sorted []event.Entry
	ends   [shardRows + 1]int32
}

// byCustomer yields a copy of each customer's entries, by a counting sort.
func (s *sorter) byCustomer(from shard) iter.Seq[[]event.Entry] {
	pages := append(slices.Clip(from.full), from.last)
	clear(s.ends[:])
	for _, page := range pages {
		for i := range page {
			s.ends[page[i].Customer%shardRows+1]++
		}
	}
	for row := range shardRows {
		s.ends[row+1] += s.ends[row]
	}
	entries := int(s.ends[shardRows])
	s.sorted = slices.Grow(s.sorted[:0], entries)[:entries]
	for _, page := range pages {
		for i := range page {
			end := &s.ends[page[i].Customer%shardRows]
			s.sorted[*end] = page[i]
			*end++
		}
	}
	return func(yield func([]event.Entry) bool) {
		for start := int32(0); int(start) < entries; {
			end := s.ends[s.sorted[start].Customer%shardRows]
			if !yield(s.sorted[start:end]) {
				return
			}
			start = end
		}
	}
}
