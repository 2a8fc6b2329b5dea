package forecast

import (
	"math"

	"seglift/design"
	"seglift/design/internal/numeric"

	"gonum.org/v1/gonum/stat/distuv"
)

// SpendOf returns the distribution that sizing assumes for what a buyer brings: log-normal, with this mean and the plan's spread.
func SpendOf(p *design.Plan, mean float64) distuv.LogNormal {
	logVariance := math.Log1p(p.SpendSpread * p.SpendSpread)
	return distuv.LogNormal{Mu: math.Log(mean) - logVariance/2, Sigma: math.Sqrt(logVariance)}
}

// spendSampling is the [sampling] of the profit metric.
type spendSampling struct{}

func (spendSampling) spread(o outlook) float64 {
	return o.economics.Margin * o.protocol.Plan.SpendSpread
}

// smallSample allows for the readout giving no verdict when few buy.
func (spendSampling) smallSample(_ outlook, _ float64, size, ample int) int { return max(size, ample) }

func (spendSampling) nearlyNormal(outlook, float64, int) bool { return false }

func (spendSampling) chances(o outlook, lift float64, perArm int, bound float64, early chances) chances {
	n := float64(perArm)
	variant, control := enoughBuyers(n, o.baseline+lift), enoughBuyers(n, o.baseline)
	before := math.Round(n * (1 - 1/float64(o.protocol.Waves.Count)))
	return o.spendChances(variant, control, n, bound).times(variant.chance * control.chance).
		plus(early.times(enoughBuyers(before, o.baseline+min(lift, 0)).chance))
}

// buyers describes an arm in the trials in which it has enough buyers for a verdict.
type buyers struct {
	chance, rate float64
	// steadied is how much less that rate varies than it does over all trials.
	steadied float64
}

func enoughBuyers(customers, rate float64) buyers {
	all := distuv.Binomial{N: customers, P: rate}
	if all.Mean() > 2*amplyMany {
		return buyers{chance: 1, rate: rate}
	}
	var chance, sum, squares float64
	for _, likely := range likelyCounts(all) {
		if share := float64(likely.Converted) / customers; likely.Converted >= design.SmallCount {
			chance, sum, squares = chance+likely.probability, sum+likely.probability*share, squares+likely.probability*share*share
		}
	}
	if chance == 0 {
		return buyers{rate: rate}
	}
	rate = min(sum/chance, 1)
	return buyers{min(chance, 1), rate, rate*(1-rate)/customers - (squares/chance - rate*rate)}
}

// spendChances gives the chances of one look at two arms of n under the profit metric.
//
// Much of the variance of spend comes from orders too rare to be in a given test, so the normal
// approximation can be off by 20 pt. It holds well for all but the largest order, which is averaged over.
func (o outlook) spendChances(variant, control buyers, n, bound float64) (c chances) {
	const nodes = 32
	e, spend, rates := o.economics, SpendOf(o.protocol.Plan, o.economics.Margin), variant.rate+control.rate
	whoBuys := func(t, g float64) float64 {
		return e.Profit(design.Mean{Variance: t}, design.Mean{Variance: g}).Variance
	}
	dependence := (o.inflation() - 1) * whoBuys(variant.rate*(1-variant.rate), control.rate*(1-control.rate)) / n
	steadied := o.inflation() * whoBuys(variant.steadied, control.steadied)
	for node := range nodes {
		largest := numeric.UpperQuantile(min(-math.Log((float64(node)+0.5)/nodes)/(n*rates), 0.5))
		t := numeric.CustomerMoments(spend, largest, variant.rate, e.OfferCost)
		g := numeric.CustomerMoments(spend, largest, control.rate, 0)
		profit, variance := t.Mean-g.Mean-e.ExtraCost, (t.Variance+g.Variance)/n+dependence
		covariance, unsteadiness := (t.Third-g.Third)/(n*n), (t.Fourth+g.Fourth)/(n*n*n)
		below, above := o.margins(bound, covariance, variance)

		add := func(order, chance float64) { // what the largest order adds to the profit
			se := math.Sqrt(max(variance, 0) + order*order)
			// The chance that the profit exceeds z standard errors, by the delta method.
			exceeds := func(z float64) float64 {
				scatter := math.Sqrt(max(variance-steadied-z*covariance/se+z*z*unsteadiness/(4*se*se), 0))
				return numeric.UpperTail((z*(se-unsteadiness/(8*se*se*se)) - profit - order) / scatter)
			}
			c.above += chance * exceeds(bound+below)
			c.below += chance * (1 - exceeds(-bound-above))
		}
		order := math.Exp(spend.Mu + spend.Sigma*largest)
		add((order-e.OfferCost)/n, variant.rate/rates/nodes)
		add(-order/n, control.rate/rates/nodes)
	}
	return c
}
