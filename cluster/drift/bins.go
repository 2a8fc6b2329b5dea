package drift

import (
	"math"
	"slices"

	"seglift/base/parallel"
	"seglift/cluster"
	"seglift/cluster/feature"
)

// countFeatures bins each feature at both times: a category by its levels, and anything else by its earlier deciles.
func countFeatures(m *cluster.Model, then, now Customers) ([]pairedCounts, error) {
	earlier, err := m.Encoder.Bind(then.Table, then.AsOf, then.AsOf)
	if err != nil {
		return nil, err
	}
	later, err := m.Encoder.Bind(now.Table, now.AsOf, now.AsOf)
	if err != nil {
		return nil, err
	}
	thenRows, nowRows := cluster.Present(then.Table, m.ScoredRows(then.Table)), cluster.Present(now.Table, m.ScoredRows(now.Table))
	counts := make([]pairedCounts, len(m.Encoder.Features))
	parallel.Do(len(counts), func(i int) {
		f := &m.Encoder.Features[i]
		var tops []float64
		if f.Role == feature.Category {
			for level := -1; level < f.LevelCount(); level++ { // -1 is a level that the model has not seen
				tops = append(tops, float64(level))
			}
		} else {
			tops = deciles(earlier.Values[i], thenRows)
		}
		counts[i] = pairedCounts{f.Column, count(earlier.Values[i], thenRows, tops), count(later.Values[i], nowRows, tops)}
	})
	return counts, nil
}

// deciles returns the tops of the bins. A value so common that it is several deciles gets a bin to itself.
func deciles(values *feature.Values, rows []int32) []float64 {
	const bins, enough = 10, 50_000
	sorted := slices.DeleteFunc(values.Gather(feature.Sample(rows, enough, 0), nil), math.IsNaN)
	slices.Sort(sorted)
	var tops []float64
	for bin := 1; bin < bins && len(sorted) > 0; bin++ {
		top := sorted[(bin*len(sorted)-1)/bins]
		if slices.Contains(tops, top) {
			top = math.Nextafter(top, math.Inf(-1))
		}
		tops = append(tops, top)
	}
	slices.Sort(tops)
	return slices.Compact(tops)
}

// count has a bin for each top, one for what lies above them, and one for blanks.
func count(values *feature.Values, rows []int32, tops []float64) []int {
	counts := make([]int, len(tops)+2)
	for _, row := range rows {
		bin := len(tops) + 1
		if value := values.At(row); !math.IsNaN(value) {
			bin, _ = slices.BinarySearch(tops, value)
		}
		counts[bin]++
	}
	return counts
}
