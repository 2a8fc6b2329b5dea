package forecast

import (
	"math"

	"seglift/design"
	"seglift/design/internal/numeric"
	"seglift/design/internal/sequential"

	"gonum.org/v1/gonum/stat/distuv"
)

// outlook is the sampling model of one variant's comparison with the control, in one segment.
type outlook struct {
	protocol     *design.Protocol
	segment, arm int
	baseline     float64
	economics    design.Economics
	sampling     sampling
	level        float64
	// designEffect multiplies the variance of a rate, and adjustment then removes the share gain.
	designEffect, gain float64
}

func newOutlook(p *design.Protocol, segment, arm int, counted design.Headcount) outlook {
	return outlook{
		protocol: p, segment: segment, arm: arm, baseline: p.Segments[segment].Baseline,
		economics: p.Economics(segment, arm, counted.Customers), sampling: samplingOf(p.Metric()), level: p.SegmentLevel(),
		designEffect: 1 + (max(counted.Crowding, 1)-1)*p.Plan.HouseholdCorrelation, gain: p.Plan.AdjustGain,
	}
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
	o.economics = design.Economics{Margin: o.economics.Margin}
	return o
}

// unadjusted is the comparison as the readout makes it when counts are small.
func (o outlook) unadjusted() outlook {
	o.gain = 0
	return o
}

func (o outlook) sequence() *sequential.Test {
	return sequential.For(o.level, o.protocol.Waves.Count)
}

func (o outlook) controlPerVariant() float64 {
	arms := o.protocol.Segments[o.segment].Arms
	return arms[o.protocol.Control].Share / arms[o.arm].Share
}

func (o outlook) inflation() float64 { return o.designEffect * (1 - o.gain) }

// rates returns the true rates, with the variances of their estimates times the size of the variant's arm.
func (o outlook) rates(lift float64) (variant, control design.Mean) {
	t, g := o.baseline+lift, o.baseline
	return design.Mean{Value: t, Variance: o.inflation() * t * (1 - t)},
		design.Mean{Value: g, Variance: o.inflation() * g * (1 - g) / o.controlPerVariant()}
}

// profit returns the true profit per customer, with the variance of its estimate times the size of the variant's arm.
func (o outlook) profit(lift float64) design.Mean {
	variant, control := o.rates(lift)
	profit := o.economics.Profit(variant, control)
	spread := o.sampling.spread(o)
	profit.Variance += (variant.Value + control.Value) * spread * spread
	return profit
}

// sampleFor returns the size of the variant's arm that tells this lift from break-even, on either side, with the plan's power.
func (o outlook) sampleFor(lift float64) *int {
	profit := o.profit(lift)
	size := o.protocol.SampleFor(profit.Value, profit.Variance, o.level)
	if size == nil || !o.small(lift, *size) {
		return size
	}
	ample := int(min(math.Ceil(amplyMany*o.designEffect/o.baseline/min(o.controlPerVariant(), 1)), 1e15))
	return new(o.sampling.smallSample(o, lift, *size, ample))
}

// An arm that expects amplyMany conversions has under 30 once in a hundred thousand trials.
const amplyMany = 60

// small reports whether the small-count rule might apply.
func (o outlook) small(lift float64, perArm int) bool {
	variant, control := o.arms(lift, perArm)
	fewest := func(b distuv.Binomial) float64 { return b.N * min(b.P, 1-b.P) }
	return min(fewest(variant), fewest(control)) < amplyMany
}

// arms returns the distributions of the two arms' conversions, among as many independent customers as the arms are worth.
func (o outlook) arms(lift float64, perArm int) (variant, control distuv.Binomial) {
	worth := float64(perArm) / o.designEffect
	return distuv.Binomial{N: max(math.Round(worth), 1), P: o.baseline + lift},
		distuv.Binomial{N: max(math.Round(worth*o.controlPerVariant()), 1), P: o.baseline}
}

func (o outlook) chances(lift float64, perArm int) chances {
	test, profit, n := o.sequence(), o.profit(lift), float64(perArm)
	last, drift := test.Last(), profit.Value/math.Sqrt(profit.Variance/n)
	margin, _ := o.margins(last, o.economics.ThirdMoment(o.rates(lift))/(n*n), profit.Variance/n)
	c := chances{test.Power(drift - margin), test.Power(-drift)}
	if o.sampling.nearlyNormal(o, lift, perArm) {
		return c
	}
	// Earlier looks add to the last one what they would in the normal approximation.
	early := chances{max(c.above-numeric.UpperTail(last+margin-drift), 0), max(c.below-numeric.UpperTail(last+drift), 0)}
	return o.sampling.chances(o, lift, perArm, last, early)
}

// margins are the [design.Tolerances.SkewMargins] that the readout will apply.
func (o outlook) margins(bound, thirdMoment, variance float64) (below, above float64) {
	if o.economics.OfferCost == 0 || !o.protocol.AllowsForSkew(o.segment, o.arm) {
		return 0, 0
	}
	return o.protocol.Method.Tolerances().SkewMargins(bound, thirdMoment, variance)
}

// skewness is that of the estimate of the profit.
func (o outlook) skewness(lift float64, perArm int) float64 {
	n := float64(perArm)
	return numeric.Skewness(o.economics.ThirdMoment(o.rates(lift))/(n*n), o.profit(lift).Variance/n)
}

// falseRollOut returns the chance of rolling out when the true lift is exactly break-even. So far
// out in the tail, skew matters even where [outlook.chances] passes over it.
func (o outlook) falseRollOut(perArm int) float64 {
	lift := o.economics.BreakEven(o.baseline)
	if o.baseline+lift > 1 {
		return 0
	}
	chance := o.chances(lift, perArm).above
	if !o.sampling.nearlyNormal(o, lift, perArm) {
		return chance
	}
	z := numeric.UpperQuantile(chance)
	return numeric.UpperTail(z - numeric.SkewShift(z, o.skewness(lift, perArm)))
}

// liftFor returns the least true lift that ends in a roll-out with the given chance, if any does.
func (o outlook) liftFor(chance float64, perArm int) (float64, bool) {
	reached := func(lift float64) bool { return o.chances(lift, perArm).above >= chance }
	lo, most := o.economics.BreakEven(o.baseline), 1-o.baseline
	for step := 1 / float64(perArm); lo < most; step *= 4 {
		hi := min(lo+step, most)
		if reached(hi) {
			return numeric.Solve(lo, hi, 1e-4*(hi-lo), reached), true
		}
		lo = hi
	}
	return 0, false
}

// sampling is how the estimate of a metric scatters, beyond what the normal approximation to its rates says.
type sampling interface {
	// spread is the standard deviation of what one conversion earns.
	spread(o outlook) float64
	// smallSample corrects a size at which the small-count rule might apply. At the size ample it no longer does.
	smallSample(o outlook, lift float64, size, ample int) int
	// nearlyNormal reports whether the normal approximation gives the chances to about a point.
	nearlyNormal(o outlook, lift float64, perArm int) bool
	// chances gives them where it does not, from the last look's bound and the chances that earlier looks add.
	chances(o outlook, lift float64, perArm int, bound float64, early chances) chances
}

func samplingOf(metric design.Metric) sampling {
	if metric.InMoney() {
		return spendSampling{}
	}
	return rateSampling{}
}
