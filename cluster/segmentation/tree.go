package segmentation

import (
	"seglift/cluster/hierarchy"
)

// treeTop returns the top of the dendrogram, ready to draw.
func (s *study) treeTop(tree *hierarchy.Model) *Tree {
	const drawnEnds, listedCuts = 40, 20
	leaves := len(tree.Merges) + 1
	top := &Tree{Exact: leaves == 1 || tree.Merges[leaves-2].Customers == leaves, Height: s.Config.Height, Cuts: []TreeCut{}}
	top.Branches = tree.K
	for _, gap := range tree.Gaps(max(tree.K, listedCuts)) {
		cut := TreeCut{K: gap.K, Height: (gap.Low + gap.High) / 2, Gap: gap.High - gap.Low}
		if gap.K <= listedCuts {
			top.Cuts = append(top.Cuts, cut)
		}
		if gap.K == tree.K && top.Height == 0 {
			top.Height = cut.Height
		}
	}
	if tree.K == 1 && top.Height == 0 && leaves > 1 {
		top.Height = tree.Merges[leaves-2].Height
	}

	partOf, ends := tree.NodeSegments(), 0.0
	var draw func(node, size int) int
	draw = func(node, size int) int {
		drawn := Node{Left: -1, Right: -1, Size: size, X: ends, Segment: -1}
		if node < len(partOf) {
			drawn.Segment = s.GroupOf(partOf[node])
		}
		if node >= leaves {
			drawn.Height = tree.Merges[node-leaves].Height
		}
		if node >= max(leaves, 2*leaves-drawnEnds) {
			merge := tree.Merges[node-leaves]
			left, right := childSizes(tree, merge)
			drawn.Left = draw(merge.Left, left)
			drawn.Right = draw(merge.Right, right)
			drawn.X = (top.Nodes[drawn.Left].X + top.Nodes[drawn.Right].X) / 2
		} else {
			ends++
		}
		top.Nodes = append(top.Nodes, drawn)
		return len(top.Nodes) - 1
	}
	customers := 1
	if leaves > 1 {
		customers = tree.Merges[leaves-2].Customers
	}
	draw(2*leaves-2, customers)
	return top
}

// childSizes counts the customers under each side of a merge. Two weighted leaves share theirs evenly, since a tree keeps only the sum.
func childSizes(tree *hierarchy.Model, merge hierarchy.Merge) (left, right int) {
	right = merge.Customers / 2
	if leaves := len(tree.Merges) + 1; merge.Right >= leaves {
		right = tree.Merges[merge.Right-leaves].Customers
	}
	return merge.Customers - right, right
}
