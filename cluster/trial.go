package cluster

import (
	"context"
	"runtime"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster/dbscan"
	"seglift/cluster/feature"
	"seglift/cluster/quality"
	"seglift/cluster/space"
	"seglift/table"
)

// Recipe is the settings of one fit.
type Recipe struct {
	Config
	KeepExtremes bool // extreme rows steer the fit like any others
}

// Trial is one method fitted to some of a table's rows.
type Trial struct {
	Recipe   Recipe // with its method and k settled
	Features *feature.Fitted
	Steering []int32 // the rows of Fit.Labels
	SetAside []int32 // extreme rows
	Fit      *space.Fit
	seconds  float64

	Reason, KReason string // why the method was chosen, and why k was suggested
}

// Sample returns up to size of the rows, and the same customers in the same order for any order of t.
func (c Config) Sample(ctx context.Context, t *table.Table, rows []int32, size int) ([]int32, error) {
	options := c.featureOptions()
	options.KeepExtremes = true
	features, err := feature.Fit(ctx, t, rows, options)
	if err != nil {
		return nil, err
	}
	return feature.Sample(features.Ordinary, size, uint64(c.Seed)), nil
}

// Try fits the features, suggests k if need be, and fits the method.
func (r Recipe) Try(ctx context.Context, t *table.Table, rows []int32) (*Trial, error) {
	options := r.featureOptions()
	options.KeepExtremes = options.KeepExtremes || r.KeepExtremes
	features, err := feature.Fit(ctx, t, rows, options)
	if err != nil {
		return nil, err
	}
	if len(features.Features) == 0 {
		return nil, feature.NoneUsable(t, features.Ignored)
	}
	r.Method = r.method().Name
	tr := &Trial{Recipe: r, Features: features, Steering: features.Ordinary, SetAside: features.Extreme}
	if r.K == 0 && r.Height == 0 && r.method().TakesK {
		if err := tr.suggestK(ctx); err != nil {
			return nil, err
		}
	}
	return tr, tr.run(ctx)
}

func (tr *Trial) suggestK(ctx context.Context) error {
	progress.Report(ctx, "Choosing the number of segments", 0)
	x, err := tr.Features.Encode(ctx, tr.Recipe.CheckSample(tr.Features.Bound, tr.Steering))
	if err != nil {
		return err
	}
	_, spans := tr.Features.Space()
	tr.Recipe.K, tr.KReason, err = quality.NewNull(x, spans).SuggestK(ctx, x, tr.Recipe.Cheap().Refit, uint64(tr.Recipe.Seed))
	return err
}

// run fits the method, giving extreme rows a say only where they have earned one.
func (tr *Trial) run(ctx context.Context) error {
	if len(tr.Steering) < tr.Recipe.K {
		tr.admit(tr.SetAside)
	}
	if err := tr.fitSteering(ctx); err != nil {
		return err
	}
	if len(tr.SetAside) > 0 && tr.Fit.Model.Segments() < tr.Recipe.K {
		tr.admit(tr.SetAside) // asking for k segments gives k
		return tr.fitSteering(ctx)
	}
	if tr.Recipe.Plain || tr.Recipe.KeepExtremes || !tr.Recipe.method().centred {
		return nil
	}
	if err := tr.shedStrays(ctx); err != nil {
		return err
	}
	return tr.admitNiches(ctx)
}

// maxCells bounds the matrix that a method is given, at 1.2 GB. Other rows are scored afterwards.
const maxCells = 300_000_000

func (tr *Trial) fitSteering(ctx context.Context) error {
	s, _ := tr.Features.Space()
	wanted := len(tr.Steering)
	tr.Steering = feature.Sample(tr.Steering, maxCells/s.Columns(), uint64(tr.Recipe.Seed))
	if len(tr.Steering)*s.Columns() > maxCells/4 {
		// Left to its own pace, the collector would let the heap grow to twice the table and the matrix.
		runtime.GC()
		defer runtime.GC()
	}
	x, err := tr.Features.Encode(ctx, tr.Steering)
	if err != nil {
		return err
	}
	started := time.Now()
	if tr.Fit, err = tr.Recipe.method().settings(tr.Recipe.Config).Fit(ctx, x); err != nil {
		return err
	}
	tr.seconds += time.Since(started).Seconds()
	if wanted > x.Len() {
		tr.Fit.Warn("approximate",
			"with %s encoded columns, the segments were fitted on a random %s and the others scored; choose fewer features to fit on all",
			human.Count(s.Columns()), human.Quantity(x.Len(), "customer"))
	}
	return checkFound(tr.Fit.Model)
}

// Label stores the parts of the given rows, among which are those that steered the fit, by row number.
func (tr *Trial) Label(ctx context.Context, rows, parts []int32) error {
	for i, row := range tr.Steering {
		parts[row] = tr.Fit.Labels[i]
	}
	if len(tr.Steering) == len(rows) {
		return nil
	}
	return scoreRows(ctx, tr.Fit.Model, tr.Features.Bound, feature.Without(rows, tr.Steering), parts)
}

// checkFound refuses a fit in which everybody is noise.
func checkFound(model space.Model) error {
	if density, ok := model.(*dbscan.Model); ok && density.K == 0 {
		return problem.Fieldf("eps", "no customer has %d within %s, themselves included, so everybody is noise; "+
			"raise eps, lower min_samples, or leave eps out to have it suggested",
			density.MinSamples, human.Number(density.Eps))
	}
	return nil
}
