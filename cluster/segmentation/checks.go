package segmentation

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"seglift/base/human"
	"seglift/base/parallel"
	"seglift/base/progress"
	"seglift/cluster"
	"seglift/cluster/dbscan"
	"seglift/cluster/mixture"
	"seglift/cluster/quality"
	"seglift/cluster/space"
)

const (
	stabilityRounds     = 20
	nullStabilityRounds = 6
	// With fewer customers than this, a subsample is nearly the whole and agrees with it for that reason alone.
	fewestJudged = 20
)

// judge works out whether the segments are real.
func (s *study) judge(ctx context.Context) error {
	r := s.result
	overall, bySegment, err := quality.Silhouettes(ctx, s.sample, s.sampleLabels, r.K)
	if err != nil {
		return err
	}
	r.Silhouette = quality.Defined(overall)
	for label, silhouette := range bySegment {
		r.Segments[label].Silhouette = quality.Defined(silhouette)
	}
	switch {
	case s.Fitted() == nil:
		r.Judgement = fmt.Sprintf("These segments came from the column %q, so they were not judged. They can be tested like any others.",
			s.Config.SegmentColumn)
		return nil
	case s.Parts() > quality.MaxJudged:
		r.Judgement = fmt.Sprintf("These segments were not judged, because there are more than %d.", quality.MaxJudged)
		return nil
	case s.sample.Len() < fewestJudged:
		r.Structure = quality.Constructed
		r.Judgement = fmt.Sprintf("These segments are constructed: %s are too few to show whether others would be divided alike.",
			human.Quantity(s.sample.Len(), "customer"))
		return nil
	}

	c := &checker{study: s, config: s.Config, seed: uint64(s.Config.Seed)}
	r.Checks = &Checks{Sample: s.sample.Len(), ByK: []KPoint{}, Flow: []Flow{}}
	if s.merged() {
		r.Checks.MergedFrom = s.Parts()
	}
	steps := []func(context.Context) error{c.prepare, c.stability, c.contrast, c.nullStability, c.seeds, c.byK, c.flow, c.categoryWeight}
	for i, step := range steps {
		progress.Report(ctx, "Checking whether the segments are real", float64(i)/float64(len(steps)))
		if err := step(ctx); err != nil {
			return err
		}
	}
	r.Structure = quality.Judge(c.separated, c.stabilities)
	r.Judgement = r.Structure.Sentence()
	switch {
	case r.K == 1:
		r.Judgement = "There is one segment only, so there is no division to judge."
	case c.merged() && r.Structure == quality.Natural:
		return c.judgeMerge(ctx)
	}
	return nil
}

// merged reports whether a user has joined some of the method's own segments.
func (s *study) merged() bool { return s.Parts() != s.result.K }

// judgeMerge lets merged segments be natural only if the method finds them too, unaided.
// Any union of distinct groups is stable and well separated, whether or not they belong together.
func (c *checker) judgeMerge(ctx context.Context) error {
	r := c.result
	unaided, err := quality.Stability(ctx, c.sample, c.sampleLabels, r.K, c.config.Refit, nullStabilityRounds, c.seed)
	if err == nil && quality.Judge(c.separated, unaided) != quality.Natural {
		r.Structure = quality.Reproducible
		r.Judgement = "These segments are reproducible: they come back when the customers are resampled and merged in the same way, " +
			"but the merge joins groups that your customers do not form by themselves. They are fine to test."
	}
	return err
}

// checker runs a study's checks, each of which refits its sample.
type checker struct {
	*study
	config cluster.Config // for refits
	seed   uint64
	null   *quality.Null

	stabilities []float64
	separated   bool
}

func (c *checker) prepare(ctx context.Context) error {
	_, spans := c.bound.Space()
	c.null = quality.NewNull(c.sample, spans)
	density := c.result.Density
	if density == nil {
		return nil
	}
	// Neighbours lie further apart in a sample, so DBSCAN's radius must grow with them.
	c.config.Eps, c.config.MinSamples = density.Eps, min(density.MinSamples, c.sample.Len())
	_, curve, err := dbscan.Suggest(ctx, c.sample, c.config.MinSamples)
	if middle := density.KDistances[len(density.KDistances)/2]; err == nil && middle > 0 && c.sample.Len() < len(c.ordinary) {
		c.config.Eps *= max(curve[len(curve)/2]/middle, 1)
	}
	return err
}

// refitMerged refits a subset of the table's rows as the segmentation was made, merges included:
// each refitted part joins the segment that holds most of it.
func (c *checker) refitMerged(ctx context.Context, x *space.Matrix, _ int, seed uint64) ([]int32, error) {
	labels, err := c.config.Refit(ctx, x, c.Parts(), seed)
	if err != nil || !c.merged() {
		return labels, err
	}
	segments := make([]int32, len(labels))
	for i := range segments {
		segments[i] = c.labels[x.Origin(i)]
	}
	joins := quality.Plurality(labels, segments)
	for i, label := range labels {
		if label != space.Noise {
			labels[i] = joins[label]
		}
	}
	return labels, nil
}

func (c *checker) stability(ctx context.Context) (err error) {
	if c.stabilities, err = quality.Stability(ctx, c.sample, c.sampleLabels, c.result.K, c.refitMerged, stabilityRounds, c.seed); err != nil {
		return err
	}
	for label, stability := range c.stabilities {
		c.result.Segments[label].Stability, c.result.Segments[label].Trust = quality.Defined(stability), quality.TrustOf(stability)
	}
	c.result.Checks.Stability = meanBySize(c.stabilities, c.sampleLabels)
	return nil
}

