package effect

import (
	"math"
	"slices"

	"seglift/cluster/policy"
)

// FitBaseline returns the log of the expected outcome as a sum of one smooth term for each feature. Outcomes are not
// negative, and some are positive. It is a Poisson regression by coordinate descent, in which each coefficient takes its
// posterior mean under a prior that expects few features to matter (Kim, Wang, Carbonetto and Stephens, 2024).
func FitBaseline(axes []*Axis, grid policy.Grid, outcomes []float32) policy.Surface {
	const sweeps, expectedFeatures = 4, 5
	var sum, squares float64
	for _, y := range outcomes {
		sum, squares = sum+float64(y), squares+float64(y)*float64(y)
	}
	included := min(0.5, expectedFeatures/float64(len(axes)))
	sizes := prior{{0, 1 - included}, {0.03, 0.3 * included}, {0.1, 0.3 * included}, {0.3, 0.3 * included}, {1, 0.1 * included}}

	mean := sum / float64(len(outcomes))
	expected, terms := slices.Repeat([]float32{float32(mean)}, len(outcomes)), make([]baselineTerm, len(axes))
	for axis, a := range axes {
		terms[axis] = baselineTerm{Axis: a, observed: histogram(grid[axis], outcomes), coefficients: make([]float64, len(a.smooth))}
	}
	for range sweeps {
		for axis, bins := range grid {
			factors := terms[axis].refit(histogram(bins, expected), sizes, squares/sum)
			for i, bin := range bins {
				expected[i] *= factors[bin%maxBins]
			}
		}
	}
	surface := policy.Surface{Constant: math.Log(mean)}
	for axis := range terms {
		surface.Terms = append(surface.Terms, terms[axis].log.term(axis))
	}
	return surface
}

// baselineTerm is one feature's part of a baseline.
type baselineTerm struct {
	*Axis
	observed     vector
	coefficients []float64 // of the axis's smooth shapes
	log          vector
}

// refit takes the outcomes that are now expected in each bin, and returns the factors by which they change.
// An outcome's variance is its mean times the dispersion.
func (t *baselineTerm) refit(expected vector, sizes prior, dispersion float64) (factors [maxBins]float32) {
	const longestStep = 2 // Newton's method overshoots on a small bin with many conversions
	var change vector
	for i := range t.smooth {
		shape := &t.smooth[i]
		total, mean, squares := shape.moments(&expected)
		if squares < 1e-9*total {
			continue
		}
		z := (shape.dot(&t.observed) - shape.dot(&expected) + squares*t.coefficients[i]) / math.Sqrt(squares*dispersion)
		_, kept := sizes.weigh(z, math.Sqrt(total/dispersion))
		reach := max(slices.Max(shape[:])-mean, mean-slices.Min(shape[:]))
		step := kept*z*math.Sqrt(dispersion/squares) - t.coefficients[i]
		step = min(max(step, -longestStep/reach), longestStep/reach)
		t.coefficients[i] += step

		after := 0.0
		for bin := range t.Bins() {
			expected[bin] *= math.Exp(step * shape[bin])
			after += expected[bin]
		}
		for bin := range t.Bins() { // the total stays what was observed
			expected[bin] *= total / after
			change[bin] += step*shape[bin] + math.Log(total/after)
		}
	}
	t.log.add(&change, 1)
	for bin, log := range change {
		factors[bin] = float32(math.Exp(log))
	}
	return factors
}
