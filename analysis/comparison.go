package analysis

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/design"
)

// comparison reports a scope at the last look of its course.
func (r *reading) comparison(course []*assessment, checkFailed bool) *Comparison {
	verdictAt := func(a *assessment) design.Verdict {
		evidence := a.evidence
		evidence.CheckFailed = checkFailed
		return design.Decide(evidence)
	}
	a := course[len(course)-1]
	c := &Comparison{
		Verdict:    verdictAt(a),
		Difference: a.lift.difference(a.level, a.bound),
		Guardrails: append([]Guardrail{}, a.guardrails...),
		Others:     r.contrasts(a),
	}
	if c.P != nil && r.plan.Waves.Count == 1 {
		c.PAdjusted = new(*c.P)
		if a.scope != pooled {
			*c.PAdjusted = min(*c.P*float64(r.plan.Confirmatory()), 1)
		}
	}
	if a.lift.adjusted {
		c.Unadjusted = new(r.estimate(a.at, a.scope, metricOf(r.plan), deciding).difference(a.level, a.bound))
	}
	if r.plan.Waves.Count > 1 {
		for wave, look := range course {
			c.Looks = append(c.Looks, Look{wave + 1, r.plan.WindowOf(wave).End, verdictAt(look), look.lift.difference(look.level, look.bound)})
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

// members calls visit with each segment of a scope and its weight there.
func (r *reading) members(sc scope, visit func(segment int, weight float64)) {
	if sc != pooled {
		visit(int(sc), 1)
		return
	}
	for segment, weight := range r.weights {
		visit(segment, weight)
	}
}

func (r *reading) addMoney(c *Comparison, a *assessment) {
	margins := map[float64]bool{}
	// Pooled, break-even is the one lift, common to all segments, at which their profits sum to zero.
	var cost, gain float64
	r.members(a.scope, func(segment int, weight float64) {
		c.Customers += r.eligible[segment]
		c.Weight += r.weights[segment]
		e := a.at.economics[segment]
		if c.Margin = &e.Margin; r.plan.Metric == design.Profit {
			c.Margin = &e.MarginRate
		}
		margins[*c.Margin] = true

		generic := a.at.pair(measure{kind: converted, adjusted: a.lift.adjusted}, segment, deciding).sides[1].raw.Value
		gain += weight * (e.Margin - e.OfferCost)
		cost += weight * (e.Margin - e.OfferCost) * e.BreakEven(generic)
	})
	if len(margins) > 1 {
		c.Margin = nil
	}
	if r.plan.Metric == design.Conversion && gain > 0 {
		c.BreakEvenLift = cost / gain
	}
	if !a.profit.empty {
		each, n := a.profit.interval(a.bound), float64(c.Customers)
		c.Profit, c.TotalProfit = &each, &Interval{each.Estimate * n, each.Low * n, each.High * n}
	}
}

var informative = []arms{
	{design.Tailored, design.Holdout}, {design.Generic, design.Holdout},
	{design.Mismatched, design.Holdout}, {design.Tailored, design.Mismatched},
}

func (r *reading) contrasts(a *assessment) []Contrast {
	contrasts := []Contrast{}
	for _, compared := range informative {
		if r.plan.Arms.Of(compared[0]) > 0 && r.plan.Arms.Of(compared[1]) > 0 {
			e := r.estimate(a.at, a.scope, metricOf(r.plan), compared)
			contrasts = append(contrasts, Contrast{compared[0], compared[1], e.difference(a.level, a.bound)})
		}
	}
	return contrasts
}

// perArmToSettle returns nil where no sample would help: the profit is zero, or what is missing is not customers.
func (r *reading) perArmToSettle(a *assessment) *int {
	profit := a.profit.treated - a.profit.control
	if a.profit.empty || a.at.total.Converted == 0 || a.evidence.Diluted && profit < 0 {
		return nil
	}
	tested := float64(r.cell(a.at, a.scope, design.Tailored).Assigned)
	const indistinguishable = 1e-6 // of a standard error: rounding noise, where the lift equals break-even
	if math.Abs(profit) <= indistinguishable*a.profit.se {
		return nil
	}
	size := r.plan.SampleFor(profit, tested*a.profit.se*a.profit.se, a.level)
	if size == nil {
		return nil
	}
	least := tested + 1
	if r.plan.Metric == design.Profit {
		least = max(least, math.Ceil(tested*design.SmallCount/max(r.fewest(a, buyers), 1)))
	}
	return new(max(*size, int(least)))
}

// overstated reports whether a win suffers from the winner's curse: had the planned lift been true, only
// a lucky draw would have cleared the bound, so the wins that do occur exaggerate (Gelman and Carlin, 2014).
// A result far beyond the bound needed no luck.
func (r *reading) overstated(a *assessment) bool {
	const safeDistance = 3 // standard errors past the bound
	expected := 0.0
	r.members(a.scope, func(segment int, weight float64) {
		s := &r.plan.Segments[segment]
		expected += weight * a.at.economics[segment].Profit(design.Mean{Value: s.Baseline + s.ExpectedLift}, design.Mean{Value: s.Baseline}).Value
	})
	observed := a.profit.treated - a.profit.control
	power := distuv.UnitNormal.CDF(expected/a.profit.se - a.bound)
	return power < r.plan.Power && observed > expected && observed < (a.bound+safeDistance)*a.profit.se
}
