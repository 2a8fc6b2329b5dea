package design

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// outlook is the sampling model of one segment's comparison of tailored with generic.
type outlook struct {
	plan      *Plan
	baseline  float64
	economics Economics
	// designEffect multiplies the variance of a rate, and adjustment then removes the share gain.
	designEffect, gain float64
}

// chances are those of the interval lying wholly above break-even, and wholly below it.
type chances struct{ above, below float64 }

func (c chances) inconclusive() float64 { return max(1-c.above-c.below, 0) }

func (c chances) plus(other chances) chances {
	above, below := c.above+other.above, c.below+other.below
	return chances{above, below}.times(1 / max(above+below, 1)) // approximations may overshoot
}

func (c chances) times(chance float64) chances { return chances{c.above * chance, c.below * chance} }

// costless is the same comparison against no lift at all, rather than against break-even.
func (o outlook) costless() outlook {
	o.economics = Economics{Margin: o.economics.Margin}
	return o
}

// unadjusted is the comparison as the readout makes it when counts are small.
func (o outlook) unadjusted() outlook {
	o.gain = 0
	return o
}

func (o outlook) sequence() *sequence {
	return sequenceFor(o.plan.SegmentLevel(), o.plan.Waves.Count)
}

func (o outlook) genericPerTailored() float64 { return o.plan.Arms.Generic / o.plan.Arms.Tailored }

func (o outlook) inflation() float64 { return o.designEffect * (1 - o.gain) }

// rates returns the true rates, with the variances of their estimates from a tailored arm of one.
func (o outlook) rates(lift float64) (tailored, generic Mean) {
	t, g := o.baseline+lift, o.baseline
	return Mean{t, o.inflation() * t * (1 - t)}, Mean{g, o.inflation() * g * (1 - g) / o.genericPerTailored()}
}

// profit returns the true profit per customer, with the variance of its estimate from a tailored arm of one.
func (o outlook) profit(lift float64) Mean {
	tailored, generic := o.rates(lift)
	profit := o.economics.Profit(tailored, generic)
	if o.plan.Metric == Profit {
		spread := o.economics.Margin * o.plan.SpendSpread
		profit.Variance += (tailored.Value + generic.Value) * spread * spread
	}
	return profit
}

// sampleFor returns the tailored arm's size that tells this lift from break-even, on either side, with the plan's power.
func (o outlook) sampleFor(lift float64) *int {
	profit := o.profit(lift)
	size := o.plan.SampleFor(profit.Value, profit.Variance, o.plan.SegmentLevel())
	if size == nil || !o.small(lift, *size) {
		return size
	}
	ample := int(min(math.Ceil(amplyMany*o.designEffect/o.baseline/min(o.genericPerTailored(), 1)), 1e15))
	if o.plan.Metric == Profit { // too few would buy for any verdict
		return new(max(*size, ample))
	}
	if o.gain > 0 { // too few would convert for adjustment
		if plain := o.unadjusted().sampleFor(lift); plain != nil {
			return new(min(*plain, max(*size, ample)))
		}
	}
	return size
}

// An arm that expects this many conversions has under 30 once in a hundred thousand trials.
const amplyMany = 60

// small reports whether the small-count rule might apply.
func (o outlook) small(lift float64, perArm int) bool {
	tailored, generic := o.arms(lift, perArm)
	fewest := func(b distuv.Binomial) float64 { return b.N * min(b.P, 1-b.P) }
	return min(fewest(tailored), fewest(generic)) < amplyMany
}

// arms returns the distributions of the two arms' conversions, among as many independent customers as the arms are worth.
func (o outlook) arms(lift float64, perArm int) (tailored, generic distuv.Binomial) {
	worth := float64(perArm) / o.designEffect
	return distuv.Binomial{N: max(math.Round(worth), 1), P: o.baseline + lift},
		distuv.Binomial{N: max(math.Round(worth*o.genericPerTailored()), 1), P: o.baseline}
}

// nearlyNormal reports whether the normal approximation gives the chances to about a point.
func (o outlook) nearlyNormal(lift float64, perArm int) bool {
	const mostSkew = 0.12 // the standard error rises and falls with the estimate by the bound times the skewness
	return o.plan.Metric == Conversion && !o.small(lift, perArm) && o.sequence().last()*math.Abs(o.skewness(lift, perArm)) <= mostSkew
}

