package targeting

import (
	"math"
	"slices"
	"strconv"

	"seglift/cluster/feature"
	"seglift/cluster/policy"
)

// newAxis cuts a feature into bins of about equal size, from a sample of its values.
func newAxis(f *feature.Feature, sample []float64) policy.Axis {
	if f.Role == feature.Category {
		return policy.Axis{Levels: f.LevelCount()}
	}
	sorted := slices.DeleteFunc(slices.Clone(sample), math.IsNaN)
	slices.Sort(sorted)
	return policy.Axis{Edges: edges(sorted), Blank: len(sorted) < len(sample), Fill: f.Fill}
}

// edges are round numbers near evenly spaced quantiles, so that a rule reads "over 130" and not "over 128.47".
func edges(sorted []float64) []float64 {
	const most = policy.MaxBins - 2 // which leaves a bin for blanks
	if len(sorted) == 0 {
		return nil
	}
	distinct := slices.Compact(slices.Clone(sorted))
	if len(distinct) <= most+1 {
		return distinct[:len(distinct)-1]
	}
	at := func(slot float64) float64 { return sorted[int(slot/(most+1)*float64(len(sorted)-1))] }
	var edges []float64
	for slot := 1.0; slot <= most; slot++ {
		edge := roundest(at(slot-0.5), at(slot+0.5))
		if slot > 1 && at(slot-1) == at(slot) {
			// A value that fills a whole bin, as 0 often does, is also parted from those below it.
			place, _ := slices.BinarySearch(distinct, edge)
			edges[len(edges)-1] = distinct[max(place-1, 0)]
		}
		edges = append(edges, edge)
	}
	slices.Sort(edges)
	return slices.DeleteFunc(slices.Compact(edges), func(edge float64) bool { return edge >= sorted[len(sorted)-1] })
}

// roundest returns the number from low to high that has the fewest digits.
func roundest(low, high float64) float64 {
	if low <= 0 && high >= 0 {
		return 0
	}
	for digits := range 16 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(low/2+high/2, 'e', digits, 64), 64)
		if rounded >= low && rounded <= high {
			return rounded
		}
	}
	return low
}
