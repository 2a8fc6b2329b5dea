// Package medoids finds k rows, the medoids, with the least total distance from each row to its
// nearest. It works in either distance, and holds no table of distances.
package medoids

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"seglift/base/human"
	"seglift/cluster/internal/seed"
	"seglift/cluster/space"
)

const (
	// ExactLimit is the most rows that are all tried as medoids. Past it, the medoids come from a
	// weighted sample of that size.
	ExactLimit = 10_000

	defaultRestarts = 4
)

// Config is the settings of a fit. The fit's objective is the total distance.
type Config struct {
	K int
	// Restarts is the number of starts, of which the best is kept. Zero means 4.
	Restarts int
	Seed     uint64
}

// Fit finds the segments of x.
func (c Config) Fit(ctx context.Context, x *space.Matrix) (*space.Fit, error) {
	if err := cmp.Or(seed.CheckRestarts(c.Restarts), x.Check(ctx, c.K)); err != nil {
		return nil, err
	}
	model, err := c.search(ctx, x)
	if err != nil {
		return nil, err
	}
	labels, distances, err := x.Nearest(ctx, model.points())
	if err != nil {
		return nil, err
	}
	x.ToDistances(distances)
	for segment, centre := range x.Centres(labels, len(model.Medoids)) {
		model.Medoids[segment].Centre = centre
	}
	fit := space.NewFit(model, labels, x.Total(distances), c.K)
	if x.Len() > ExactLimit {
		fit.Warn("approximate", "past %s the medoids are chosen from a sample of about that size, and every customer joins the nearest; "+
			"try another seed to see how much that matters",
			human.Quantity(ExactLimit, "customer"))
	}
	return fit, nil
}

// search returns the best of the restarts.
func (c Config) search(ctx context.Context, x *space.Matrix) (*Model, error) {
	if size := max(ExactLimit, 4*c.K); x.Len() > size {
		var err error
		if x, err = seed.Sample(ctx, x, c.K, size, seed.Random(c.Seed, 0)); err != nil {
			return nil, err
		}
	}
	type result struct {
		rows  []int
		total float64
	}
	results, err := seed.Restart(ctx, "Choosing medoids", cmp.Or(c.Restarts, defaultRestarts), c.Seed, func(_ int, random *rand.Rand) (result, error) {
		start, err := seed.Rows(ctx, x, c.K, random)
		if err != nil {
			return result{}, err
		}
		p := newPAM(x, start)
		err = p.improve(ctx, random.Perm(x.Len()))
		return result{p.medoids, p.total}, err
	})
	if err != nil {
		return nil, err
	}
	model := &Model{}
	for _, row := range slices.MinFunc(results, func(a, b result) int { return cmp.Compare(a.total, b.total) }).rows {
		model.Medoids = append(model.Medoids, Medoid{Row: x.Origin(row), Values: x.Row(row, nil)})
	}
	return model, nil
}

// Model puts a row in the segment of its nearest medoid.
type Model struct {
	Medoids []Medoid `json:"medoids"`
}

// Medoid is the row that stands for a segment.
type Medoid struct {
	// Row is the row's [space.Matrix.Origin], or -1 once it has been erased.
	Row    int       `json:"row"`
	Values []float32 `json:"values"`
	// Centre is the segment's means and commonest levels, which take the place of an erased row.
	Centre []float32 `json:"centre"`
}

func (m *Model) points() (points [][]float32) {
	for _, medoid := range m.Medoids {
		points = append(points, medoid.Values)
	}
	return points
}

// Segments returns the number of medoids.
func (m *Model) Segments() int { return len(m.Medoids) }

// Score returns each row's nearest medoid.
func (m *Model) Score(ctx context.Context, x *space.Matrix) ([]int32, error) {
	labels, _, err := x.Nearest(ctx, m.points())
	return labels, err
}

// Validate refuses medoids that are not rows of s.
func (m *Model) Validate(s space.Space) error {
	points := m.points()
	for _, medoid := range m.Medoids {
		points = append(points, medoid.Centre)
	}
	return s.ValidatePoints(points)
}

// Forget replaces a medoid by its segment's centre, which moves the segment's borders a little.
func (m *Model) Forget(row int) bool {
	for i, medoid := range m.Medoids {
		if medoid.Row == row {
			m.Medoids[i] = Medoid{Row: -1, Values: medoid.Centre, Centre: medoid.Centre}
			return true
		}
	}
	return false
}
