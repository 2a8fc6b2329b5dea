// Package kmeans finds k centres with the least total cost from each row to its nearest.
//
// On numbers alone that is k-means. With category columns too it is k-prototypes, and with only
// those k-modes (Huang, 1998): a centre holds the mean of each number and the commonest level of
// each category.
package kmeans

import (
	"cmp"
	"context"
	"math/rand/v2"

	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster/internal/seed"
	"seglift/cluster/space"
)

const (
	defaultRestarts = 10

	// A run has settled when a step lowers its cost by less than this share.
	tolerance = 1e-5
	// The best run goes on further where steps are cheap: to this share times rows times segments.
	fineTolerance = 1e-13
)

// Config is the settings of a fit. The fit's objective is the total cost: inertia, on numbers alone.
type Config struct {
	K int
	// Restarts is the number of starts from greedy k-means++, of which the best is kept and improved
	// further by moving centres between groups. Zero means 10, and 1 is one plain run.
	Restarts int
	Seed     uint64
	// MiniBatch refines a large table's centres on random batches of rows, not on passes over all of them.
	MiniBatch bool
}

// Fit finds the segments of x. On a large table the restarts run on a weighted sample, and the best
// few of them then settle on all rows.
func (c Config) Fit(ctx context.Context, x *space.Matrix) (*space.Fit, error) {
	if x.Distance == space.Gower {
		return nil, problem.Fieldf("distance",
			"k-means, k-modes and k-prototypes need Euclidean distance; for Gower distance use the method medoids, average, complete or single")
	}
	if err := cmp.Or(seed.CheckRestarts(c.Restarts), x.Check(ctx, c.K)); err != nil {
		return nil, err
	}
	random := seed.Random(c.Seed, 0)
	sample, err := c.sample(ctx, x, random)
	if err != nil {
		return nil, err
	}
	found, err := c.search(ctx, sample)
	if err != nil {
		return nil, err
	}
	starts := found[:1]
	if sample != x {
		starts = finalists(sample, found)
	}
	best, err := c.refine(ctx, x, starts, random)
	if err != nil {
		return nil, err
	}
	centres, labels := best.occupied()
	return space.NewFit(&Model{Centres: centres}, labels, x.Total(best.costs), c.K), nil
}

// refine runs each start on all rows until they can be ranked, and the best of them to its end.
func (c Config) refine(ctx context.Context, x *space.Matrix, starts []solution, random *rand.Rand) (best *lloyd, err error) {
	reporter := func(run int) func(float64) {
		return func(done float64) {
			progress.Report(ctx, "Refining the segments", (float64(run)+done)/float64(len(starts)+1))
		}
	}
	batched := c.MiniBatch && x.Len() > batches*batchRows
	for i, start := range starts {
		run := newLloyd(x, c.K, start.centres)
		if batched {
			err = run.followBatches(ctx, random, reporter(i))
		} else {
			err = run.settle(ctx, tolerance, reporter(i))
		}
		if err != nil {
			return nil, err
		}
		if best == nil || run.cost() < best.cost() {
			best = run
		}
	}
	if fine := fineTolerance * float64(x.Len()) * float64(c.K); !batched && fine < tolerance {
		err = best.settle(ctx, fine, reporter(len(starts)))
	}
	return best, err
}

// Model puts a row in the segment of its nearest centre.
type Model struct {
	Centres [][]float32 `json:"centres"`
}

// Segments returns the number of centres.
func (m *Model) Segments() int { return len(m.Centres) }

// Score returns each row's nearest centre.
func (m *Model) Score(ctx context.Context, x *space.Matrix) ([]int32, error) {
	labels, _, err := x.Nearest(ctx, m.Centres)
	return labels, err
}

// Validate refuses centres that are not rows of s.
func (m *Model) Validate(s space.Space) error { return s.ValidatePoints(m.Centres) }

// Forget changes nothing, since centres are averages and belong to no row.
func (m *Model) Forget(int) bool { return false }
