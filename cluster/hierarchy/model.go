package hierarchy

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster/internal/disjoint"
	"seglift/cluster/neighbor"
	"seglift/cluster/space"
)

// Merge is one row of SciPy's linkage matrix. With n leaves, nodes below n are leaves, and node n+i is the result of merge i.
type Merge struct {
	Left   int     `json:"left"`
	Right  int     `json:"right"`
	Height float64 `json:"height"`
	// Size counts the leaves under the merge, and Customers the rows. They differ past [ExactLimit].
	Size      int `json:"size"`
	Customers int `json:"customers"`
}

// Model is a tree, cut into K segments. It puts a row in the segment of its nearest leaf.
type Model struct {
	K int `json:"k"`
	// Merges rise in height.
	Merges []Merge `json:"merges"`
	// Leaves are labelled with their node numbers.
	Leaves *neighbor.Examples `json:"leaves"`
}

func (m *Model) leafCount() int { return len(m.Merges) + 1 }

// Cut returns the same tree cut into k segments, or into fewer if more would part identical rows.
// The two models share their leaves, so erasing a row from one erases it from both.
func (m *Model) Cut(k int) (*Model, error) {
	if most := min(m.leafCount(), space.MaxSegments); k < 1 || k > most {
		return nil, problem.Fieldf("k", "this tree can be cut into 1 to %s, not %d", human.Quantity(most, "segment"), k)
	}
	return &Model{K: min(k, m.segmentsAt(0)), Merges: m.Merges, Leaves: m.Leaves}, nil
}

// CutAt returns the same tree with only the merges up to the given height made.
func (m *Model) CutAt(height float64) (*Model, error) {
	if err := checkHeight(height); err != nil {
		return nil, err
	}
	k := m.segmentsAt(height)
	if k > space.MaxSegments {
		return nil, problem.Fieldf("height", "a cut at %v gives %s, and the limit is %s; cut higher",
			height, human.Quantity(k, "segment"), human.Count(space.MaxSegments))
	}
	return m.Cut(k)
}

func checkHeight(height float64) error {
	if !(height >= 0) {
		return problem.Fieldf("height", "must be a positive distance, not %v", height)
	}
	return nil
}

func (m *Model) segmentsAt(height float64) int {
	return m.leafCount() - sort.Search(len(m.Merges), func(i int) bool { return m.Merges[i].Height > height })
}

// Gap is the range of heights, from Low up to but not including High, at which a cut gives K segments.
// The wider the gap, the better the tree supports that K.
type Gap struct {
	K    int     `json:"k"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Gaps returns the gaps for 2 to maxK segments, as far as the tree can be cut.
func (m *Model) Gaps(maxK int) []Gap {
	gaps := []Gap{}
	for k := 2; k <= min(maxK, m.segmentsAt(0)); k++ {
		made := m.leafCount() - k
		gap := Gap{K: k, High: m.Merges[made].Height}
		if made > 0 {
			gap.Low = m.Merges[made-1].Height
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

// Segments returns the number of segments at the cut.
func (m *Model) Segments() int { return m.K }

// Score returns the segment of each row's nearest leaf.
func (m *Model) Score(ctx context.Context, x *space.Matrix) ([]int32, error) {
	leaves, err := m.Leaves.Classify(ctx, x, math.Inf(1))
	if err != nil {
		return nil, err
	}
	if slices.Contains(leaves, space.Noise) {
		return nil, problem.Invalid.Errorf("the tree has no customer to compare with: " +
			"all were erased, or the values to score are out of range; check them, or segment again")
	}
	return m.segmentsOf(leaves), nil
}

// segmentsOf replaces leaves by their segments, in place.
func (m *Model) segmentsOf(leaves []int32) []int32 {
	segments := m.NodeSegments()
	for i, leaf := range leaves {
		leaves[i] = segments[leaf]
	}
	return leaves
}

// NodeSegments returns the segment of each node under the cut.
func (m *Model) NodeSegments() []int32 {
	n := m.leafCount()
	nodes := disjoint.New(2*n - m.K)
	for i, merge := range m.Merges[:n-m.K] {
		nodes.Join(n+i, merge.Left)
		nodes.Join(n+i, merge.Right)
	}
	segments, _ := nodes.Labels()
	return segments
}

// Validate refuses merges that do not form a tree, and leaves that do not fit it or s.
func (m *Model) Validate(s space.Space) error {
	n := m.leafCount()
	if m.K < 1 || m.K > n {
		return space.Damaged("its tree cannot give %s", human.Quantity(m.K, "segment"))
	}
	merged, height := make([]bool, 2*n), 0.0
	for i, merge := range m.Merges {
		if merge.Left < 0 || merge.Left >= merge.Right || merge.Right >= n+i || merged[merge.Left] || merged[merge.Right] ||
			merge.Height < height {
			return space.Damaged("merge %d does not fit its tree", i+1)
		}
		merged[merge.Left], merged[merge.Right], height = true, true, merge.Height
	}
	return m.Leaves.Validate(s, n)
}

// Forget erases a leaf's values. The tree keeps its shape, and every other leaf its segment.
func (m *Model) Forget(row int) bool { return m.Leaves.Forget(row) }

// Linkage returns the merges with the leaves numbered in the order of their origins, whatever order they were fitted in.
// Leaves that are no single row, or were erased, come last.
func (m *Model) Linkage() []Merge {
	origins := slices.Repeat([]int{math.MaxInt}, m.leafCount())
	for i := range m.Leaves.Len() {
		origin, leaf := m.Leaves.Example(i)
		if origin >= 0 {
			origins[leaf] = origin
		}
	}
	leaves, numbers := space.AllRows(m.leafCount()), space.AllRows(2*m.leafCount())
	slices.SortStableFunc(leaves, func(a, b int32) int { return cmp.Compare(origins[a], origins[b]) })
	for number, leaf := range leaves {
		numbers[leaf] = int32(number)
	}
	merges := slices.Clone(m.Merges)
	for i, merge := range merges {
		left, right := int(numbers[merge.Left]), int(numbers[merge.Right])
		merges[i].Left, merges[i].Right = min(left, right), max(left, right)
	}
	return merges
}
