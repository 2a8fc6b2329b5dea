package targeting

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster/policy"
	"seglift/cluster/space"
	"seglift/targeting/internal/effect"
)

// forecaster fits forecasts. It counts outcomes in conversions: multiples of what the average one earns.
type forecaster struct {
	*sample
	outcomes  []float32
	responses []policy.Response // with costs, and no lifts
	baselines []policy.Baseline // without each fold, and last with all

	// The grid and the axes, with the baseline as one more feature.
	extended policy.Grid
	axes     []*effect.Axis
	dense    [scales]*effect.Dense
}

// A lift may be a number of points, or a share of the customer's baseline. Both are fitted, and weighed by their evidence.
const (
	fixedScale = iota
	relativeScale
	scales
)

// forecasts returns a forecast without each fold, and last one from all the customers.
func (s *sample) forecasts(ctx context.Context) ([]*policy.Forecast, error) {
	f := &forecaster{sample: s, outcomes: s.tamedOutcomes(), responses: s.responses()}
	left := append(slices.Clone(s.folds), span{})
	if err := f.fitBaselines(ctx, left); err != nil {
		return nil, err
	}
	err := parallel.Each(ctx, scales, func(scale int) error {
		information := make([]float32, min(s.len(), typicalRows))
		for i := range information {
			information[i] = float32(f.factor(scale, i) * f.factor(scale, i) / f.variance(i))
		}
		f.dense[scale] = effect.NewDense(f.axes, f.extended.Slice(0, len(information)), information)
		return nil
	})
	if err != nil {
		return nil, err
	}

	forecasts := make([]*policy.Forecast, len(left))
	for i := range forecasts {
		forecasts[i] = &policy.Forecast{Worth: s.worth, Baseline: f.baselines[i], Responses: slices.Clone(f.responses)}
	}
	var done atomic.Int32
	compared := len(f.responses) - 1
	return forecasts, parallel.Each(ctx, len(left)*compared, func(job int) error {
		progress.Report(ctx, "Learning who responds", float64(done.Load())/float64(len(left)*compared))
		defer done.Add(1)
		i, action := len(left)-1-job/compared, 1+job%compared // the largest first
		return f.fitResponse(ctx, left[i], action, &forecasts[i].Responses[action])
	})
}

// tamedOutcomes caps the largest orders, each of which would otherwise pass for a responsive group. The total stays the same.
func (s *sample) tamedOutcomes() []float32 {
	const kept = 0.98
	amounts := slices.DeleteFunc(slices.Clone(s.earned), func(earned float32) bool { return earned <= 0 })
	slices.Sort(amounts)
	limit, total := amounts[int(kept*float64(len(amounts)))], 0.0
	for _, amount := range amounts {
		total += float64(min(amount, limit))
	}
	outcomes, factor := make([]float32, s.len()), float32(s.rate*float64(s.len())/total)
	for i, earned := range s.earned {
		outcomes[i] = factor * min(max(earned, 0), limit)
	}
	return outcomes
}

// responses returns each action's share and its costs, averaged over the customers.
func (s *sample) responses() []policy.Response {
	responses := make([]policy.Response, len(s.test.Actions))
	for segment, size := range space.CountLabels(s.segment, len(s.chances)) {
		share := float64(size) / float64(s.len())
		for action, arm := range s.test.Segments[segment].Arms {
			r := &responses[action]
			r.Share += share * s.chances[segment][action]
			r.Cost += share * arm.Cost
			r.OfferCost += share * arm.OfferCost
			r.Offer = s.test.Actions[action].Offer
		}
	}
	return responses
}

