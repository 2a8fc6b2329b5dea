// Package dbscan finds segments of any shape as connected crowds of rows, and leaves the rest as
// noise (Ester, Kriegel, Sander and Xu, 1996). It works in either distance, in memory linear in rows.
package dbscan

import (
	"cmp"
	"context"
	"math"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster/neighbor"
	"seglift/cluster/space"
)

// Config is the settings of a fit. The fit's objective is the share of rows that are noise.
type Config struct {
	// Eps is the radius of a neighbourhood. Zero means the one from [Suggest].
	Eps float64
	// MinSamples is how many rows, itself included, make a row's neighbourhood a crowd.
	// Zero means twice the number of columns, up to 20, or 4 + ¾ ∛rows if that is more: the more
	// rows, the more chance clumps in the fringes, each of which would become a segment.
	MinSamples int
}

// With more than a few columns the index rules out little, and time grows with the square of the rows.
const (
	fewColumns = 8
	// SampledRows is how many rows of many columns are fitted when Eps is to be suggested.
	SampledRows = 50_000
	// MaxRows bounds the rows of many columns when Eps is given, since it would mean something else in a sample.
	MaxRows = 500_000
)

// Fit finds the segments of x; there may be none. A row within reach of two segments joins the nearer.
func (c Config) Fit(ctx context.Context, x *space.Matrix) (*space.Fit, error) {
	switch wide := x.Columns() > fewColumns; {
	case !(c.Eps >= 0) || math.IsInf(c.Eps, 0):
		return nil, problem.Fieldf("eps", "must be a positive distance, not %v; leave it out to have one suggested", c.Eps)
	case wide && c.Eps > 0 && x.Len() > MaxRows:
		return nil, problem.Fieldf("eps",
			"with more than %d encoded columns, DBSCAN takes up to %s; choose fewer features, or leave eps out to have a sample fitted",
			fewColumns, human.Quantity(MaxRows, "customer"))
	case wide && c.Eps == 0 && x.Len() > SampledRows:
		return c.fitSample(ctx, x)
	}
	minSamples, err := check(ctx, x, c.MinSamples)
	if err != nil {
		return nil, err
	}
	model, index := &Model{Eps: c.Eps, MinSamples: minSamples}, neighbor.NewIndex(x)
	if c.Eps == 0 {
		if model.Eps, model.Curve, err = suggest(ctx, x, index, minSamples); err != nil {
			return nil, err
		}
	}
	dense, err := index.Dense(ctx, model.Eps, minSamples)
	if err != nil {
		return nil, err
	}
	labels, err := model.connect(ctx, x, dense)
	if err != nil {
		return nil, err
	}
	return newFit(model, labels), nil
}

func (c Config) fitSample(ctx context.Context, x *space.Matrix) (*space.Fit, error) {
	if err := x.Check(ctx, 1); err != nil {
		return nil, err
	}
	sampled, err := c.Fit(ctx, x.Subset(space.SampleRows(x.Len(), SampledRows, 0)))
	if err != nil {
		return nil, err
	}
	labels, err := sampled.Model.Score(ctx, x)
	if err != nil {
		return nil, err
	}
	fit := newFit(sampled.Model, labels)
	fit.Warn("approximate", "with more than %d encoded columns, the crowds and eps are found in a sample of %s, "+
		"and the others are scored; choose fewer features to fit on all",
		fewColumns, human.Quantity(SampledRows, "customer"))
	return fit, nil
}

func newFit(model space.Model, labels []int32) *space.Fit {
	noise := 0
	for _, label := range labels {
		if label == space.Noise {
			noise++
		}
	}
	return &space.Fit{Model: model, Labels: labels, Objective: float64(noise) / float64(len(labels))}
}

// check returns minSamples, or its default, if x can be fitted with it.
func check(ctx context.Context, x *space.Matrix, minSamples int) (int, error) {
	if err := x.Check(ctx, 1); err != nil {
		return 0, err
	}
	if minSamples < 0 || minSamples > x.Len() {
		return 0, problem.Fieldf("min_samples", "must lie between 1 and the number of customers, %s, not %d", human.Count(x.Len()), minSamples)
	}
	usual := max(min(2*x.Columns(), 20), 4+int(0.75*math.Cbrt(float64(x.Len()))))
	return cmp.Or(minSamples, min(usual, x.Len())), nil
}

// connect makes segments of the dense rows, and scores the others as it would new ones.
func (m *Model) connect(ctx context.Context, x *space.Matrix, dense []bool) ([]int32, error) {
	var coreRows, otherRows []int32
	for row, dense := range dense {
		if dense {
			coreRows = append(coreRows, int32(row))
		} else {
			otherRows = append(otherRows, int32(row))
		}
	}
	cores, coreLabels, k, err := neighbor.Connect(ctx, x.Subset(coreRows), m.Eps)
	if err != nil {
		return nil, err
	}
	m.Cores, m.K = cores, k
	otherLabels, err := m.Score(ctx, x.Subset(otherRows))
	if err != nil {
		return nil, err
	}
	labels := make([]int32, x.Len())
	for i, row := range coreRows {
		labels[row] = coreLabels[i]
	}
	for i, row := range otherRows {
		labels[row] = otherLabels[i]
	}
	return labels, nil
}

// Model puts a row in the segment of the nearest core row within Eps. A core row is one in a crowd.
type Model struct {
	Eps        float64 `json:"eps"`
	MinSamples int     `json:"min_samples"`
	// Curve is the k-distance curve, if Eps was taken from it.
	Curve []float64          `json:"curve,omitempty"`
	K     int                `json:"k"`
	Cores *neighbor.Examples `json:"cores"`
}

// Segments returns the number of segments, not counting noise.
func (m *Model) Segments() int { return m.K }

// Score returns each row's segment, or [space.Noise].
func (m *Model) Score(ctx context.Context, x *space.Matrix) ([]int32, error) {
	return m.Cores.Classify(ctx, x, m.Eps)
}

// Validate refuses a model without a radius or with core rows that do not fit s.
func (m *Model) Validate(s space.Space) error {
	if m.Eps <= 0 || m.K < 0 {
		return space.Damaged("it has no eps or no number of segments")
	}
	return m.Cores.Validate(s, m.K)
}

// Forget erases a core row. A row that only it reached is scored as noise from then on.
func (m *Model) Forget(row int) bool { return m.Cores.Forget(row) }
