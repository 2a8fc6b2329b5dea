package feature

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"seglift/base/parallel"
	"seglift/cluster/space"
)

// Arrange returns the rows in an order that depends only on their values, and is otherwise as good as random.
// Whatever then samples rows by position, or adds them up, gives the same result for any order of the file.
// Rows that tie have the same values, so it does not matter which comes first.
func Arrange(ctx context.Context, values []*Values, rows []int32) ([]int32, error) {
	keys, err := Keys(ctx, values, rows)
	if err != nil {
		return nil, err
	}
	return SortByKey(ctx, rows, keys)
}

// Keys returns a hash of each row's values.
func Keys(ctx context.Context, values []*Values, rows []int32) ([]uint64, error) {
	keys := make([]uint64, len(rows))
	return keys, parallel.Blocks(ctx, len(rows), blockRows, func(_, lo, hi int) {
		block := keys[lo:hi]
		for _, v := range values {
			for i, row := range rows[lo:hi] {
				block[i] = Mix(block[i], v.At(row))
			}
		}
	})
}

// Mix adds a number to a hash, by the finalizer of SplitMix64.
func Mix(key uint64, x float64) uint64 {
	if math.IsNaN(x) {
		x = math.Inf(1) // NaN has many bit patterns
	}
	key += math.Float64bits(x+0) + 0x9e3779b97f4a7c15 // adding 0 turns -0 into 0
	key = (key ^ key>>30) * 0xbf58476d1ce4e5b9
	key = (key ^ key>>27) * 0x94d049bb133111eb
	return key ^ key>>31
}

// SortByKey returns the rows in the order of their hashes. Those are evenly spread, so a bucket sort is linear.
func SortByKey(ctx context.Context, rows []int32, keys []uint64) ([]int32, error) {
	type entry struct {
		key uint64
		row int32
	}
	width := bits.Len(uint(len(rows) / 16))
	next := make([]int32, 1<<width+1)
	for _, key := range keys {
		next[key>>(64-width)+1]++
	}
	for bucket := range 1 << width {
		next[bucket+1] += next[bucket]
	}
	starts, entries := slices.Clone(next), make([]entry, len(rows))
	for i, key := range keys {
		at := &next[key>>(64-width)]
		entries[*at] = entry{key, rows[i]}
		*at++
	}
	sorted := make([]int32, len(rows))
	return sorted, parallel.Blocks(ctx, 1<<width, blockRows, func(_, lo, hi int) {
		for bucket := lo; bucket < hi; bucket++ {
			slices.SortFunc(entries[starts[bucket]:starts[bucket+1]], func(a, b entry) int { return cmp.Compare(a.key, b.key) })
		}
		for i := starts[lo]; i < starts[hi]; i++ {
			sorted[i] = entries[i].row
		}
	})
}

// Sample returns up to size of the rows, in their order.
func Sample(rows []int32, size int, seed uint64) []int32 {
	if len(rows) <= size {
		return rows
	}
	sample := space.SampleRows(len(rows), size, seed)
	for i, at := range sample {
		sample[i] = rows[at]
	}
	return sample
}

// Without returns the rows that are not among those to drop, in their order.
func Without(rows, drop []int32) []int32 {
	if len(drop) == 0 {
		return rows
	}
	dropped := make([]bool, slices.Max(drop)+1)
	for _, row := range drop {
		dropped[row] = true
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return int(row) < len(dropped) && dropped[row] })
}
