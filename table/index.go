package table

import (
	"cmp"
	"hash/maphash"
	"math/bits"
	"slices"
	"sync"

	"seglift/base/bulk"
	"seglift/base/parallel"
)

// Index finds the row of an id in about eight bytes a row. It is safe for concurrent use.
//
// It is a set of open-addressed hash tables, one for each value of the hash's top bits. Each is
// small enough to stay in the processor's cache while it is filled, and they are filled in parallel.
type Index struct {
	ids     *Strings
	shift   uint     // a hash's table is hash >> shift
	starts  []uint32 // table t is slots[starts[t]:starts[t+1]]
	slots   []uint32 // 0 when free, else row+1 under rowMask and a few bits of the hash above it
	rowMask uint32
	room    []uint32 // how many more rows each table takes
	repeats []Repeat // in no order
}

// Repeat is a row whose id was already in row First.
type Repeat struct{ Row, First int }

const (
	rowsPerTable = 1 << 15
	rowsPerBatch = 1 << 16
)

// hashSeed differs in each process, so that no file can be made to collide. No result depends on it.
var hashSeed = maphash.MakeSeed()

func hashOf(s string) uint32 { return uint32(maphash.String(hashSeed, s)) }

// NewIndex indexes ids, leaving out blank ones. A repeated id is found at its first row.
func NewIndex(ids *Strings) *Index {
	n := ids.Len()
	tableBits := bits.Len(uint(n / rowsPerTable))
	tables := 1 << tableBits
	x := &Index{ids: ids, shift: uint(32 - tableBits), starts: make([]uint32, tables+1), rowMask: 1<<bits.Len(uint(n)) - 1}

	batches := make([]hashedBatch, parallel.BlockCount(n, rowsPerBatch))
	hashed := bulk.Make[hashedRow](n)
	parallel.Do(len(batches), func(i int) { batches[i] = x.hashBatch(hashed, i*rowsPerBatch, min((i+1)*rowsPerBatch, n)) })
	for t := range tables {
		rows := uint32(0)
		for _, batch := range batches {
			rows += batch.starts[t+1] - batch.starts[t]
		}
		x.starts[t+1] = x.starts[t] + 2*rows + 1
		x.room = append(x.room, rows/3)
	}

	x.slots = bulk.Make[uint32](int(x.starts[tables]))
	repeats := make([][]Repeat, tables)
	parallel.Do(tables, func(t int) { repeats[t] = x.fill(t, batches) })
	x.repeats = slices.Concat(repeats...)
	return x
}

// hashedBatch is a run of rows sorted by the table that they go to.
type hashedBatch struct {
	rows   []hashedRow
	starts []uint32
}

type hashedRow struct{ hash, row uint32 }

var hashBuffers = sync.Pool{New: func() any { return new([rowsPerBatch]uint32) }}

func (x *Index) hashBatch(hashed []hashedRow, lo, hi int) hashedBatch {
	hashes := hashBuffers.Get().(*[rowsPerBatch]uint32)
	defer hashBuffers.Put(hashes)
	clear(hashes[:hi-lo])
	starts := make([]uint32, len(x.starts))
	for row := lo; row < hi; row++ {
		if id := x.ids.At(row); id != "" {
			hashes[row-lo] = hashOf(id)
			starts[hashes[row-lo]>>x.shift+1]++
		}
	}
	for t := 1; t < len(starts); t++ {
		starts[t] += starts[t-1]
	}
	rows, next := hashed[lo:hi], slices.Clone(starts)
	for i, hash := range hashes[:hi-lo] {
		if hash != 0 || x.ids.At(lo+i) != "" {
			rows[next[hash>>x.shift]] = hashedRow{hash, uint32(lo + i)}
			next[hash>>x.shift]++
		}
	}
	return hashedBatch{rows, starts}
}

func (x *Index) fill(t int, batches []hashedBatch) (repeats []Repeat) {
	slots, rowMask := x.slots[x.starts[t]:x.starts[t+1]], x.rowMask
	clear(slots) // a fresh page that is read before it is written faults twice
	for _, batch := range batches {
	rows:
		for _, r := range batch.rows[batch.starts[t]:batch.starts[t+1]] {
			i, tag := x.home(r.hash, len(slots))
			for ; slots[i] != 0; i = following(i, len(slots)) {
				if first := int(slots[i]&rowMask) - 1; slots[i]&^rowMask == tag && x.ids.At(first) == x.ids.At(int(r.row)) {
					repeats = append(repeats, Repeat{int(r.row), first})
					continue rows
				}
			}
			slots[i] = tag | (r.row + 1)
		}
	}
	return repeats
}

// IDs returns what is indexed.
func (x *Index) IDs() *Strings { return x.ids }

// home returns the slot at which the search for a hash begins, and the tag that its slot carries.
func (x *Index) home(hash uint32, size int) (slot int, tag uint32) {
	return int(uint64(hash<<(32-x.shift)) * uint64(size) >> 32), hash * (x.rowMask + 1)
}

func following(slot, size int) int {
	if slot+1 == size {
		return 0
	}
	return slot + 1
}

// Find returns the row of an id that is already in the form that [ID] gives.
func (x *Index) Find(id string) (row int, ok bool) {
	slots, i, tag := x.search(id)
	for ; slots[i] != 0; i = following(i, len(slots)) {
		if row := int(slots[i]&x.rowMask) - 1; slots[i]&^x.rowMask == tag && x.ids.At(row) == id {
			return row, true
		}
	}
	return -1, false
}

// search returns the table that an id belongs in, its home there, and its tag.
func (x *Index) search(id string) (slots []uint32, home int, tag uint32) {
	hash := hashOf(id)
	t := hash >> x.shift
	slots = x.slots[x.starts[t]:x.starts[t+1]]
	home, tag = x.home(hash, len(slots))
	return slots, home, tag
}

// Repeats lists the rows that repeat an earlier id, in row order.
func (x *Index) Repeats() []Repeat {
	return slices.SortedFunc(slices.Values(x.repeats), func(a, b Repeat) int { return cmp.Compare(a.Row, b.Row) })
}

// Size returns the bytes held, apart from the ids themselves.
func (x *Index) Size() int { return 4*(len(x.slots)+len(x.starts)) + 16*len(x.repeats) }

// Distinct numbers the distinct values in order of first appearance.
// It returns each row's number, which is -1 for a blank, and the values by number.
func Distinct(values *Strings) (codes []int32, distinct *Strings) {
	repeats := NewIndex(values).repeats
	codes, distinct = bulk.Make[int32](values.Len()), new(Strings)
	distinct.Grow(len(codes)-len(repeats), (len(codes)-len(repeats))*len(values.text)/max(len(codes), 1))
	for _, r := range repeats {
		codes[r.Row] = int32(r.Row - r.First) // until its turn below, how far back its first row is
	}
	for row, back := range codes {
		switch value := values.At(row); {
		case value == "":
			codes[row] = -1
		case back > 0:
			codes[row] = codes[row-int(back)]
		default:
			codes[row] = int32(distinct.Len())
			distinct.Append(value)
		}
	}
	return codes, distinct
}
