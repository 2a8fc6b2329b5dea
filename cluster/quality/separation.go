package quality

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"seglift/cluster/internal/disjoint"
	"seglift/cluster/neighbor"
	"seglift/cluster/silhouette"
	"seglift/cluster/space"
)

// Silhouettes returns the mean silhouette of the rows that are not noise, overall and in each of k
// segments. It is NaN where there is no row, and throughout with fewer than two segments.
func Silhouettes(ctx context.Context, x *space.Matrix, labels []int32, k int) (overall float64, bySegment []float64, err error) {
	scores, err := silhouette.Scores(ctx, x, labels)
	if err != nil {
		return 0, nil, err
	}
	bySegment, sizes := meansBy(labels, scores, k)
	var rows, segments float64
	for segment, size := range sizes {
		if size > 0 {
			overall, rows, segments = overall+bySegment[segment]*size, rows+size, segments+1
		}
	}
	if segments < 2 {
		return math.NaN(), slices.Repeat([]float64{math.NaN()}, k), nil
	}
	return overall / rows, bySegment, nil
}

// meansBy averages values within each of k segments, leaving noise out.
func meansBy(labels []int32, values []float64, k int) (means, sizes []float64) {
	means, sizes = make([]float64, k), make([]float64, k)
	for i, label := range labels {
		if label != space.Noise {
			means[label] += values[i]
			sizes[label]++
		}
	}
	for segment := range means {
		means[segment] /= sizes[segment]
	}
	return means, sizes
}

// Neighbours holds each row's nearest other rows.
type Neighbours struct {
	each int
	rows []int32
}

// FindNeighbours finds ten neighbours of each row of x, or fewer in a small table.
func FindNeighbours(ctx context.Context, x *space.Matrix) (Neighbours, error) {
	each := min(11, 2+x.Len()/12, x.Len()) // a row finds itself first
	rows, _, err := neighbor.NewIndex(x).Nearest(ctx, x, each)
	return Neighbours{each, rows}, err
}

// Overlap returns the share of a segment's customers' neighbours who are outside it, averaged over
// the k segments. Unlike the silhouette it does not favour round segments: it is 0 whenever there
// is empty space between them.
func (n Neighbours) Overlap(labels []int32, k int) float64 {
	outside := make([]float64, len(labels))
	for i, label := range labels {
		for _, other := range n.of(i) {
			if labels[other] != label {
				outside[i] += 1 / float64(n.each-1)
			}
		}
	}
	bySegment, _ := meansBy(labels, outside, k)
	return meanOfDefined(bySegment)
}

// MutualOverlap is [Neighbours.Overlap] among the customers who are each other's neighbours. A stray's nearest
// customers have nearer ones of their own, so strays between two segments do not blur the gap.
func (n Neighbours) MutualOverlap(labels []int32, k int) float64 {
	outside, pairs := make([]float64, k), make([]float64, k)
	for i, label := range labels {
		for _, other := range n.of(i) {
			if !slices.Contains(n.of(int(other)), int32(i)) {
				continue
			}
			if pairs[label]++; labels[other] != label {
				outside[label]++
			}
		}
	}
	floats.Div(outside, pairs)
	return meanOfDefined(outside)
}

func (n Neighbours) of(row int) []int32 { return n.rows[row*n.each+1 : (row+1)*n.each] }

func meanOfDefined(values []float64) float64 {
	var sum, n float64
	for _, value := range values {
		if !math.IsNaN(value) {
			sum, n = sum+value, n+1
		}
	}
	return sum / n
}

// Valley reports whether customers thin out on the way from the centre of segment a to that of b.
// Two slices of one hump have no valley between them. It looks at the numeric columns only.
func Valley(x *space.Matrix, labels []int32, centres [][]float32, a, b int32) bool {
	const steps = 4
	from, to := centres[a][:x.Numbers], centres[b][:x.Numbers]
	var counts [steps + 1]float64
	var row []float32
	for i, label := range labels {
		if label != a && label != b {
			continue
		}
		row = x.Row(i, row)
		var along, length float64
		for j := range from {
			step := float64(to[j] - from[j])
			along, length = along+float64(row[j]-from[j])*step, length+step*step
		}
		if at := math.Round(steps * along / length); at >= 0 && at <= steps {
			counts[int(at)]++
		}
	}
	rim, floor := min(counts[0], counts[steps]), slices.Min(counts[1:steps])
	return floor < 0.8*rim && rim-floor > 2*math.Sqrt(rim+floor)
}

// ClosesValley reports whether segments that a valley parts became one. Slices
// of one winding shape do not count, since the slices between them join them up.
func ClosesValley(x *space.Matrix, before, after []int32, k int) bool {
	centres, became, joined := x.Centres(before, k), Plurality(before, after), disjoint.New(k)
	pairs := segmentPairs(before, k)
	for _, p := range pairs {
		if became[p[0]] == became[p[1]] && !Valley(x, before, centres, p[0], p[1]) {
			joined.Join(int(p[0]), int(p[1]))
		}
	}
	return slices.ContainsFunc(pairs, func(p [2]int32) bool {
		return became[p[0]] == became[p[1]] && joined.Find(int(p[0])) != joined.Find(int(p[1]))
	})
}

// AllValleys reports whether x has several segments, with a valley between every two.
func AllValleys(x *space.Matrix, labels []int32, k int) bool {
	centres, pairs := x.Centres(labels, k), segmentPairs(labels, k)
	return len(pairs) > 0 && !slices.ContainsFunc(pairs, func(p [2]int32) bool { return !Valley(x, labels, centres, p[0], p[1]) })
}

// segmentPairs lists every two segments that have rows.
func segmentPairs(labels []int32, k int) (pairs [][2]int32) {
	sizes := space.CountLabels(labels, k)
	for a := range int32(k) {
		for b := range a {
			if sizes[a] > 0 && sizes[b] > 0 {
				pairs = append(pairs, [2]int32{b, a})
			}
		}
	}
	return pairs
}
