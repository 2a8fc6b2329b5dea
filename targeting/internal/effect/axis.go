package effect

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"seglift/cluster/policy"
	"seglift/cluster/quality"
)

const maxBins = policy.MaxBins

// vector holds a number for each bin.
type vector [maxBins]float64

func (v *vector) dot(other *vector) (sum float64) {
	for bin, x := range v {
		sum += x * other[bin]
	}
	return sum
}

func (v *vector) add(other *vector, factor float64) {
	for bin, x := range other {
		v[bin] += factor * x
	}
}

// moments returns the sum of the weights, and v's mean and summed squared deviations under them.
func (v *vector) moments(weights *vector) (total, mean, squares float64) {
	for bin, weight := range weights {
		total, mean, squares = total+weight, mean+weight*v[bin], squares+weight*v[bin]*v[bin]
	}
	return total, mean / total, squares - mean*mean/total
}

func (v *vector) term(axis int) policy.Term {
	term := policy.Term{Axes: []int{axis}, Values: make([]float32, maxBins)}
	for bin, x := range v {
		term.Values[bin] = float32(x)
	}
	return term
}

// histogram adds up values by bin.
func histogram(bins []uint8, values []float32) (sums vector) {
	values = values[:len(bins)]
	for i, bin := range bins {
		sums[bin%maxBins] += float64(values[i])
	}
	return sums
}

// Axis is a feature's bins, with the shapes that an effect may take along them.
type Axis struct {
	*policy.Axis
	// Trend rises evenly with the normal quantile of a bin's rank. It is 0 for blanks and categories.
	Trend vector

	shapes []shape
	smooth []vector // a few shapes that add up to any gentle one, the most telling first
}

// shape is one way in which an effect may depend on a feature.
type shape struct {
	vector
	prior float64
}

// NewAxis works out the shapes from a sample of the feature's values.
func NewAxis(bins *policy.Axis, sample []float64) *Axis {
	a := &Axis{Axis: bins}
	cut := make([]uint8, len(sample))
	bins.Cut(sample, cut)
	var shares, sums vector
	for i, bin := range cut {
		shares[bin] += 1 / float64(len(sample))
		if !math.IsNaN(sample[i]) {
			sums[bin] += sample[i] / float64(len(sample))
		}
	}
	if a.Ordered() {
		a.shapeNumber(shares, sums)
	} else {
		a.shapeCategory()
	}
	return a
}

func (a *Axis) shapeCategory() {
	var singles, twos []vector
	for level := range a.Bins() {
		singles = append(singles, run(level, level+1))
		for other := range level {
			two := run(level, level+1)
			two[other] = 1
			twos = append(twos, two)
		}
	}
	a.offer(0.7, singles...)
	a.offer(0.3, twos...)
	a.smooth = singles
	if len(singles) == 2 {
		a.smooth = singles[:1]
	}
}

func (a *Axis) shapeNumber(shares, sums vector) {
	first, end := a.First(), a.Bins()
	if a.Blank {
		shares[0], sums[0] = 0, 0
	}
	all := run(first, end)
	filled := shares.dot(&all)
	var rank, linear, curve, twist vector
	below := 0.0
	for bin := first; bin < end; bin++ {
		if shares[bin] == 0 {
			continue
		}
		middle := (below + shares[bin]/2) / filled
		below += shares[bin]
		z := distuv.UnitNormal.Quantile(middle)
		a.Trend[bin], rank[bin], linear[bin] = z, middle-0.5, sums[bin]/shares[bin]-sums.dot(&all)/filled
		curve[bin], twist[bin] = math.Cos(2*math.Pi*middle), math.Cos(3*math.Pi*middle)
	}

	floats.Scale(quality.OrZero(1/floats.Norm(linear[:], math.Inf(1))), linear[:]) // whatever the feature's units

	var steps, bends []vector
	for from := 1; from < end; from++ {
		steps = append(steps, run(from, end))
	}
	for from := first + 2; from < end-1; from += 2 {
		var rising, falling vector
		for bin := first; bin < end; bin++ {
			rising[bin], falling[bin] = max(a.Trend[bin]-a.Trend[from], 0), min(a.Trend[bin]-a.Trend[from], 0)
		}
		bends = append(bends, rising, falling)
	}
	var windows []vector
	for from, stride := first+1, 1+end/12; from < end; from += stride {
		for to := from + stride; to < end; to += stride {
			windows = append(windows, run(from, to))
		}
	}
	a.offer(0.4, a.Trend, rank, linear)
	a.offer(0.4, steps...)
	a.offer(0.08, bends...)
	a.offer(0.08, windows...)

	a.smooth = []vector{a.Trend}
	if a.Blank {
		a.smooth = append(a.smooth, run(0, 1))
	}
	if end-first > 3 {
		a.offer(0.04, curve)
		a.smooth = append(a.smooth, curve, twist, run(first, first+1), run(end-1, end))
	}
}

// offer shares a prior weight evenly among some shapes.
func (a *Axis) offer(prior float64, shapes ...vector) {
	for _, v := range shapes {
		a.shapes = append(a.shapes, shape{v, prior / float64(len(shapes))})
	}
}

// run is 1 in the bins from one up to another, and 0 elsewhere.
func run(from, to int) (v vector) {
	for bin := from; bin < to; bin++ {
		v[bin] = 1
	}
	return v
}
