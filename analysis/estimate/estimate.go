// Package estimate compares the arms of a test, in each segment and pooled. It decides nothing.
//
// [Summarize] reduces customers' outcomes to a small [Summary], which a file of counts or a simulation can also fill.
// That has a [Sample] for each look, which gives an [Estimate] of the difference between two arms in any [Measure].
package estimate

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/design"
)

// Estimate is a difference between two arms, in one segment or pooled over several.
type Estimate struct {
	Treated, Control, SE float64
	// Empty says that an arm has no customers, and Small that the small-count rule gave SE.
	Empty, Small, Adjusted bool

	// centre is the middle of the interval, which the small-count rule moves off the lift.
	centre, freedom float64
	// omitted is variance that SE is known to leave out, and skew the third moment that an offer cost brings.
	omitted, skew float64
	tolerated     design.Tolerances
}

// Lift is the first arm's mean less the second's.
func (e Estimate) Lift() float64 { return e.Treated - e.Control }

// single gives the estimate of one segment.
func (s *Sample) single(p Pair) Estimate {
	result := s.pool([]Pair{p}, []float64{1}, Arms{}, nil)
	result.centre, result.omitted = p.Sides[0].Value-p.Sides[1].Value, p.omitted
	return result
}

// pool weights the raw differences of all segments. Each brings the variance that it used itself,
// and the fit, if there is one, how those covary. Degrees of freedom are Satterthwaite's.
func (s *Sample) pool(pairs []Pair, weights []float64, compared Arms, f *fit) Estimate {
	result := Estimate{tolerated: s.protocol.Method.Tolerances()}
	var variance, rawVariance, unsteadiness float64
	for segment, p := range pairs {
		w := weights[segment]
		if w == 0 {
			continue
		}
		if p.Empty {
			return Estimate{Empty: true}
		}
		result.Treated += w * p.Sides[0].Raw.Value
		result.Control += w * p.Sides[1].Raw.Value
		result.omitted += w * w * p.omitted
		result.skew += w * w * w * p.skew
		result.Small = result.Small || p.Small
		result.Adjusted = result.Adjusted || p.Adjusted
		for _, side := range p.Sides {
			part := w * w * side.Variance
			variance, rawVariance = variance+part, rawVariance+w*w*side.Raw.Variance
			unsteadiness += part * part / side.freedom
		}
	}
	// In arms of a few dozen, the small-count rule's variance can be less than that of the raw means which are pooled.
	// The excess counts twice, since it is itself noisy and such a lift moves in coarse steps.
	result.omitted += 2 * max(rawVariance-result.tolerated.VarianceRatio*variance, 0)
	result.freedom = math.Inf(1)
	if unsteadiness > 0 {
		result.freedom = variance * variance / unsteadiness
	}
	if f != nil {
		variance += f.covariance(pairs, weights, compared)
	}
	result.centre, result.SE = result.Treated-result.Control, math.Sqrt(max(variance, 0))
	return result
}

func (f *fit) covariance(pairs []Pair, weights []float64, compared Arms) float64 {
	sum := 0.0
	for _, l := range f.links {
		for i, arm := range compared {
			if l.arm == arm {
				spread := math.Sqrt(pairs[l.first].Sides[i].Variance * pairs[l.second].Sides[i].Variance)
				sum += 2 * weights[l.first] * weights[l.second] * l.correlation * spread
			}
		}
	}
	return sum
}

// Past this many degrees of freedom, Student's t is the normal distribution to six digits.
const normalFreedom = 1e7

// stretch is the factor by which an interval makes up for omitted variance.
func (e Estimate) stretch() float64 {
	if e.SE == 0 {
		return 1
	}
	return math.Sqrt(1 + e.omitted/(e.SE*e.SE))
}

// P is the two-sided p-value against no difference.
func (e Estimate) P() float64 {
	if e.SE == 0 {
		return 1
	}
	z := -math.Abs(e.Z()) / e.stretch()
	if e.freedom > normalFreedom {
		return 2 * distuv.UnitNormal.CDF(z)
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: e.freedom}.CDF(z)
}

// Widened turns a bound on a normal z into the one with the same tail for this estimate.
func (e Estimate) Widened(bound float64) float64 {
	if tail := distuv.UnitNormal.CDF(-bound); !e.Empty && e.freedom <= normalFreedom && tail > 0 {
		bound = -distuv.StudentsT{Sigma: 1, Nu: e.freedom}.Quantile(tail)
	}
	return bound * e.stretch()
}

// Z is the distance from no difference, in standard errors.
func (e Estimate) Z() float64 { return e.centre / e.SE }

// Range returns the ends of the interval whose half-width, for a normal estimate, is bound standard errors.
func (e Estimate) Range(bound float64) (low, high float64) {
	reach := e.Widened(bound)
	below, above := e.tolerated.SkewMargins(bound, e.skew, e.SE*e.SE)
	return e.centre - (reach+below)*e.SE, e.centre + (reach+above)*e.SE
}
