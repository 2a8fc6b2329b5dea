package cluster

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"seglift/base/bulk"
	"seglift/base/progress"
	"seglift/cluster/feature"
	"seglift/cluster/quality"
	"seglift/cluster/space"
	"seglift/table"
)

// Placement is a model, with the segments that it gives the table that it was fitted to.
type Placement struct {
	Model    *Model
	Features *feature.Bound // the model's features in that table
	Labels   []int32        // for each row, an index into Model.Groups
	Seconds  float64        // that the method itself took
}

// Chooser settles a request's method and k, and fits them to the given rows of t.
type Chooser func(ctx context.Context, t *table.Table, rows []int32, c Config) (*Trial, error)

// AsAsked is the [Chooser] that fits the method that the request names.
func AsAsked(ctx context.Context, t *table.Table, rows []int32, c Config) (*Trial, error) {
	return Recipe{Config: c}.Try(ctx, t, rows)
}

// Fit segments the customers of t. It reports progress through the context, and stops when that ends.
func Fit(ctx context.Context, t *table.Table, c Config, choose Chooser) (*Placement, error) {
	scored := withOrders(t)
	rows := Present(t, scored)
	if err := c.checkSize(len(rows)); err != nil {
		return nil, err
	}
	if c.SegmentColumn != "" {
		return bring(ctx, t, c)
	}
	progress.Report(ctx, "Preparing the features", 0)
	tr, err := choose(ctx, t, rows, c)
	if err != nil {
		return nil, err
	}
	parts := bulk.Filled(t.Len(), int32(neverOrderedPart))
	if err := tr.Label(ctx, scored, parts); err != nil {
		return nil, err
	}
	m := newModel(t, tr.Recipe.Config, tr.Features)
	m.fitted = tr.Fit.Model
	m.Training.SetAside, m.Training.Reason, m.Training.KReason = slices.Sorted(slices.Values(tr.SetAside)), tr.Reason, tr.KReason
	m.Training.Objective, m.Training.Warnings = quality.Defined(tr.Fit.Objective), slices.Concat(c.unusedSettings(), tr.Fit.Warnings)
	m.nameBySize(parts)
	m.relabel(parts)
	return &Placement{Model: m, Features: tr.Features.Bound, Labels: parts, Seconds: tr.seconds}, nil
}

func newModel(t *table.Table, c Config, features *feature.Fitted) *Model {
	return &Model{modelFile: modelFile{
		Format: modelFormat, Version: modelVersion, Config: c, AsOf: features.AsOf, Encoder: features.Encoder,
		Training: training{Rows: t.Len(), Features: features.Summaries, Ignored: features.Ignored},
	}}
}

// nameBySize makes segments s1, s2, … of the parts, from the largest.
func (m *Model) nameBySize(parts []int32) {
	sizes, order := make([]int, m.Parts()-neverOrderedPart), space.AllRows(m.Parts())
	size := func(part int32) int { return sizes[part-neverOrderedPart] }
	for _, part := range parts {
		sizes[part-neverOrderedPart]++
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(size(b), size(a)) })
	m.Groups = nil
	for i, part := range order {
		name := "s" + strconv.Itoa(i+1)
		if m.brought() {
			name = m.Levels[part]
		}
		m.Groups = append(m.Groups, Group{name, []int32{part}})
	}
	if size(neverOrderedPart) > 0 {
		m.Groups = append(m.Groups, Group{table.NeverOrdered, []int32{neverOrderedPart}})
	}
	if size(noisePart) > 0 {
		m.Groups = append(m.Groups, Group{m.noiseName(), []int32{noisePart}})
	}
}

// noiseName names the customers who are in no segment, unlike any segment that a user named.
func (m *Model) noiseName() string {
	name := "noise"
	if m.brought() {
		name = "unassigned"
	}
	for m.find(name) >= 0 {
		name += "_"
	}
	return name
}
