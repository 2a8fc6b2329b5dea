// Package effect estimates how an outcome, and a campaign's lift, depend on customers' features.
//
// A lift is a constant plus a sum of single effects (Wang, Sarkar, Carbonetto and Stephens, 2020). Each of those is the
// posterior average over no effect, a trend, step, bend or window in one feature, a corner of two, and a little of
// every feature. So weak evidence leaves one lift for all, and no threshold decides what is kept. Every
// candidate's evidence comes from a histogram, which makes a search linear in the customers.
package effect

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"seglift/cluster/policy"
)

// Data are customers' evidence about a lift f. The log-likelihood of f is the sum of Scores × f - Information × f² / 2.
type Data struct {
	Grid                policy.Grid
	Scores, Information []float32
	// Size is the average outcome, against which a lift is large or small.
	Size float64
}

// The prior weight of each kind of single effect.
const (
	nonePrior   = 0.5
	alongPrior  = 0.28
	acrossPrior = 0.12
	densePrior  = 0.1
)

// Fit returns the posterior mean of the lift. It also returns a lower bound on the log of the evidence,
// by which fits to the same customers on different scales compare. It overwrites the scores.
func Fit(ctx context.Context, axes []*Axis, dense *Dense, d Data) (lift policy.Surface, evidence float64, err error) {
	const mostEffects = 10
	s := &search{Data: d, dense: dense, information: sum(d.Information)}
	s.unit = d.Size * math.Sqrt(s.information)
	lift.Constant = sum(d.Scores) / s.information
	s.evidence = lift.Constant*lift.Constant*s.information/2 - math.Log(s.unit)
	for i, information := range d.Information {
		d.Scores[i] -= information * float32(lift.Constant)
	}
	s.gather(axes)

	// Effects are added until one is likelier absent than not. Then each is fitted again, given the others.
	var effects []*single
	for likely := true; likely && len(effects) < mostEffects && ctx.Err() == nil; {
		e := s.next()
		effects, likely = append(effects, e), e.logFactor > 0
	}
	for i := 0; i < len(effects) && len(effects) > 1 && ctx.Err() == nil; i++ {
		s.withdraw(effects[i])
		effects[i] = s.next()
	}
	for _, e := range effects {
		lift.Add(e.Surface, 1)
	}
	return lift, s.evidence, ctx.Err()
}

// search is a fit in progress. Its scores are the residuals of the effects so far, and add up to 0.
type search struct {
	Data
	dense    *Dense
	families []*family

	information float64
	unit        float64 // Size in standard errors of the constant
	evidence    float64
}

// single is one single effect.
type single struct {
	policy.Surface
	values    []float32 // by customer
	logFactor float64   // against no effect
	penalty   float64   // how much better it fits than its evidence warrants: its divergence from the prior
}

// gather lists the candidates. Pairs are formed only among the features that show most on their own.
func (s *search) gather(axes []*Axis) {
	paired := 12
	if len(s.Scores) > 200_000 {
		paired = 6 // so many customers show reliably which features matter
	}
	strengths, order := make([]float32, len(axes)), make([]int, len(axes))
	for axis, a := range axes {
		f := newAlong(axis, a, &s.Data)
		f.rescale(alongPrior / float64(len(axes)))
		s.families, strengths[axis], order[axis] = append(s.families, f), f.score(s.Scores), axis
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(strengths[b], strengths[a]) })
	order = order[:min(paired, len(order))]
	slices.Sort(order)
	pairs := len(axes) * (len(axes) - 1) / 2 // the pairs left out keep their share of the prior, which pays for the selection
	for i, second := range order {
		for _, first := range order[:i] {
			f := newAcross(first, second, axes, &s.Data)
			f.rescale(acrossPrior / float64(pairs))
			s.families = append(s.families, f)
		}
	}
}

// next fits a single effect to the residuals, and takes it out of them.
func (s *search) next() *single {
	const negligible = 0.002 // a family's probability
	var largest float32
	for _, f := range s.families {
		largest = max(largest, f.score(s.Scores))
	}
	w := liftSizes.tabulate(largest, s.unit)
	dense, denseFactor := s.dense.fit(s.Grid, s.Scores, s.information, s.unit)
	logs := []float64{math.Log(nonePrior), math.Log(densePrior) + denseFactor}
	for _, f := range s.families {
		logs = append(logs, math.Log(f.weight(w))+w.top)
	}

	e := &single{logFactor: floats.LogSumExp(logs)}
	if probability := math.Exp(logs[1] - e.logFactor); probability > negligible {
		e.Add(dense, probability)
	}
	for i, f := range s.families {
		if math.Exp(logs[2+i]-e.logFactor) > negligible {
			e.Add(policy.Surface{Terms: []policy.Term{f.mean(w, math.Exp(w.top-e.logFactor))}}, 1)
		}
	}
	e.values = e.At(s.Grid)
	for i, value := range e.values {
		e.Constant -= float64(value*s.Information[i]) / s.information
	}
	e.penalty = s.subtract(e, 1) - e.logFactor
	s.evidence -= e.penalty
	return e
}

func (s *search) withdraw(e *single) {
	s.subtract(e, -1)
	s.evidence += e.penalty
}

// subtract takes a multiple of an effect out of the residuals, and returns how much that raises the log-likelihood.
func (s *search) subtract(e *single, factor float32) (gain float64) {
	for i, value := range e.values {
		value = factor * (value + float32(e.Constant))
		gain += float64(value * (s.Scores[i] - s.Information[i]*value/2))
		s.Scores[i] -= s.Information[i] * value
	}
	s.evidence += gain
	return gain
}

func sum(values []float32) (total float64) {
	for _, value := range values {
		total += float64(value)
	}
	return total
}
