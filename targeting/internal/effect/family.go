package effect

import (
	"math"

	"seglift/cluster/policy"
)

// family is the candidate effects that one histogram decides: those along one axis, or across two.
type family struct {
	shapes
	prior     []float32
	precision []float32 // 1 over the standard deviation that a candidate's sum has by chance
	z         []float32
}

// shapes are a family's candidates.
type shapes interface {
	// sums stores, for each candidate, the sum of its value times the residual over the customers.
	sums(residuals []float32, into []float32)
	// combine adds up the candidates, each times its coefficient.
	combine(coefficients []float32) policy.Term
}

// admit adds a candidate whose squared deviations, weighted by the customers' information, have the given sum.
func (f *family) admit(prior, squares, information float64) {
	precision := 0.0
	if prior > 0 && squares > 1e-9*information {
		precision = 1 / math.Sqrt(squares)
	} else {
		prior = 0
	}
	f.prior, f.precision, f.z = append(f.prior, float32(prior)), append(f.precision, float32(precision)), append(f.z, 0)
}

// rescale makes the candidates' priors add up to a weight.
func (f *family) rescale(weight float64) {
	var total float64
	for _, prior := range f.prior {
		total += float64(prior)
	}
	for i := 0; i < len(f.prior) && total > 0; i++ {
		f.prior[i] *= float32(weight / total)
	}
}

// score updates the candidates' z-scores, and returns the largest in size.
func (f *family) score(residuals []float32) (largest float32) {
	f.sums(residuals, f.z)
	for i, precision := range f.precision {
		f.z[i] *= precision
		if size := abs(f.z[i]); size > largest {
			largest = size
		}
	}
	return largest
}

// weight returns the sum of the candidates' priors times their Bayes factors.
func (f *family) weight(w *weighing) (total float64) {
	for i, z := range f.z {
		total += float64(f.prior[i] * w.factor[w.index(z)])
	}
	return total
}

// mean returns the family's part of the posterior mean, when a weight of 1 has the given probability.
func (f *family) mean(w *weighing, probability float64) policy.Term {
	coefficients := make([]float32, len(f.z))
	for i, z := range f.z {
		at := w.index(z)
		coefficients[i] = float32(probability*float64(f.prior[i]*w.factor[at])) * w.kept[at] * z * f.precision[i]
	}
	return f.combine(coefficients)
}

// smallestGroup is the least share of the information that a candidate may single out. A normal
// approximation would take a few lucky conversions in a smaller group for strong evidence.
const smallestGroup = 0.01

// along is the shapes of one axis.
type along struct {
	axis   int
	bins   []uint8
	shapes []shape
}

func newAlong(axis int, a *Axis, d *Data) *family {
	f := &family{shapes: &along{axis, d.Grid[axis], a.shapes}}
	information := histogram(d.Grid[axis], d.Information)
	for i := range a.shapes {
		s := &a.shapes[i]
		total, _, squares := s.moments(&information)
		prior := s.prior
		if s.singlesOut(&information) < smallestGroup*total {
			prior = 0
		}
		f.admit(prior, squares, total)
	}
	return f
}

// singlesOut returns the weight of the bins that differ from the shape's value in the heaviest one.
func (s *shape) singlesOut(weights *vector) (weight float64) {
	heaviest := 0
	for bin := range weights {
		if weights[bin] > weights[heaviest] {
			heaviest = bin
		}
	}
	for bin, x := range s.vector {
		if x != s.vector[heaviest] {
			weight += weights[bin]
		}
	}
	return weight
}

func (a *along) sums(residuals, into []float32) {
	sums := histogram(a.bins, residuals)
	for i := range a.shapes {
		into[i] = float32(a.shapes[i].dot(&sums))
	}
}

func (a *along) combine(coefficients []float32) policy.Term {
	var sum vector
	for i, coefficient := range coefficients {
		sum.add(&a.shapes[i].vector, float64(coefficient))
	}
	return sum.term(a.axis)
}
