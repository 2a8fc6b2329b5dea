// Package graph finds segments of any shape. It links each row to its nearest neighbours, and
// cuts the links where they are weakest for the size of what they hold together.
//
// That is the aim of spectral clustering, a low normalized cut (Shi and Malik, 2000), reached without
// eigenvectors: groups merge bottom-up (Bonald and others, 2018), and then rows on the borders change sides.
// Unlike single linkage it is not misled by a few rows between two groups, and unlike DBSCAN it
// takes a number of segments and allows them different densities.
package graph

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"seglift/base/human"
	"seglift/base/progress"
	"seglift/cluster/neighbor"
	"seglift/cluster/space"
)

// ExactLimit is the most rows that are linked. Past it a sample is, and each other row joins its nearest.
const ExactLimit = 10_000

// Config is the settings of a fit. The fit's objective is the mean share of a segment's links that leave it.
type Config struct {
	K int
	// Seed matters only past [ExactLimit].
	Seed uint64
}

// A row's links fade beyond the distance to this many neighbours. Few suit thin
// chains that lie close together, and many suit clouds that touch.
var reaches = []int{4, 12}

// Fit finds the segments of x.
func (c Config) Fit(ctx context.Context, x *space.Matrix) (*space.Fit, error) {
	if err := x.Check(ctx, c.K); err != nil {
		return nil, err
	}
	points := distinct(x, c.Seed)
	near, err := findNeighbours(ctx, points)
	if err != nil {
		return nil, err
	}
	var best division
	for i, reach := range reaches {
		progress.Report(ctx, "Following the shapes", float64(i)/float64(len(reaches)))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if d := near.link(reach).divide(min(c.K, points.Len())); i == 0 || d.doubt < best.doubt {
			best = d
		}
	}
	var kept, labels []int32
	for row, label := range best.labels {
		if label != space.Noise {
			kept, labels = append(kept, int32(row)), append(labels, label)
		}
	}
	model := &Model{K: int(slices.Max(labels)) + 1, Examples: neighbor.NewExamples(points.Subset(kept), labels)}
	if labels, err = model.Score(ctx, x); err != nil {
		return nil, err
	}
	fit := space.NewFit(model, labels, best.leak, c.K)
	if x.Len() > ExactLimit {
		fit.Warn("approximate", "past %s the shapes are followed through a sample of that size, and every customer joins the nearest; "+
			"try another seed to see how much that matters",
			human.Quantity(ExactLimit, "customer"))
	}
	return fit, nil
}

// distinct returns up to [ExactLimit] different rows of x, drawn at random. Copies of a row would be linked only to each other.
func distinct(x *space.Matrix, seed uint64) *space.Matrix {
	var (
		rows []int32
		row  []float32
		key  []byte
	)
	seen := map[string]bool{}
	add := func(i int32) {
		row, key = x.Row(int(i), row), key[:0]
		for _, value := range row {
			key = binary.LittleEndian.AppendUint32(key, math.Float32bits(value+0)) // -0 + 0 is 0
		}
		if !seen[string(key)] {
			seen[string(key)], rows = true, append(rows, i)
		}
	}
	for _, i := range space.SampleRows(x.Len(), ExactLimit, seed) {
		add(i)
	}
	for i := 0; i < x.Len() && len(rows) < ExactLimit/2 && x.Len() > ExactLimit; i++ {
		add(int32(i)) // so many are copies that the sample may have missed a rare row
	}
	return x.Subset(rows)
}

// Model puts a row in the segment of the nearest row that it was fitted on.
type Model struct {
	K        int                `json:"k"`
	Examples *neighbor.Examples `json:"examples"`
}

// Segments returns the number of segments.
func (m *Model) Segments() int { return m.K }

// Score returns the segment of each row's nearest example.
func (m *Model) Score(ctx context.Context, x *space.Matrix) ([]int32, error) {
	return m.Examples.Classify(ctx, x, math.Inf(1))
}

// Validate refuses examples that do not fit s.
func (m *Model) Validate(s space.Space) error { return m.Examples.Validate(s, m.K) }

// Forget erases an example.
func (m *Model) Forget(row int) bool { return m.Examples.Forget(row) }
