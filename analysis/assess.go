package analysis

import (
	"cmp"
	"math"
	"slices"

	"seglift/analysis/reason"
	"seglift/design"
)

// scope is a segment's position in the plan, or pooled.
type scope int

const pooled scope = -1

// assessment is the evidence on one contrast in one scope at one look, before the health checks have their say.
type assessment struct {
	at       *sample
	scope    scope
	compared arms
	// level is the interval's error rate, and bound its half-width in normal standard errors.
	level, bound float64

	lift, profit estimate
	guardrails   []Guardrail
	evidence     design.Evidence
	// doubt is the code of the reason why the evidence is too thin to decide on, if it is.
	doubt string
}

func (a *assessment) settled() bool {
	verdict := design.Decide(a.evidence)
	return verdict != design.Inconclusive && verdict != design.Exploratory
}

// assess gathers all that a variant's verdict rests on.
func (r *reading) assess(at *sample, sc scope, compared arms) *assessment {
	a := r.weigh(at, sc, compared)
	for i := range r.protocol.Guardrails {
		guardrail := r.guardrail(a, i)
		a.guardrails = append(a.guardrails, guardrail)
		a.evidence.GuardrailBreached = a.evidence.GuardrailBreached || guardrail.Status == Fail
	}
	return a
}

// weigh is [reading.assess] without the guardrails.
func (r *reading) weigh(at *sample, sc scope, compared arms) *assessment {
	a := &assessment{at: at, scope: sc, compared: compared, level: r.level(sc)}
	a.bound = r.protocol.Critical(a.level, at.look)
	m := metricOf(r.protocol)
	m.adjusted = r.protocol.Adjusts() && compared[1] == r.protocol.Control // only the deciding arms have a regression
	a.profit = r.combine(at, sc, m, compared, func(segment int) pair { return at.profit(r.protocol, m, segment, compared) })
	a.lift = a.profit
	if !r.protocol.Metric.InMoney() {
		a.lift = r.estimate(at, sc, m, compared)
	}
	a.doubt = r.doubt(a)
	interval := a.profit.interval(a.bound)
	a.evidence = design.Evidence{
		Low: interval.Low, High: interval.High, Exploratory: sc != pooled && r.protocol.Segments[sc].Exploratory,
		TooFew: a.doubt != "", Diluted: r.diluted(at, sc, compared[:]) || r.missesRepeatPurchases(),
	}
	return a
}

// level shares alpha among the verdicts of a scope's kind.
func (r *reading) level(sc scope) float64 { return r.protocol.Alpha / float64(r.verdicts(sc)) }

// verdicts counts those of all segments, or the pooled ones.
func (r *reading) verdicts(sc scope) int {
	if sc == pooled {
		return r.variants
	}
	return r.comparisons
}

// contrastsIn lists the contrasts that a scope makes.
func (r *reading) contrastsIn(sc scope) []design.Contrast {
	return slices.DeleteFunc(slices.Clone(r.protocol.Contrasts), func(c design.Contrast) bool {
		return sc != pooled && !r.protocol.Segments[sc].Makes(c)
	})
}

// members calls visit with each segment of a scope that has both arms, and its weight among those.
func (r *reading) members(sc scope, compared arms, visit func(segment int, weight float64)) {
	if sc != pooled {
		visit(int(sc), 1)
		return
	}
	contrast, whole := design.Contrast{Arm: compared[0], Against: compared[1]}, 0
	for segment, eligible := range r.eligible {
		if r.protocol.Segments[segment].Makes(contrast) {
			whole += eligible
		}
	}
	for segment, eligible := range r.eligible {
		if r.protocol.Segments[segment].Makes(contrast) {
			visit(segment, share(eligible, whole))
		}
	}
}

// estimate compares two arms on a measure.
func (r *reading) estimate(at *sample, sc scope, m measure, compared arms) estimate {
	return r.combine(at, sc, m, compared, func(segment int) pair { return at.pair(m, segment, compared) })
}

