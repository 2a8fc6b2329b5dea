package feature

import (
	"context"
	"math"
	"slices"

	"seglift/base/parallel"
)

// A value is extreme when it lies further outside the middle 80% of its column than fenceReach
// times their width: 5.1 deviations out for a bell curve. Unlike a deviation, that width is not
// inflated by the extreme values themselves, even when they come as a clump.
const (
	fenceQuantile = 0.1
	fenceReach    = 1.5
	// maxExtremeShare caps the rows set aside. Past it they are part of the audience, and the fences move out.
	maxExtremeShare = 0.1
	minRowsToFence  = 20
)

// fence is the range of a feature's ordinary values, in original units.
type fence struct {
	values    *Values
	low, high float64
}

func (d *draft) fence(reach float64) (fence, bool) {
	if d.Role != Number && d.Role != Date || len(d.sorted) < minRowsToFence {
		return fence{}, false
	}
	low, high := quantile(d.sorted, fenceQuantile), quantile(d.sorted, 1-fenceQuantile)
	if usual := quantile(d.sorted, 0.25); usual == quantile(d.sorted, 0.75) {
		// Mostly one value: the width must come from the exceptions, or they would all be extreme.
		exceptions := slices.DeleteFunc(slices.Clone(d.sorted), func(x float64) bool { return x == usual })
		if len(exceptions) > 0 {
			low, high = min(usual, quantile(exceptions, fenceQuantile)), max(usual, quantile(exceptions, 1-fenceQuantile))
		}
	}
	f := fence{d.values, low - reach*(high-low), high + reach*(high-low)}
	if d.Log {
		unlog := func(x float64) float64 { return math.Copysign(math.Expm1(math.Abs(x)), x) }
		f.low, f.high = unlog(f.low), unlog(f.high)
	}
	return f, low < high
}

// findExtremes returns the rows that lie outside some feature's fence.
func findExtremes(ctx context.Context, drafts []*draft, rows []int32) (extreme []int32, err error) {
	outside := make([]bool, len(rows))
	for reach := fenceReach; ; reach *= 1.5 {
		var fences []fence
		for _, d := range drafts {
			if f, ok := d.fence(reach); ok {
				fences = append(fences, f)
			}
		}
		clear(outside)
		err := parallel.Blocks(ctx, len(rows), blockRows, func(_, lo, hi int) {
			for _, f := range fences {
				for i := lo; i < hi; i++ {
					if x := f.values.At(rows[i]); x < f.low || x > f.high {
						outside[i] = true
					}
				}
			}
		})
		if err != nil {
			return nil, err
		}
		extreme = extreme[:0]
		for i, row := range rows {
			if outside[i] {
				extreme = append(extreme, row)
			}
		}
		if float64(len(extreme)) <= maxExtremeShare*float64(len(rows)) {
			return extreme, nil
		}
	}
}
