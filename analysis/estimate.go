package analysis

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/design"
)

// estimate is a difference between two arms, in one segment or pooled over several.
type estimate struct {
	treated, control float64
	// centre is the middle of the interval, which the small-count rule moves off treated - control.
	centre, se, freedom float64
	// omitted is variance that se is known to leave out, and skew the third moment that an offer cost brings.
	omitted, skew          float64
	empty, small, adjusted bool
	tolerated              design.Tolerances
}

// single gives the estimate of one segment.
func (s *sample) single(p pair) estimate {
	result := s.pool([]pair{p}, []float64{1}, arms{}, nil)
	result.centre, result.omitted = p.sides[0].Value-p.sides[1].Value, p.omitted
	return result
}

// pool weights the raw differences of all segments. Each brings the variance that it used itself,
// and the fit, if there is one, how those covary. Degrees of freedom are Satterthwaite's.
func (s *sample) pool(pairs []pair, weights []float64, compared arms, f *fit) estimate {
	result := estimate{tolerated: s.tolerated}
	var variance, rawVariance, unsteadiness float64
	for segment, p := range pairs {
		w := weights[segment]
		if w == 0 {
			continue
		}
		if p.empty {
			return estimate{empty: true}
		}
		result.treated += w * p.sides[0].raw.Value
		result.control += w * p.sides[1].raw.Value
		result.omitted += w * w * p.omitted
		result.skew += w * w * w * p.skew
		result.small = result.small || p.small
		result.adjusted = result.adjusted || p.adjusted
		for _, side := range p.sides {
			part := w * w * side.Variance
			variance, rawVariance = variance+part, rawVariance+w*w*side.raw.Variance
			unsteadiness += part * part / side.freedom
		}
	}
	// In arms of a few dozen, the small-count rule's variance can be less than that of the raw means which are pooled.
	// The excess counts twice, since it is itself noisy and such a lift moves in coarse steps.
	result.omitted += 2 * max(rawVariance-s.tolerated.VarianceRatio*variance, 0)
	result.freedom = math.Inf(1)
	if unsteadiness > 0 {
		result.freedom = variance * variance / unsteadiness
	}
	if f != nil {
		variance += f.covariance(pairs, weights, compared)
	}
	result.centre, result.se = result.treated-result.control, math.Sqrt(max(variance, 0))
	return result
}

func (f *fit) covariance(pairs []pair, weights []float64, compared arms) float64 {
	sum := 0.0
	for _, l := range f.links {
		for i, arm := range compared {
			if l.arm == arm {
				spread := math.Sqrt(pairs[l.first].sides[i].Variance * pairs[l.second].sides[i].Variance)
				sum += 2 * weights[l.first] * weights[l.second] * l.correlation * spread
			}
		}
	}
	return sum
}

// Past this many degrees of freedom, Student's t is the normal distribution to six digits.
const normalFreedom = 1e7

// stretch is the factor by which an interval makes up for omitted variance.
func (e estimate) stretch() float64 {
	if e.se == 0 {
		return 1
	}
	return math.Sqrt(1 + e.omitted/(e.se*e.se))
}

// p is the two-sided p-value against no difference.
func (e estimate) p() float64 {
	if e.se == 0 {
		return 1
	}
	z := -math.Abs(e.centre/e.se) / e.stretch()
	if e.freedom > normalFreedom {
		return 2 * distuv.UnitNormal.CDF(z)
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: e.freedom}.CDF(z)
}

// widened turns a bound on a normal z into the one with the same tail for this estimate.
func (e estimate) widened(bound float64) float64 {
	if tail := distuv.UnitNormal.CDF(-bound); !e.empty && e.freedom <= normalFreedom && tail > 0 {
		bound = -distuv.StudentsT{Sigma: 1, Nu: e.freedom}.Quantile(tail)
	}
	return bound * e.stretch()
}

func (e estimate) interval(bound float64) Interval {
	reach := e.widened(bound)
	below, above := e.tolerated.SkewMargins(bound, e.skew, e.se*e.se)
	return Interval{e.treated - e.control, e.centre - (reach+below)*e.se, e.centre + (reach+above)*e.se}
}

func (e estimate) difference(level, bound float64) Difference {
	d := Difference{Level: level, Bound: bound}
	if e.empty {
		return d
	}
	interval := e.interval(bound)
	d.Treated, d.Control, d.Lift = &e.treated, &e.control, &interval.Estimate
	d.SE, d.Low, d.High = &e.se, &interval.Low, &interval.High
	d.Bound, d.SmallCount = e.widened(bound), e.small
	if e.control != 0 {
		d.RelativeLift = new(interval.Estimate / math.Abs(e.control))
	}
	if e.se > 0 {
		d.Z, d.P = new(e.centre/e.se), new(e.p())
	}
	return d
}