func (o outlook) chances(lift float64, perArm int) chances {
	test, profit, n := o.sequence(), o.profit(lift), float64(perArm)
	last, drift := test.last(), profit.Value/math.Sqrt(profit.Variance/n)
	margin, _ := o.margins(last, o.economics.ThirdMoment(o.rates(lift))/(n*n), profit.Variance/n)
	c := chances{test.power(drift - margin), test.power(-drift)}
	if o.nearlyNormal(lift, perArm) {
		return c
	}
	// Earlier looks add to the last one what they would in the normal approximation.
	early := chances{max(c.above-upperTail(last+margin-drift), 0), max(c.below-upperTail(last+drift), 0)}
	if o.plan.Metric == Conversion {
		return o.enumerate(lift, perArm, last).plus(early)
	}
	tailored, generic := enoughBuyers(n, o.baseline+lift), enoughBuyers(n, o.baseline)
	before := math.Round(n * (1 - 1/float64(o.plan.Waves.Count)))
	return o.spendChances(tailored, generic, n, last).times(tailored.chance * generic.chance).
		plus(early.times(enoughBuyers(before, o.baseline+min(lift, 0)).chance))
}

// margins are the [Tolerances.SkewMargins] that the readout will apply.
func (o outlook) margins(bound, thirdMoment, variance float64) (below, above float64) {
	if !o.plan.AllowsForSkew(o.economics) {
		return 0, 0
	}
	return LatestMethod.Tolerances().SkewMargins(bound, thirdMoment, variance)
}

// skewness is that of the estimate of the profit.
func (o outlook) skewness(lift float64, perArm int) float64 {
	n := float64(perArm)
	return skewness(o.economics.ThirdMoment(o.rates(lift))/(n*n), o.profit(lift).Variance/n)
}

// enumerate applies the decision rule to every likely pair of counts.
func (o outlook) enumerate(lift float64, perArm int, critical float64) chances {
	tailored, generic := o.arms(lift, perArm)
	genericCounts := likelyCounts(generic)
	plain := o.unadjusted().profit(lift)
	scatter := math.Sqrt(o.gain * (1 - o.gain) * plain.Variance / float64(perArm))
	var c chances
	for _, t := range likelyCounts(tailored) {
		for _, g := range genericCounts {
			tailoredRate, genericRate, small := Rates(t.Count, g.Count)
			profit := o.economics.Profit(tailoredRate, genericRate)
			se := math.Sqrt(profit.Variance)
			margin, _ := o.margins(critical, o.economics.ThirdMoment(tailoredRate, genericRate), profit.Variance)
			down, up := se*(critical+margin), se*critical
			if scatter > 0 && !small {
				// Given the plain estimate, the adjusted one is normal, and nearer the truth.
				centre, narrowing := profit.Value+o.gain*(plain.Value-profit.Value), math.Sqrt(1-o.gain)
				c.above += t.probability * g.probability * upperTail((down*narrowing-centre)/scatter)
				c.below += t.probability * g.probability * upperTail((up*narrowing+centre)/scatter)
				continue
			}
			nothing := t.Converted+g.Converted == 0 && len(o.plan.Segments) == 1
			switch Decide(Evidence{Low: profit.Value - down, High: profit.Value + up, TooFew: nothing}) {
			case RollOut:
				c.above += t.probability * g.probability
			case KeepGeneric:
				c.below += t.probability * g.probability
			}
		}
	}
	return c
}

type likelyCount struct {
	Count
	probability float64
}

// likelyCounts covers all but a millionth of a binomial distribution. Where that takes
// hundreds of counts, evenly spaced ones stand for their neighbours.
func likelyCounts(b distuv.Binomial) []likelyCount {
	if b.P <= 0 || b.P >= 1 {
		return []likelyCount{{Count{int(b.N), int(math.Round(b.Mean()))}, 1}}
	}
	const most = 300
	reach := 5*b.StdDev() + 5
	lo, hi := int(max(b.Mean()-reach, 0)), int(min(b.Mean()+reach, b.N))
	stride := 1 + (hi-lo)/most
	counts := make([]likelyCount, 0, (hi-lo)/stride+1)
	for converted := lo; converted <= hi; converted += stride {
		counts = append(counts, likelyCount{Count{int(b.N), converted}, b.Prob(float64(converted)) * float64(stride)})
	}
	return counts
}

// falseRollOut returns the chance of rolling out when the true lift is exactly break-even. So far
// out in the tail, skew matters even where [outlook.chances] passes over it.
func (o outlook) falseRollOut(perArm int) float64 {
	lift := o.economics.BreakEven(o.baseline)
	if o.baseline+lift > 1 {
		return 0
	}
	chance := o.chances(lift, perArm).above
	if !o.nearlyNormal(lift, perArm) {
		return chance
	}
	z := upperQuantile(chance)
	return upperTail(z - skewShift(z, o.skewness(lift, perArm)))
}

// liftFor returns the least true lift that ends in a roll-out with the given chance, if any does.
func (o outlook) liftFor(chance float64, perArm int) (float64, bool) {
	reached := func(lift float64) bool { return o.chances(lift, perArm).above >= chance }
	lo, most := o.economics.BreakEven(o.baseline), 1-o.baseline
	for step := 1 / float64(perArm); lo < most; step *= 4 {
		hi := min(lo+step, most)
		if reached(hi) {
			return solve(lo, hi, 1e-4*(hi-lo), reached), true
		}
		lo = hi
	}
	return 0, false
}
