package space

import (
	"math/rand/v2"

	"seglift/base/bulk"
)

// AllRows returns the numbers below n, in order.
func AllRows(n int) []int32 {
	rows := bulk.Make[int32](n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// SampleRows draws size of the numbers below n, uniformly and without replacement, in ascending
// order. It returns them all when there are no more than size.
func SampleRows(n, size int, seed uint64) []int32 {
	if size >= n {
		return AllRows(n)
	}
	random := rand.New(rand.NewPCG(seed, uint64(n)))
	drawn := make([]bool, n)
	for last := n - size; last < n; last++ { // Floyd's algorithm
		row := random.IntN(last + 1)
		if drawn[row] {
			row = last
		}
		drawn[row] = true
	}
	rows := make([]int32, 0, size)
	for row := range drawn {
		if drawn[row] {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// RowsWhere returns the numbers below n that are such, in order.
func RowsWhere(n int, such func(row int) bool) []int32 {
	rows := bulk.Make[int32](n)[:0]
	for row := range n {
		if such(row) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// CountLabels counts the rows in each of k segments, leaving noise out.
func CountLabels(labels []int32, k int) []int {
	sizes := make([]int, k)
	for _, label := range labels {
		if label >= 0 {
			sizes[label]++
		}
	}
	return sizes
}