// combine gives the estimate of a scope from the pairs of its segments, which rest on the measure m.
func (r *reading) combine(at *sample, sc scope, m measure, compared arms, pairOf func(segment int) pair) estimate {
	if sc != pooled {
		return at.single(pairOf(int(sc)))
	}
	pairs, weights := make([]pair, len(r.eligible)), make([]float64, len(r.eligible))
	r.members(sc, compared, func(segment int, weight float64) { pairs[segment], weights[segment] = pairOf(segment), weight })
	f := at.fits[m].of(compared)
	if f == nil {
		m.adjusted = false
		f = at.fits[m]
	}
	result := at.pool(pairs, weights, compared, f)
	result.empty = result.empty || at.total.Assigned == 0 || slices.Max(weights) == 0
	return result
}

// cell returns one arm of a scope.
func (r *reading) cell(at *sample, sc scope, arm int) *Cell {
	if sc != pooled {
		return &at.cells[sc][arm]
	}
	total := &Cell{}
	for segment := range at.cells {
		total.merge(&at.cells[segment][arm])
	}
	return total
}

// missesRepeatPurchases reports whether several sends are charged for, while a customer can convert only once.
func (r *reading) missesRepeatPurchases() bool {
	return r.protocol.Sends > 1 && metricOf(r.protocol).isRate()
}

// doubt returns the code of the reason why an interval cannot be trusted, or "" if it can.
func (r *reading) doubt(a *assessment) string {
	// The pooled interval is centred on raw rates, which for a handful of customers are too often 0 or 1.
	const fewestPooled = 10
	switch {
	case a.lift.empty:
		return reason.EmptyArm
	case a.at.total.Converted == 0:
		return reason.NoConversions
	case a.scope == pooled && r.fewest(a, drawnUnits) < fewestPooled:
		return reason.FewPooled
	case !metricOf(r.protocol).isRate() && r.fewest(a, buyers) < design.SmallCount:
		return reason.FewBuyers
	}
	return ""
}

// counter counts some of a cell's units, and says among how many its weight is shared.
type counter func(c *Cell) (counted, among int)

func buyers(c *Cell) (counted, among int) { return c.Converted, c.Assigned }

func drawnUnits(c *Cell) (counted, among int) {
	units := cmp.Or(c.Households, c.Assigned)
	return units, units
}

// fewest returns the lower count of the two arms. Pooled, units weigh unequally, so they count for what they are worth (Kish).
func (r *reading) fewest(a *assessment, count counter) float64 {
	var worth [2]float64
	for i, arm := range a.compared {
		var weights Moments
		r.members(a.scope, a.compared, func(segment int, weight float64) {
			if counted, among := count(&a.at.cells[segment][arm]); counted > 0 {
				each := weight / float64(among)
				weights.merge(Moments{float64(counted) * each, float64(counted) * each * each})
			}
		})
		if weights.Squares > 0 {
			worth[i] = weights.Sum * weights.Sum / weights.Squares
		}
	}
	return math.Round(min(worth[0], worth[1]))
}

func (r *reading) guardrail(a *assessment, i int) Guardrail {
	planned := r.protocol.Guardrails[i]
	level := a.level / float64(len(r.protocol.Guardrails))
	bound := r.protocol.Critical(level, a.at.look)
	out := Guardrail{Event: planned.Event, Tolerance: planned.Tolerance, Status: NotChecked}
	out.Level, out.Bound = level, bound
	if a.at.total.Guardrails[i] == 0 {
		return out
	}
	e := r.estimate(a.at, a.scope, measure{kind: guardrailEvent, guardrail: i}, a.compared)
	out.Difference = e.difference(level, bound)
	switch {
	case e.empty:
	case *out.Low > planned.Tolerance:
		out.Status = Fail
	case e.interval(r.protocol.Critical(r.protocol.Alpha, a.at.look)).Low > planned.Tolerance:
		out.Status = Warn
	default:
		out.Status = Pass
	}
	return out
}
