// Package auto chooses a clustering method: k-means, unless a symptom that it can state calls for another.
package auto

import (
	"context"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/base/progress"
	"seglift/cluster"
	"seglift/cluster/graph"
	"seglift/cluster/quality"
	"seglift/cluster/space"
	"seglift/table"
)

// diagnosis looks for a better method than k-means, on a sample and without labels. Each remedy
// challenges the best candidate so far, and replaces it only on clear evidence.
type diagnosis struct {
	table *table.Table
	rows  []int32

	// All candidates are measured on the baseline's encoding of the rows.
	baseline   *candidate
	x          *space.Matrix
	neighbours quality.Neighbours

	best  *candidate
	bells bool     // the customers lie in k bell-shaped groups, so a gap within one is chance
	tried []string // the remedies that did not help
}

type candidate struct {
	*cluster.Trial
	labels  []int32 // of the diagnosis's rows
	overlap float64
	// Why the features are prepared otherwise than for the baseline, and why the method is another.
	whyFeatures, whyMethod string
}

// Choose fits the simplest method that holds up, and says why. It is a [cluster.Chooser].
func Choose(ctx context.Context, t *table.Table, rows []int32, c cluster.Config) (*cluster.Trial, error) {
	c.Method = ""
	if c.K > quality.MaxJudged || c.K == 1 {
		tr, err := cluster.AsAsked(ctx, t, rows, c)
		if err == nil {
			tr.Reason = "The default method was kept, since methods are compared only for 2 to " + human.Quantity(quality.MaxJudged, "segment") + "."
		}
		return tr, err
	}
	sample, err := c.Sample(ctx, t, rows, graph.ExactLimit)
	if err != nil {
		return nil, err
	}
	d := &diagnosis{table: t, rows: sample}
	steps := []func(context.Context) error{
		func(ctx context.Context) error { return d.start(ctx, c) },
		d.countShapes, d.tryExtremes, d.tryOwnUnits, d.tryPrototypes, d.tryMixture, d.tryGraph, d.trySingleLinkage,
	}
	for i, step := range steps {
		progress.Report(ctx, "Choosing a method", float64(i)/float64(len(steps)))
		if err := step(progress.Quiet(ctx)); err != nil {
			return nil, err
		}
	}
	tr := d.best.Trial
	if len(d.rows) < len(rows) {
		if tr, err = tr.Recipe.Try(ctx, t, rows); err != nil {
			return nil, err
		}
	}
	tr.Reason, tr.KReason = d.explain(), d.baseline.KReason
	return tr, nil
}

func (d *diagnosis) start(ctx context.Context, c cluster.Config) error {
	tr, err := cluster.AsAsked(ctx, d.table, d.rows, c)
	if err != nil {
		return err
	}
	if d.x, err = tr.Features.Encode(ctx, d.rows); err != nil {
		return err
	}
	if d.neighbours, err = quality.FindNeighbours(ctx, d.x); err != nil {
		return err
	}
	d.baseline, err = d.measure(ctx, tr)
	d.best = d.baseline
	return err
}

// challenge fits the best recipe so far with one change.
func (d *diagnosis) challenge(ctx context.Context, change func(*cluster.Recipe)) (*candidate, error) {
	r := d.best.Recipe
	r.KeepExtremes = r.KeepExtremes || 2*len(d.best.SetAside) < len(d.best.Features.Extreme) // they were admitted as niches
	change(&r)
	tr, err := r.Try(ctx, d.table, d.rows)
	if err != nil {
		return nil, err
	}
	return d.measure(ctx, tr)
}

func (d *diagnosis) measure(ctx context.Context, tr *cluster.Trial) (*candidate, error) {
	parts := make([]int32, d.table.Len())
	if err := tr.Label(ctx, d.rows, parts); err != nil {
		return nil, err
	}
	labels := quality.Pick(parts, d.rows)
	return &candidate{Trial: tr, labels: labels, overlap: d.neighbours.MutualOverlap(labels, tr.Recipe.K)}, nil
}

// settle makes the challenger the best if it has won, unless it merely repeats the segments of the simpler one.
func (d *diagnosis) settle(challenger *candidate, won bool, remedy, reason string) {
	const same = 0.98
	whole := challenger.Fit.Model.Segments() >= d.best.Fit.Model.Segments()
	switch {
	case !won || !whole || quality.ARI(d.best.labels, challenger.labels) >= same:
		d.tried = append(d.tried, remedy)
		return
	case challenger.Recipe.Method == d.best.Recipe.Method:
		challenger.whyFeatures = strings.TrimSpace(d.best.whyFeatures + " " + reason)
	default:
		challenger.whyFeatures, challenger.whyMethod = d.best.whyFeatures, reason
	}
	d.best = challenger
}

// cleaner reports whether a candidate's segments overlap at most the given multiple of the best's.
func (d *diagnosis) cleaner(c *candidate, ratio float64) bool {
	const negligible = 0.0005
	return c.overlap+negligible < ratio*(d.best.overlap+negligible)
}

// keepsValleys reports whether a candidate leaves apart the groups that the best one found apart.
func (d *diagnosis) keepsValleys(c *candidate) bool {
	return !quality.ClosesValley(d.x, d.best.labels, c.labels, d.best.Recipe.K)
}

func (d *diagnosis) explain() string {
	if d.best != d.baseline {
		return strings.TrimSpace(d.best.whyFeatures + " " + d.best.whyMethod)
	}
	sentences := []string{"The simplest method, " + d.best.Recipe.MethodInfo().Title + ", was kept."}
	if len(d.tried) > 0 {
		sentences = append(sentences, "Nothing was gained by "+human.List(d.tried, "or")+".")
	}
	if !d.continuous() {
		sentences = append(sentences,
			"Mixtures and shapes were not tried, because they would only trace the steps of features that have few values.")
	}
	return strings.Join(sentences, " ")
}

// continuous reports whether every feature that matters takes many values.
func (d *diagnosis) continuous() bool {
	const fewValues, slightShare = 12, 0.02
	_, spans := d.baseline.Features.Space()
	column := make([]float32, d.x.Len())
	for i, span := range spans {
		if d.baseline.Features.Summaries[i].Share < slightShare && !span.Categorical {
			continue
		}
		d.x.Column(span.First, 0, column)
		slices.Sort(column)
		if len(slices.Compact(column)) <= fewValues {
			return false
		}
	}
	return true
}
