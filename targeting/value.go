package targeting

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"seglift/base/parallel"
	"seglift/cluster/policy"
)

// valuation is what a way of learning earns on customers that it did not see.
type valuation struct {
	gain, gainOverSingle policy.Estimate
	curve                []policy.CurvePoint

	// single is the best action for everyone, and singleGain its gain for those that a limit lets it reach.
	single     rival
	singleGain policy.Estimate
}

// appraiser estimates what any choice of actions would have earned from the test's customers.
type appraiser struct {
	*sample
	responses []policy.Response
	// surprise is how much more each customer earned, after costs, than their baseline led one to expect.
	surprise []float32
}

func (s *sample) newAppraiser() *appraiser {
	a := &appraiser{sample: s, responses: s.responses(), surprise: make([]float32, s.len())}
	for i := range a.surprise {
		a.surprise[i] = float32(float64(s.earned[i]) - s.cost(i) - a.expected(i, int(s.arm[i])))
	}
	return a
}

// expected is the i-th customer's profit under an action, if it changed nothing but the costs.
func (a *appraiser) expected(i, action int) float64 {
	arm := &a.test.Segments[a.segment[i]].Arms[action]
	return float64(a.baseline[i])*(a.worth-arm.OfferCost) - arm.Cost
}

// score is an unbiased estimate of the i-th customer's profit under an action, however poor the
// baseline is, because the chances are known: the augmented inverse-probability weighted score.
func (a *appraiser) score(i, action int) float64 {
	score := a.expected(i, action)
	if int(a.arm[i]) == action {
		score += float64(a.surprise[i]) / a.chances[a.segment[i]][action]
	}
	return score
}

// rival is giving one action to a share of the customers, picked at random, and the control to the rest.
type rival struct {
	action int
	reach  float64
}

// mean is an average over the customers, with its variance.
type mean struct{ estimate, variance float64 }

// interval is two-sided at 95%, for the best of so many estimates.
func (m mean) interval(estimates int) policy.Estimate {
	margin := distuv.UnitNormal.Quantile(1-0.025/float64(estimates)) * math.Sqrt(m.variance)
	return policy.Estimate{Estimate: m.estimate, Low: m.estimate - margin, High: m.estimate + margin}
}

// gain estimates how much more the actions earn than a rival.
//
// Its variance is the larger of two. One is that of the households' scores. But a small arm that happened to convert
// little shows both a large gain and a small variance, so the other takes every customer's surprise for any arm's.
func (a *appraiser) gain(action func(i int) int, over rival) mean {
	var total, household, squares, members, products, sizes, pooled float64
	weights := make([]float64, len(a.responses))
	closeHousehold := func() {
		total, squares, products, sizes = total+household, squares+household*household, products+household*members, sizes+members*members
		household, members = 0, 0
	}
	for i := range a.len() {
		if a.leads[i] {
			closeHousehold()
		}
		members++
		own := action(i)
		if own == over.action && (own == 0 || over.reach == 1) {
			continue
		}
		clear(weights)
		weights[own]++
		weights[over.action] -= over.reach
		weights[0] -= 1 - over.reach
		for arm, weight := range weights {
			if weight != 0 {
				household += weight * a.score(i, arm)
				pooled += weight * weight * float64(a.surprise[i]*a.surprise[i]) / a.chances[a.segment[i]][arm]
			}
		}
	}
	closeHousehold()
	n := float64(a.len())
	average := total / n
	return mean{average, max(squares-2*average*products+average*average*sizes, pooled) / (n * n)}
}

// value measures the policies, each on the fold that it was learnt without.
func (s *sample) value(ctx context.Context, forecasts []*policy.Forecast, policies []*policy.Policy, l limit) (*valuation, error) {
	a, v := s.newAppraiser(), new(valuation)
	single := a.bestSingle(l)
	v.single = single
	v.singleGain = a.gain(func(int) int { return 0 }, single).negated().interval(len(a.responses) - 1)

	chosen, shared := make([]int32, s.len()), make([][]int32, len(policies))
	offers := &ranking{offer: make([]uint8, s.len()), step: make([]uint8, s.len())}
	err := parallel.Each(ctx, len(policies), func(k int) error {
		fold := s.folds[k]
		unseen := s.grid.Slice(fold.lo, fold.hi)
		copy(chosen[fold.lo:], policies[k].Act(unseen))
		offers.rank(forecasts[k], unseen, fold.lo)
		shared[k] = policies[k].Act(s.grid.Slice(0, min(s.len(), 5*typicalRows)))
		return nil
	})
	if err != nil {
		return nil, err
	}
	shift := a.instability(shared)
	for estimate, over := range map[*policy.Estimate]rival{&v.gain: {}, &v.gainOverSingle: single} {
		gain := a.gain(func(i int) int { return int(chosen[i]) }, over)
		gain.variance += shift
		*estimate = gain.interval(1)
	}
	v.curve, err = a.curve(ctx, offers)
	return v, err
}

func (m mean) negated() mean { return mean{0 - m.estimate, m.variance} }

// bestSingle picks on the very customers that it is measured on, which flatters it and so errs against targeting.
func (a *appraiser) bestSingle(l limit) rival {
	costs := make([]float64, len(a.responses))
	for i, arm := range a.arm {
		costs[arm] += a.cost(i) / a.chances[a.segment[i]][arm] / float64(a.len())
	}
	best, most := rival{}, 0.0
	for action := 1; action < len(a.responses); action++ {
		gain := a.gain(func(int) int { return action }, rival{}).estimate
		reach := l.reach(a.responses[action].Offer, costs[action]-costs[0])
		if gain*reach > most {
			best, most = rival{action, reach}, gain*reach
		}
	}
	return best
}

// instability is the variance that a gain has beyond that of its scores. Each fold is both measured on and learnt from,
// so chance patterns that the folds share count twice. That part is at most the jackknife variance of the policies'
// own decisions (Efron and Stein, 1981), which is taken from their actions for the same first customers.
func (a *appraiser) instability(actions [][]int32) float64 {
	folds, customers := float64(len(actions)), len(actions[0])
	var total float64
	scores := make([]float64, len(actions))
	for i := range customers {
		for k := range scores {
			scores[k] = a.score(i, int(actions[k][i]))
		}
		total += (folds - 1) * stat.PopVariance(scores, nil)
	}
	return total / float64(customers) / float64(a.len())
}
