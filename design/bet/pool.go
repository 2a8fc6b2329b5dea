// Package bet weighs actions by what they can be expected to earn, where a verdict asks what is proven.
//
// [Pool] lets segments share their evidence on one action, [Update] adds that of an earlier test, and [Chances]
// compares the actions of one segment. Nothing here is random: the same effects always give the same answer.
package bet

import (
	"math"
	"slices"
)

// Effect is what an action does in a segment, over the control: an estimate, and the variance of its error in two parts.
type Effect struct {
	Mean float64
	// Shared is the part that comes from the control, and so is common to the segment's actions. Own is the rest.
	Own, Shared float64
}

// Variance is that of the whole error.
func (e Effect) Variance() float64 { return e.Own + e.Shared }

// spreadOfBase is the prior median of the spread, as a share of the base. At a base rate of 5%, it is even odds that the segments'
// true lifts lie within about 1 pt of their mean. The prior's tails are heavy, so data that say otherwise soon prevail.
const spreadOfBase = 0.2

// The spread is integrated by the trapezoid rule in its logarithm, from e^-7 to e^5 times its prior median.
const lowestLog, logStep, nodes = -7.0, 0.15, 81

// Pool returns the posterior of one action's effect in each segment, given the segments' independent estimates, whose variances
// must be above 0. base is the typical level of the outcome, such as the conversion rate.
//
// The true effects are normal about a common mean, with a flat prior on that mean and a half-Cauchy prior on their spread
// (Gelman et al., Bayesian Data Analysis, section 5.4; Gelman, 2006). The spread is integrated over. So alike segments
// are drawn together, unlike ones stand alone, and a single segment keeps its own estimate.
func Pool(estimates []Effect, base float64) []Effect {
	if len(estimates) < 2 {
		return slices.Clone(estimates)
	}
	var spreads [nodes]givenSpread
	likeliest := math.Inf(-1)
	for i := range spreads {
		spreads[i] = fitSpread(estimates, spreadOfBase*math.Abs(base)*grid[i].multiple)
		spreads[i].logWeight += grid[i].logPrior
		likeliest = max(likeliest, spreads[i].logWeight)
	}

	// Sums are of the distances from each segment's own estimate, so that the variance does not cancel out.
	type sums struct{ shift, squares, shared float64 }
	summed, whole := make([]sums, len(estimates)), 0.0
	for _, s := range spreads {
		weight := math.Exp(s.logWeight - likeliest)
		whole += weight
		for j, e := range estimates {
			shift, variance, shared := s.posterior(e)
			summed[j] = sums{
				summed[j].shift + weight*shift, summed[j].squares + weight*(variance+shift*shift), summed[j].shared + weight*shared,
			}
		}
	}
	posteriors := make([]Effect, len(estimates))
	for j, s := range summed {
		shift, shared := s.shift/whole, s.shared/whole
		posteriors[j] = Effect{Mean: estimates[j].Mean + shift, Own: max(s.squares/whole-shift*shift-shared, 0), Shared: shared}
	}
	return posteriors
}

var grid = func() (grid [nodes]struct{ multiple, logPrior float64 }) {
	for i := range grid {
		multiple := math.Exp(lowestLog + logStep*float64(i))
		grid[i].multiple, grid[i].logPrior = multiple, math.Log(multiple/(1+multiple*multiple))
	}
	return grid
}()

// givenSpread is the model at one value of the spread, where it has a closed form.
type givenSpread struct {
	// between is the spread squared.
	between float64
	// common is the mean of the true effects.
	common    Effect
	logWeight float64
}

func fitSpread(estimates []Effect, spread float64) givenSpread {
	s := givenSpread{between: spread * spread}
	var precision, total, shared float64
	for _, e := range estimates {
		weight := 1 / (e.Variance() + s.between)
		precision, total, shared = precision+weight, total+weight*e.Mean, shared+weight*weight*e.Shared
	}
	shared /= precision * precision
	s.common = Effect{Mean: total / precision, Own: 1/precision - shared, Shared: shared}

	// The likelihood, with the common mean integrated out. Factors are multiplied up, since logarithms would take most of the time.
	misfit, product := math.Log(precision), 1.0
	for _, e := range estimates {
		variance, gap := e.Variance()+s.between, e.Mean-s.common.Mean
		misfit, product = misfit+gap*gap/variance, product*variance/e.Variance()
		if product > 1e100 {
			misfit, product = misfit+math.Log(product), 1
		}
	}
	s.logWeight = -(misfit + math.Log(product)) / 2
	return s
}

// posterior returns how far a segment's estimate moves toward the common mean, the variance that is left, and its shared part.
func (s givenSpread) posterior(e Effect) (shift, variance, shared float64) {
	weight := 1 / (e.Variance() + s.between)
	borrowed, kept := e.Variance()*weight, s.between*weight
	inCommon := weight * s.common.Variance() // the segment's own part of the common mean
	shift = borrowed * (s.common.Mean - e.Mean)
	variance = borrowed * (s.between + borrowed*s.common.Variance())
	shared = kept*(kept+2*borrowed*inCommon)*e.Shared + borrowed*borrowed*s.common.Shared
	return shift, variance, shared
}

// Update adds to estimates, in place, what an earlier test found for the same action and segments. An earlier effect with no
// variance stands for a segment that the test lacked.
//
// Effects drift between tests. As far as the two disagree by more than their errors explain, the earlier one counts for less
// (DerSimonian and Laird, 1986).
func Update(estimates, earlier []Effect) {
	var excess, precision float64
	for j, then := range earlier {
		if then.Variance() > 0 {
			gap, variance := estimates[j].Mean-then.Mean, estimates[j].Variance()+then.Variance()
			excess, precision = excess+gap*gap/variance-1, precision+1/variance
		}
	}
	for j, then := range earlier {
		if now := estimates[j]; then.Variance() > 0 {
			drifted := then.Variance() + max(excess/precision, 0)
			kept := drifted / (drifted + now.Variance())
			estimates[j] = Effect{Mean: kept*now.Mean + (1-kept)*then.Mean, Own: kept * now.Own, Shared: kept * now.Shared}
		}
	}
}
