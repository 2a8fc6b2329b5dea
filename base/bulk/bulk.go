// Package bulk allocates slices that have an entry for each of millions of customers.
//
// Linux hands out memory 4 KiB at a time, and a job on a large table spends a fifth of its time being handed it. Rows that
// are read in a scattered order also miss the processor's table of pages. Pages of 2 MiB cure both, but most systems give
// them only to memory that asks, as NumPy's does and Go's does not.
package bulk

import "unsafe"

const hugePageBytes = 2 << 20

// Make is make([]T, n), for a slice that may be large and will mostly be used.
func Make[T any](n int) []T {
	values := make([]T, n)
	if size := n * int(unsafe.Sizeof(values[0])); size >= hugePageBytes {
		askForHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size))
	}
	return values
}

// Filled returns n copies of a value.
func Filled[T any](n int, value T) []T {
	values := Make[T](n)
	for i := range values {
		values[i] = value
	}
	return values
}
