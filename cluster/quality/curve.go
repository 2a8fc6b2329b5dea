package quality

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"seglift/base/parallel"
	"seglift/cluster/space"
)

// Point is how a table divides into K segments. The silhouettes are NaN where that gives one segment.
type Point struct {
	K                          int
	Silhouette, NullSilhouette float64
	Overlap                    float64
	Inertia                    float64 // for each customer
}

// Curve refits x, and a structureless draw of the same size, for each k.
func (n *Null) Curve(ctx context.Context, x *space.Matrix, ks []int, refit Refit, seed uint64) ([]Point, error) {
	x = x.Subset(space.SampleRows(x.Len(), contrastRows, seed))
	nulls := make([]*space.Matrix, min(1+contrastRows/4/x.Len(), 5))
	for i := range nulls {
		nulls[i] = n.Draw(x.Len(), seed+uint64(i))
	}
	measure := func(x *space.Matrix, k int) (silhouette float64, labels []int32, err error) {
		labels, err = refit(ctx, x, k, seed)
		if err == nil {
			silhouette, _, err = Silhouettes(ctx, x, labels, k)
		}
		return silhouette, labels, err
	}
	neighbours, err := FindNeighbours(ctx, x)
	if err != nil {
		return nil, err
	}
	points := make([]Point, len(ks))
	return points, parallel.Each(ctx, len(ks), func(i int) error {
		silhouette, labels, err := measure(x, ks[i])
		if err != nil {
			return err
		}
		points[i] = Point{K: ks[i], Silhouette: silhouette, Overlap: neighbours.Overlap(labels, ks[i]), Inertia: meanCost(x, labels, ks[i])}
		for _, null := range nulls {
			if silhouette, _, err = measure(null, ks[i]); err != nil {
				return err
			}
			points[i].NullSilhouette += silhouette / float64(len(nulls))
		}
		return nil
	})
}

// meanCost is the mean cost from a row to the centre of its segment.
func meanCost(x *space.Matrix, labels []int32, k int) float64 {
	centres, total := x.Centres(labels, k), 0.0
	var row []float32
	for i, label := range labels {
		if label != space.Noise {
			row = x.Row(i, row)
			total += float64(x.ToCost(x.Between(row, centres[label])))
		}
	}
	return total / float64(len(labels))
}

// Without natural groups, the suggestion is a number of campaigns that a team can run.
const fewestPractical, mostPractical = 3, 6

// SuggestK returns the number of segments that stands out most from structureless data, and says why.
// It searches up to 10, and up to 30 while more segments keep doing better.
func (n *Null) SuggestK(ctx context.Context, x *space.Matrix, refit Refit, seed uint64) (k int, reason string, err error) {
	const stride, limit = 10, 30
	chance := 1.5 / math.Sqrt(float64(min(x.Len(), contrastRows))) // about the best of nine gains, when there are no groups
	// Each segment past a practical number must earn its campaign.
	merit := func(p Point) float64 {
		return gain(p.Silhouette, p.NullSilhouette) - chance/5*float64(max(p.K-mostPractical, 0))
	}
	most := min(max(x.Len()/20, mostPractical), x.Len()/4) // a segment needs a few customers, and past six it needs 20
	var ranked []Point
	for top := stride; top <= limit; top += stride {
		var ks []int
		for k := max(2, top-stride+1); k <= min(top, most); k++ {
			ks = append(ks, k)
		}
		points, err := n.Curve(ctx, x, ks, refit, seed)
		if err != nil {
			return 0, "", err
		}
		ranked = slices.DeleteFunc(append(ranked, points...), func(p Point) bool { return math.IsNaN(merit(p)) })
		slices.SortStableFunc(ranked, func(a, b Point) int { return cmp.Compare(merit(b), merit(a)) })
		if len(ranked) == 0 || merit(ranked[0]) < minGain || ranked[0].K < top-2 {
			break
		}
	}
	if len(ranked) > 0 && merit(ranked[0]) >= max(minGain, chance) {
		tied := merit(ranked[0]) - chance
		k = unsliced(slices.DeleteFunc(ranked, func(p Point) bool { return merit(p) < tied }))
		return k, fmt.Sprintf("%d segments stand out most from data with no groups.", k), nil
	}
	const advice = " Choose as many segments as you can run campaigns."
	practical := slices.DeleteFunc(ranked, func(p Point) bool { return p.K < fewestPractical || p.K > mostPractical })
	if len(practical) == 0 {
		return min(2, x.Len()), "There are too few different customers to compare numbers of segments." + advice, nil
	}
	k, err = firstStable(ctx, x, practical, refit, seed)
	return k, fmt.Sprintf("No number of segments stands out from data with no groups; %d does best among %d to %d.",
		k, fewestPractical, mostPractical) + advice, err
}

// unsliced returns the first of several numbers of segments that do about as well, unless a lower one has far
// emptier borders. The slices of a long group have as good a silhouette as the group.
func unsliced(tied []Point) int {
	k := tied[0].K
	for _, p := range tied {
		if p.Overlap+negligibleOverlap < tied[0].Overlap/3 {
			k = min(k, p.K)
		}
	}
	return k
}

// firstStable returns the first of the numbers of segments at which all are stable, or else the one that comes nearest.
func firstStable(ctx context.Context, x *space.Matrix, points []Point, refit Refit, seed uint64) (k int, err error) {
	const rounds, ample = 8, 0.85 // with a margin, since the rounds are few
	steadiest := -1.0
	for _, p := range points {
		labels, err := refit(ctx, x, p.K, seed)
		if err != nil {
			return 0, err
		}
		stability, err := Stability(ctx, x, labels, int(slices.Max(labels))+1, refit, rounds, seed)
		if err != nil {
			return 0, err
		}
		if least := slices.Min(stability); least > steadiest || k == 0 {
			k, steadiest = p.K, least
		}
		if steadiest >= ample {
			break
		}
	}
	return k, nil
}
