package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

// onBothPaths requires the vector and portable forms to agree to the bit, and returns their result.
func onBothPaths[T any](t *rapid.T, run func() T) T {
	defer func(was bool) { vectorized = was }(vectorized)
	chosen := run()
	vectorized = false
	if diff := cmp.Diff(run(), chosen); diff != "" {
		t.Fatalf("portable (-) and vector (+) differ:\n%s", diff)
	}
	return chosen
}

// values draws from few enough numbers that ties and matching codes are common.
func values(t *rapid.T, n int) []float32 {
	value := rapid.Map(rapid.IntRange(0, 20), func(i int) float32 { return float32(i) * 0.37 })
	return rapid.SliceOfN(value, n, n).Draw(t, "values")
}

func TestCostsAndNearest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := Metric{Numbers: rapid.IntRange(0, 5).Draw(t, "numbers"), Absolute: rapid.Bool().Draw(t, "absolute")}
		m.Mismatch = values(t, rapid.IntRange(max(1-m.Numbers, 0), 3).Draw(t, "categories"))
		width, rows, k := m.columns(), Tile*rapid.IntRange(0, 2).Draw(t, "tiles"), rapid.IntRange(1, 5).Draw(t, "k")
		tiles, centres := values(t, rows*width), values(t, k*width)

		var byCentre [][]float32
		for centre := range slices.Chunk(centres, width) {
			byCentre = append(byCentre, onBothPaths(t, func() []float32 {
				costs := make([]float32, rows)
				m.Costs(tiles, centre, costs)
				return costs
			}))
		}
		least := make([]float32, rows)
		labels := onBothPaths(t, func() []int32 {
			labels := make([]int32, rows)
			m.Nearest(tiles, centres, labels, least)
			return labels
		})
		for i, label := range labels {
			row, costs := make([]float32, width), make([]float32, k)
			for j := range row {
				row[j] = tiles[i/Tile*Tile*width+j*Tile+i%Tile]
			}
			for c := range costs {
				costs[c] = byCentre[c][i]
			}
			if want := slices.Min(costs); least[i] != want || int(label) != slices.Index(costs, want) {
				t.Fatalf("row %d: centre %d at %v, among %v", i, label, least[i], costs)
			}
			if alone := m.Cost(row, centres); alone != costs[0] {
				t.Fatalf("row %d: alone it costs %v, in a tile %v", i, alone, costs[0])
			}
		}

		lows, highs, high := values(t, Tile*width), values(t, Tile*width), values(t, width)
		Min(lows, highs)
		Min(centres[:width], high)
		onBothPaths(t, func() (costs [Tile]float32) {
			m.BoxCosts(lows, highs, centres, high, &costs)
			return costs
		})
	})
}

func TestSlices(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SampledFrom([]int{1, 7, 8, 61, 300, sumRun + 13}).Draw(t, "n")
		a, b := values(t, n), values(t, n)
		for _, change := range []func([]float32){
			Sqrt,
			func(v []float32) { Min(v, b) },
			func(v []float32) { Max(v, b) },
			func(v []float32) { Blend(v, b, 0.3, 0.7) },
			func(v []float32) { DivideBySum(v, b, 0.5) },
		} {
			onBothPaths(t, func() []float32 {
				changed := slices.Clone(a)
				change(changed)
				return changed
			})
		}
		var sum, minSum float64
		for i := range a {
			sum += float64(a[i])
			minSum += float64(b[i]) * float64(min(a[i], b[i]))
		}
		got := onBothPaths(t, func() [2]float64 { return [2]float64{Sum(a), MinSum(a, b, b)} })
		if math.Abs(got[0]-sum) > 1e-5*sum || math.Abs(got[1]-minSum) > 1e-5*minSum {
			t.Fatalf("sums %v, want %v and %v", got, sum, minSum)
		}
		a[rapid.IntRange(0, n-1).Draw(t, "lowered")]--
		if got, want := onBothPaths(t, func() int { return ArgMin(a) }), slices.Index(a, slices.Min(a)); got != want {
			t.Fatalf("ArgMin = %d, want %d", got, want)
		}
	})
}

func TestMasks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		costs := values(t, Tile)
		onBothPaths(t, func() uint64 { return AtMost((*[Tile]float32)(costs), costs[0]) })
		labels := rapid.SliceOfN(rapid.Int32Range(-1, 1), 2*Tile, 2*Tile).Draw(t, "labels")
		onBothPaths(t, func() uint64 { return Differ((*[Tile]int32)(labels), (*[Tile]int32)(labels[Tile:])) })
	})
}

func TestColumns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns := make([]Column, rapid.IntRange(1, 4).Draw(t, "columns"))
		for j := range columns {
			for r, value := range values(t, ColumnRows) {
				columns[j][r] = float64(value) / 3
			}
		}
		factors, last := columns[0][:len(columns)], len(columns)-1
		sums := onBothPaths(t, func() Column {
			sums := Column{ColumnRows - 1: 1}
			AddSquaredBlend(&sums, columns, factors)
			return sums
		})
		dots := onBothPaths(t, func() []float64 {
			dots := slices.Repeat([]float64{1}, len(columns))
			AddDots(dots, columns, &columns[0])
			return dots
		})
		blend := 0.0
		for j, factor := range factors {
			blend += factor * columns[j][ColumnRows-1]
		}
		if dot := floats.Dot(columns[0][:], columns[last][:]); math.Abs(sums[ColumnRows-1]-1-blend*blend) > 1e-9 || math.Abs(dots[last]-1-dot) > 1e-9 {
			t.Fatalf("got %v and %v, want 1 more than %v and %v", sums[ColumnRows-1], dots[last], blend*blend, dot)
		}
	})
}
