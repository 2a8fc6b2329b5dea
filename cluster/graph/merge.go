package graph

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"seglift/cluster/space"
)

// branch is a row or, when it has children, a group that merging made.
type branch struct {
	children []*branch
	row      int32
	size     int
	// bond is the weight of the links between the children, over the product of their volumes.
	bond float64
}

// merge joins the two groups with the strongest bond again and again, by following chains of nearest
// neighbours. It returns one tree for each part of the network that has no link to the rest.
func (n network) merge() []*branch {
	type group struct {
		*branch
		volume float64
		links  map[int32]float64
	}
	groups := make([]group, len(n))
	for row, links := range n {
		groups[row] = group{&branch{row: int32(row), size: 1}, n.volume(row), make(map[int32]float64, len(links))}
		for _, l := range links {
			groups[row].links[l.to] = l.weight
		}
	}
	var (
		trees []*branch
		chain []int32
	)
	for next := 0; next < len(groups); {
		if len(chain) == 0 {
			if groups[next].branch == nil {
				next++
				continue
			}
			chain = append(chain, int32(next))
		}
		a, b, bond := chain[len(chain)-1], int32(-1), 0.0
		for other, weight := range groups[a].links {
			if strength := weight / (groups[a].volume * groups[other].volume); strength > bond || strength == bond && other < b {
				b, bond = other, strength
			}
		}
		switch {
		case b < 0:
			trees, groups[a], chain = append(trees, groups[a].branch), group{}, chain[:0]
		case !slices.Contains(chain, b):
			chain = append(chain, b)
		default:
			chain = chain[:slices.Index(chain, b)]
			a, b = min(a, b), max(a, b)
			for other, weight := range groups[b].links {
				delete(groups[other].links, b)
				if other != a {
					groups[a].links[other] += weight
					groups[other].links[a] += weight
				}
			}
			groups[a].branch = &branch{children: []*branch{groups[a].branch, groups[b].branch}, size: groups[a].size + groups[b].size, bond: bond}
			groups[a].volume, groups[b] = groups[a].volume+groups[b].volume, group{}
		}
	}
	return trees
}

// division is k segments of a network's rows. Strays are left as noise, to join their nearest segment.
type division struct {
	labels []int32
	leak   float64
	// doubt compares the leak with that of one segment more. It is near 0 when k is evidently right.
	doubt float64
}

func (n network) divide(k int) division {
	const negligible = 1e-3
	trees := n.merge()
	d := n.cut(trees, k)
	d.doubt = (d.leak + negligible) / (n.cut(trees, min(k+1, len(n))).leak + negligible)
	return d
}

// cut takes k segments from the top of the trees, none under a twelfth of an even share if that can be helped.
func (n network) cut(trees []*branch, k int) division {
	var tops []*branch
	for least := max(len(n)/(12*k), 5); len(tops) < k; least /= 2 {
		tops = split(trees, k, least)
	}
	labels := slices.Repeat([]int32{space.Noise}, len(n))
	for label, top := range tops {
		for stack := []*branch{top}; len(stack) > 0; {
			b := stack[len(stack)-1]
			stack = append(stack[:len(stack)-1], b.children...)
			if b.children == nil {
				labels[b.row] = int32(label)
			}
		}
	}
	return division{labels: labels, leak: stat.Mean(n.polish(labels, k), nil)}
}

// split undoes the weakest merges until there are k branches with at least so many rows, or no more can be had.
func split(trees []*branch, k, least int) []*branch {
	tops := slices.DeleteFunc(slices.Clone(trees), func(b *branch) bool { return b.size < least })
	slices.SortStableFunc(tops, func(a, b *branch) int { return cmp.Compare(b.size, a.size) })
	tops = tops[:min(k, len(tops))]
	for len(tops) < k {
		at, weakest := -1, (*branch)(nil)
		for i, top := range tops {
			if fork := top.fork(least); fork != nil && (weakest == nil || fork.bond < weakest.bond) {
				at, weakest = i, fork
			}
		}
		if weakest == nil {
			break
		}
		tops = slices.Replace(tops, at, at+1, weakest.children...)
	}
	return tops
}

// fork returns the highest merge within b of two branches that both have at least so many rows, or nil.
func (b *branch) fork(least int) *branch {
	for b.children != nil {
		small, large := b.children[0], b.children[1]
		if small.size > large.size {
			small, large = large, small
		}
		if small.size >= least {
			return b
		}
		b = large
	}
	return nil
}
