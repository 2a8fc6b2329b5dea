package quality

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"seglift/cluster/feature"
	"seglift/cluster/space"
)

// Null draws structureless customers: each feature keeps its spread, skew and steps, and each pair
// of features its correlation, but there are no groups. It is a Gaussian copula over the features'
// own distributions with their valleys filled in.
type Null struct {
	like     *space.Matrix
	margins  []margin
	loadings *mat.Dense // turns independent normal draws into correlated ones
}

// NewNull returns the structureless counterpart of x, whose features lie in the given spans.
func NewNull(x *space.Matrix, spans []feature.Span) *Null {
	scores := scoreFeatures(x, spans)
	n := &Null{like: x, margins: make([]margin, len(spans))}
	random := rand.New(rand.NewPCG(1, 1))
	observed := mat.NewDense(x.Len(), len(spans), nil)
	for j, span := range spans {
		n.margins[j] = newMargin(span, scores[j], random)
		observed.SetCol(j, scores[j])
	}

	// Skewed and stepped margins weaken the correlation of the normal draws behind them,
	// so that is raised until the outcome matches (Ruscio and Kaczetow, 2008).
	const rounds, trialRows = 4, 4000
	target := correlations(observed)
	latent := mat.DenseCopyOf(target)
	for range rounds {
		n.loadings = squareRoot(latent)
		trial := n.normals(trialRows, random)
		trial.Apply(func(_, j int, z float64) float64 { value, _ := n.margins[j].at(z); return value }, trial)
		achieved := correlations(trial)
		latent.Apply(func(i, j int, r float64) float64 { return min(max(r+target.At(i, j)-achieved.At(i, j), -1), 1) }, latent)
	}
	n.loadings = squareRoot(latent)
	return n
}

// Draw returns so many structureless customers.
func (n *Null) Draw(rows int, seed uint64) *space.Matrix {
	normals := n.normals(rows, rand.New(rand.NewPCG(seed, 2)))
	x := space.New(n.like.Space, rows)
	for i := range rows {
		for j, z := range normals.RawRowView(i) {
			m := &n.margins[j]
			value, donor := m.at(z)
			if !m.Categorical {
				x.Set(i, m.First, float32(value))
				continue
			}
			for column := m.First; column < m.First+m.Width; column++ {
				x.Set(i, column, n.like.At(donor, column))
			}
		}
	}
	return x
}

// normals returns correlated standard normal draws.
func (n *Null) normals(rows int, random *rand.Rand) *mat.Dense {
	independent := make([]float64, rows*len(n.margins))
	for i := range independent {
		independent[i] = random.NormFloat64()
	}
	var correlated mat.Dense
	correlated.Mul(mat.NewDense(rows, len(n.margins), independent), n.loadings.T())
	return &correlated
}

// correlations returns the columns' correlation matrix, in which a constant column is correlated with none.
func correlations(columns *mat.Dense) *mat.Dense {
	var symmetric mat.SymDense
	stat.CorrelationMatrix(&symmetric, columns, nil)
	r := mat.DenseCopyOf(&symmetric)
	r.Apply(func(_, _ int, value float64) float64 {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return 0
		}
		return value
	}, r)
	return r
}

// squareRoot returns L such that L Lᵀ is a true correlation matrix close to r.
func squareRoot(r *mat.Dense) *mat.Dense {
	size, _ := r.Dims()
	var eigen mat.EigenSym
	var root mat.Dense
	eigen.Factorize(mat.NewSymDense(size, r.RawMatrix().Data), true) // cannot fail: the entries lie in [-1, 1]
	eigen.VectorsTo(&root)
	values := eigen.Values(nil)
	root.Apply(func(_, j int, v float64) float64 { return v * math.Sqrt(max(values[j], 1e-12)) }, &root)
	for i := range size {
		floats.Scale(1/floats.Norm(root.RawRowView(i), 2), root.RawRowView(i))
	}
	return &root
}

// scoreFeatures gives every feature one number for each row. A category's levels have no order of their
// own, so each is scored by where it lies along the table's main axis, found by reciprocal averaging.
func scoreFeatures(x *space.Matrix, spans []feature.Span) [][]float64 {
	scores, levels := make([][]float64, len(spans)), make([][]int32, len(spans))
	for j, span := range spans {
		scores[j] = make([]float64, x.Len())
		if span.Categorical {
			levels[j] = levelsOf(x, span)
		}
		for i := range scores[j] {
			scores[j][i] = float64(x.At(i, span.First))
			if span.Categorical {
				scores[j][i] = float64(levels[j][i])
			}
		}
	}
	if !slices.ContainsFunc(spans, func(s feature.Span) bool { return s.Categorical }) {
		return scores
	}
	axis, random := make([]float64, x.Len()), rand.New(rand.NewPCG(1, 3))
	for i := range axis {
		axis[i] = random.NormFloat64()
	}
	for range 20 {
		floats.AddConst(-stat.Mean(axis, nil), axis)
		floats.Scale(1/max(floats.Norm(axis, 2), math.SmallestNonzeroFloat32), axis)
		next := make([]float64, len(axis))
		for j := range spans {
			if levels[j] != nil {
				means, _ := meansBy(levels[j], axis, int(slices.Max(levels[j]))+1)
				for i, level := range levels[j] {
					scores[j][i] = means[level]
				}
				floats.Add(next, scores[j])
			} else if _, slope := stat.LinearRegression(scores[j], axis, nil, false); !math.IsNaN(slope) && !math.IsInf(slope, 0) {
				floats.AddScaled(next, slope, scores[j])
			}
		}
		axis = next
	}
	return scores
}

// levelsOf reads a category's levels back from its code or its one-hot columns.
func levelsOf(x *space.Matrix, span feature.Span) []int32 {
	levels := make([]int32, x.Len())
	for i := range levels {
		if span.First >= x.Numbers {
			levels[i] = int32(x.At(i, span.First)) + 1
			continue
		}
		for level := range span.Width {
			if x.At(i, span.First+level) != 0 {
				levels[i] = int32(level) + 1
			}
		}
	}
	return levels
}

// margin is one feature's distribution.
type margin struct {
	feature.Span
	sorted []float64
	donors []int // for a category, a row that has each sorted score
}

// at returns the value at the same quantile as the standard normal z, and for a category a row that has it.
func (m *margin) at(z float64) (value float64, donor int) {
	position := min(distuv.UnitNormal.CDF(z), 1-1e-12) * float64(len(m.sorted))
	if m.Categorical {
		return m.sorted[int(position)], m.donors[int(position)]
	}
	return m.sorted[int(position)], 0
}

func newMargin(span feature.Span, scores []float64, random *rand.Rand) margin {
	m := margin{Span: span, sorted: slices.Clone(scores)}
	if span.Categorical {
		m.donors = make([]int, len(scores))
		floats.ArgsortStable(m.sorted, m.donors)
		return m
	}
	slices.Sort(m.sorted)
	m.sorted = fillValleys(m.sorted, random)
	return m
}
