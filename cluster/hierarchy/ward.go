package hierarchy

import (
	"math"

	"seglift/cluster/internal/kernel"
	"seglift/cluster/space"
)

// wardGroups needs only each group's centre and size, so its memory is linear.
// The search runs in float32; centres and heights are kept in float64.
type wardGroups struct {
	pool      pool // of centres, with 1/size
	positions []int32
	centres   [][]float64
	sizes     []float64
	point     []float32
}

func newWardGroups(leaves *space.Matrix) *wardGroups {
	n := leaves.Len()
	g := &wardGroups{pool: newPool(leaves, make([]float32, n)), positions: space.AllRows(n), centres: make([][]float64, n),
		sizes: make([]float64, n)}
	for leaf := range n {
		g.sizes[leaf], g.pool.values[leaf] = float64(leaves.Weight(leaf)), 1/leaves.Weight(leaf)
		g.centres[leaf] = make([]float64, leaves.Numbers)
		for j := range g.centres[leaf] {
			g.centres[leaf][j] = float64(leaves.At(leaf, j))
		}
	}
	return g
}

func (g *wardGroups) nearest(a, rival int) int {
	position := g.positions[a]
	g.point = g.pool.points.Row(int(position), g.point)
	costs := g.pool.costsFrom(g.point)
	kernel.DivideBySum(costs, g.pool.values, g.pool.values[position]) // ab/(a+b) is 1/(1/a + 1/b)
	costs[position] = infinity
	nearest := kernel.ArgMin(costs)
	if rival != none && costs[g.positions[rival]] == costs[nearest] {
		return rival
	}
	return int(g.pool.ids[nearest])
}

func (g *wardGroups) merge(a, b int) float64 {
	size, position := g.sizes[a]+g.sizes[b], int(g.positions[a])
	var squared float64
	for j, to := range g.centres[b] {
		difference := to - g.centres[a][j]
		squared += float64(difference * difference)
		g.centres[a][j] += difference * g.sizes[b] / size
		g.pool.points.Set(position, j, float32(g.centres[a][j]))
	}
	height := math.Sqrt(2 * g.sizes[a] * g.sizes[b] / size * squared)
	g.sizes[a], g.pool.values[position] = size, float32(1/size)

	g.positions[g.pool.ids[len(g.pool.ids)-1]] = g.positions[b]
	g.pool.remove(int(g.positions[b]))
	return height
}
