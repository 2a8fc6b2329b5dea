package segmentation

import (
	"context"
	"slices"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/table"
)

// Rename returns the segmentation with the given segments renamed, from old name to new. It needs no labels.
func (s *Segmentation) Rename(names map[string]string) (*Segmentation, error) {
	m, err := s.Model.Renamed(names)
	if err != nil {
		return nil, err
	}
	renamed := &Segmentation{Model: m, Labels: s.Labels}
	if s.Result != nil {
		renamed.Result = s.Result.renamed(m.Segments())
	}
	return renamed, nil
}

// Merge returns the segmentation with the named segments made one, which is called into or, if that is
// empty, keeps the name of the largest. t is the table that was fitted. Only s's model is needed.
func (s *Segmentation) Merge(ctx context.Context, t *table.Table, names []string, into string) (*Segmentation, error) {
	m, err := s.Model.Merged(names, into)
	if err != nil {
		return nil, err
	}
	placed, err := m.Place(ctx, t)
	if err != nil {
		return nil, err
	}
	return s.revised(ctx, t, placed)
}

// Cut returns a tree's segmentation cut into k segments or, if k is zero, at a height. Names that
// a user chose are kept. t is the table that was fitted. Only s's model is needed.
func (s *Segmentation) Cut(ctx context.Context, t *table.Table, k int, height float64) (*Segmentation, error) {
	placed, err := s.Model.Cut(ctx, t, k, height)
	if err != nil {
		return nil, err
	}
	return s.revised(ctx, t, placed)
}

// revised reports on a change that took no new fit, and so keeps the time of the first.
func (s *Segmentation) revised(ctx context.Context, t *table.Table, placed *cluster.Placement) (*Segmentation, error) {
	if s.Result != nil {
		placed.Seconds = s.Result.FitSeconds
	}
	return Report(ctx, t, placed)
}

// Erase removes what the model and the result hold of the given rows of the fitted table: the encoded
// rows that some methods keep, and their places in lists and charts. It changes s, and needs no labels.
func (s *Segmentation) Erase(rows []int) {
	s.Model.Erase(rows)
	erased := map[int]bool{}
	for _, row := range rows {
		erased[row] = true
	}
	r := s.Result
	if r.Outliers != nil {
		r.Outliers.Farthest = slices.DeleteFunc(r.Outliers.Farthest, func(far FarRow) bool { return erased[far.Row] })
	}
	if r.Projection != nil {
		r.Projection.Points = slices.DeleteFunc(r.Projection.Points, func(p Point) bool { return erased[p.Row] })
	}
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w problem.Warning) bool {
		return w.Code == unreadableColumn || w.Code == feature.UnseenLevel // they quote cells
	})
}
