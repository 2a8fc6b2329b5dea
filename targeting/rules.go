package targeting

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"seglift/cluster/policy"
	"seglift/cluster/quality"
	"seglift/cluster/space"
)

const (
	// keptByRules is the share of the forecast's gain over the best single action that rules must keep to stand in for it.
	keptByRules = 0.98
	// mostConditions is the length of the longest rule.
	mostConditions = 3
)

// grower grows a tree that imitates a forecast's best actions. While it grows, a leaf's Part is its action.
type grower struct {
	grid    policy.Grid
	profits [][]float32 // by action and customer
	// stakes are, for each customer's best action, how much more it earns than the next. They are 0 for the other actions.
	stakes [][]float32
	cuts   map[int][]policy.BinSet // by axis
	axes   []int                   // those worth asking about
	root   *policy.Rule
}

// findRules returns the smallest tree that keeps nearly all of the bands' gain, or nil if none does.
func findRules(axes []policy.Axis, grid policy.Grid, p *policy.Prospects, bands *policy.Bands) *policy.Rule {
	g := &grower{grid: grid, profits: p.Profit, root: new(policy.Rule)}
	all := space.AllRows(grid.Len())
	possible := g.weighStakes(bestActions(bands, p))
	single := g.improve(g.root, all)
	if len(bands.Bands) == 1 {
		return g.root
	}
	g.chooseAxes(axes, all)
	for range policy.MaxParts - 1 {
		best := g.bestGrowth(g.root, all, mostConditions)
		if best.leaf == nil {
			return nil
		}
		*best.leaf = policy.Rule{Axis: best.axis, Bins: best.bins, Yes: new(policy.Rule), No: new(policy.Rule)}
		g.improve(g.root, all)
		if g.improve(g.root, all)-single >= keptByRules*(possible-single) {
			return g.pruned(g.root, all)
		}
	}
	return nil
}

// weighStakes returns what the best actions earn.
func (g *grower) weighStakes(best []int32) (total float64) {
	for range g.profits {
		g.stakes = append(g.stakes, make([]float32, len(best)))
	}
	for i, action := range best {
		next := float32(math.Inf(-1))
		for other, profits := range g.profits {
			if other != int(action) {
				next = max(next, profits[i])
			}
		}
		g.stakes[action][i] = max(g.profits[action][i]-next, 0)
		total += float64(g.profits[action][i])
	}
	return total
}

