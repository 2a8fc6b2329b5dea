package cluster

import (
	"context"
	"slices"

	"seglift/base/progress"
	"seglift/cluster/dbscan"
	"seglift/cluster/feature"
	"seglift/cluster/quality"
	"seglift/cluster/space"
)

// SmallestShare is the least share of customers that is worth one of k segments: 2% up to k = 4.
func SmallestShare(k int) float64 { return 0.02 * min(1, 4/float64(k)) }

// shedStrays sets aside the rows of any segment too small to be worth a campaign, and fits again.
// They are rows that no single feature marks as extreme, but all together do.
func (tr *Trial) shedStrays(ctx context.Context) error {
	const rounds = 4
	customers := float64(len(tr.Steering) + len(tr.SetAside))
	original := *tr
	for range rounds {
		sizes := space.CountLabels(tr.Fit.Labels, tr.Fit.Model.Segments())
		var strays []int32
		for i, label := range tr.Fit.Labels {
			if float64(sizes[label]) < SmallestShare(tr.Recipe.K)*customers {
				strays = append(strays, tr.Steering[i])
			}
		}
		if len(strays) == 0 {
			return nil
		}
		if len(tr.Steering)-len(strays) < tr.Recipe.K {
			break
		}
		tr.Steering, tr.SetAside = feature.Without(tr.Steering, strays), slices.Concat(tr.SetAside, strays)
		if err := tr.fitSteering(ctx); err != nil {
			return err
		}
		if tr.Fit.Model.Segments() < original.Fit.Model.Segments() {
			break
		}
	}
	original.seconds = tr.seconds // without the strays there are not k segments worth having, so they keep theirs
	*tr = original
	return nil
}

// admit lets rows that were set aside steer the fit.
func (tr *Trial) admit(rows []int32) {
	tr.Steering, tr.SetAside = slices.Concat(tr.Steering, rows), feature.Without(tr.SetAside, rows)
}

// A niche above this share of customers is an audience in its own right, not a clump of strays.
const audienceShare = 0.05

// admitNiches gives a large, tight group of extreme rows a segment of its own, if the other customers can spare one.
func (tr *Trial) admitNiches(ctx context.Context) error {
	customers := float64(len(tr.Steering) + len(tr.SetAside))
	least := SmallestShare(tr.Recipe.K) * customers
	if float64(len(tr.SetAside)) < least || tr.Recipe.K < 2 {
		return nil
	}
	body, err := tr.Features.Encode(ctx, tr.Recipe.CheckSample(tr.Features.Bound, tr.Steering))
	if err != nil {
		return err
	}
	before, err := tr.Fit.Model.Score(ctx, body)
	if err != nil {
		return err
	}
	niches, err := FindNiches(ctx, tr.Features.Bound, tr.SetAside, body, body.Centres(before, tr.Fit.Model.Segments()))
	niches = slices.DeleteFunc(niches, func(rows []int32) bool { return float64(len(rows)) < least })
	if err != nil || len(niches) == 0 {
		return err
	}

	wider := *tr
	wider.admit(slices.Concat(niches...))
	if err := wider.fitSteering(ctx); err != nil {
		return err
	}
	after, err := wider.Fit.Model.Score(ctx, body)
	if err != nil {
		return err
	}
	tr.seconds = wider.seconds
	if float64(len(niches[0])) > audienceShare*customers || quality.AllValleys(body, after, tr.Recipe.K) {
		if !quality.ClosesValley(body, before, after, tr.Recipe.K) {
			*tr = wider
		}
	}
	return nil
}

// FindNiches returns the tight groups among extreme rows, the largest first. A group counts when there
// is clear space between it and the body of ordinary rows; the tail of a skewed feature has none.
func FindNiches(ctx context.Context, bound *feature.Bound, extreme []int32, body *space.Matrix, centres [][]float32) ([][]int32, error) {
	const fewest, searched = 5, 3000
	if len(extreme) < fewest {
		return nil, nil
	}
	x, err := bound.Encode(ctx, feature.Sample(extreme, searched, 0))
	if err != nil {
		return nil, err
	}
	usual, err := medianDistance(ctx, body, centres)
	if err != nil {
		return nil, err
	}
	far, err := medianDistance(ctx, x, centres)
	if err != nil {
		return nil, err
	}
	groups, err := dbscan.Config{Eps: max(usual, far/8, 1e-6), MinSamples: fewest}.Fit(progress.Quiet(ctx), x)
	if err != nil || groups.Model.Segments() == 0 {
		return nil, err
	}
	members := make([][]int32, groups.Model.Segments())
	err = bound.EachChunk(ctx, extreme, func(rows []int32, x *space.Matrix) error {
		labels, err := groups.Model.Score(ctx, x)
		for i, label := range labels {
			if label != space.Noise {
				members[label] = append(members[label], rows[i])
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var niches [][]int32
	for label, centre := range x.Centres(groups.Labels, len(members)) {
		group := x.Subset(space.RowsWhere(x.Len(), func(i int) bool { return groups.Labels[i] == int32(label) }))
		radius, gap := x.ToDistance(quality.Median(group.Costs(centre, nil))), x.ToDistance(slices.Min(body.Costs(centre, nil)))
		if gap > max(2*radius, usual) {
			niches = append(niches, members[label])
		}
	}
	slices.SortStableFunc(niches, func(a, b []int32) int { return len(b) - len(a) })
	return niches, nil
}

// medianDistance is how far a typical row of x lies from the nearest centre.
func medianDistance(ctx context.Context, x *space.Matrix, centres [][]float32) (float64, error) {
	_, costs, err := x.Nearest(ctx, centres)
	if err != nil {
		return 0, err
	}
	return x.ToDistance(quality.Median(costs)), nil
}
