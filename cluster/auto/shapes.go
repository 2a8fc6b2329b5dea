package auto

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"seglift/base/human"
	"seglift/base/parallel"
	"seglift/cluster"
	"seglift/cluster/hierarchy"
	"seglift/cluster/quality"
	"seglift/cluster/space"
)

// tryGraph treats groups that are not round at all.
func (d *diagnosis) tryGraph(ctx context.Context) error {
	if !d.continuous() {
		return nil
	}
	c, err := d.challenge(ctx, func(r *cluster.Recipe) { r.Method = cluster.GraphMethod })
	if err != nil {
		return err
	}
	won := d.cleaner(c, 0.15) || !d.bells && d.cleaner(c, 0.8)
	if won {
		if won, err = beatsChanceGaps(ctx, c.Trial); err != nil {
			return err
		}
	}
	d.settle(c, won, "following neighbours along shapes",
		"The groups are not round, and round segments cut through them. Following each customer's neighbours finds the gaps between them: "+d.overlaps(c)+".")
	return nil
}

// beatsChanceGaps reports whether a graph's cut is cleaner than those of structureless data, which has gaps too.
func beatsChanceGaps(ctx context.Context, tr *cluster.Trial) (bool, error) {
	const ratio, negligible, drawnRows = 0.8, 1e-5, 6000
	x, err := tr.Features.Encode(ctx, tr.Steering)
	if err != nil {
		return false, err
	}
	_, spans := tr.Features.Space()
	null, leaks := quality.NewNull(x, spans), make([]float64, min(max(drawnRows/x.Len(), 2), 20))
	err = parallel.Each(ctx, len(leaks), func(i int) error {
		seed := uint64(tr.Recipe.Seed) + uint64(i)
		fit, err := tr.Recipe.FitAgain(ctx, null.Draw(x.Len(), seed), tr.Recipe.K, seed)
		if err == nil {
			leaks[i] = fit.Objective
		}
		return err
	})
	return tr.Fit.Objective+negligible < ratio*stat.Mean(leaks, nil), err
}

// trySingleLinkage treats k islands of very different sizes, which every other method would rather not see.
func (d *diagnosis) trySingleLinkage(ctx context.Context) error {
	const wideGap, fewest, mainland = 2.5, 3, 0.1
	k := d.best.Recipe.K
	if !d.continuous() {
		return nil
	}
	c, err := d.challenge(ctx, func(r *cluster.Recipe) { r.Method, r.KeepExtremes = cluster.SingleMethod, true })
	if err != nil {
		return err
	}
	gaps, sizes := c.Fit.Model.(*hierarchy.Model).Gaps(k), space.CountLabels(c.labels, k)
	if len(gaps) == 0 {
		return nil
	}
	slices.Sort(sizes)
	gap := gaps[len(gaps)-1]
	islands := gap.High >= wideGap*gap.Low && sizes[0] >= fewest && float64(sizes[k-2]) >= mainland*float64(len(d.rows))
	islands = islands && (!quality.AllValleys(d.x, d.best.labels, k) || d.keepsValleys(c))
	// Thin chains have chance gaps along them that the graph may prefer. If the widest gaps give sizeable groups, they are the ones.
	chains := (d.best.Recipe.Method == cluster.GraphMethod || d.cleaner(c, 0.5)) && sizes[0]*4*k >= len(d.rows)
	d.settle(c, islands || chains, "single linkage", fmt.Sprintf(
		"The customers lie in exactly %d islands, which single linkage finds: the narrowest gap between two is %s times the widest within one.",
		k, human.Number(gap.High/gap.Low)))
	return nil
}

// countShapes corrects a suggested k. It was chosen for round groups, and a ring takes many of those.
func (d *diagnosis) countShapes(ctx context.Context) error {
	if d.baseline.KReason == "" || !d.continuous() {
		return nil
	}
	k, err := d.cleanCuts(ctx)
	if err != nil || k == 0 {
		return err
	}
	shapes, err := d.challenge(ctx, func(r *cluster.Recipe) { r.Method, r.K = cluster.GraphMethod, k })
	if err != nil {
		return err
	}
	if won, err := beatsChanceGaps(ctx, shapes.Trial); err != nil || !won {
		return err
	}
	c := d.best.Recipe.Config
	c.K = k
	err = d.start(ctx, c)
	if err == nil {
		d.baseline.KReason = fmt.Sprintf("The customers lie in %d shapes with clear space between them.", k)
	}
	return err
}

// cleanCuts returns the k at which the graph's segments barely overlap, while one more of them, and round ones,
// clearly do. It is 0 if there is none.
func (d *diagnosis) cleanCuts(ctx context.Context) (int, error) {
	const most, barely, negligible, leap = 8, 0.004, 0.001, 2.5
	overlap := func(c cluster.Config, k int) (float64, error) {
		labels, err := c.Refit(ctx, d.x, k, 0)
		if err != nil {
			return 0, err
		}
		return d.neighbours.Overlap(labels, k), nil
	}
	shapes, centred := cluster.Config{Method: cluster.GraphMethod}, cluster.Config{Distance: d.best.Recipe.Distance}
	here, err := overlap(shapes, 2)
	for k := 2; k <= most && here < barely && err == nil; k++ {
		var next, round float64
		if next, err = overlap(shapes, k+1); err != nil {
			return 0, err
		}
		round, err = overlap(centred, k)
		if err == nil && min(next, round, d.best.overlap)+negligible > leap*(here+negligible) {
			return k, nil
		}
		here = next
	}
	return 0, err
}
