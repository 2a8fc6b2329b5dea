package segmentation

import (
	"context"
	"time"

	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/cluster/profile"
	"seglift/cluster/space"
	"seglift/table"
)

// Refresh scores a later table with s's model, and needs none of s's labels. The segments keep their names, their
// descriptions and the standing that they had when they were found. Their sizes and their profile are those of t.
// What describes the fit alone, such as its checks and its tree, is left out.
//
// One more segment comes last if t has the first customers who fit none.
func (s *Segmentation) Refresh(ctx context.Context, t *table.Table, asOf time.Time) (*Segmentation, error) {
	scores, err := s.Model.Score(ctx, t, asOf)
	if err != nil {
		return nil, err
	}
	fit := s.Result
	r := &Result{
		Rows: t.Len(), Method: fit.Method, Distance: fit.Distance, K: fit.K, Learning: fit.Learning, AsOf: asOf,
		Structure: fit.Structure, Judgement: fit.Judgement,
		Segments: nonNil(fit.Segments), Features: []feature.Summary{}, Ignored: []feature.Suggestion{},
		Profile: []profile.Row{}, Warnings: nonNil(scores.Warnings),
	}
	for _, name := range scores.Names[len(r.Segments):] {
		r.Segments = append(r.Segments, Segment{Name: name, Description: inNoSegment, Noise: true})
	}
	for label, size := range space.CountLabels(scores.Labels, len(r.Segments)) {
		r.Segments[label].Size, r.Segments[label].Share = size, float64(size)/float64(r.Rows)
	}
	refreshed := &Segmentation{Result: r, Model: s.Model, Labels: scores.Labels}
	return refreshed, refreshed.profileAnew(ctx, t)
}

func (s *Segmentation) profileAnew(ctx context.Context, t *table.Table) error {
	r := s.Result
	bound, err := s.Model.Encoder.Bind(t, r.AsOf, r.AsOf)
	if err != nil {
		return nil //nolint:nilerr // t was scored, so its segments came in a column and the features only described them
	}
	if bound.Latest.Column != "" && r.Method != cluster.ColumnMethod {
		r.LatestActivity = &bound.Latest
	}
	members := profile.Members{
		Labels: s.Labels, Segments: len(r.Segments),
		Rows: cluster.Present(t, space.AllRows(t.Len())), Ordinary: cluster.Present(t, s.Model.ScoredRows(t)),
	}
	features, err := members.Profile(ctx, bound)
	for _, rows := range features {
		r.Profile = append(r.Profile, rows...)
	}
	return err
}
