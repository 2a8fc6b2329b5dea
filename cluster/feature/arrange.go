package feature

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"seglift/base/bulk"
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
	keys := bulk.Make[uint64](len(rows))
	return keys, parallel.Blocks(ctx, len(rows), blockRows, func(_, lo, hi int) {
		block := keys[lo:hi]
		for _, v := range values {
			for first, numbers := range v.Runs(rows[lo:hi]) {
				for i, x := range numbers {
					block[first+i] = Mix(block[first+i], x)
				}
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
// It has two rounds: the first makes parts that fit the processor's cache, and the second sorts those side by side.
func SortByKey(ctx context.Context, rows []int32, keys []uint64) ([]int32, error) {
	partBits := bits.Len(uint(len(rows) / blockRows))
	places, parts := bucketByTopBits(keys, partBits)
	sorted := bulk.Make[int32](len(rows))
	return sorted, parallel.Each(ctx, len(parts)-1, func(p int) error {
		part := places[parts[p]:parts[p+1]]
		rest := make([]uint64, len(part))
		for i, place := range part {
			rest[i] = keys[place] << partBits
		}
		order, buckets := bucketByTopBits(rest, bits.Len(uint(len(part))))
		for b := range len(buckets) - 1 {
			if bucket := order[buckets[b]:buckets[b+1]]; len(bucket) > 1 {
				slices.SortFunc(bucket, func(i, j int32) int { return cmp.Compare(rest[i], rest[j]) })
			}
		}
		for i, at := range order {
			sorted[int(parts[p])+i] = rows[part[at]]
		}
		return nil
	})
}

// bucketByTopBits returns the keys' places in the order of their top bits, and where each bucket of those starts.
func bucketByTopBits(keys []uint64, width int) (places, starts []int32) {
	places, starts = bulk.Make[int32](len(keys)), make([]int32, 1<<width+2)
	for _, key := range keys {
		starts[key>>(64-width)+2]++
	}
	for bucket := 2; bucket < len(starts); bucket++ {
		starts[bucket] += starts[bucket-1]
	}
	for place, key := range keys {
		next := &starts[key>>(64-width)+1] // it ends as the start of the next bucket
		places[*next] = int32(place)
		*next++
	}
	return places, starts[:len(starts)-1]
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
