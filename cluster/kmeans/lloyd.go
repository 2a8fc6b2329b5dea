package kmeans

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"seglift/base/bulk"
	"seglift/base/parallel"
	"seglift/cluster/internal/kernel"
	"seglift/cluster/internal/seed"
	"seglift/cluster/space"
)

const (
	maxSteps   = 300
	unassigned = space.Noise

	// Through overlapping groups, centres drift the same way for hundreds of steps. So each goes past the
	// middle of its rows by a share of that middle's last move (Nesterov's momentum), up to this much.
	maxMomentum = 0.95

	batches   = 64
	batchRows = 2048
)

// lloyd is one run of Lloyd's algorithm: rows go to their nearest centre, and centres to the middle of their rows.
type lloyd struct {
	x       *space.Matrix
	centres [][]float32
	middles [][]float32 // of the segments, at the last step
	labels  []int32     // padded to whole tiles, as costs are
	costs   []float32
	tally   *space.Tally

	blockRows int
	changes   []*space.Tally // by block, so that sums are added in one order at any thread count
}

// newLloyd starts from the given centres. If they are fewer than k, the others start empty and are reseeded.
func newLloyd(x *space.Matrix, k int, start [][]float32) *lloyd {
	padded := kernel.Padded(x.Len())
	l := &lloyd{
		x:         x,
		labels:    bulk.Filled(padded, int32(unassigned)),
		costs:     bulk.Make[float32](padded),
		tally:     x.NewTally(k),
		blockRows: kernel.Padded(max(16_384, padded/32)),
	}
	for c := range k {
		l.centres = append(l.centres, slices.Clone(start[c%len(start)]))
		l.middles = append(l.middles, make([]float32, x.Numbers))
	}
	for range parallel.BlockCount(padded, l.blockRows) {
		l.changes = append(l.changes, l.tally.Empty(k))
	}
	return l
}

// settle takes steps until one would lower the cost by less than the tolerance. Labels and costs then match the centres.
func (l *lloyd) settle(ctx context.Context, tolerance float64, report func(done float64)) error {
	if l.labels[0] == unassigned {
		if err := l.assign(ctx); err != nil {
			return err
		}
	}
	done, lastCost, run := 0.0, math.Inf(1), 0
	for step := 1; ; step++ {
		gain, cost := l.gain(), l.cost()
		if gain == 0 {
			return nil
		}
		last := gain <= tolerance*cost || step == maxSteps
		if last || cost > lastCost {
			run = 0 // momentum builds while the cost falls
		}
		l.move(min(float32(run)/float32(run+2), maxMomentum))
		if err := l.assign(ctx); err != nil || last {
			return err
		}
		lastCost, run = cost, run+1
		done = max(done, math.Log(gain/cost)/math.Log(tolerance)) // gains shrink about geometrically
		report(min(done, 1))
	}
}

// cost is the total cost, to about six digits.
func (l *lloyd) cost() float64 { return l.x.RoughTotal(l.costs) }

// gain measures how far the centres are from the middles of their segments. For numbers it is the
// cost that moving them there saves.
func (l *lloyd) gain() float64 {
	var gain float64
	metric, middle := l.x.Metric(), make([]float32, l.x.Columns())
	for c, centre := range l.centres {
		if l.tally.Rows(c) > 0 {
			l.tally.Centre(c, middle)
			gain += l.tally.Weight(c) * float64(metric.Cost(centre, middle))
		}
	}
	return gain
}

// move takes each centre to the middle of its segment, and its numbers further by the momentum.
func (l *lloyd) move(momentum float32) {
	for c, centre := range l.centres {
		l.tally.Centre(c, centre)
		for j, last := range l.middles[c] {
			l.middles[c][j] = centre[j]
			centre[j] += float32(momentum * (centre[j] - last))
		}
	}
}

// assign puts each row with its nearest centre. It leaves a segment empty only if every row lies on a centre.
func (l *lloyd) assign(ctx context.Context) error {
	for {
		centres := slices.Concat(l.centres...)
		err := parallel.Blocks(ctx, len(l.labels), l.blockRows, func(block, lo, hi int) {
			l.assignBlock(centres, lo, hi, l.changes[block])
		})
		if err != nil {
			return err
		}
		for _, change := range l.changes {
			l.tally.Absorb(change)
		}
		if !l.reseed(ctx) {
			return ctx.Err()
		}
	}
}

// assignBlock tallies only the rows that change segment, which after the first steps are few.
func (l *lloyd) assignBlock(centres []float32, lo, hi int, change *space.Tally) {
	metric := l.x.Metric()
	var nearest [kernel.Tile]int32
	for first := lo; first < hi; first += kernel.Tile {
		metric.Nearest(l.x.Tiles(first), centres, nearest[:], l.costs[first:first+kernel.Tile])
		labels := (*[kernel.Tile]int32)(l.labels[first:])
		for moved := kernel.Differ(labels, &nearest); moved != 0; moved &= moved - 1 {
			r := bits.TrailingZeros64(moved)
			if first+r >= l.x.Len() {
				break
			}
			change.Move(l.x, first+r, labels[r], nearest[r])
			labels[r] = nearest[r]
		}
	}
}

// reseed moves each empty segment's centre onto the row farthest from any centre, and reports whether it moved one.
func (l *lloyd) reseed(ctx context.Context) (moved bool) {
	for c := range l.centres {
		if l.tally.Rows(c) > 0 {
			continue
		}
		row := seed.Farthest(l.x, l.costs[:l.x.Len()])
		if row == nil || ctx.Err() != nil {
			break
		}
		l.centres[c], moved = row, true
	}
	return moved
}

// followBatches makes each centre the running mean of the rows that random batches bring it
// (Sculley, 2010), and then assigns all rows.
func (l *lloyd) followBatches(ctx context.Context, random *rand.Rand, report func(done float64)) error {
	seen, rows := l.tally.Empty(len(l.centres)), make([]int32, batchRows)
	for done := range batches {
		report(float64(done) / batches)
		for i := range rows {
			rows[i] = random.Int32N(int32(l.x.Len()))
		}
		batch := l.x.Subset(rows)
		labels, _, err := batch.Nearest(ctx, l.centres)
		if err != nil {
			return err
		}
		for i, label := range labels {
			seen.Move(batch, i, unassigned, label)
		}
		for c, centre := range l.centres {
			seen.Centre(c, centre)
		}
	}
	return l.assign(ctx)
}

// occupied returns the centres that have rows, and the labels renumbered to match.
func (l *lloyd) occupied() (centres [][]float32, labels []int32) {
	labels = l.labels[:l.x.Len()]
	renumbered := make([]int32, len(l.centres))
	for c, centre := range l.centres {
		if l.tally.Rows(c) > 0 {
			renumbered[c] = int32(len(centres))
			centres = append(centres, centre)
		}
	}
	if len(centres) < len(l.centres) {
		for i, label := range labels {
			labels[i] = renumbered[label]
		}
	}
	return centres, labels
}
