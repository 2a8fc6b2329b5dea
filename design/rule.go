package design

// Confirmatory returns the number of segments that get a verdict, and at least 1.
func (p *Protocol) Confirmatory() int {
	count := 0
	for i := range p.Segments {
		if !p.Segments[i].Exploratory {
			count++
		}
	}
	return max(count, 1)
}

// Comparisons returns J, the number of variants in all the segments that get a verdict, and at least 1.
func (p *Protocol) Comparisons() int {
	count := 0
	for i := range p.Segments {
		for _, arm := range p.Segments[i].Arms {
			if arm.Role == Variant && !p.Segments[i].Exploratory {
				count++
			}
		}
	}
	return max(count, 1)
}

// SegmentLevel returns alpha/J, the level at which each variant is tested in each segment (Bonferroni).
func (p *Protocol) SegmentLevel() float64 { return p.Alpha / float64(p.Comparisons()) }

// VariantCount returns how many variants there are, and so how many pooled verdicts.
func (p *Protocol) VariantCount() int {
	count := 0
	for _, contrast := range p.Contrasts {
		if contrast.Decides {
			count++
		}
	}
	return count
}

// PooledLevel returns the level at which each variant is tested over all segments.
func (p *Protocol) PooledLevel() float64 { return p.Alpha / float64(p.VariantCount()) }

// Count is the outcome of one arm.
type Count struct{ Assigned, Converted int }

// Mean is an estimate and the variance of that estimate.
type Mean struct{ Value, Variance float64 }

// SmallCount is the number of conversions, and of non-conversions, that an arm needs for the plain interval.
const SmallCount = 30

// Small reports whether the arm has too few conversions or non-conversions for the plain interval.
func (c Count) Small() bool { return min(c.Converted, c.Assigned-c.Converted) < SmallCount }

// Rates returns two arms' rates as z, p and the interval use them. When either arm is small,
// both gain one conversion and one non-conversion (Agresti and Caffo).
func Rates(a, b Count) (rateA, rateB Mean, small bool) {
	small = a.Small() || b.Small()
	return a.rate(small), b.rate(small), small
}

func (c Count) rate(padded bool) Mean {
	converted, assigned := float64(c.Converted), float64(c.Assigned)
	if padded {
		converted, assigned = converted+1, assigned+2
	}
	rate := converted / assigned
	return Mean{rate, rate * (1 - rate) / assigned}
}

// Economics is what a segment's conversions earn and what one arm costs there beyond the control.
type Economics struct {
	Margin     float64
	MarginRate float64
	// ExtraCost is per customer over all sends, and includes each customer's part of the fixed cost.
	ExtraCost float64
	OfferCost float64
}

// Economics returns the figures of an arm, in a segment that has this many eligible customers.
func (p *Protocol) Economics(segment, arm, eligible int) Economics {
	s := &p.Segments[segment]
	costs, sends := s.Arms[arm].Costs, float64(p.Sends)
	e := Economics{Margin: s.Margin, MarginRate: s.MarginRate, ExtraCost: costs.Extra * sends, OfferCost: costs.Offer}
	if eligible > 0 {
		e.ExtraCost += costs.Fixed * sends / (float64(eligible) * float64(p.Plan.PlannedSends))
	}
	return e
}

// BreakEven returns the lift at which the arm just pays. The baseline matters because
// an offer is also paid to those who would have bought anyway.
func (e Economics) BreakEven(baseline float64) float64 {
	return (e.ExtraCost + e.OfferCost*baseline) / (e.Margin - e.OfferCost)
}

// Profit returns what the arm earns per customer over the control, from the two arms' independent rates.
func (e Economics) Profit(variant, control Mean) Mean {
	net := e.Margin - e.OfferCost
	return Mean{
		Value:    variant.Value*net - control.Value*e.Margin - e.ExtraCost,
		Variance: variant.Variance*net*net + control.Variance*e.Margin*e.Margin,
	}
}

// Verdict is the decision on a variant in one segment, or in all of them pooled.
type Verdict string

// The verdicts, in the order in which [Decide] tries them.
const (
	Invalid           Verdict = "invalid"
	GuardrailBreached Verdict = "guardrail_breached"
	Exploratory       Verdict = "exploratory"
	RollOut           Verdict = "roll_out"
	KeepGeneric       Verdict = "keep_generic"
	Inconclusive      Verdict = "inconclusive"
)

// Evidence is all that a verdict rests on.
type Evidence struct {
	// Low and High bound the profit per customer. With no offer cost, they are above zero
	// exactly when the bounds of the lift are above break-even.
	Low, High         float64
	CheckFailed       bool
	GuardrailBreached bool
	Exploratory       bool
	// TooFew says that there are too few conversions for the interval to decide anything.
	TooFew bool
	// Diluted says that a campaign which pays could look as if it did not, as when many were sent nothing.
	Diluted bool
}

// Decide is the decision rule.
func Decide(e Evidence) Verdict {
	switch {
	case e.CheckFailed:
		return Invalid
	case e.GuardrailBreached:
		return GuardrailBreached
	case e.Exploratory:
		return Exploratory
	case e.TooFew:
		return Inconclusive
	case e.Low > 0:
		return RollOut
	case e.High < 0 && !e.Diluted:
		return KeepGeneric
	default:
		return Inconclusive
	}
}
