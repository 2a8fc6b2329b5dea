package auto

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"seglift/base/human"
	"seglift/cluster"
	"seglift/cluster/mixture"
	"seglift/cluster/space"
)

// tryMixture treats bell-shaped groups of unequal spread, size or tilt. A mixture fits nearly anything
// better than equal round groups do, so its likelihood counts only if the groups are indeed bells.
func (d *diagnosis) tryMixture(ctx context.Context) error {
	const (
		restarts      = 12
		maxMisfit     = 1.75
		minGain       = 0.1  // in BIC for each customer
		minConfidence = 0.85 // below it, the components are layers of one cloud
	)
	if !d.continuous() || d.best.Recipe.Gower() || d.x.Columns() > mixture.MaxColumns/2 {
		return nil
	}
	c, err := d.challenge(ctx, func(r *cluster.Recipe) { r.Method, r.Restarts = cluster.MixtureMethod, max(r.Restarts, restarts) })
	if err != nil {
		return err
	}
	e, err := weighMixture(ctx, c.Trial)
	if err != nil {
		return err
	}
	d.bells = e.misfit < maxMisfit && !e.collapsed
	won := d.bells && e.bic < min(e.roundBIC-minGain, e.singleBIC) && e.confidence >= minConfidence
	d.settle(c, won, "a Gaussian mixture", fmt.Sprintf(
		"The groups differ in spread, size or tilt, which k-means cannot follow and a Gaussian mixture can: "+
			"its BIC for each customer is %s, against %s for equal round groups.",
		human.Number(e.bic), human.Number(e.roundBIC)))
	return nil
}

// mixtureEvidence is what speaks for and against a mixture.
type mixtureEvidence struct {
	// BIC for each customer: its own, that of k-means's equal round groups, and that of one Gaussian.
	bic, roundBIC, singleBIC float64
	// misfit is the log-likelihood that more components gain for each parameter that they add. Chance gives about 1.
	misfit     float64
	confidence float64 // the mean probability of a customer's own segment
	collapsed  bool    // a component sits on one value of a feature, which inflates the likelihood without bound
}

func weighMixture(ctx context.Context, tr *cluster.Trial) (e mixtureEvidence, err error) {
	x, err := tr.Features.Encode(ctx, tr.Steering)
	if err != nil {
		return e, err
	}
	model, k, seed := tr.Fit.Model.(*mixture.Model), tr.Recipe.K, uint64(tr.Recipe.Seed)
	round, err := cluster.Config{}.FitAgain(ctx, x, k, seed)
	if err != nil {
		return e, err
	}
	single, err := cluster.Config{Method: cluster.MixtureMethod, Restarts: 1}.FitAgain(ctx, x, 1, seed)
	if err != nil {
		return e, err
	}
	finer, err := cluster.Config{Method: cluster.MixtureMethod, Restarts: 2}.FitAgain(ctx, x, min(2*k, k+6), seed)
	if err != nil {
		return e, err
	}
	n, added := float64(x.Len()), finer.Model.(*mixture.Model).Parameters()-model.Parameters()
	e = mixtureEvidence{
		bic: model.BIC / n, roundBIC: roundBIC(x, round) / n, singleBIC: single.Model.(*mixture.Model).BIC / n,
		misfit: n * (finer.Objective - tr.Fit.Objective) / float64(added),
	}
	for _, component := range model.Components {
		for j, covariances := range component.Covariance {
			e.collapsed = e.collapsed || covariances[j] < 1e-5
		}
	}
	probabilities, err := model.Probabilities(ctx, x)
	for row := range slices.Chunk(probabilities, model.Segments()) {
		e.confidence += float64(slices.Max(row)) / n
	}
	return e, err
}

// roundBIC is the BIC of the mixture that a k-means fit assumes: equal weights and one variance.
func roundBIC(x *space.Matrix, fit *space.Fit) float64 {
	n, columns, k := float64(x.Len()), float64(x.Columns()), fit.Model.Segments()
	variance := fit.Objective / n / columns
	costs := make([][]float32, k)
	for segment, centre := range x.Centres(fit.Labels, k) {
		costs[segment] = x.Costs(centre, nil)
	}
	likelihood := -n * (math.Log(float64(k)) + columns/2*math.Log(2*math.Pi*variance))
	terms := make([]float64, k)
	for i := range x.Len() {
		for segment := range terms {
			terms[segment] = -float64(costs[segment][i]) / (2 * variance)
		}
		likelihood += floats.LogSumExp(terms)
	}
	return (float64(k)*columns+1)*math.Log(n) - 2*likelihood
}
