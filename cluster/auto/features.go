package auto

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"seglift/base/human"
	"seglift/cluster"
	"seglift/cluster/feature"
)

// overlaps words a fall in overlap.
func (d *diagnosis) overlaps(c *candidate) string {
	return fmt.Sprintf("%.1f%% of customers' close neighbours are in another segment, down from %.1f%%", 100*c.overlap, 100*d.best.overlap)
}

// tryExtremes asks whether the rows set aside are groups in their own right.
func (d *diagnosis) tryExtremes(ctx context.Context) error {
	if len(d.best.SetAside) == 0 {
		return nil
	}
	c, err := d.challenge(ctx, func(r *cluster.Recipe) { r.KeepExtremes = true })
	if err == nil {
		d.settle(c, d.cleaner(c, 0.6) && d.keepsValleys(c), "letting extreme customers steer",
			"The extreme customers form groups of their own, so they steer the fit: "+d.overlaps(c)+".")
	}
	return err
}

// tryOwnUnits asks whether standardizing squeezed together groups that lie along one of several like features.
func (d *diagnosis) tryOwnUnits(ctx context.Context) error {
	const (
		alike   = 8    // the greatest ratio of deviations between features that may share a unit
		minGain = 0.06 // in BIC for each customer
	)
	features := d.best.Features.Features
	scales := make([]float64, len(features))
	for i, f := range features {
		scales[i] = f.Scale
	}
	if d.best.Recipe.Scale != "" || d.best.Recipe.Gower() || len(scales) < 2 || floats.Max(scales) > alike*floats.Min(scales) ||
		!d.continuous() {
		return nil
	}
	c, err := d.challenge(ctx, func(r *cluster.Recipe) { r.Scale = feature.Unscaled })
	if err != nil {
		return err
	}
	scaled, err := bicInOwnUnits(ctx, d.best.Trial)
	if err != nil {
		return err
	}
	unscaled, err := bicInOwnUnits(ctx, c.Trial)
	d.settle(c, unscaled < scaled-minGain, "leaving the features unscaled", fmt.Sprintf(
		"The features are of similar size, and the groups are rounder in their own units than standardized, so they are left unscaled: "+
			"the BIC for each customer is %s, against %s.",
		human.Number(unscaled), human.Number(scaled)))
	return err
}

// bicInOwnUnits is a k-means fit's BIC for each customer with the scaling undone, so that two scalings compare.
func bicInOwnUnits(ctx context.Context, tr *cluster.Trial) (float64, error) {
	x, err := tr.Features.Encode(ctx, tr.Steering)
	if err != nil {
		return 0, err
	}
	bic := roundBIC(x, tr.Fit) / float64(x.Len())
	for _, f := range tr.Features.Features {
		bic += 2 * math.Log(f.Scale)
	}
	return bic, nil
}

// tryPrototypes treats a table of mostly categories.
func (d *diagnosis) tryPrototypes(ctx context.Context) error {
	features := d.best.Features.Features
	numbers := len(slices.DeleteFunc(slices.Clone(features), func(f feature.Feature) bool { return f.Categorical() }))
	if 2*numbers >= len(features) || d.best.Recipe.Gower() {
		return nil
	}
	c, err := d.challenge(ctx, func(r *cluster.Recipe) { r.Method = cluster.PrototypesMethod })
	if err == nil {
		d.settle(c, d.cleaner(c, 0.7) && d.keepsValleys(c), "k-prototypes, which suits mostly categories",
			"Most features are categories, and k-prototypes, which matches them level to level, divides them more cleanly: "+d.overlaps(c)+".")
	}
	return err
}
