package design

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// SpendOf returns the distribution that sizing assumes for what a buyer brings: log-normal, with this mean and the plan's spread.
func (p *Plan) SpendOf(mean float64) distuv.LogNormal {
	logVariance := math.Log1p(p.SpendSpread * p.SpendSpread)
	return distuv.LogNormal{Mu: math.Log(mean) - logVariance/2, Sigma: math.Sqrt(logVariance)}
}

// spendSampling is the [sampling] of the profit metric.
type spendSampling struct{}

func (spendSampling) spread(o outlook) float64 {
	return o.economics.Margin * o.protocol.Plan.SpendSpread
}

// smallSample allows for too few buying for any verdict.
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
		if share := float64(likely.Converted) / customers; likely.Converted >= SmallCount {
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
	e, spend, rates := o.economics, o.protocol.Plan.SpendOf(o.economics.Margin), variant.rate+control.rate
	whoBuys := func(t, g float64) float64 { return e.Profit(Mean{Variance: t}, Mean{Variance: g}).Variance }
	dependence := (o.inflation() - 1) * whoBuys(variant.rate*(1-variant.rate), control.rate*(1-control.rate)) / n
	steadied := o.inflation() * whoBuys(variant.steadied, control.steadied)
	for node := range nodes {
		largest := upperQuantile(min(-math.Log((float64(node)+0.5)/nodes)/(n*rates), 0.5))
		t := customerMoments(spend, largest, variant.rate, e.OfferCost)
		g := customerMoments(spend, largest, control.rate, 0)
		profit, variance := t.mean-g.mean-e.ExtraCost, (t.variance+g.variance)/n+dependence
		covariance, unsteadiness := (t.third-g.third)/(n*n), (t.fourth+g.fourth)/(n*n*n)
		below, above := o.margins(bound, covariance, variance)

		add := func(order, chance float64) { // what the largest order adds to the profit
			se := math.Sqrt(max(variance, 0) + order*order)
			// The chance that the profit exceeds z standard errors, by the delta method.
			exceeds := func(z float64) float64 {
				scatter := math.Sqrt(max(variance-steadied-z*covariance/se+z*z*unsteadiness/(4*se*se), 0))
				return upperTail((z*(se-unsteadiness/(8*se*se*se)) - profit - order) / scatter)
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

// moments are a value's mean, variance and third central moment, and the variance of its squared deviation.
type moments struct{ mean, variance, third, fourth float64 }

// customerMoments are those of what a customer brings who buys at this rate and is paid the offer if they do,
// leaving out orders whose logarithm is more than largest deviations above its mean.
func customerMoments(spend distuv.LogNormal, largest, rate, offer float64) moments {
	var m [5]float64
	for k := range m {
		shift := float64(k) * spend.Sigma
		m[k] = rate * math.Exp(float64(k)*spend.Mu+shift*shift/2) * upperTail(shift-largest)
	}
	m = about(m, offer)
	mean := m[1]
	m[0] = 1 // those who do not buy bring nothing
	m = about(m, mean)
	return moments{mean, m[2], m[3], m[4] - m[2]*m[2]}
}

// about turns the moments of x into those of x - centre.
func about(m [5]float64, centre float64) [5]float64 {
	for done := 1; done < len(m); done++ {
		for k := len(m) - 1; k >= done; k-- {
			m[k] -= centre * m[k-1]
		}
	}
	return m
}
