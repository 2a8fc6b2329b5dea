// Package hierarchy builds a tree by merging the two nearest groups of rows again and again, and cuts
// it into segments. Merges and heights are those of SciPy's linkage.
package hierarchy

import (
	"cmp"
	"context"
	"math"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster/internal/disjoint"
	"seglift/cluster/kmeans"
	"seglift/cluster/neighbor"
	"seglift/cluster/space"
)

// Linkage names a way to measure the distance between two groups.
type Linkage string

const (
	// Ward is sqrt(2ab/(a+b)) times the distance between the centres of groups of sizes a and b.
	// It needs Euclidean distance on numbers.
	Ward Linkage = "ward"
	// Average is the mean distance between a row of one group and a row of the other.
	Average Linkage = "average"
	// Complete is the greatest such distance.
	Complete Linkage = "complete"
	// Single is the least such distance.
	Single Linkage = "single"
)

const (
	// ExactLimit is the most rows that become a tree's leaves themselves. Past it the leaves are
	// k-means centroids, weighted by their sizes.
	ExactLimit = 25_000
	centroids  = 500
)

// Config is the settings of a fit. The fit's objective is the sum of the merges' heights.
type Config struct {
	Linkage Linkage
	K       int
	// Height is where to cut the tree when K is zero.
	Height float64
	// Seed matters only past [ExactLimit].
	Seed uint64
}

// Fit builds the tree of x and cuts it.
func (c Config) Fit(ctx context.Context, x *space.Matrix) (*space.Fit, error) {
	if err := c.check(ctx, x); err != nil {
		return nil, err
	}
	leaves, leafOf, err := c.leaves(ctx, x)
	if err != nil {
		return nil, err
	}
	links, err := c.Linkage.links(ctx, leaves)
	if err != nil {
		return nil, err
	}
	tree := &Model{Merges: merges(links, leaves.Weights()), Leaves: neighbor.NewExamples(leaves, space.AllRows(leaves.Len()))}
	if c.K > 0 {
		tree, err = tree.Cut(min(c.K, leaves.Len()))
	} else {
		tree, err = tree.CutAt(c.Height)
	}
	if err != nil {
		return nil, err
	}
	var heights float64
	for _, merge := range tree.Merges {
		heights += merge.Height
	}
	fit := space.NewFit(tree, tree.segmentsOf(leafOf), heights, c.K)
	if x.Len() > ExactLimit {
		fit.Warn("approximate", "past %s the tree is built over k-means centroids, here %s, weighted by their sizes; "+
			"for an exact tree, fit a sample and score the rest",
			human.Quantity(ExactLimit, "customer"), human.Count(leaves.Len()))
	}
	return fit, nil
}

func (c Config) check(ctx context.Context, x *space.Matrix) error {
	switch {
	case !slices.Contains([]Linkage{Ward, Average, Complete, Single}, c.Linkage):
		return problem.Fieldf("method", "%q is not a linkage; use ward, average, complete or single", c.Linkage)
	case c.Linkage == Ward && (x.Distance == space.Gower || len(x.Mismatch) > 0):
		return problem.Fieldf("distance",
			"Ward linkage needs Euclidean distance on numbers; for Gower distance use the method average, complete, single or medoids")
	case c.K == 0 && c.Height != 0:
		return cmp.Or(checkHeight(c.Height), x.Check(ctx, 1))
	}
	return x.Check(ctx, c.K)
}

// leaves returns the tree's leaves, weighted by the rows that they stand for, and each row's leaf.
func (c Config) leaves(ctx context.Context, x *space.Matrix) (leaves *space.Matrix, leafOf []int32, err error) {
	if x.Len() <= ExactLimit {
		leafOf = space.AllRows(x.Len())
		return x.Subset(leafOf), leafOf, nil // a copy, since the model keeps it
	}
	rough := kmeans.Config{K: max(centroids, 2*min(c.K, space.MaxSegments/2)), Restarts: 1, Seed: c.Seed, MiniBatch: true}
	fit, err := rough.Fit(ctx, x.In(euclidean(x.Space)))
	if err != nil {
		return nil, nil, err
	}
	centres := fit.Model.(*kmeans.Model).Centres
	leafOf = fit.Labels
	if x.Distance == space.Gower {
		if leafOf, _, err = x.Nearest(ctx, centres); err != nil {
			return nil, nil, err
		}
	}
	return weighCentres(x, centres, leafOf), leafOf, nil
}

// euclidean returns the space in which k-means sees the columns of s in the same proportions.
func euclidean(s space.Space) space.Space {
	if s.Distance == space.Gower {
		s.Distance, s.Mismatch = space.Euclidean, slices.Clone(s.Mismatch)
		for c := range s.Mismatch {
			s.Mismatch[c] *= s.Mismatch[c]
		}
	}
	return s
}

// weighCentres returns the centres that have rows, and renumbers leafOf to match.
// The centre of a lone row is that row, so it takes the row's origin and can be erased.
func weighCentres(x *space.Matrix, centres [][]float32, leafOf []int32) *space.Matrix {
	rows, starts := space.GroupRows(leafOf, len(centres))
	var (
		kept    [][]float32
		weights []float32
		origins []int32
	)
	for c, centre := range centres {
		members := rows[starts[c]:starts[c+1]]
		if len(members) == 0 {
			continue
		}
		origin := -1
		if len(members) == 1 {
			origin = x.Origin(int(members[0]))
		}
		var weight float64
		for _, row := range members {
			leafOf[row] = int32(len(kept))
			weight += float64(x.Weight(int(row)))
		}
		kept, weights, origins = append(kept, centre), append(weights, float32(weight)), append(origins, int32(origin))
	}
	leaves := space.FromRows(x.Space, kept)
	leaves.SetOrigins(origins)
	return leaves.Weighted(weights)
}

// link says that the groups of leaves a and b merge at a height.
type link struct {
	a, b   int
	height float64
}

var infinity = float32(math.Inf(1))

// links returns the tree's links, children before parents but otherwise in any order.
func (l Linkage) links(ctx context.Context, leaves *space.Matrix) ([]link, error) {
	var next func() link
	switch l {
	case Single:
		next = newSpanningTree(leaves).next
	case Ward:
		next = newChain(newWardGroups(leaves), leaves.Len()).next
	default:
		next = newChain(newPairwiseGroups(leaves, l), leaves.Len()).next
	}
	links := make([]link, leaves.Len()-1)
	for i := range links {
		if i%64 == 0 {
			progress.Report(ctx, "Building the tree", float64(i)/float64(len(links)))
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		links[i] = next()
	}
	return links, nil
}

// merges puts links in order of height, and numbers the groups as SciPy does.
func merges(links []link, weights []float32) []Merge {
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(a.height, b.height) })
	type group struct{ node, leaves, customers int }
	groups, sets := make([]group, len(weights)), disjoint.New(len(weights))
	for leaf, weight := range weights {
		groups[leaf] = group{leaf, 1, int(weight)}
	}
	merges := make([]Merge, len(links))
	for i, link := range links {
		a, b := groups[sets.Find(link.a)], groups[sets.Find(link.b)]
		merged := group{len(weights) + i, a.leaves + b.leaves, a.customers + b.customers}
		merges[i] = Merge{Left: min(a.node, b.node), Right: max(a.node, b.node), Height: link.height, Size: merged.leaves,
			Customers: merged.customers}
		sets.Join(link.a, link.b)
		groups[sets.Find(link.a)] = merged
	}
	return merges
}