// chooseAxes keeps the axes that best part the customers on their own.
func (g *grower) chooseAxes(axes []policy.Axis, all []int32) {
	const most = 8
	g.cuts = map[int][]policy.BinSet{}
	scores := make([]float64, len(axes))
	for axis := range axes {
		g.cuts[axis], g.axes = cutsOf(&axes[axis]), append(g.axes, axis)
		scores[axis] = g.bestSplit(all, []int{axis}, g.stakes, purity).score
	}
	slices.SortStableFunc(g.axes, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	g.axes = g.axes[:min(most, len(g.axes))]
}

// cutsOf lists the questions about an axis that are short to put in words, each with its opposite.
func cutsOf(a *policy.Axis) (cuts []policy.BinSet) {
	add := func(bins policy.BinSet) { cuts = append(cuts, bins, ^bins) }
	for bin := range a.Bins() {
		if !a.Ordered() {
			for other := range bin + 1 {
				add(1<<bin | 1<<other)
			}
			continue
		}
		add(1<<bin - 1)
		if a.Blank {
			add((1<<bin - 1) &^ 1)
		}
	}
	return cuts
}

// split is a question, and how well it does. A score of minus infinity means that none leaves enough customers on both sides.
type split struct {
	leaf  *policy.Rule
	axis  int
	bins  policy.BinSet
	score float64
}

// bestSplit tries every cut of the axes. It scores one by the sums of some columns on either side.
func (g *grower) bestSplit(rows []int32, axes []int, columns [][]float32, score func(yes, no []float64) float64) split {
	best, fewest := split{score: math.Inf(-1)}, int(smallestShare*float64(g.grid.Len()))+1
	yes, no := make([]float64, len(columns)), make([]float64, len(columns))
	for _, axis := range axes {
		var sizes [policy.MaxBins]int
		sums, bins := make([][policy.MaxBins]float64, len(columns)), g.grid[axis]
		for _, row := range rows {
			sizes[bins[row]]++
			for c, column := range columns {
				sums[c][bins[row]] += float64(column[row])
			}
		}
		for _, cut := range g.cuts[axis] {
			clear(yes)
			clear(no)
			size := 0
			for bin := range uint8(policy.MaxBins) {
				side := no
				if cut.Has(bin) {
					side, size = yes, size+sizes[bin]
				}
				for c := range side {
					side[c] += sums[c][bin]
				}
			}
			if min(size, len(rows)-size) >= fewest && score(yes, no) > best.score {
				best = split{axis: axis, bins: cut, score: score(yes, no)}
			}
		}
	}
	return best
}

// purity is the fall in Gini impurity. Unlike profit, it rewards a first question that only a second one makes pay.
func purity(yes, no []float64) float64 {
	concentration := func(stakes []float64) float64 { return quality.OrZero(floats.Dot(stakes, stakes) / floats.Sum(stakes)) }
	return concentration(yes) + concentration(no) - concentration(floats.AddTo(make([]float64, len(yes)), yes, no))
}

func (g *grower) divide(r *policy.Rule, rows []int32) (yes, no []int32) {
	for _, row := range rows {
		if r.Bins.Has(g.grid[r.Axis][row]) {
			yes = append(yes, row)
		} else {
			no = append(no, row)
		}
	}
	return yes, no
}

// bestGrowth finds the leaf whose splitting helps most.
func (g *grower) bestGrowth(r *policy.Rule, rows []int32, room int) split {
	if r.Yes != nil {
		yes, no := g.divide(r, rows)
		sides := []split{g.bestGrowth(r.Yes, yes, room-1), g.bestGrowth(r.No, no, room-1)}
		return slices.MaxFunc(sides, func(a, b split) int { return cmp.Compare(a.score, b.score) })
	}
	if room == 0 {
		return split{}
	}
	best := g.bestSplit(rows, g.axes, g.stakes, purity)
	if best.score > 0 {
		best.leaf = r
	}
	return best
}

// improve gives each leaf its best action and, from the bottom up, each branch the question that earns most with what
// lies beneath it (Carreira-Perpiñán and Tavallali, 2018). It returns what the rows then earn.
func (g *grower) improve(r *policy.Rule, rows []int32) float64 {
	if r.Yes == nil {
		totals := make([]float64, len(g.profits))
		for action, profits := range g.profits {
			for _, row := range rows {
				totals[action] += float64(profits[row])
			}
		}
		r.Part = int32(floats.MaxIdx(totals))
		return totals[r.Part]
	}
	yes, no := g.divide(r, rows)
	earned := g.improve(r.Yes, yes) + g.improve(r.No, no)
	either := [][]float32{make([]float32, g.grid.Len()), make([]float32, g.grid.Len())}
	for _, row := range rows {
		either[0][row], either[1][row] = g.profits[r.Yes.Leaf(g.grid, int(row)).Part][row], g.profits[r.No.Leaf(g.grid, int(row)).Part][row]
	}
	best := g.bestSplit(rows, g.axes, either, func(yes, no []float64) float64 { return yes[0] + no[1] })
	if best.score > earned {
		r.Axis, r.Bins, earned = best.axis, best.bins, best.score
	}
	return earned
}

// pruned returns a tree without the questions that change no action, or that nobody answers both ways.
func (g *grower) pruned(r *policy.Rule, rows []int32) *policy.Rule {
	if r.Yes == nil {
		return r
	}
	yes, no := g.divide(r, rows)
	r.Yes, r.No = g.pruned(r.Yes, yes), g.pruned(r.No, no)
	switch {
	case len(yes) == 0:
		return r.No
	case len(no) == 0, r.Yes.Yes == nil && r.No.Yes == nil && r.Yes.Part == r.No.Part:
		return r.Yes
	}
	return r
}

// numberLeaves makes a part of each leaf, and appends them.
func numberLeaves(r *policy.Rule, parts []policy.Part) []policy.Part {
	if r.Yes != nil {
		return numberLeaves(r.No, numberLeaves(r.Yes, parts))
	}
	parts = append(parts, policy.Part{Action: int(r.Part)})
	r.Part = int32(len(parts) - 1)
	return parts
}
