package kernel

import "math"

// ColumnRows is the length of a [Column].
const ColumnRows = 128

// Column is a run of rows of one feature, for the sums that need float64.
type Column = [ColumnRows]float64

// AddSquaredBlend adds to each row's sum the square of its values in the first columns, weighted by the factors.
func AddSquaredBlend(sums *Column, columns []Column, factors []float64) {
	columns = columns[:len(factors)]
	if vectorized {
		addSquaredBlendAVX2(sums, columns, factors)
		return
	}
	var blends Column
	for j, factor := range factors {
		for r := range blends {
			blends[r] = math.FMA(factor, columns[j][r], blends[r])
		}
	}
	for r, blend := range &blends {
		sums[r] = math.FMA(blend, blend, sums[r])
	}
}

// AddDots adds to each of dots the dot product of its column with another.
func AddDots(dots []float64, columns []Column, with *Column) {
	columns = columns[:len(dots)]
	if vectorized {
		addDotsAVX2(dots, columns, with)
		return
	}
	for j := range dots {
		var sums [16]float64
		for r, value := range with {
			sums[r%len(sums)] = math.FMA(value, columns[j][r], sums[r%len(sums)])
		}
		for half := len(sums) / 2; half > 0; half /= 2 {
			for lane := range half {
				sums[lane] += sums[half+lane]
			}
		}
		dots[j] += sums[0]
	}
}
