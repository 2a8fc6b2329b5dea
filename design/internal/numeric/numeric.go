// Package numeric has the arithmetic of distributions that the decision rule and the forecast share.
package numeric

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Solve bisects for the least x in [lo, hi] at which reached holds.
func Solve(lo, hi, tolerance float64, reached func(x float64) bool) float64 {
	for range int(math.Ceil(math.Log2((hi - lo) / tolerance))) {
		if mid := (lo + hi) / 2; reached(mid) {
			hi = mid
		} else {
			lo = mid
		}
	}
	return hi
}

// UpperTail is 1 - Φ(z), written so that it does not round to zero far out.
func UpperTail(z float64) float64 { return distuv.UnitNormal.CDF(-z) }

// UpperQuantile is the inverse of [UpperTail].
func UpperQuantile(tail float64) float64 { return -distuv.UnitNormal.Quantile(tail) }

// Skewness keeps within ±1, which is that of an estimate that rests on one customer.
func Skewness(thirdMoment, variance float64) float64 {
	if variance <= 0 {
		return 0
	}
	return min(max(thirdMoment/(variance*math.Sqrt(variance)), -1), 1)
}

// SkewShift is how far skewness moves the upper quantile z of a studentized mean: the first term of its
// Cornish-Fisher expansion (Hall, 1992).
func SkewShift(z, skewness float64) float64 { return -skewness * (2*z*z + 1) / 6 }

// Sum adds up some values.
func Sum[T int | float64](values []T) (total T) {
	for _, value := range values {
		total += value
	}
	return total
}
