package covariate

import "gonum.org/v1/gonum/floats"

// Removed returns how much of the outcome's sum of squares, about its arms' means, the covariates account for.
// It allows for what any slopes would fit by chance, as the adjusted R² does.
func (m *Model) Removed(squares float64) float64 {
	whole := float64(len(m.sample.Rows) - len(m.arms))
	free := whole
	for j, row := range m.factor {
		if row[j] != 0 {
			free--
		}
	}
	return squares - (squares-floats.Dot(m.slopes, m.slopes))*whole/free
}
