package design

import (
	"math"

	"seglift/design/internal/numeric"

	"gonum.org/v1/gonum/stat/distuv"
)

// An offer cost makes equal arms unequal: the tailored one has more buyers, each worth less. That skews the profit,
// whose standard error then rises and falls with it. The plain interval can roll out falsely three times as
// often as it claims or, when spend is uneven, keep the generic campaign falsely four times as often.

// AllowsForSkew reports whether the profit's interval gets [Tolerances.SkewMargins]. Without an offer cost the lift's own
// interval decides. The skew of a smaller control is the plan's choice, which the forecast warns of.
func (p *Protocol) AllowsForSkew(segment, variant int) bool {
	arms := p.Segments[segment].Arms
	return arms[variant].Costs.Offer > 0 && arms[p.Control].Share >= arms[variant].Share
}

// SkewMargins returns how many standard errors past its bound an interval must reach, below and above, given
// the estimate's third central moment and its variance. Both are 0 while the plain interval is good enough.
func (t Tolerances) SkewMargins(bound, thirdMoment, variance float64) (below, above float64) {
	shift := numeric.SkewShift(bound, numeric.Skewness(thirdMoment, variance))
	return max(shift-t.SkewBelow/bound, 0), max(-shift-t.SkewAbove/bound, 0)
}

// ThirdMoment returns the third central moment of the estimate that [Economics.Profit] gives.
func (e Economics) ThirdMoment(tailored, generic Mean) float64 {
	// That of a rate is p(1-p)(1-2p)/n², here with the n that its variance implies.
	of := func(rate Mean, worth float64) float64 {
		if rate.Value <= 0 || rate.Value >= 1 {
			return 0
		}
		return worth * worth * worth * rate.Variance * rate.Variance * (1 - 2*rate.Value) / (rate.Value * (1 - rate.Value))
	}
	return of(tailored, e.Margin-e.OfferCost) - of(generic, e.Margin)
}

// SpendThirdMoment is [Economics.ThirdMoment] for the profit metric, given the mean and the mean square of a buyer's
// spend. Spend is taken as log-normal, since a sample's own third moment is lowest just when it misleads most.
func (e Economics) SpendThirdMoment(tailored, generic Count, mean, meanSquare float64) float64 {
	if mean < 1/maxAmount || min(tailored.Assigned, generic.Assigned) == 0 {
		return 0
	}
	sigma := math.Sqrt(max(math.Log(meanSquare/(mean*mean)), 0))
	spend := distuv.LogNormal{Mu: math.Log(e.MarginRate*mean) - sigma*sigma/2, Sigma: sigma}
	of := func(c Count, offer float64) float64 {
		n := float64(c.Assigned)
		return numeric.CustomerMoments(spend, math.Inf(1), float64(c.Converted)/n, offer).Third / (n * n)
	}
	return of(tailored, e.OfferCost) - of(generic, 0)
}
