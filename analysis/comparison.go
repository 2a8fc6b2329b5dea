package analysis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/analysis/estimate"
	"seglift/analysis/reason"
	"seglift/design"
)

// results reports each variant of a scope at the last look of its course.
func (r *reading) results(c course, checkFailed bool) []Result {
	results := make([]Result, len(c.last()))
	for i, a := range c.last() {
		results[i] = Result{Name: r.protocol.Actions[a.compared[0]], Comparison: *r.comparison(c.of(i), checkFailed)}
		sent, planned := len(c), r.protocol.Waves.Count
		if a.scope != estimate.Pooled && c.stops() && sent < planned && !checkFailed {
			results[i].Notes = append(results[i].Notes, reason.With(reason.StoppedEarly, reason.Figures{Count: sent, Of: planned}))
		}
		results[i].Others = r.informing(a, func(other design.Contrast) bool { return other.Arm == a.compared[0] })
	}
	return results
}

// summarize gives a scope the figures of its most profitable variant.
func (r *reading) summarize(c course, results []Result) *Comparison {
	best := mostProfitable(results, func(*Result) bool { return true })
	summary := best.Comparison
	summary.Notes = slices.Clone(best.Notes)
	summary.Others = r.informing(c.last()[0], func(design.Contrast) bool { return true })
	if r.protocol.Method.ChoosesActions() {
		summary.Variant, summary.Variants = best.Name, results
	}
	return &summary
}

// comparison reports a variant, given its assessment at each look.
func (r *reading) comparison(course []*assessment, checkFailed bool) *Comparison {
	verdictAt := func(a *assessment) design.Verdict {
		evidence := a.evidence
		evidence.CheckFailed = checkFailed
		return design.Decide(evidence)
	}
	a := course[len(course)-1]
	c := &Comparison{
		Verdict:    verdictAt(a),
		Difference: a.difference(a.lift),
		Guardrails: append([]Guardrail{}, a.guardrails...),
		Beside:     r.beside(a),
	}
	if c.P != nil && r.protocol.Waves.Count == 1 {
		c.PAdjusted = new(min(*c.P*float64(r.verdicts(a.scope)), 1))
	}
	if a.lift.Adjusted {
		c.Unadjusted = new(a.difference(a.at.Compare(r.deciding, a.scope, a.compared)))
	}
	if r.protocol.Waves.Count > 1 {
		for wave, look := range course {
			c.Looks = append(c.Looks, Look{wave + 1, r.protocol.WindowOf(wave).End, verdictAt(look), look.difference(look.lift)})
		}
	}
	r.addMoney(c, a)
	switch c.Verdict {
	case design.Inconclusive:
		c.PerArmToSettle = r.perArmToSettle(a)
	case design.RollOut:
		c.Overstated = r.overstated(a)
	}
	c.Ground, c.Notes = r.ground(c, a), r.notes(c, a)
	return c
}

func (r *reading) addMoney(c *Comparison, a *assessment) {
	margins := map[float64]bool{}
	// Pooled, break-even is the one lift, common to all segments, at which their profits sum to zero.
	var cost, gain float64
	conversion := estimate.MeasureOf(design.MetricProtocol{Name: design.Conversion})
	conversion.Adjusted = a.lift.Adjusted
	for segment, weight := range a.members() {
		c.Customers += r.eligible[segment]
		c.Weight += r.weights[segment]
		e := a.at.Economics[segment][a.compared[0]]
		c.Margin = new(r.deciding.Margin(e))
		margins[*c.Margin] = true

		control := a.at.Pair(conversion, segment, a.compared).Sides[1].Raw.Value
		gain += weight * (e.Margin - e.OfferCost)
		cost += weight * (e.Margin - e.OfferCost) * e.BreakEven(control)
	}
	if len(margins) > 1 {
		c.Margin = nil
	}
	if !r.deciding.IsNet() && gain > 0 {
		c.BreakEvenLift = cost / gain
	}
	if !a.profit.Empty {
		each, n := intervalOf(a.profit, a.bound), float64(c.Customers)
		c.Profit, c.TotalProfit = &each, &Interval{each.Estimate * n, each.Low * n, each.High * n}
	}
}

// informing makes those of a scope's contrasts that decide nothing, and are wanted.
func (r *reading) informing(a *assessment, wanted func(design.Contrast) bool) []Contrast {
	contrasts := []Contrast{}
	for _, c := range r.contrastsIn(a.scope) {
		if !c.Decides && wanted(c) {
			e := a.at.Compare(r.deciding, a.scope, estimate.Arms{c.Arm, c.Against})
			contrasts = append(contrasts, Contrast{r.protocol.Actions[c.Arm], r.protocol.Actions[c.Against], a.difference(e)})
		}
	}
	return contrasts
}

// perArmToSettle returns the size of a test that would settle the result. It is nil where no size would:
// the profit is zero, or orders or sends are missing.
func (r *reading) perArmToSettle(a *assessment) *int {
	profit := a.profit.Lift()
	if a.profit.Empty || a.at.Total.Converted == 0 || a.evidence.Diluted && profit < 0 {
		return nil
	}
	tested := float64(a.at.Cell(a.scope, a.compared[0]).Assigned)
	const indistinguishable = 1e-6 // of a standard error: rounding noise, where the lift equals break-even
	if math.Abs(profit) <= indistinguishable*a.profit.SE {
		return nil
	}
	size := r.protocol.SampleFor(profit, tested*a.profit.SE*a.profit.SE, a.level)
	if size == nil {
		return nil
	}
	least := tested + 1
	if r.protocol.Metric().InMoney() {
		least = max(least, math.Ceil(tested*design.SmallCount/max(a.buyers(), 1)))
	}
	return new(max(*size, int(least)))
}

// overstated reports whether a win suffers from the winner's curse: had the planned lift been true, only
// a lucky draw would have cleared the bound, so the wins that do occur exaggerate (Gelman and Carlin, 2014).
// A result far beyond the bound needed no luck.
func (r *reading) overstated(a *assessment) bool {
	const safeDistance = 3 // standard errors past the bound
	expected, stated := 0.0, r.protocol.Method.AssumesALift()
	for segment, weight := range a.members() {
		s := &r.protocol.Segments[segment]
		lift, e := s.Arms[a.compared[0]].ExpectedLift, a.at.Economics[segment][a.compared[0]]
		expected += weight * e.Profit(design.Mean{Value: s.Baseline + lift}, design.Mean{Value: s.Baseline}).Value
		stated = stated || lift != 0
	}
	observed := a.profit.Lift()
	power := distuv.UnitNormal.CDF(expected/a.profit.SE - a.bound)
	return stated && power < r.protocol.Power && observed > expected && observed < (a.bound+safeDistance)*a.profit.SE
}
