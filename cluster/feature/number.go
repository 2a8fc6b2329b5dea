package feature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"seglift/base/problem"
)

// shapeSample is how many rows decide a number's median, quantiles and skew. Means and deviations use all.
const shapeSample = 100_000

// fitShape settles what fills a blank and whether logs are taken.
func (d *draft) fitShape(rows []int32, log *bool, o Options) error {
	needsQuantiles := !o.Plain || d.summary.Missing > 0 || o.Scale == Robust || o.Layout == Modes || o.Layout == Gower
	if !needsQuantiles && log == nil {
		return nil
	}
	if d.summary.Missing > 0 {
		rows = slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return math.IsNaN(d.values.At(row)) })
	}
	if len(rows) == 0 {
		d.useless = "is empty"
		return nil
	}
	for _, row := range Sample(rows, shapeSample, 0) {
		d.sorted = append(d.sorted, d.values.At(row))
	}
	slices.Sort(d.sorted)
	d.Fill = quantile(d.sorted, 0.5)
	if d.Role == Flag {
		d.Fill = math.Floor(d.Fill)
		if d.sorted[0] == 1 {
			d.Fill = 0 // a column of "yes" and blanks is a row of tick boxes
		}
	}

	measured := d.Role == Number || d.Role == Date
	switch {
	case log != nil && *log && !measured:
		return problem.Fieldf("columns", "%q has the role %s, and only numbers and dates take logs", d.Column, d.Role)
	case log != nil:
		d.Log = *log
	default:
		d.Log = measured && !o.Plain && logHelps(d.sorted)
	}
	for i, x := range d.sorted {
		d.sorted[i] = d.Shape(x)
	}
	return nil
}

// logHelps reports whether the numbers are skewed in the way that logs cure. A few negative ones,
// such as customers whose returns outweigh their orders, do not stand in the way.
func logHelps(sorted []float64) bool {
	const skewed, cured, fewNegative = 1, 0.75, 0.01
	if sorted[int(fewNegative*float64(len(sorted)))] < 0 {
		return false
	}
	first, _ := slices.BinarySearch(sorted, 0)
	skew := stat.Skew(sorted[first:], nil)
	if math.IsNaN(skew) || skew <= skewed {
		return false
	}
	logs := make([]float64, len(sorted)-first)
	for i := range logs {
		logs[i] = math.Log1p(sorted[first+i])
	}
	return math.Abs(stat.Skew(logs, nil)) < cured*skew
}

// quantile interpolates between sorted values, as NumPy and R do.
func quantile(sorted []float64, p float64) float64 {
	at, fraction := math.Modf(p * float64(len(sorted)-1))
	low, high := sorted[int(at)], sorted[min(int(at)+1, len(sorted)-1)]
	return low + fraction*(high-low)
}

// moments describes shaped numbers around a reference value, which is their median when that is known.
type moments struct {
	low, high, mean, deviation float64
	exceptions                 float64 // the share that differs from the reference
	exceptionSize              float64 // and their root mean square distance from it
}

func (d *draft) measure(rows []int32) moments {
	reference := d.Shape(d.values.At(rows[0]))
	if d.sorted != nil {
		reference = quantile(d.sorted, 0.5)
	}
	var low, high, sum, squares, differing float64
	low, high = math.Inf(1), math.Inf(-1)
	for _, values := range d.values.Runs(rows) {
		d.shapeAll(values)
		for _, x := range values {
			if x < low {
				low = x
			}
			if x > high {
				high = x
			}
			x -= reference
			if x != 0 {
				sum, squares, differing = sum+x, squares+x*x, differing+1
			}
		}
	}
	n := float64(len(rows))
	return moments{
		low: low, high: high, mean: reference + sum/n,
		deviation:  math.Sqrt(max(squares/n-sum/n*sum/n, 0)),
		exceptions: differing / n, exceptionSize: math.Sqrt(squares / max(differing, 1)),
	}
}

// In a column that is nearly always one value, the exceptions lie at most this many units out, on average.
const exceptionReach = 2.5

// Numbers that differ by less than this share are one number, computed in different ways.
const roundingError = 1e-15

// fitScale settles the centre and scale, from the rows that are to steer the fit.
func (d *draft) fitScale(rows []int32, o Options) {
	m := d.measure(rows)
	switch {
	case m.high-m.low <= roundingError*math.Abs(m.high):
		d.useless = sameEverywhere
		return
	case m.deviation == 0 || math.IsNaN(m.deviation) || math.IsInf(m.deviation, 0):
		d.useless = "holds numbers too large or too small to compare"
		return
	}
	d.Centre, d.Scale = m.mean, m.deviation
	switch {
	case d.Role == Flag:
		d.Centre, d.Scale = 0, 1
	case o.Layout == Gower || o.Scale == MinMax:
		d.Centre, d.Scale = m.low, m.high-m.low
	case o.Scale == Unscaled:
		step := math.Exp2(math.Floor(math.Log2(m.deviation))) // a round centre keeps whole numbers exact in float32
		d.Centre, d.Scale = math.Round(m.mean/step)*step, 1
	default:
		if o.Scale == Robust && quantile(d.sorted, 0.75) > quantile(d.sorted, 0.25) {
			d.Centre, d.Scale = quantile(d.sorted, 0.5), quantile(d.sorted, 0.75)-quantile(d.sorted, 0.25)
		}
		if floor := m.exceptionSize / exceptionReach; !o.Plain && m.exceptions < 0.5 && floor > d.Scale {
			d.Scale, d.summary.Damped = floor, true
		}
	}
	d.summary.Spread = m.deviation / d.Scale

	switch {
	case d.Role == Flag && (o.Layout != OneHot):
		d.Bands, d.difference = []float64{0.5}, 2*m.mean*(1-m.mean)
	case o.Layout == Modes:
		d.fitBands()
	case o.Layout == Gower:
		d.difference = meanDifference(d.sorted, m) / d.Scale
	default:
		d.difference = d.summary.Spread * d.summary.Spread
	}
}

// meanDifference is the mean absolute difference between two of the sorted values that lie in m's range.
func meanDifference(sorted []float64, m moments) float64 {
	n, sum := float64(len(sorted)), 0.0
	for i, x := range sorted {
		sum += (2*float64(i) + 1 - n) * min(max(x, m.low), m.high)
	}
	return 2 * sum / (n * n)
}

// fitBands makes a category of a number: a level for each value when there are few, or else quarters.
func (d *draft) fitBands() {
	d.Bands = slices.Compact(slices.Clone(d.sorted))
	if len(d.Bands) > maxLevels {
		d.Bands = slices.Compact([]float64{quantile(d.sorted, 0.25), quantile(d.sorted, 0.5), quantile(d.sorted, 0.75)})
	}
	shares := make([]float64, len(d.Bands)+1)
	for _, x := range d.sorted {
		band, _ := slices.BinarySearch(d.Bands, x)
		shares[band] += 1 / float64(len(d.sorted))
	}
	d.difference = 1
	for _, share := range shares {
		d.difference -= share * share
	}
}
