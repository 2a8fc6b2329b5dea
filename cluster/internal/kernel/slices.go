package kernel

import (
	"math"
	"slices"
)

const (
	lanes = 8
	// Sums run in float32 for this many values at most, and in float64 from there.
	sumRun = 1024
)

// vectorPart is how many of n values the vector form takes. The portable loop takes the rest.
func vectorPart(n int) int {
	if vectorized {
		return n &^ (lanes - 1)
	}
	return 0
}

// Min lowers each of values to its counterpart in other, where that is less.
func Min(values, other []float32) {
	other = other[:len(values)]
	n := vectorPart(len(values))
	if n > 0 {
		minAVX2(values[:n], other)
	}
	for i := n; i < len(values); i++ {
		values[i] = min(values[i], other[i])
	}
}

// Max raises each of values to its counterpart in other, where that is more.
func Max(values, other []float32) {
	other = other[:len(values)]
	n := vectorPart(len(values))
	if n > 0 {
		maxAVX2(values[:n], other)
	}
	for i := n; i < len(values); i++ {
		values[i] = max(values[i], other[i])
	}
}

// Blend replaces each of values by a share of it plus a share of its counterpart in other.
func Blend(values, other []float32, share, otherShare float32) {
	other = other[:len(values)]
	n := vectorPart(len(values))
	if n > 0 {
		blendAVX2(values[:n], other, share, otherShare)
	}
	for i := n; i < len(values); i++ {
		values[i] = float32(share*values[i]) + float32(otherShare*other[i])
	}
}

// Sqrt replaces each value by its square root.
func Sqrt(values []float32) {
	n := vectorPart(len(values))
	if n > 0 {
		sqrtAVX2(values[:n])
	}
	for i := n; i < len(values); i++ {
		values[i] = float32(math.Sqrt(float64(values[i])))
	}
}

// DivideBySum divides each of values by its counterpart in terms plus shift.
func DivideBySum(values, terms []float32, shift float32) {
	terms = terms[:len(values)]
	n := vectorPart(len(values))
	if n > 0 {
		divideBySumAVX2(values[:n], terms, shift)
	}
	for i := n; i < len(values); i++ {
		values[i] /= terms[i] + shift
	}
}

// Sum adds up the values.
func Sum(values []float32) float64 {
	var total float64
	for run := range slices.Chunk(values, sumRun) {
		var sums [lanes]float32
		n := vectorPart(len(run))
		if n > 0 {
			sumAVX2(run[:n], &sums)
		}
		for i := n; i < len(run); i++ {
			sums[i%lanes] += run[i]
		}
		total += acrossLanes(&sums)
	}
	return total
}

// MinSum adds up weights[i] × min(a[i], b[i]): the total cost if each row may choose between two centres.
func MinSum(a, b, weights []float32) float64 {
	var total float64
	for lo := 0; lo < len(a); lo += sumRun {
		hi := min(lo+sumRun, len(a))
		a, b, weights := a[lo:hi], b[lo:hi], weights[lo:hi]
		var sums [lanes]float32
		n := vectorPart(len(a))
		if n > 0 {
			minSumAVX2(a[:n], b, weights, &sums)
		}
		for i := n; i < len(a); i++ {
			sums[i%lanes] += float32(weights[i] * min(a[i], b[i]))
		}
		total += acrossLanes(&sums)
	}
	return total
}

func acrossLanes(s *[lanes]float32) float64 {
	return float64(((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7])))
}

// ArgMin returns the position of the first least value. There must be at least one value.
func ArgMin(values []float32) int {
	const run = 4 * Tile
	least, start := values[0], 0
	for lo := 0; lo < len(values); lo += run {
		if value := Least(values[lo:min(lo+run, len(values))]); value < least {
			least, start = value, lo
		}
	}
	return start + slices.Index(values[start:], least)
}

// Least returns the least value. There must be at least one.
func Least(values []float32) float32 {
	least := values[0]
	n := vectorPart(len(values))
	if n > 0 {
		least = leastAVX2(values[:n])
	}
	for _, value := range values[n:] {
		least = min(least, value)
	}
	return least
}

// AtMost returns a bit for each value of a tile that does not exceed limit.
func AtMost(values *[Tile]float32, limit float32) uint64 {
	if vectorized {
		return atMostAVX2(values, limit)
	}
	var mask uint64
	for r, value := range values {
		if value <= limit {
			mask |= 1 << r
		}
	}
	return mask
}

// Differ returns a bit for each row of a tile whose two labels differ.
func Differ(a, b *[Tile]int32) uint64 {
	if vectorized {
		return differAVX2(a, b)
	}
	var mask uint64
	for r := range a {
		if a[r] != b[r] {
			mask |= 1 << r
		}
	}
	return mask
}
