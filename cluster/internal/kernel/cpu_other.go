//go:build !amd64

package kernel

const vectorized = false

// The vector forms are never called here, but the code that chooses them must compile.
var (
	squaredCostsAVX2, absoluteCostsAVX2       func(tiles []float32, numbers int, mismatch, point, costs []float32)
	squaredNearestAVX2, absoluteNearestAVX2   func(tiles []float32, numbers int, mismatch, centres []float32, k int, labels []int32, costs []float32)
	squaredBoxCostsAVX2, absoluteBoxCostsAVX2 func(lows, highs []float32, numbers int, mismatch, low, high []float32, costs *[Tile]float32)

	minAVX2, maxAVX2 func(values, other []float32)
	blendAVX2        func(values, other []float32, share, otherShare float32)
	sqrtAVX2         func(values []float32)
	divideBySumAVX2  func(values, terms []float32, shift float32)
	sumAVX2          func(values []float32, sums *[lanes]float32)
	minSumAVX2       func(values, other, weights []float32, sums *[lanes]float32)
	leastAVX2        func(values []float32) float32
	atMostAVX2       func(values *[Tile]float32, limit float32) uint64
	differAVX2       func(a, b *[Tile]int32) uint64

	addSquaredBlendAVX2 func(sums *Column, columns []Column, factors []float64)
	addDotsAVX2         func(dots []float64, columns []Column, with *Column)
)
