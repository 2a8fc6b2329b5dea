package effect

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"seglift/cluster/policy"
)

// Dense is the candidate effect to which every feature adds a little: a ridge regression on their smooth shapes.
// It holds the principal components of those shapes, which do not depend on arms or outcomes, so that many fits can share it.
type Dense struct {
	columns    []denseColumn
	components mat.Dense
	variances  []float64
}

type denseColumn struct {
	axis int
	vector
}

// NewDense finds the components from a sample of customers, weighted by their information.
func NewDense(axes []*Axis, sample policy.Grid, information []float32) *Dense {
	d := &Dense{columns: denseColumns(axes, sample, information)}
	if len(d.columns) == 0 {
		return d
	}
	const blockRows = 256
	total, size := sum(information), len(d.columns)
	covariance := mat.NewDense(size, size, nil)
	var product mat.Dense
	for lo := 0; lo < len(information); lo += blockRows {
		weights := information[lo:min(lo+blockRows, len(information))]
		roots := make([]float64, len(weights))
		for i, weight := range weights {
			roots[i] = math.Sqrt(float64(weight) / total)
		}
		block := mat.NewDense(size, len(weights), nil)
		for j := range d.columns {
			column, cells := &d.columns[j], block.RawRowView(j)
			for i, root := range roots {
				cells[i] = root * column.vector[sample[column.axis][lo+i]]
			}
		}
		product.Mul(block, block.T())
		covariance.Add(covariance, &product)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(size, covariance.RawMatrix().Data), true) {
		return &Dense{}
	}
	eigen.VectorsTo(&d.components)
	d.variances = eigen.Values(nil)
	floats.AddConst(0.01, d.variances) // a direction in which the sample happens not to vary may vary in the rest
	return d
}

// denseColumns takes each axis's first smooth shape, then each one's second, and so on while there is room.
func denseColumns(axes []*Axis, sample policy.Grid, information []float32) (columns []denseColumn) {
	const (
		room          = 512
		numberShapes  = 2
		roomForCurves = 128
		curveScale    = 0.5 // effects more often rise or fall than bend
	)
	weights := make([]vector, len(axes))
	for axis := range axes {
		weights[axis] = histogram(sample[axis], information)
	}
	for round := range maxBins {
		for axis, a := range axes {
			lesser := a.Ordered() && round > 0
			if round >= len(a.smooth) || len(columns) >= room || lesser && (round >= numberShapes || len(columns) >= roomForCurves) {
				continue
			}
			s := shape{vector: a.smooth[round]}
			total, mean, squares := s.moments(&weights[axis])
			if s.singlesOut(&weights[axis]) < smallestGroup*total {
				continue
			}
			scale := math.Sqrt(total / squares)
			switch {
			case lesser:
				scale *= curveScale
			case !a.Ordered():
				scale /= math.Sqrt(float64(len(a.smooth))) // a category counts as one feature
			}
			column := denseColumn{axis: axis}
			for bin := range a.Bins() {
				column.vector[bin] = (s.vector[bin] - mean) * scale
			}
			columns = append(columns, column)
		}
	}
	return columns
}

// fit returns the posterior mean and the log of the Bayes factor against no effect. It averages over the effect's size, and
// over whether the effect follows the features evenly or mostly what they have in common, such as loyalty.
func (d *Dense) fit(grid policy.Grid, residuals []float32, information, unit float64) (policy.Surface, float64) {
	if len(d.columns) == 0 {
		return policy.Surface{}, 0
	}
	histograms, sums := make([]vector, len(grid)), mat.NewVecDense(len(d.columns), nil)
	for axis, bins := range grid {
		histograms[axis] = histogram(bins, residuals)
	}
	for j := range d.columns {
		sums.SetVec(j, d.columns[j].dot(&histograms[d.columns[j].axis]))
	}
	var rotated mat.VecDense
	rotated.MulVec(d.components.T(), sums)

	var logs []float64
	var estimates [][]float64
	for _, power := range []float64{1, 2} {
		shares := make([]float64, len(d.variances))
		for k, variance := range d.variances {
			shares[k] = math.Pow(variance, power)
		}
		floats.Scale(1/floats.Sum(shares), shares)
		for _, component := range liftSizes {
			log, estimate := math.Log(component.weight/2), make([]float64, len(shares))
			for k, share := range shares {
				signal, noise := share*component.size*component.size*unit*unit, information*d.variances[k]
				estimate[k] = signal / (1 + signal) * rotated.AtVec(k) / noise
				log += (estimate[k]*rotated.AtVec(k) - math.Log1p(signal)) / 2
			}
			logs, estimates = append(logs, log), append(estimates, estimate)
		}
	}
	logFactor, mean := floats.LogSumExp(logs), make([]float64, len(d.columns))
	for i, estimate := range estimates {
		floats.AddScaled(mean, math.Exp(logs[i]-logFactor), estimate)
	}
	sums.MulVec(&d.components, mat.NewVecDense(len(mean), mean))

	tables := make([]vector, len(grid))
	for j := range d.columns {
		tables[d.columns[j].axis].add(&d.columns[j].vector, sums.AtVec(j))
	}
	var surface policy.Surface
	for axis := range tables {
		surface.Terms = append(surface.Terms, tables[axis].term(axis))
	}
	return surface, logFactor
}
