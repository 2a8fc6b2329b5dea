package policy

import (
	"context"
	"math"

	"seglift/base/parallel"
	"seglift/cluster/feature"
)

// MaxBins is the most bins that an axis has.
const MaxBins = 32

// Axis cuts one feature into bins: a category by its levels, and anything else at edges.
type Axis struct {
	Levels int       `json:"levels,omitempty"`
	Edges  []float64 `json:"edges,omitempty"` // ascending; each is the highest value of its bin
	// Blank gives missing values the first bin, before those of the edges. Without it they count as Fill.
	Blank bool    `json:"blank,omitempty"`
	Fill  float64 `json:"fill,omitempty"`
}

// Ordered reports whether neighbouring bins are alike, as a category's are not.
func (a *Axis) Ordered() bool { return a.Levels == 0 }

// First returns the first bin that holds values.
func (a *Axis) First() int {
	if a.Blank {
		return 1
	}
	return 0
}

// Bins returns the number of bins.
func (a *Axis) Bins() int {
	if !a.Ordered() {
		return a.Levels
	}
	return a.First() + len(a.Edges) + 1
}

// Cut stores the bin of each value. An unseen level counts as the commonest.
func (a *Axis) Cut(values []float64, bins []uint8) {
	if !a.Ordered() {
		for i, level := range values {
			bins[i] = uint8(max(int(level), 0))
		}
		return
	}
	var edges [MaxBins]float64
	for i := copy(edges[:], a.Edges); i < MaxBins; i++ {
		edges[i] = math.Inf(1)
	}
	first := a.First()
	for i, x := range values {
		if math.IsNaN(x) {
			if a.Blank {
				bins[i] = 0
				continue
			}
			x = a.Fill
		}
		// A binary search without branches, which the processor could not predict.
		below := 0
		for step := MaxBins / 2; step > 0; step /= 2 {
			below += step * oneIf(edges[uint(below+step-1)%MaxBins] < x)
		}
		bins[i] = uint8(first + below)
	}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// Grid holds customers' bins, by axis and then by customer.
type Grid [][]uint8

// blockRows is how many customers are handled at a time: few enough to stay in the cache.
const blockRows = 8192

// NewGrid cuts the given rows of each feature by its axis.
func NewGrid(ctx context.Context, axes []Axis, values []*feature.Values, rows []int32) (Grid, error) {
	grid := make(Grid, len(axes))
	for axis := range grid {
		grid[axis] = make([]uint8, len(rows))
	}
	return grid, parallel.Blocks(ctx, len(rows), blockRows, func(_, lo, hi int) {
		var buffer []float64
		for axis := range axes {
			buffer = values[axis].Gather(rows[lo:hi], buffer)
			axes[axis].Cut(buffer, grid[axis][lo:hi])
		}
	})
}

// Len returns the number of customers.
func (g Grid) Len() int { return len(g[0]) }

// Slice returns the customers from lo up to hi, without copying them.
func (g Grid) Slice(lo, hi int) Grid {
	part := make(Grid, len(g))
	for axis, bins := range g {
		part[axis] = bins[lo:hi]
	}
	return part
}

// Take returns a copy of the given customers.
func (g Grid) Take(rows []int32) Grid {
	taken := make(Grid, len(g))
	for axis, bins := range g {
		into := make([]uint8, len(rows))
		for i, row := range rows {
			into[i] = bins[row]
		}
		taken[axis] = into
	}
	return taken
}
