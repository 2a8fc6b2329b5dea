package medoids

import (
	"context"
	"math"
	"slices"

	"seglift/cluster/internal/kernel"
	"seglift/cluster/space"
)

// A swap must lower the total by more than this share, which rounding alone cannot do.
const leastGain = 1e-6

// pam is one run of FasterPAM (Schubert and Rousseeuw, 2021): each row in turn is tried in place of
// every medoid at once, and any swap that lowers the total is made straight away.
//
// Distances are measured as they are needed, which is quicker than reading them from a table. The
// rows are kept in order of segment, so that the effect of a swap is two vector sums a segment.
type pam struct {
	x       *space.Matrix
	medoids []int // rows of x
	total   float64

	rows         *space.Matrix // x, by segment
	starts       []int
	weights      []float32
	labels       []int32
	near, second []float32 // distances to the two nearest medoids

	point, distances []float32
}

func newPAM(x *space.Matrix, medoids []int) *pam {
	n := x.Len()
	p := &pam{x: x, medoids: medoids, rows: x, labels: make([]int32, n), near: make([]float32, n), second: make([]float32, n)}
	p.rank(space.AllRows(n))
	return p
}

// improve tries the candidates round and round, until a whole round brings no swap.
func (p *pam) improve(ctx context.Context, candidates []int) error {
	for i, idle := 0, 0; idle < len(candidates) && ctx.Err() == nil; i, idle = (i+1)%len(candidates), idle+1 {
		if segment, total := p.bestSwap(candidates[i]); total < p.total*(1-leastGain) {
			p.swap(segment, candidates[i])
			idle = 0
		}
	}
	return ctx.Err()
}

// measure returns the distances from a row of x to the given rows. They last until the next call.
func (p *pam) measure(row int, to *space.Matrix) []float32 {
	p.point = p.x.Row(row, p.point)
	p.distances = to.Costs(p.point, p.distances)
	to.ToDistances(p.distances)
	return p.distances
}

// bestSwap returns the segment whose medoid the candidate had best replace, and the total if it does.
func (p *pam) bestSwap(candidate int) (segment int, total float64) {
	distances, leastLoss := p.measure(candidate, p.rows), math.Inf(1)
	for s := range p.medoids {
		lo, hi := p.starts[s], p.starts[s+1]
		kept := kernel.MinSum(distances[lo:hi], p.near[lo:], p.weights[lo:])
		replaced := kernel.MinSum(distances[lo:hi], p.second[lo:], p.weights[lo:])
		total += kept
		if replaced-kept < leastLoss {
			segment, leastLoss = s, replaced-kept
		}
	}
	return segment, total + leastLoss
}

// swap changes a medoid, and ranks again the rows that have the old or the new among their nearest two.
func (p *pam) swap(segment, candidate int) {
	either := slices.Clone(p.measure(p.medoids[segment], p.rows))
	kernel.Min(either, p.measure(candidate, p.rows))
	var affected []int32
	for i, distance := range either {
		if distance <= p.second[i] {
			affected = append(affected, int32(i))
		}
	}
	p.medoids[segment] = candidate
	p.rank(affected)
}

// rank finds the two nearest medoids of some rows, and puts all rows in order of segment again.
func (p *pam) rank(some []int32) {
	for _, i := range some {
		p.near[i], p.second[i] = float32(math.Inf(1)), float32(math.Inf(1))
	}
	subset := p.rows.Subset(some)
	for segment, medoid := range p.medoids {
		for at, distance := range p.measure(medoid, subset) {
			if i := some[at]; distance < p.near[i] {
				p.labels[i], p.near[i], p.second[i] = int32(segment), distance, p.near[i]
			} else if distance < p.second[i] {
				p.second[i] = distance
			}
		}
	}
	var order []int32
	order, p.starts = space.GroupRows(p.labels, len(p.medoids))
	p.rows, p.labels, p.near, p.second = p.rows.Subset(order), reorder(p.labels, order), reorder(p.near, order), reorder(p.second, order)
	p.weights, p.total = p.rows.Weights(), p.rows.Total(p.near)
}

func reorder[T any](values []T, order []int32) []T {
	ordered := make([]T, len(order))
	for i, from := range order {
		ordered[i] = values[from]
	}
	return ordered
}