func meanBySize(values []float64, labels []int32) float64 {
	var sum, rows float64
	for label, size := range space.CountLabels(labels, len(values)) {
		if !math.IsNaN(values[label]) {
			sum, rows = sum+values[label]*float64(size), rows+float64(size)
		}
	}
	return sum / max(rows, 1)
}

// rivals are the ways to segment structureless data that the segmentation must beat. DBSCAN mostly finds nothing
// there, and some linkages only split off strays, so a method with centres is always among them. The first takes a k.
func (c *checker) rivals() []quality.Refit {
	own, centred := c.config.Cheap().Refit, cluster.Config{Distance: c.config.Distance}.Refit
	switch {
	case c.config.Centred():
		return []quality.Refit{own}
	case c.config.MethodInfo().TakesK:
		return []quality.Refit{own, centred}
	}
	return []quality.Refit{centred, own}
}

func (c *checker) contrast(ctx context.Context) error {
	if c.result.K < 2 {
		return nil
	}
	contrast, err := c.null.Contrast(ctx, c.sample, c.sampleLabels, c.result.K, c.rivals(), c.seed)
	checks := c.result.Checks
	c.separated, checks.Overlap = contrast.Separated, contrast.Data.Overlap
	checks.Null.Silhouette, checks.Null.Overlap = contrast.Null.Silhouette, contrast.Null.Overlap
	return err
}

func (c *checker) nullStability(ctx context.Context) error {
	x, refit := c.null.Draw(c.sample.Len(), c.seed), c.rivals()[0]
	labels, err := refit(ctx, x, c.result.K, c.seed)
	if err != nil {
		return err
	}
	stabilities, err := quality.Stability(ctx, x, labels, c.result.K, refit, nullStabilityRounds, c.seed)
	if err == nil {
		c.result.Checks.Null.Stability = meanBySize(stabilities, labels)
	}
	return err
}

func (c *checker) seeds(ctx context.Context) error {
	agreement, err := quality.SeedAgreement(ctx, c.sample, c.Parts(), c.refitMerged, c.seed)
	c.result.Checks.SeedAgreement = quality.Defined(agreement)
	return err
}

func (c *checker) byK(ctx context.Context) error {
	const usualTop = 10
	var ks []int
	for k := 1; k <= min(max(usualTop, c.Parts()+1), c.sample.Len()); k++ {
		if k <= usualTop || k >= c.Parts()-1 {
			ks = append(ks, k)
		}
	}
	points, err := c.null.Curve(ctx, c.sample, ks, c.rivals()[0], c.seed)
	if err != nil {
		return err
	}
	byK := make([]KPoint, len(points))
	c.result.Checks.ByK = byK
	return parallel.Each(ctx, len(points), func(i int) error {
		p := points[i]
		byK[i] = KPoint{K: p.K, Silhouette: quality.Defined(p.Silhouette), NullSilhouette: quality.Defined(p.NullSilhouette),
			Inertia: p.Inertia * float64(len(c.ordinary))}
		if c.config.Method != cluster.MixtureMethod {
			return nil
		}
		fit, err := c.config.Cheap().FitAgain(ctx, c.sample, p.K, c.seed)
		if err == nil {
			byK[i].BIC = quality.Defined(fit.Model.(*mixture.Model).BIC)
		}
		return err
	})
}

// flow follows each segment's customers into the fit with one more segment.
func (c *checker) flow(ctx context.Context) error {
	const negligible = 0.005
	k := c.result.K + 1
	if !c.config.MethodInfo().TakesK || k > c.sample.Len() {
		return nil
	}
	next, err := c.config.Refit(ctx, c.sample, k, c.seed)
	if err != nil {
		return err
	}
	nextSizes := space.CountLabels(next, k)
	bySize := space.AllRows(k)
	slices.SortStableFunc(bySize, func(a, b int32) int { return cmp.Compare(nextSizes[b], nextSizes[a]) })
	for from := range int32(c.result.K) {
		members := space.RowsWhere(len(next), func(i int) bool { return c.sampleLabels[i] == from })
		moved := space.CountLabels(quality.Pick(next, members), k)
		for rank, to := range bySize {
			if share := float64(moved[to]) / float64(len(members)); share >= negligible {
				c.result.Checks.Flow = append(c.result.Checks.Flow, Flow{From: c.Groups[from].Name, To: rank + 1, Share: share})
			}
		}
	}
	return nil
}

// categoryWeight asks whether the segments survive half and double the weight of the categories.
func (c *checker) categoryWeight(ctx context.Context) error {
	const survival = 0.75
	if !c.bound.WeighsCategories() {
		return nil
	}
	var agreement [2]float64
	for i, factor := range []float64{0.5, 2} {
		x, err := c.bound.Reweighted(factor).Encode(ctx, c.sampleRows)
		if err != nil {
			return err
		}
		labels, err := c.refitMerged(ctx, x, c.Parts(), c.seed)
		if err != nil {
			return err
		}
		agreement[i] = quality.ARI(c.sampleLabels, labels)
	}
	c.result.Checks.CategoryWeight = &WeightSensitivity{agreement[0], agreement[1], min(agreement[0], agreement[1]) >= survival}
	return nil
}
