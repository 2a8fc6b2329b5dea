package covariate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Sample is the customers of one regression.
type Sample struct {
	Rows []int32
	// Arms bounds the numbers that Arm returns.
	Arms    int
	Arm     func(row int32) int
	Outcome func(row int32) float64
}

// Model is least squares of an outcome on the arm and the covariates, with one slope for all arms.
// A slope for each arm would let a few huge buyers carry their own arm's prediction further than its error admits.
//
// It works in an orthonormal basis of the terms, about their means within each arm, where the slopes are plain sums.
// A model is not safe for concurrent use.
type Model struct {
	sample Sample
	terms  []term
	arms   []arm
	// factor is the Cholesky factor of the terms' sums of products. A term that adds nothing has a diagonal of 0.
	factor [][]float64
	slopes []float64

	// These are the memory of one household after another.
	points, residuals, step, score []float64
}

type arm struct {
	customers, meanOutcome float64
	means                  []float64
	// offset is how far those means are from all customers', in the basis.
	offset []float64
}

// Limits of a regression. Covariates are taken in their order until one is reached.
const (
	mostTerms        = 64
	customersPerTerm = 20
)

// Fit returns nil if no covariate varies enough among the sample's customers.
func Fit(covariates []Column, s Sample) *Model {
	m := &Model{sample: s, arms: make([]arm, s.Arms)}
	for _, c := range covariates {
		m.terms = append(m.terms, termsOf(c, s.Rows)...)
	}
	m.terms = m.terms[:min(len(m.terms), mostTerms, len(s.Rows)/customersPerTerm)]
	overall := m.findMeans()
	products, withOutcome := m.sumProducts()
	if !m.factorize(products, overall) {
		return nil
	}
	m.slopes, m.score = m.toBasis(withOutcome), make([]float64, len(m.terms))
	for i := range m.arms {
		a := &m.arms[i]
		a.offset = m.toBasis(floats.SubTo(make([]float64, len(overall)), a.means, overall))
	}
	return m
}

// findMeans sets each arm's, and returns the terms' means over all arms.
func (m *Model) findMeans() []float64 {
	overall := make([]float64, len(m.terms))
	for i := range m.arms {
		m.arms[i].means = make([]float64, len(m.terms))
	}
	for _, row := range m.sample.Rows {
		a := &m.arms[m.sample.Arm(row)]
		a.customers++
		a.meanOutcome += m.sample.Outcome(row)
		for j := range m.terms {
			a.means[j] += m.terms[j].at(row)
		}
	}
	for i := range m.arms {
		a := &m.arms[i]
		floats.AddScaled(overall, 1/float64(max(len(m.sample.Rows), 1)), a.means)
		a.meanOutcome /= max(a.customers, 1)
		floats.Scale(1/max(a.customers, 1), a.means)
	}
	return overall
}

// centre fills x with a customer's terms less their arm's means, and returns the same of the outcome.
func (m *Model) centre(x []float64, row int32) float64 {
	a := &m.arms[m.sample.Arm(row)]
	for j := range m.terms {
		x[j] = m.terms[j].at(row) - a.means[j]
	}
	return m.sample.Outcome(row) - a.meanOutcome
}

// sumProducts returns the lower triangle of the centred terms' products, and their products with the outcome.
func (m *Model) sumProducts() (products [][]float64, withOutcome []float64) {
	for j := range m.terms {
		products = append(products, make([]float64, j+1))
	}
	x, withOutcome := make([]float64, len(m.terms)), make([]float64, len(m.terms))
	for _, row := range m.sample.Rows {
		floats.AddScaled(withOutcome, m.centre(x, row), x)
		for j, sums := range products {
			floats.AddScaled(sums, x[j], x[:j+1])
		}
	}
	return products, withOutcome
}

// factorize overwrites products, and reports whether any term is left.
func (m *Model) factorize(products [][]float64, means []float64) (anyLeft bool) {
	// What rounding leaves of a term that the others explain, and of one that is constant.
	const explained, constant = 1e-9, 1e-20
	for j, row := range products {
		whole := row[j]
		m.factor = products[:j]
		m.toBasis(row[:j])
		own := whole - floats.Dot(row[:j], row[:j])
		row[j] = 0
		if own > explained*whole+constant*means[j]*means[j]*float64(len(m.sample.Rows)) {
			row[j], anyLeft = math.Sqrt(own), true
		}
	}
	m.factor = products
	return anyLeft
}

// toBasis transforms centred terms in place, by forward substitution, and returns them.
func (m *Model) toBasis(x []float64) []float64 {
	for j, row := range m.factor {
		if row[j] == 0 {
			x[j] = 0
		} else {
			x[j] = (x[j] - floats.Dot(row[:j], x[:j])) / row[j]
		}
	}
	return x
}

// Mean returns what an arm's mean outcome would have been, had its covariates been those of all the customers.
func (m *Model) Mean(arm int) float64 {
	return m.arms[arm].meanOutcome - floats.Dot(m.arms[arm].offset, m.slopes)
}

// Influence fills onMeans with one household's part of the error of each arm's [Model.Mean]. The squares of the differences
// between two arms' parts sum to the variance of their contrast: CR2 (Bell and McCaffrey, 2002), which for households of one is HC2.
// It returns how far the household's covariates move every mean alike. The members must share an arm.
func (m *Model) Influence(members []int32, onMeans []float64) (pull float64) {
	own, width := m.sample.Arm(members[0]), len(m.terms)
	m.points = slices.Grow(m.points[:0], len(members)*width)[:len(members)*width]
	m.residuals = m.residuals[:0]
	for i, row := range members {
		outcome := m.centre(m.point(i), row)
		explained := floats.Dot(m.toBasis(m.point(i)), m.slopes)
		m.residuals = append(m.residuals, outcome-explained)
		pull += explained + floats.Dot(m.arms[own].offset, m.slopes)
	}
	m.undoLeverage(m.arms[own].customers)

	m.sumPoints(m.residuals)
	for i := range m.arms {
		onMeans[i] = -floats.Dot(m.arms[i].offset, m.score)
	}
	onMeans[own] += floats.Sum(m.residuals) / m.arms[own].customers
	return pull / float64(len(m.sample.Rows))
}

// point returns the terms, in the basis, of the present household's ith member.
func (m *Model) point(i int) []float64 { return m.points[i*len(m.terms) : (i+1)*len(m.terms)] }

// sumPoints sets score to the weighted sum of the members' points.
func (m *Model) sumPoints(weights []float64) {
	clear(m.score)
	for i, weight := range weights {
		floats.AddScaled(m.score, weight, m.point(i))
	}
}

// undoLeverage multiplies a household's residuals by (I - H)^(-1/2), where H is its block of the hat matrix.
func (m *Model) undoLeverage(inArm float64) {
	if len(m.residuals) == 1 {
		const least = 1e-12 // a customer whom the fit passes through has no residual to enlarge
		m.residuals[0] /= math.Sqrt(max(1-1/inArm-floats.Dot(m.points, m.points), least))
		return
	}
	// Leverages are far below 1, so the binomial series needs only a few steps.
	const mostSteps, precision = 500, 1e-24
	m.step = append(m.step[:0], m.residuals...)
	for k := 0.0; k < mostSteps && floats.Dot(m.step, m.step) > precision*floats.Dot(m.residuals, m.residuals); k++ {
		m.sumPoints(m.step)
		level := floats.Sum(m.step) / inArm
		for i := range m.step {
			m.step[i] = (level + floats.Dot(m.point(i), m.score)) * (2*k + 1) / (2*k + 2)
		}
		floats.Add(m.residuals, m.step)
	}
}
