package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"seglift/cluster/internal/kernel"
	"seglift/cluster/space"
)

// density is a component in the form that rows are scored by. With the covariance as LLᵀ, the
// logarithm of weight × density is offset - |L⁻¹(x - mean)|²/2.
type density struct {
	mean   []float64
	whiten [][]float64 // the rows of L⁻¹, each up to the diagonal
	offset float64
}

func prepare(components []Component, s space.Space) ([]density, error) {
	if len(components) == 0 || s.Numbers < 1 || len(s.Mismatch) > 0 {
		return nil, space.Damaged("it has no segments, or its features are not numbers")
	}
	densities := make([]density, len(components))
	for c, component := range components {
		var ok bool
		densities[c], ok = newDensity(component, s.Numbers)
		if !ok {
			return nil, space.Damaged("segment %d is not a Gaussian over the features", c+1)
		}
	}
	return densities, nil
}

func newDensity(c Component, columns int) (d density, ok bool) {
	covariance := slices.Concat(c.Covariance...)
	if c.Weight <= 0 || len(c.Mean) != columns || len(covariance) != columns*columns {
		return d, false
	}
	// LAPACK is called directly, since gonum's matrices spend most of their time estimating condition numbers.
	lower, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Lower, N: columns, Stride: columns, Data: covariance})
	if !ok || !lapack64.Trtri(lower) {
		return d, false
	}
	d = density{mean: c.Mean, offset: math.Log(c.Weight) - float64(columns)*math.Log(2*math.Pi)/2}
	for j := range columns {
		row := lower.Data[j*columns:][:j+1]
		d.whiten, d.offset = append(d.whiten, row), d.offset+math.Log(row[j])
	}
	return d, true
}

// batchRows keeps a batch's columns in the first-level cache.
const batchRows = kernel.ColumnRows

// blockRows cuts x into pieces that depend only on its size, and are few enough to each have their own sums.
func blockRows(x *space.Matrix) int {
	return batchRows * max(32, x.Len()/batchRows/32)
}

// batch is a run of rows and how well each component fits them. It is in float64, column by column:
// covariances of one-hot or related columns are nearly singular, and float32 would lose them.
type batch struct {
	first, rows int
	columns     []kernel.Column
	labels      [batchRows]int32
	shares      []kernel.Column // by component: log(weight × density), or probabilities after normalize
	likelihoods kernel.Column   // in logarithms: the likeliest component's, or the mixture's after normalize

	centred []kernel.Column
}

// eachBatch scores the rows from lo to hi, and hands each batch to use.
func eachBatch(x *space.Matrix, lo, hi int, densities []density, use func(*batch)) {
	b := &batch{columns: make([]kernel.Column, x.Numbers), centred: make([]kernel.Column, x.Numbers),
		shares: make([]kernel.Column, len(densities))}
	var narrow [batchRows]float32
	for b.first = lo; b.first < hi; b.first += batchRows {
		b.rows = min(batchRows, hi-b.first)
		for j := range b.columns {
			x.Column(j, b.first, narrow[:b.rows])
			for r, value := range narrow[:b.rows] {
				b.columns[j][r] = float64(value)
			}
		}
		b.score(densities)
		use(b)
	}
}

var ones = slices.Repeat([]float64{1}, batchRows)

func (b *batch) centre(mean []float64) {
	for j := range b.columns {
		floats.AddScaledTo(b.centred[j][:], b.columns[j][:], -mean[j], ones)
	}
}

func (b *batch) score(densities []density) {
	for c, d := range densities {
		b.centre(d.mean)
		logs := &b.shares[c]
		clear(logs[:])
		for _, factors := range d.whiten {
			kernel.AddSquaredBlend(logs, b.centred, factors)
		}
		for r, squared := range logs[:b.rows] {
			logs[r] = d.offset - squared/2
			if c == 0 || logs[r] > b.likelihoods[r] {
				b.likelihoods[r], b.labels[r] = logs[r], int32(c)
			}
		}
	}
}

// normalize turns the shares into probabilities, and the likelihoods into the whole mixture's.
func (b *batch) normalize() {
	const negligible = -40 // in logarithms: lost in rounding beside the likeliest component's 1
	for r := range b.rows {
		total := 0.0
		for c := range b.shares {
			share := 0.0
			if relative := b.shares[c][r] - b.likelihoods[r]; relative > negligible {
				share = math.Exp(relative)
			}
			b.shares[c][r], total = share, total+share
		}
		for c := range b.shares {
			b.shares[c][r] /= total
		}
		b.likelihoods[r] += math.Log(total)
	}
}
