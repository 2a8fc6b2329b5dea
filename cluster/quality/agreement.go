package quality

import (
	"context"
	"math"

	"seglift/base/parallel"
	"seglift/cluster/space"
)

// cell is a pair of labels that a row has under two labellings.
type cell struct{ a, b int32 }

// crossing counts rows by their labels under two labellings.
type crossing struct {
	both map[cell]int
	a, b map[int32]int
}

func cross(a, b []int32) crossing {
	c := crossing{map[cell]int{}, map[int32]int{}, map[int32]int{}}
	for i := range a {
		c.both[cell{a[i], b[i]}]++
	}
	for at, n := range c.both {
		c.a[at.a] += n
		c.b[at.b] += n
	}
	return c
}

// ARI is the adjusted Rand index of two labellings of the same rows (Hubert and Arabie, 1985):
// 1 when they group the rows alike, and about 0 when they agree no more than by chance.
func ARI(a, b []int32) float64 {
	c := cross(a, b)
	both, inA, inB := pairsWithin(c.both), pairsWithin(c.a), pairsWithin(c.b)
	if 2*both == inA+inB { // every pair of either is a pair of both
		return 1
	}
	chance := inA * inB / (float64(len(a)) * float64(len(a)-1) / 2)
	return (both - chance) / ((inA+inB)/2 - chance)
}

// pairsWithin sums whole numbers, so that the order of the map cannot change the result.
func pairsWithin[K comparable](sizes map[K]int) float64 {
	var pairs int64
	for _, n := range sizes {
		pairs += int64(n) * int64(n-1) / 2
	}
	return float64(pairs)
}

// Refit segments x afresh into k segments, as the segmentation being judged was made.
type Refit func(ctx context.Context, x *space.Matrix, k int, seed uint64) ([]int32, error)

// Stability returns each of k segments' mean best-match Jaccard similarity with the segments refitted on
// 80% subsamples (Hennig, 2007). It is NaN for a segment that has no row in any of them.
func Stability(ctx context.Context, x *space.Matrix, labels []int32, k int, refit Refit, rounds int, seed uint64) ([]float64, error) {
	matches := make([][]float64, rounds)
	err := parallel.Each(ctx, rounds, func(round int) error {
		roundSeed := seed + uint64(round) + 1
		rows := space.SampleRows(x.Len(), (4*x.Len()+4)/5, roundSeed)
		again, err := refit(ctx, x.Subset(rows), k, roundSeed)
		if err == nil {
			matches[round] = bestMatches(Pick(labels, rows), again, k)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	stability := make([]float64, k)
	for segment := range stability {
		var sum, seen float64
		for _, match := range matches {
			if !math.IsNaN(match[segment]) {
				sum, seen = sum+match[segment], seen+1
			}
		}
		stability[segment] = sum / seen
	}
	return stability, nil
}

func bestMatches(labels, again []int32, k int) []float64 {
	c := cross(labels, again)
	best := make([]float64, k)
	for segment := range best {
		if c.a[int32(segment)] == 0 {
			best[segment] = math.NaN()
		}
	}
	for at, shared := range c.both {
		if at.a != space.Noise && at.b != space.Noise {
			best[at.a] = max(best[at.a], float64(shared)/float64(c.a[at.a]+c.b[at.b]-shared))
		}
	}
	return best
}

// SeedAgreement returns the mean ARI between fits of x from different seeds.
func SeedAgreement(ctx context.Context, x *space.Matrix, k int, refit Refit, seed uint64) (float64, error) {
	const seeds = 4
	var fits [seeds][]int32
	err := parallel.Each(ctx, seeds, func(i int) (err error) {
		fits[i], err = refit(ctx, x, k, seed+uint64(i))
		return err
	})
	if err != nil {
		return 0, err
	}
	sum := 0.0
	for i := range fits {
		for j := range i {
			sum += ARI(fits[i], fits[j])
		}
	}
	return sum / (seeds * (seeds - 1) / 2), nil
}

// Plurality returns, for each group of from, the group of to that holds most of its rows.
func Plurality(from, to []int32) map[int32]int32 {
	most, winners := map[int32]int{}, map[int32]int32{}
	for at, n := range cross(from, to).both {
		if n > most[at.a] || n == most[at.a] && at.b < winners[at.a] {
			most[at.a], winners[at.a] = n, at.b
		}
	}
	return winners
}

// Pick returns the labels of the given rows.
func Pick[T any](labels []T, rows []int32) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = labels[row]
	}
	return picked
}
