package hierarchy

import (
	"math"
	"slices"

	"seglift/cluster/internal/kernel"
	"seglift/cluster/space"
)

// Lone leaves can have their distances measured again, so only this many keep them.
const keptLoneLeaves = 64

// pairwiseGroups serves average and complete linkage, which depend on every pair of rows.
//
// The usual n × n table is slow because each merge rewrites a column. Here a group gets its row of
// that table only when the chain reaches it, and brings the row up to date from the log of merges.
type pairwiseGroups struct {
	leaves   *space.Matrix
	complete bool
	sizes    []float32
	log      []logged
	rows     []tableRow
	lone     []int // the last leaves to have been measured
	spare    [][]float32
	point    []float32
}

// logged is the merge of group b into group a, with each one's share of the result.
type logged struct {
	a, b           int32
	shareA, shareB float32
}

type tableRow struct {
	distances []float32 // infinite to the group itself, and to those merged away
	seen      int       // how much of the log they reflect
	merged    bool
}

func newPairwiseGroups(leaves *space.Matrix, linkage Linkage) *pairwiseGroups {
	return &pairwiseGroups{leaves: leaves, complete: linkage == Complete, sizes: slices.Clone(leaves.Weights()),
		rows: make([]tableRow, leaves.Len())}
}

func (g *pairwiseGroups) nearest(a, rival int) int {
	distances := g.distances(a)
	nearest := kernel.ArgMin(distances)
	if rival != none && distances[rival] == distances[nearest] {
		return rival
	}
	return nearest
}

func (g *pairwiseGroups) merge(a, b int) float64 {
	fromA := g.distances(a)
	g.rows[a].merged = true // from here on, measuring b cannot cost a its row
	fromB := g.distances(b)
	height, size := fromA[b], g.sizes[a]+g.sizes[b]
	m := logged{int32(a), int32(b), g.sizes[a] / size, g.sizes[b] / size}
	// A distance to a merged group follows from those to its parts (Lance and Williams, 1967).
	if g.complete {
		kernel.Max(fromA, fromB)
	} else {
		kernel.Blend(fromA, fromB, m.shareA, m.shareB)
	}
	g.log, g.sizes[a] = append(g.log, m), size
	g.release(b)
	return float64(height)
}

// distances returns a group's up-to-date distances to all others.
func (g *pairwiseGroups) distances(group int) []float32 {
	row := &g.rows[group]
	if row.distances == nil {
		row.distances = g.measure(group)
	}
	if g.complete {
		replayComplete(row.distances, g.log[row.seen:])
	} else {
		replayAverage(row.distances, g.log[row.seen:])
	}
	row.seen = len(g.log)
	return row.distances
}

// replayAverage brings a row up to date with merges that it missed, rounding as [kernel.Blend] does.
func replayAverage(distances []float32, missed []logged) {
	for _, m := range missed {
		distances[m.a], distances[m.b] = float32(m.shareA*distances[m.a])+float32(m.shareB*distances[m.b]), infinity
	}
}

func replayComplete(distances []float32, missed []logged) {
	for _, m := range missed {
		// Distances order as their bits do, and integers compare without a thought for NaN.
		farther := max(math.Float32bits(distances[m.a]), math.Float32bits(distances[m.b]))
		distances[m.a], distances[m.b] = math.Float32frombits(farther), infinity
	}
}

// measure returns a lone leaf's distances to all other leaves.
func (g *pairwiseGroups) measure(leaf int) (distances []float32) {
	g.lone = append(g.lone, leaf)
	if len(g.lone) > keptLoneLeaves {
		if oldest := g.lone[0]; !g.rows[oldest].merged {
			g.release(oldest)
		}
		g.lone = g.lone[1:]
	}
	if last := len(g.spare) - 1; last >= 0 {
		distances, g.spare = g.spare[last], g.spare[:last]
	}
	g.point = g.leaves.Row(leaf, g.point)
	distances = g.leaves.Costs(g.point, distances)
	g.leaves.ToDistances(distances)
	distances[leaf] = infinity
	return distances
}

func (g *pairwiseGroups) release(group int) {
	if distances := g.rows[group].distances; distances != nil {
		g.spare = append(g.spare, distances)
	}
	g.rows[group] = tableRow{}
}