// fitBaselines also gives each customer the baseline that was fitted without them.
func (f *forecaster) fitBaselines(ctx context.Context, left []span) error {
	f.baselines, f.baseline = make([]policy.Baseline, len(left)), make([]float32, f.len())
	ceiling := float64(slices.Max(f.outcomes))
	err := parallel.Each(ctx, len(left), func(job int) error {
		i := len(left) - 1 - job
		fold, grid := left[i], make(policy.Grid, len(f.grid))
		for axis, bins := range f.grid {
			grid[axis] = slices.Concat(bins[:fold.lo], bins[fold.hi:])
		}
		outcomes := slices.Concat(f.outcomes[:fold.lo], f.outcomes[fold.hi:])
		if !slices.ContainsFunc(outcomes, func(y float32) bool { return y > 0 }) {
			return ErrTooFewConversions.Mark(problem.Invalid.Errorf("a few customers made all of the test's revenue; check the orders' values"))
		}
		f.baselines[i] = policy.Baseline{Log: effect.FitBaseline(f.shapes, grid, outcomes), Ceiling: ceiling}
		copy(f.baseline[fold.lo:fold.hi], f.baselines[i].At(f.grid.Slice(fold.lo, fold.hi)))
		return nil
	})
	if err != nil {
		return err
	}
	values := make([]float64, min(f.len(), typicalRows))
	for i := range values {
		values[i] = float64(f.baseline[i])
	}
	axis := policy.Axis{Edges: edges(slices.Sorted(slices.Values(values)))}
	for i := range f.baselines {
		f.baselines[i].Axis = axis
	}
	f.extended, f.axes = f.baselines[0].Extend(f.grid, f.baseline), append(slices.Clone(f.shapes), effect.NewAxis(&axis, values))
	return nil
}

// variance is that of the i-th customer's outcome, up to a factor. It is drawn toward the
// average, since a customer whose baseline is underrated would otherwise weigh far too much.
func (f *forecaster) variance(i int) float64 {
	const trust = 0.85
	expected := trust*float64(f.baseline[i]) + (1-trust)*f.rate
	return expected * max(1-expected/f.baselines[0].Ceiling, 1-trust)
}

// factor is what a lift on a scale is multiplied by for the i-th customer.
func (f *forecaster) factor(scale, i int) float64 {
	if scale == relativeScale {
		return float64(f.baseline[i]) / f.rate
	}
	return 1
}

// residual returns how far the i-th customer's outcome is above their baseline. Costs that depart from
// the action's averages count as outcome, so that a dearer segment or a smaller order shows as less lift.
func (f *forecaster) residual(i int) float64 {
	const leastKept = 0.1
	r, outcome := &f.responses[f.arm[i]], float64(f.outcomes[i])
	departure := f.cost(i) - r.Cost - r.OfferCost*outcome
	return outcome - float64(f.baseline[i]) - departure/max(f.worth-r.OfferCost, leastKept*f.worth)
}

// fitResponse estimates an action's lift from its customers and the control's, leaving out a fold. It regresses
// their residuals on how much their arm departs from its known chance (Nie and Wager, 2021).
func (f *forecaster) fitResponse(ctx context.Context, fold span, action int, r *policy.Response) error {
	rows := f.outside(fold, func(i int) bool { return f.arm[i] == 0 || int(f.arm[i]) == action })
	scores, information := make([]float64, len(rows)), make([]float64, len(rows))
	var household, squares float64
	for j, row := range rows {
		i, chances := int(row), f.chances[f.segment[row]]
		departure := -chances[action] / (chances[0] + chances[action])
		if f.arm[i] != 0 {
			departure++
		}
		weight := departure / f.variance(i)
		scores[j], information[j] = weight*f.residual(i), weight*departure
		if f.leads[i] {
			squares, household = squares+household*household, 0
		}
		household += scores[j]
	}
	// The dispersion allows for the spread of order values, and for households that buy together.
	dispersion := (squares + household*household) / floats.Sum(information)
	if !(dispersion > 0) {
		return nil
	}

	var lifts [scales]policy.Surface
	var evidence [scales]float64
	d := effect.Data{Grid: f.extended.Take(rows), Scores: make([]float32, len(rows)), Information: make([]float32, len(rows)), Size: f.rate}
	for scale := range scales {
		for j, row := range rows {
			factor := f.factor(scale, int(row))
			d.Scores[j], d.Information[j] = float32(factor*scores[j]/dispersion), float32(factor*factor*information[j]/dispersion)
		}
		var err error
		lifts[scale], evidence[scale], err = effect.Fit(ctx, f.axes, f.dense[scale], d)
		if err != nil {
			return err
		}
	}
	fixed := 1 / (1 + math.Exp(evidence[relativeScale]-evidence[fixedScale]))
	r.Fixed.Add(lifts[fixedScale], fixed)
	r.Relative.Add(lifts[relativeScale], (1-fixed)/f.rate)
	return nil
}
