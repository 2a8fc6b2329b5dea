// Package history suggests a plan's figures from the past: from an order log, and from earlier tests.
//
// They size a test, and decide nothing.
package history

import (
	"context"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"

	"seglift/analysis/covariate"
	"seglift/cluster"
	"seglift/design"
	"seglift/table"
)

// fewest is the smallest number of customers, or of buyers, whose mean is worth suggesting.
const fewest = 30

// Log is a shop's past orders.
type Log interface {
	// Span returns the times of its first and last entries.
	Span() (first, last time.Time)
	// Activity says of each of ids whether they ordered in [from, to), and what they spent in it.
	Activity(ids *table.Strings, from, to time.Time) (converted []bool, spend []float64)
}

// Rehearsal is a window of the past that stands in for a test's, without any campaign.
type Rehearsal struct {
	Log    Log
	Window design.Span
	End    time.Time
	// Customers describes them as they were at a time.
	Customers func(asOf time.Time) (*table.Table, error)
	// Model places them. Without one, all are in a segment with no name.
	Model *cluster.Model
	// Adjust and Covariates are the plan's. Covariates that Customers does not give are left out.
	Adjust     bool
	Covariates []string
}

// Figures are what a window of the order log tells. Zero stands for what it cannot.
type Figures struct {
	// Baselines are conversion rates, and Spend what a buyer spent on average, by segment.
	Baselines map[string]float64 `json:"baselines"`
	Spend     map[string]float64 `json:"-"`
	// SpendPerBuyer is over all segments. A log does not say how much of it is margin.
	SpendPerBuyer float64 `json:"spend_per_buyer,omitzero"`
	// SpendSpread and AdjustGain mean what they do in a plan. Both are measured within segments, as the test will compare.
	SpendSpread float64 `json:"spend_spread,omitzero"`
	AdjustGain  float64 `json:"adjust_gain,omitzero"`
}

// Measure places customers by what was known when the window began: today's segments would give the lapsed 0% by definition.
func (r Rehearsal) Measure(ctx context.Context) (*Figures, error) {
	figures := &Figures{Baselines: map[string]float64{}, Spend: map[string]float64{}}
	start := r.Window.Before(r.End)
	first, last := r.Log.Span()
	if !first.Before(start) || last.Before(r.End.Add(-max(r.End.Sub(start)/10, 24*time.Hour))) {
		return figures, nil
	}
	customers, err := r.Customers(start)
	if err != nil {
		return nil, err
	}
	names, members, err := r.place(ctx, customers, start)
	if err != nil {
		return nil, err
	}
	converted, spend := r.Log.Activity(customers.IDs, start, r.End)
	spent := make([][]float64, len(members))
	for label, rows := range members {
		for _, row := range rows {
			if converted[row] {
				spent[label] = append(spent[label], spend[row])
			}
		}
		if buyers := len(spent[label]); len(rows) >= fewest && 0 < buyers && buyers < len(rows) {
			figures.Baselines[names[label]] = float64(buyers) / float64(len(rows))
		}
	}
	figures.describeSpend(names, spent)
	covariates, err := r.covariates(customers, start)
	figures.AdjustGain = gain(covariates, members, converted)
	return figures, err
}

// place returns the segments' names, and the rows of each, without customers who were erased.
func (r Rehearsal) place(ctx context.Context, customers *table.Table, at time.Time) (names []string, members [][]int32, err error) {
	scores := &cluster.Scores{Names: []string{""}, Labels: make([]int32, customers.Len())}
	if r.Model != nil {
		if scores, err = r.Model.Score(ctx, customers, at); err != nil {
			return nil, nil, err
		}
	}
	members = make([][]int32, len(scores.Names))
	for row, label := range scores.Labels {
		if customers.IDs.At(row) != "" {
			members[label] = append(members[label], int32(row))
		}
	}
	return scores.Names, members, nil
}

// describeSpend takes each segment's buyers' spend. A segment with few buyers is held to spend what all do.
func (f *Figures) describeSpend(names []string, spent [][]float64) {
	var buyers, total float64
	for _, amounts := range spent {
		buyers, total = buyers+float64(len(amounts)), total+floats.Sum(amounts)
	}
	if buyers < fewest || total <= 0 {
		return
	}
	f.SpendPerBuyer = total / buyers
	var squares float64
	for label, amounts := range spent {
		mean := f.SpendPerBuyer
		if sum := floats.Sum(amounts); len(amounts) >= fewest && sum > 0 {
			mean = sum / float64(len(amounts))
			f.Spend[names[label]] = mean
		}
		for _, amount := range amounts {
			squares += (amount/mean - 1) * (amount/mean - 1)
		}
	}
	f.SpendSpread = math.Sqrt(squares / (buyers - 1))
}

func (r Rehearsal) covariates(customers *table.Table, start time.Time) (covariates []covariate.Column, err error) {
	for _, name := range r.Covariates {
		column := customers.Column(name)
		if column == nil {
			continue
		}
		known, err := covariate.From(name, column, start)
		if err != nil {
			return nil, err
		}
		covariates = append(covariates, known)
	}
	if r.Adjust {
		converted, spend := r.Log.Activity(customers.IDs, r.Window.Before(start), start)
		covariates = append(covariates, covariate.Column{Values: asNumbers(converted)}, covariate.Column{Values: spend})
	}
	return covariates, nil
}

func asNumbers(flags []bool) []float64 {
	numbers := make([]float64, len(flags))
	for i, set := range flags {
		if set {
			numbers[i] = 1
		}
	}
	return numbers
}

// gain is the share of the variance of conversion, within segments, that the readout's own regression removes.
func gain(covariates []covariate.Column, members [][]int32, converted []bool) float64 {
	if covariates == nil {
		return 0
	}
	outcomes := asNumbers(converted)
	var whole, removed float64
	for _, rows := range members {
		var buyers float64
		for _, row := range rows {
			buyers += outcomes[row]
		}
		squares := buyers * (1 - buyers/float64(max(len(rows), 1)))
		whole += squares
		sample := covariate.Sample{Rows: rows, Arms: 1, Arm: func(int32) int { return 0 }, Outcome: func(row int32) float64 { return outcomes[row] }}
		if model := covariate.Fit(covariates, sample); model != nil && buyers >= design.SmallCount {
			removed += model.Removed(squares)
		}
	}
	if removed <= 0 {
		return 0
	}
	return removed / whole
}
