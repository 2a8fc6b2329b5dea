package seed

import (
	"context"
	"math/rand/v2"

	"seglift/cluster/space"
)

// Sample returns about size rows of x, weighted so that they stand for all of it when looking for k segments.
//
// A uniform sample would lose a tiny, distant group. So the rows are first put in rough segments, and
// a row is likelier to be drawn the farther it lies from its centre and the smaller its segment is:
// sensitivity sampling (Bachem, Lucic and Krause, 2017), with half of the draws left uniform.
func Sample(ctx context.Context, x *space.Matrix, k, size int, random *rand.Rand) (*space.Matrix, error) {
	labels, costs, err := roughSegments(ctx, x, k, size/8+k, random)
	if err != nil {
		return nil, err
	}
	perWeight, perCost := drawRates(x, k, labels, costs, float64(size))

	// One draw from each unit of the running total spreads the sample evenly over the table.
	rows, weights := make([]int32, 0, size+1), make([]float32, 0, size+1)
	total, unit, next := 0.0, 0.0, random.Float64()
	for i, label := range labels {
		weight := float64(x.Weight(i))
		chance := weight * (perWeight[label] + float64(perCost*float64(costs[i])))
		if chance >= 1 {
			rows, weights = append(rows, int32(i)), append(weights, float32(weight))
			continue
		}
		draws := 0.0
		for total += chance; next < total; next = unit + random.Float64() {
			draws++
			unit++
		}
		if draws > 0 {
			rows, weights = append(rows, int32(i)), append(weights, float32(weight*draws/chance))
		}
	}
	return x.Subset(rows).Weighted(weights), nil
}

// roughSegments assigns all rows to centres picked among a few. Where those few are too much alike
// to give k centres, the farthest rows of the table give the rest.
func roughSegments(ctx context.Context, x *space.Matrix, k, few int, random *rand.Rand) (labels []int32, costs []float32, err error) {
	centres, err := Centres(ctx, x.Subset(space.SampleRows(x.Len(), few, random.Uint64())), k, random)
	if err != nil {
		return nil, nil, err
	}
	labels, costs, err = x.Nearest(ctx, centres)
	if err != nil || len(centres) == k {
		return labels, costs, err
	}
	for len(centres) < k && ctx.Err() == nil {
		row := Farthest(x, costs)
		if row == nil {
			break
		}
		centres = append(centres, row)
	}
	return x.Nearest(ctx, centres)
}

// drawRates returns the expected draws for each unit of weight in each rough segment, and for each unit of cost.
func drawRates(x *space.Matrix, k int, labels []int32, costs []float32, size float64) (perWeight []float64, perCost float64) {
	const uniform, bySegment, byCost = 0.5, 0.1, 0.4
	segmentWeights := make([]float64, k)
	var totalWeight float64
	for i, label := range labels {
		segmentWeights[label] += float64(x.Weight(i))
		totalWeight += float64(x.Weight(i))
	}
	for _, weight := range segmentWeights {
		perWeight = append(perWeight, size*(uniform/totalWeight+bySegment/(float64(k)*weight)))
	}
	if totalCost := x.Total(costs); totalCost > 0 {
		perCost = size * byCost / totalCost
	}
	return perWeight, perCost
}
