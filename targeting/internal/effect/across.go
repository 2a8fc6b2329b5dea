package effect

import (
	"math"

	"seglift/cluster/policy"
)

// across is the shapes of two axes: the four corners that a cut of each makes, and last the product of their trends.
// A cut parts an ordered axis after a bin, and a category into one level and the rest.
type across struct {
	axes          [2]int
	first, second *Axis
	grid          policy.Grid
}

// plane holds a number for each pair of bins.
type plane [maxBins]vector

func newAcross(first, second int, axes []*Axis, d *Data) *family {
	const productPrior = 0.15
	a := &across{[2]int{first, second}, axes[first], axes[second], d.Grid}
	size := 4*a.first.cuts()*a.second.cuts() + 1
	f := &family{shapes: a, prior: make([]float32, 0, size), precision: make([]float32, 0, size), z: make([]float32, 0, size)}
	information := a.histogram(d.Information)
	var total, sum, squares float64
	for i := range information {
		for j, weight := range information[i] {
			product := a.first.Trend[i] * a.second.Trend[j]
			total, sum, squares = total+weight, sum+weight*product, squares+weight*product*product
		}
	}
	corners := make([]float32, size-1)
	a.corners(information, corners)
	for _, corner := range corners {
		share, prior := float64(corner)/total, 0.0
		if min(share, 1-share) > smallestGroup {
			prior = math.Sqrt(share * (1 - share)) // most corners are slivers, and few real groups are
		}
		f.admit(prior, total*share*(1-share), total)
	}
	f.rescale(1 - productPrior)
	f.admit(productPrior, squares-sum*sum/total, total)
	return f
}

func (a *Axis) cuts() int {
	if a.Ordered() {
		return a.Bins() - 1
	}
	return a.Bins()
}

func (a *across) histogram(values []float32) *plane {
	sums := new(plane)
	first, second := a.grid[a.axes[0]][:len(values)], a.grid[a.axes[1]][:len(values)]
	for i, value := range values {
		sums[first[i]%maxBins][second[i]%maxBins] += float64(value)
	}
	return sums
}

// corners stores the histogram's sum in each corner. It overwrites the histogram.
func (a *across) corners(sums *plane, into []float32) {
	var columns vector
	var total float64
	rows := make([]float64, maxBins)
	for i := range a.first.Bins() {
		for j := range a.second.Bins() {
			rows[i] += sums[i][j]
			if a.second.Ordered() {
				sums[i][j] = rows[i]
			}
		}
		columns.add(&sums[i], 1)
		total += rows[i]
		if a.first.Ordered() && i > 0 {
			sums[i].add(&sums[i-1], 1)
			rows[i] += rows[i-1]
		}
	}
	for i := range a.first.cuts() {
		for j, both := range sums[i][:a.second.cuts()] {
			into[0], into[1], into[2] = float32(both), float32(rows[i]-both), float32(columns[j]-both)
			into[3] = float32(total - rows[i] - columns[j] + both)
			into = into[4:]
		}
	}
}

func (a *across) sums(residuals, into []float32) {
	sums, product := a.histogram(residuals), 0.0
	for i := range sums {
		product += a.first.Trend[i] * a.second.Trend.dot(&sums[i])
	}
	into[len(into)-1] = float32(product)
	a.corners(sums, into)
}

// combine leaves out a constant, which centring the effect would remove.
func (a *across) combine(coefficients []float32) policy.Term {
	var both plane
	var rows, columns vector
	for i := range a.first.cuts() {
		for j := range a.second.cuts() {
			c := coefficients[:4]
			both[i][j] = float64(c[0] - c[1] - c[2] + c[3])
			rows[i], columns[j] = rows[i]+float64(c[1]-c[3]), columns[j]+float64(c[2]-c[3])
			coefficients = coefficients[4:]
		}
	}
	a.first.spread(&rows)
	a.second.spread(&columns)
	term := policy.Term{Axes: a.axes[:], Values: make([]float32, maxBins*maxBins)}
	for i := a.first.Bins() - 1; i >= 0; i-- {
		a.second.spread(&both[i])
		if a.first.Ordered() && i+1 < maxBins {
			both[i].add(&both[i+1], 1)
		}
		for j := range a.second.Bins() {
			product := float64(coefficients[0]) * a.first.Trend[i] * a.second.Trend[j]
			term.Values[i*maxBins+j] = float32(both[i][j] + rows[i] + columns[j] + product)
		}
	}
	return term
}

// spread turns a coefficient for each cut into a value for each bin.
func (a *Axis) spread(v *vector) {
	for bin := maxBins - 2; bin >= 0 && a.Ordered(); bin-- {
		v[bin] += v[bin+1]
	}
}
