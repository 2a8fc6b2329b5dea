package forecast

import (
	"math"

	"seglift/design"
	"seglift/design/internal/numeric"

	"gonum.org/v1/gonum/stat/distuv"
)

// rateSampling is the [sampling] of the conversion metric.
type rateSampling struct{}

func (rateSampling) spread(outlook) float64 { return 0 }

// smallSample allows for the readout making no adjustment when few convert.
func (rateSampling) smallSample(o outlook, lift float64, size, ample int) int {
	if o.gain > 0 {
		if plain := o.unadjusted().sampleFor(lift); plain != nil {
			return min(*plain, max(size, ample))
		}
	}
	return size
}

func (rateSampling) nearlyNormal(o outlook, lift float64, perArm int) bool {
	const mostSkew = 0.12 // the standard error rises and falls with the estimate by the bound times the skewness
	return !o.small(lift, perArm) && o.sequence().Last()*math.Abs(o.skewness(lift, perArm)) <= mostSkew
}

func (rateSampling) chances(o outlook, lift float64, perArm int, bound float64, early chances) chances {
	return o.enumerate(lift, perArm, bound).plus(early)
}

// enumerate applies the decision rule to every likely pair of counts.
func (o outlook) enumerate(lift float64, perArm int, critical float64) chances {
	variant, control := o.arms(lift, perArm)
	controlCounts := likelyCounts(control)
	plain := o.unadjusted().profit(lift)
	scatter := math.Sqrt(o.gain * (1 - o.gain) * plain.Variance / float64(perArm))
	var c chances
	for _, t := range likelyCounts(variant) {
		for _, g := range controlCounts {
			variantRate, controlRate, small := design.Rates(t.Count, g.Count)
			profit := o.economics.Profit(variantRate, controlRate)
			se := math.Sqrt(profit.Variance)
			margin, _ := o.margins(critical, o.economics.ThirdMoment(variantRate, controlRate), profit.Variance)
			down, up := se*(critical+margin), se*critical
			if scatter > 0 && !small {
				// Given the plain estimate, the adjusted one is normal, and nearer the truth.
				centre, narrowing := profit.Value+o.gain*(plain.Value-profit.Value), math.Sqrt(1-o.gain)
				c.above += t.probability * g.probability * numeric.UpperTail((down*narrowing-centre)/scatter)
				c.below += t.probability * g.probability * numeric.UpperTail((up*narrowing+centre)/scatter)
				continue
			}
			nothing := t.Converted+g.Converted == 0 && len(o.protocol.Segments) == 1
			switch design.Decide(design.Evidence{Low: profit.Value - down, High: profit.Value + up, TooFew: nothing}) {
			case design.RollOut:
				c.above += t.probability * g.probability
			case design.KeepGeneric:
				c.below += t.probability * g.probability
			}
		}
	}
	return c
}

type likelyCount struct {
	design.Count
	probability float64
}

// likelyCounts covers all but a millionth of a binomial distribution. Where that takes
// hundreds of counts, evenly spaced ones stand for their neighbours.
func likelyCounts(b distuv.Binomial) []likelyCount {
	if b.P <= 0 || b.P >= 1 {
		return []likelyCount{{design.Count{Assigned: int(b.N), Converted: int(math.Round(b.Mean()))}, 1}}
	}
	const most = 300
	reach := 5*b.StdDev() + 5
	lo, hi := int(max(b.Mean()-reach, 0)), int(min(b.Mean()+reach, b.N))
	stride := 1 + (hi-lo)/most
	counts := make([]likelyCount, 0, (hi-lo)/stride+1)
	for converted := lo; converted <= hi; converted += stride {
		counts = append(counts,
			likelyCount{design.Count{Assigned: int(b.N), Converted: converted}, b.Prob(float64(converted)) * float64(stride)})
	}
	return counts
}
