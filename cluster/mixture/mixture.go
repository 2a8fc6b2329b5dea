// Package mixture fits a mixture of Gaussians with full covariances, by expectation-maximisation.
// Unlike k-means it finds groups of unequal spread and tilt, and gives each row a probability of each.
package mixture

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster/internal/seed"
	"seglift/cluster/space"
)

const (
	// MaxColumns bounds the columns of a fit, whose time and parameters grow with their square.
	MaxColumns = 200
	// MaxComponents bounds the number of segments.
	MaxComponents = 200

	defaultRestarts = 5
	maxSteps        = 200
	// A fit has settled when a step raises the mean log-likelihood by less than this.
	tolerance = 1e-4
)

// Config is the settings of a fit. The fit's objective is the mean log-likelihood.
type Config struct {
	K int
	// Restarts is the number of starts from k-means, of which the best is kept and improved
	// further by regrouping. Zero means 5, and 1 is one plain run.
	Restarts int
	Seed     uint64
}

// Fit finds the segments of x. On a large table the restarts run on a weighted sample, and the best
// of them then settles on all rows.
func (c Config) Fit(ctx context.Context, x *space.Matrix) (*space.Fit, error) {
	if err := c.check(ctx, x); err != nil {
		return nil, err
	}
	best, err := c.search(ctx, x)
	if err != nil {
		return nil, err
	}
	if best.x != x {
		if best, err = climb(ctx, x, best.components, func(done float64) { progress.Report(ctx, "Refining the mixture", done) }); err != nil {
			return nil, err
		}
	}
	model := &Model{Components: best.components}
	model.BIC = float64(model.Parameters())*math.Log(best.weight) - 2*best.weight*best.likelihood
	fit := space.NewFit(model, best.labels, best.likelihood, c.K)
	if !best.settled {
		fit.Warn("not_converged", "the mixture did not settle on %d segments that each hold a customer, "+
			"so this is the best found on the way; lower k or try another seed", len(best.components))
	}
	return fit, nil
}

func (c Config) check(ctx context.Context, x *space.Matrix) error {
	switch {
	case x.Distance == space.Gower || len(x.Mismatch) > 0:
		return problem.Fieldf("distance",
			"a Gaussian mixture needs Euclidean distance on numbers; for Gower distance use the method medoids, average, complete or single")
	case x.Numbers > MaxColumns:
		return problem.Fieldf("features", "a Gaussian mixture takes up to %d encoded columns, and these features give %d; "+
			"choose fewer, or use the method kmeans", MaxColumns, x.Numbers)
	case c.K > MaxComponents:
		return problem.Fieldf("k", "a Gaussian mixture has up to %d segments; lower k, or use the method kmeans", MaxComponents)
	}
	return cmp.Or(seed.CheckRestarts(c.Restarts), x.Check(ctx, c.K))
}

// search returns the best of the restarts.
func (c Config) search(ctx context.Context, x *space.Matrix) (*estimate, error) {
	if size := max(16_384, 128*c.K*x.Numbers); x.Len() > 2*size {
		var err error
		if x, err = seed.Sample(ctx, x, c.K, size, seed.Random(c.Seed, 0)); err != nil {
			return nil, err
		}
	}
	results, err := seed.Restart(ctx, "Fitting mixtures", cmp.Or(c.Restarts, defaultRestarts), c.Seed, func(restart int, random *rand.Rand) (*estimate, error) {
		start, err := c.start(progress.Listen(ctx, nil), x, restart, random.Uint64())
		if err != nil {
			return nil, err
		}
		return climb(ctx, x, start, func(float64) {})
	})
	if err != nil {
		return nil, err
	}
	best := results[0] // it starts from k-means, so its components all have rows
	for _, e := range results[1:] {
		if e.beats(best) {
			best = e
		}
	}
	const mostComponents, mostMeans = 20, 1000 // merging takes time in the cube of both
	if c.Restarts == 1 || c.K < 3 || c.K > mostComponents || c.K*x.Numbers > mostMeans {
		return best, nil
	}
	return c.regroup(ctx, best)
}

// regroup escapes the trap that steps cannot leave: two components in one group, while another covers
// two groups. It halves every component and merges them again, and keeps the outcome if it is likelier.
func (c Config) regroup(ctx context.Context, found *estimate) (*estimate, error) {
	start, err := c.condense(ctx, found.x, halved(found.components))
	if err != nil {
		return nil, err
	}
	again, err := climb(ctx, found.x, start, func(float64) {})
	if err != nil || again.beats(found) {
		return again, err
	}
	return found, nil
}

// climb takes steps until the likelihood settles. Asking for k segments must give k, so it returns
// the last estimate in which every component was the likeliest for some row.
func climb(ctx context.Context, x *space.Matrix, components []Component, report func(done float64)) (*estimate, error) {
	var best *estimate
	previous, done := math.Inf(-1), 0.0
	for range maxSteps {
		current, next, err := step(ctx, x, components)
		if err != nil {
			return nil, err
		}
		if best == nil || current.occupied {
			best = current
		}
		gain := current.likelihood - previous
		if math.Abs(gain) < tolerance {
			current.settled = true
			break
		}
		components, previous = next, current.likelihood
		done = max(done, math.Log(math.Abs(gain))/math.Log(tolerance)) // gains shrink about geometrically
		report(done)
	}
	return best, nil
}
