package cluster

import (
	"context"

	"seglift/base/progress"
	"seglift/cluster/feature"
	"seglift/cluster/space"
)

// Refit is a [quality.Refit] with these settings.
func (c Config) Refit(ctx context.Context, x *space.Matrix, k int, seed uint64) ([]int32, error) {
	fit, err := c.FitAgain(ctx, x, k, seed)
	if err != nil {
		return nil, err
	}
	return fit.Labels, nil
}

// FitAgain fits the method to a matrix, for a check or a comparison.
func (c Config) FitAgain(ctx context.Context, x *space.Matrix, k int, seed uint64) (*space.Fit, error) {
	const mostRestarts = 20
	c.K, c.Height, c.Seed = min(k, x.Len()), 0, int64(seed)
	c.Restarts, c.MinSamples = min(c.Restarts, mostRestarts), min(c.MinSamples, x.Len())
	return c.method().settings(c).Fit(progress.Quiet(ctx), x)
}

// Cheap returns the settings for the dozens of fits behind a curve, for which a mixture cannot afford its restarts.
func (c Config) Cheap() Config {
	if c.Method == MixtureMethod {
		c.Restarts = 1
	}
	return c
}

// CheckSample returns the rows that the checks refit: fewer for a slow method or a wide matrix.
func (c Config) CheckSample(bound *feature.Bound, rows []int32) []int32 {
	const cells, fewest = 400_000, 1000
	s, _ := bound.Space()
	size := min(c.method().checkRows, cells/s.Columns())
	if c.Method == MixtureMethod {
		size = min(size, cells/(s.Columns()*s.Columns())) // each row costs the square of the columns
	}
	return feature.Sample(rows, max(size, fewest), uint64(c.Seed))
}
