package clustertest

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"seglift/cluster/space"
)

// Euclidean returns a matrix of numbers.
func Euclidean(rows ...[]float32) *space.Matrix {
	return space.FromRows(space.Space{Distance: space.Euclidean, Numbers: len(rows[0])}, rows)
}

// Line returns a matrix with one column of numbers.
func Line(values ...float32) *space.Matrix {
	x := space.New(space.Space{Distance: space.Euclidean, Numbers: 1}, len(values))
	x.SetColumn(0, 0, values)
	return x
}

// Gower returns x encoded for Gower distance, with equal weights.
func Gower(x *space.Matrix) *space.Matrix {
	share := 1 / float32(x.Columns())
	encoded := space.New(space.Space{Distance: space.Gower, Numbers: x.Numbers, Mismatch: slices.Repeat([]float32{share}, len(x.Mismatch))},
		x.Len())
	column := make([]float32, x.Len())
	for j := range x.Columns() {
		x.Column(j, 0, column)
		if span := slices.Max(column) - slices.Min(column); j < x.Numbers && span > 0 {
			for i := range column {
				column[i] *= share / span
			}
		}
		encoded.SetColumn(j, 0, column)
	}
	return encoded
}

// Blob is a round Gaussian group.
type Blob struct {
	Rows   int
	Spread float32
	Centre []float32
}

// Blobs returns the groups' rows in random order, and the group of each.
func Blobs(seed uint64, blobs ...Blob) (*space.Matrix, []int32) {
	random := rand.New(rand.NewPCG(seed, 0))
	var groups []int32
	for group, blob := range blobs {
		groups = append(groups, slices.Repeat([]int32{int32(group)}, blob.Rows)...)
	}
	random.Shuffle(len(groups), func(a, b int) { groups[a], groups[b] = groups[b], groups[a] })
	x := space.New(space.Space{Distance: space.Euclidean, Numbers: len(blobs[0].Centre)}, len(groups))
	for i, group := range groups {
		for j, centre := range blobs[group].Centre {
			x.Set(i, j, centre+blobs[group].Spread*float32(random.NormFloat64()))
		}
	}
	return x, groups
}

// Customers returns a table shaped like customer data, and the group that each row was drawn from: six
// overlapping groups of unequal size and spread, with standardized numbers and three-level categories.
func Customers(rows, numbers, categories int) (*space.Matrix, []int32) {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(numbers)))
	shares := distuv.NewCategorical([]float64{0.34, 0.24, 0.17, 0.12, 0.08, 0.05}, random)
	groups := make([]int32, rows)
	for i := range groups {
		groups[i] = int32(shares.Rand())
	}
	x := space.New(space.Space{Distance: space.Euclidean, Numbers: numbers, Mismatch: slices.Repeat([]float32{0.5}, categories)}, rows)
	column := make([]float64, rows)
	for j := range numbers {
		var centres, spreads [6]float64
		for group := range centres {
			centres[group], spreads[group] = random.NormFloat64()*3.2/math.Sqrt(float64(numbers)), 0.7+0.6*random.Float64()
		}
		for i, group := range groups {
			column[i] = centres[group] + spreads[group]*random.NormFloat64()
		}
		mean, deviation := stat.PopMeanStdDev(column, nil)
		for i, value := range column {
			x.Set(i, j, float32((value-mean)/deviation))
		}
	}
	for j := numbers; j < x.Columns(); j++ {
		for i, group := range groups {
			x.Set(i, j, float32((int(group)*j+random.IntN(2))%3))
		}
	}
	return x, groups
}

// Awkward draws a small table on a coarse grid, full of ties and repeated rows, with up to the given number of categories.
func Awkward(t *rapid.T, categories int) *space.Matrix {
	s := space.Space{Distance: space.Euclidean, Mismatch: slices.Repeat([]float32{1}, rapid.IntRange(0, categories).Draw(t, "categories"))}
	s.Numbers = rapid.IntRange(max(1-len(s.Mismatch), 0), 3).Draw(t, "numbers")
	x := space.New(s, rapid.IntRange(1, 300).Draw(t, "rows"))
	random, steps := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.IntRange(1, 12).Draw(t, "steps")
	for i := range x.Len() {
		for j := range x.Columns() {
			value := float32(random.IntN(steps))
			if j < x.Numbers {
				value *= 0.1
			}
			x.Set(i, j, value)
		}
	}
	return x
}

// Distinct counts the different rows of x.
func Distinct(x *space.Matrix) int {
	rows := make([][]float32, x.Len())
	for i := range rows {
		rows[i] = x.Row(i, nil)
	}
	slices.SortFunc(rows, slices.Compare)
	return len(slices.CompactFunc(rows, slices.Equal))
}
