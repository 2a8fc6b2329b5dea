package space

import (
	"context"
	"slices"

	"seglift/base/bulk"
	"seglift/base/parallel"
	"seglift/cluster/internal/kernel"
)

// Nearest returns each row's nearest centre, the first of them in a tie, and the cost to it: the
// squared Euclidean distance, or the Gower distance.
func (m *Matrix) Nearest(ctx context.Context, centres [][]float32) (labels []int32, costs []float32, err error) {
	if err := m.ValidatePoints(centres); err != nil {
		return nil, nil, err
	}
	padded := kernel.Padded(m.rows)
	labels, costs = bulk.Make[int32](padded), bulk.Make[float32](padded)
	metric, flat := m.Metric(), slices.Concat(centres...)
	err = parallel.Blocks(ctx, padded, blockRows, func(_, lo, hi int) {
		metric.Nearest(m.Tiles(lo), flat, labels[lo:hi], costs[lo:hi])
	})
	return labels[:m.rows], costs[:m.rows], err
}

// Costs returns the cost from point to every row, in into if that has the room.
func (m *Matrix) Costs(point, into []float32) []float32 {
	padded := kernel.Padded(m.rows)
	into = slices.Grow(into[:0], padded)[:padded]
	m.Metric().Costs(m.data, point, into)
	return into[:m.rows]
}

// Total returns the weighted sum of one value for each row, in float64 throughout.
func (m *Matrix) Total(values []float32) float64 {
	var total float64
	for i, value := range values[:m.rows] {
		total += float64(m.Weight(i)) * float64(value) // exact, so fusing it changes nothing
	}
	return total
}

// RoughTotal is [Matrix.Total] to about six digits, several times as fast.
func (m *Matrix) RoughTotal(values []float32) float64 {
	values = values[:m.rows]
	if m.weights == nil {
		return kernel.Sum(values)
	}
	return kernel.MinSum(values, values, m.weights)
}
