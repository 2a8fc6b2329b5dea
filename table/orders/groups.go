package orders

import (
	"context"
	"hash/maphash"
	"math/bits"
	"slices"
	"sync"

	"seglift/base/parallel"
	"seglift/table"
)

// groups finds the lines that share a customer, and those that share an order too. Lines are dealt to
// buckets by their customer, so that each bucket can be sorted out by itself, within the processor's cache.
type groups struct {
	keys
	rows int
}

const rowsPerBucket = 1 << 16

// seed differs in each process, so that no file can be made to collide.
var seed = maphash.MakeSeed()

// keys has a power of two of buckets.
type keys []bucket

// bucket has the ids of some lines, in the file's order.
type bucket struct {
	customers table.Strings
	rows      []int32
	// orders are hashes, or 0 for a line that stands alone. Even among a million orders
	// of one customer, two have the same hash less than once in ten million logs.
	orders []uint64

	newcomers     []int32 // the lines that are their customer's first
	newcomerBytes int
}

func newGroups(rows int) *groups {
	return &groups{keys: make(keys, 1<<bits.Len(uint(rows/rowsPerBucket)))}
}

func (k *keys) reset(like *groups) {
	if *k == nil {
		*k = make(keys, len(like.keys))
	}
	for i := range *k {
		b := &(*k)[i]
		b.customers.Reset()
		b.rows, b.orders = b.rows[:0], b.orders[:0]
	}
}

// add files a line under its customer, and under the hash of its order unless that is 0.
func (k keys) add(customer string, order uint64, row int) {
	hash := maphash.String(seed, customer)
	b := &k[hash&uint64(len(k)-1)]
	if order == 0 {
		hash = 0
	} else {
		hash = bits.RotateLeft64(hash, 31) + order // order ids are not always unique across customers
	}
	b.customers.Append(customer)
	b.rows, b.orders = append(b.rows, int32(row)), append(b.orders, hash)
}

// extend adds a block's keys, whose rows count from first.
func (g *groups) extend(block *keys, first int, done float64) {
	for i := range g.keys {
		b, more := &g.keys[i], &(*block)[i]
		for j := range more.rows {
			more.rows[j] += int32(first)
		}
		b.customers.Extend(&more.customers, done)
		b.rows, b.orders = table.Extend(b.rows, more.rows, done), table.Extend(b.orders, more.orders, done)
		g.rows += len(more.rows)
	}
}

// line is a row that is not the first of its order.
type line struct{ row, first int32 }

// resolve numbers the customers by first appearance, and lists each bucket's later lines.
func (g *groups) resolve(ctx context.Context) (customers *table.Strings, customerOf []int32, later [][]line, err error) {
	customerOf, later = make([]int32, g.rows), make([][]line, len(g.keys))
	tables := sync.Pool{New: func() any { return new(firsts) }}
	err = parallel.Each(ctx, len(g.keys), func(i int) error {
		seen := tables.Get().(*firsts)
		defer tables.Put(seen)
		later[i] = g.keys[i].laterLines(seen)
		g.keys[i].linkCustomers(seen, customerOf, ^int32(i))
		return nil
	})
	if err != nil {
		return nil, nil, nil, err
	}
	return g.number(customerOf), customerOf, later, nil
}

func (b *bucket) laterLines(seen *firsts) (later []line) {
	seen.reset(len(b.rows))
	for i, order := range b.orders {
		if order == 0 {
			continue
		}
		first := seen.find(i, order, func(j int) bool { return b.orders[j] == order && b.customers.At(j) == b.customers.At(i) })
		if first != i {
			later = append(later, line{b.rows[i], b.rows[first]})
		}
	}
	return later
}

// linkCustomers writes each customer's first row in their later ones, and the mark in the first itself.
func (b *bucket) linkCustomers(seen *firsts, links []int32, mark int32) {
	seen.reset(len(b.rows))
	for i, row := range b.rows {
		customer := b.customers.At(i)
		if first := seen.find(i, maphash.String(seed, customer), func(j int) bool { return b.customers.At(j) == customer }); first != i {
			links[row] = b.rows[first]
		} else {
			links[row], b.newcomers = mark, append(b.newcomers, int32(i))
			b.newcomerBytes += len(customer)
		}
	}
}

// number turns links into customers' numbers, and returns the customers.
func (g *groups) number(links []int32) *table.Strings {
	customers, count, size := new(table.Strings), 0, 0
	for _, b := range g.keys {
		count, size = count+len(b.newcomers), size+b.newcomerBytes
	}
	customers.Grow(count, size)
	for row, link := range links {
		if link >= 0 {
			links[row] = links[link]
			continue
		}
		b := &g.keys[^link]
		links[row] = int32(customers.Len())
		customers.Append(b.customers.At(int(b.newcomers[0])))
		b.newcomers = b.newcomers[1:]
	}
	return customers
}

// firsts is an open-addressed table of the first of each kind among a bucket's lines.
type firsts []int32 // 0 when free, else the line + 1

func (f *firsts) reset(lines int) {
	size := 2 << bits.Len(uint(lines))
	*f = slices.Grow((*f)[:0], size)[:size]
	clear(*f)
}

// find returns the first line that is the same as line i, which may be i itself.
func (f firsts) find(i int, hash uint64, same func(j int) bool) int {
	for at := int(hash >> 32); ; at++ { // the low bits chose the bucket
		slot := &f[at&(len(f)-1)]
		if *slot == 0 {
			*slot = int32(i + 1)
			return i
		}
		if same(int(*slot - 1)) {
			return int(*slot - 1)
		}
	}
}
