package segmentation

import (
	"context"
	"slices"

	"seglift/base/progress"
	"seglift/cluster"
	"seglift/cluster/dbscan"
	"seglift/cluster/feature"
	"seglift/cluster/hierarchy"
	"seglift/cluster/mixture"
	"seglift/cluster/profile"
	"seglift/cluster/quality"
	"seglift/cluster/space"
	"seglift/table"
)

// study is a segmentation being reported on.
type study struct {
	*cluster.Model
	table    *table.Table
	bound    *feature.Bound
	labels   []int32 // by row of the table
	rows     []int32 // those that are not erased
	scored   []int32 // those of them that are not in a segment apart
	ordinary []int32 // and those of them that are not extreme
	arranged []int32 // the ordinary rows in the order of [feature.Arrange], to draw samples from
	result   *Result

	// The checks work on a sample of the ordinary rows, in which those of no fitted segment are noise.
	sampleRows   []int32
	sample       *space.Matrix
	sampleLabels []int32
}

// Report describes and judges the segments that a model gave to t.
func Report(ctx context.Context, t *table.Table, placed *cluster.Placement) (*Segmentation, error) {
	m, bound, labels := placed.Model, placed.Features, placed.Labels
	progress.Report(ctx, "Describing the segments", 0)
	s := &study{Model: m, table: t, bound: bound, labels: labels, rows: cluster.Present(t, space.AllRows(t.Len()))}
	s.scored = cluster.Present(t, m.ScoredRows(t))
	s.ordinary = feature.Without(s.scored, m.Training.SetAside)
	s.result = s.outline(placed.Seconds)
	steps := []func(context.Context) error{s.profile, s.describeMethod}
	if !m.Config.NoChecks && len(bound.Features) > 0 && len(s.ordinary) > 0 {
		steps = []func(context.Context) error{s.drawSample, s.profile, s.describeMethod, s.findOutliers, s.project, s.judge}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if m.Policy != nil {
		s.describeActions()
	}
	s.warn()
	return &Segmentation{Result: s.result, Model: m, Labels: labels}, nil
}

// outline fills in what takes no work.
func (s *study) outline(fitSeconds float64) *Result {
	encoded, _ := s.bound.Space()
	r := &Result{
		Rows: s.table.Len(), Method: s.Config.Method, Reason: s.Training.Reason, Distance: string(encoded.Distance),
		KReason: s.Training.KReason, Objective: s.Training.Objective, FitSeconds: fitSeconds, AsOf: s.AsOf,
		Features: inTableOrder(s, s.Training.Features), Ignored: nonNil(s.Training.Ignored), Warnings: nonNil(s.Training.Warnings),
	}
	if s.Policy != nil {
		r.Method, r.Distance = cluster.LearntMethod, ""
	} else if s.Fitted() == nil {
		r.Method = cluster.ColumnMethod
	}
	if s.bound.Latest.Column != "" {
		r.LatestActivity = &s.bound.Latest
	}
	for label, size := range space.CountLabels(s.labels, len(s.Groups)) {
		g := s.Groups[label]
		r.Segments = append(r.Segments, Segment{Name: g.Name, Size: size, Share: float64(size) / float64(r.Rows), Noise: g.IsNoise()})
		if g.Fitted() {
			r.K++ // fitted segments come first, so their labels run from 0 to K-1
		}
	}
	return r
}

// inTableOrder takes an item for each feature, and lists them as the table has their columns.
func inTableOrder[T any](s *study, items []T) []T {
	ordered := []T{}
	for _, column := range s.table.Columns {
		i := slices.IndexFunc(s.bound.Values, func(v *feature.Values) bool { return v.Source == column })
		if i >= 0 {
			ordered = append(ordered, items[i])
		}
	}
	return ordered
}

// nonNil returns a copy that JSON writes as a list even when it is empty.
func nonNil[T any](list []T) []T { return append([]T{}, list...) }

const inNoSegment = "in no segment"

// profile compares the segments on each feature, and describes them in words.
func (s *study) profile(ctx context.Context) error {
	members := profile.Members{Labels: s.labels, Segments: len(s.Groups), Rows: s.rows, Ordinary: s.ordinary}
	features, err := members.Profile(ctx, s.bound)
	if err != nil {
		return err
	}
	s.result.Profile = nonNil(slices.Concat(inTableOrder(s, features)...))
	for label, g := range s.Groups {
		description := &s.result.Segments[label].Description
		switch {
		case g.IsNeverOrdered():
			*description = "subscribed, but never ordered"
		case g.IsNoise():
			*description = inNoSegment
		default:
			*description = features.Describe(label)
		}
	}
	return nil
}

// describeMethod adds what only some methods have to show.
func (s *study) describeMethod(ctx context.Context) error {
	switch fitted := s.Fitted().(type) {
	case *mixture.Model:
		s.result.BIC = quality.Defined(fitted.BIC)
	case *hierarchy.Model:
		s.result.Tree = s.treeTop(fitted)
	case *dbscan.Model:
		density := &Density{Eps: fitted.Eps, MinSamples: fitted.MinSamples, Suggested: s.Config.Eps == 0, KDistances: nonNil(fitted.Curve)}
		s.result.Density = density
		if density.Suggested || s.Config.NoChecks {
			return nil
		}
		x, err := s.bound.Encode(ctx, s.arranged)
		if err == nil {
			_, density.KDistances, err = dbscan.Suggest(ctx, x, fitted.MinSamples)
		}
		return err
	}
	return nil
}

func (s *study) drawSample(ctx context.Context) (err error) {
	s.arranged, err = feature.Arrange(ctx, s.bound.Values, s.ordinary)
	if err != nil {
		return err
	}
	s.sampleRows = s.Config.CheckSample(s.bound, s.arranged)
	s.sampleLabels = quality.Pick(s.labels, s.sampleRows)
	for i, label := range s.sampleLabels {
		if int(label) >= s.result.K {
			s.sampleLabels[i] = space.Noise
		}
	}
	s.sample, err = s.bound.Encode(ctx, s.sampleRows)
	return err
}

// centres returns the centres of the segments that have rows in the sample.
func (s *study) centres() [][]float32 {
	sizes := space.CountLabels(s.sampleLabels, s.result.K)
	var centres [][]float32
	for label, centre := range s.sample.Centres(s.sampleLabels, s.result.K) {
		if sizes[label] > 0 {
			centres = append(centres, centre)
		}
	}
	return centres
}
