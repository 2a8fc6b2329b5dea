package analysis

import (
	"iter"
	"math"
	"slices"

	"seglift/analysis/estimate"
	"seglift/analysis/reason"
	"seglift/design"
)

// assessment is the evidence on one contrast in one scope at one look, before the health checks have their say.
type assessment struct {
	at       *estimate.Sample
	scope    estimate.Scope
	compared estimate.Arms
	// level is the interval's error rate, and bound its half-width in normal standard errors.
	level, bound float64

	lift, profit estimate.Estimate
	guardrails   []Guardrail
	evidence     design.Evidence
	// doubt is the code of the reason why the evidence is too thin to decide on, if it is.
	doubt string
}

func (a *assessment) settled() bool {
	verdict := design.Decide(a.evidence)
	return verdict != design.Inconclusive && verdict != design.Exploratory
}

func (a *assessment) buyers() float64 { return a.at.Buyers(a.scope, a.compared) }

func (a *assessment) members() iter.Seq2[int, float64] { return a.at.Members(a.scope, a.compared) }

// difference reports an estimate at the assessment's level.
func (a *assessment) difference(e estimate.Estimate) Difference {
	return differenceOf(e, a.level, a.bound)
}

// assess gathers all that a variant's verdict rests on.
func (r *reading) assess(at *estimate.Sample, scope estimate.Scope, compared estimate.Arms) *assessment {
	a := r.weigh(at, scope, compared)
	for _, metric := range r.protocol.Metrics {
		if metric.Role != design.Guards {
			continue
		}
		guardrail := r.guardrail(a, metric)
		a.guardrails = append(a.guardrails, guardrail)
		a.evidence.GuardrailBreached = a.evidence.GuardrailBreached || guardrail.Status == Fail
	}
	return a
}

// weigh is [reading.assess] without the guardrails.
func (r *reading) weigh(at *estimate.Sample, scope estimate.Scope, compared estimate.Arms) *assessment {
	a := &assessment{at: at, scope: scope, compared: compared, level: r.level(scope)}
	a.bound = r.protocol.Critical(a.level, at.Look)
	m := r.deciding
	m.Adjusted = r.protocol.Adjusts() && compared[1] == r.protocol.Control // only the deciding arms have a regression
	a.profit = at.Profit(m, scope, compared)
	a.lift = a.profit
	if !m.IsNet() {
		a.lift = at.Compare(m, scope, compared)
	}
	a.doubt = r.doubt(a)
	interval := intervalOf(a.profit, a.bound)
	a.evidence = design.Evidence{
		Low: interval.Low, High: interval.High, Exploratory: scope != estimate.Pooled && r.protocol.Segments[scope].Exploratory,
		TooFew: a.doubt != "", Diluted: r.diluted(at, scope, compared[:]) || r.missesRepeatPurchases(),
	}
	return a
}

// level shares alpha among the verdicts of a scope's kind.
func (r *reading) level(scope estimate.Scope) float64 {
	return r.protocol.Alpha / float64(r.verdicts(scope))
}

// verdicts counts those of all segments, or the pooled ones.
func (r *reading) verdicts(scope estimate.Scope) int {
	if scope == estimate.Pooled {
		return r.variants
	}
	return r.comparisons
}

// contrastsIn lists the contrasts that a scope makes.
func (r *reading) contrastsIn(scope estimate.Scope) []design.Contrast {
	return slices.DeleteFunc(slices.Clone(r.protocol.Contrasts), func(c design.Contrast) bool {
		return scope != estimate.Pooled && !r.protocol.Segments[scope].Makes(c)
	})
}

// missesRepeatPurchases reports whether several sends are charged for, while a customer can convert only once.
func (r *reading) missesRepeatPurchases() bool {
	return r.protocol.Sends > 1 && r.deciding.IsRate()
}

// doubt returns the code of the reason why an interval cannot be trusted, or "" if it can.
func (r *reading) doubt(a *assessment) string {
	// The pooled interval is centred on raw rates, which for a handful of customers are too often 0 or 1.
	const fewestPooled = 10
	switch {
	case a.lift.Empty:
		return reason.EmptyArm
	case a.at.Total.Converted == 0:
		return reason.NoConversions
	case a.scope == estimate.Pooled && a.at.Units(a.scope, a.compared) < fewestPooled:
		return reason.FewPooled
	case !r.deciding.IsRate() && a.buyers() < design.SmallCount:
		return reason.FewBuyers
	}
	return ""
}

func (r *reading) guardrail(a *assessment, metric design.MetricProtocol) Guardrail {
	planned := r.protocol.Guardrails[metric.Guardrail]
	level := a.level / float64(len(r.protocol.Guardrails))
	bound := r.protocol.Critical(level, a.at.Look)
	out := Guardrail{Event: planned.Event, Tolerance: planned.Tolerance, Status: NotChecked}
	out.Level, out.Bound = level, bound
	if a.at.Total.Guardrails[metric.Guardrail] == 0 {
		return out
	}
	e := a.at.Compare(estimate.MeasureOf(metric), a.scope, a.compared)
	out.Difference = differenceOf(e, level, bound)
	switch {
	case e.Empty:
	case *out.Low > planned.Tolerance:
		out.Status = Fail
	case intervalOf(e, r.protocol.Critical(r.protocol.Alpha, a.at.Look)).Low > planned.Tolerance:
		out.Status = Warn
	default:
		out.Status = Pass
	}
	return out
}

func intervalOf(e estimate.Estimate, bound float64) Interval {
	low, high := e.Range(bound)
	return Interval{e.Lift(), low, high}
}

func differenceOf(e estimate.Estimate, level, bound float64) Difference {
	d := Difference{Level: level, Bound: bound}
	if e.Empty {
		return d
	}
	interval := intervalOf(e, bound)
	d.Treated, d.Control, d.Lift = &e.Treated, &e.Control, &interval.Estimate
	d.SE, d.Low, d.High = &e.SE, &interval.Low, &interval.High
	d.Bound, d.SmallCount = e.Widened(bound), e.Small
	if e.Control != 0 {
		d.RelativeLift = new(interval.Estimate / math.Abs(e.Control))
	}
	if e.SE > 0 {
		d.Z, d.P = new(e.Z()), new(e.P())
	}
	return d
}
