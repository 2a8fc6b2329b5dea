package randomize

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"seglift/base/parallel"
	"seglift/design"
)

// run is a stretch of a segment's order whose units share a placement.
type run struct {
	placement Placement
	length    int
}

// runsOf cuts each arm's run into waves. Whoever comes after the last run is not sampled.
func runsOf(lengths []int, waves int) []run {
	var runs []run
	for arm, length := range lengths {
		for wave, part := range design.Apportion(length, slices.Repeat([]float64{1}, waves)) {
			runs = append(runs, run{Place(arm, wave), part})
		}
	}
	return runs
}

// runAt returns the placement at a rank, and the rank at which its run ends.
func runAt(runs []run, rank int) (Placement, int) {
	end := 0
	for _, r := range runs {
		end += r.length
		if rank < end {
			return r.placement, end
		}
	}
	return notSampled, 1 << 31
}

// hasher hashes ids under one seed, reusing its buffer.
type hasher struct{ prefix []byte }

func newHasher(seed string) hasher {
	return hasher{append(make([]byte, 0, len(seed)+256), seed+":"...)}
}

func (h hasher) digest(id string) [sha256.Size]byte { return sha256.Sum256(append(h.prefix, id...)) }

const (
	blockRows  = 1 << 15
	bucketBits = 12
	buckets    = 1 << bucketBits
	// undrawn stands for the bucket of a row that is not drawn.
	undrawn = buckets
)

// draw gives each unit the placement of its rank in its segment.
//
// Only the ends of runs need exact ranks. So units are counted into buckets by the first bits of
// their digests, and just the few buckets that hold the end of a run are sorted.
func (pl *pool) draw(ctx context.Context, seed string, runs [][]run) error {
	bucketOf, err := pl.buckets(ctx, seed)
	if err != nil {
		return err
	}
	// A cell is one bucket of one segment.
	cellOf := func(row int) int { return pl.segment(row)*buckets + int(bucketOf[row]) }
	counts := make([]int32, len(runs)*buckets)
	for row, bucket := range bucketOf {
		if bucket != undrawn {
			counts[cellOf(row)]++
		} else if pl.placements[row].Enrolled() && pl.isUnit(row) {
			takePlace(runs[pl.segment(row)], pl.placements[row])
		}
	}

	shared := make([]Placement, len(counts)) // what all of a cell's units get, unless the cell is contested
	contested := map[int]*contest{}
	for segment := range runs {
		rank := 0
		for cell := segment * buckets; cell < (segment+1)*buckets; cell++ {
			if counts[cell] == 0 {
				continue
			}
			if placement, end := runAt(runs[segment], rank); rank+int(counts[cell]) <= end {
				shared[cell] = placement
			} else {
				contested[cell] = &contest{runs: runs[segment], firstRank: rank}
			}
			rank += int(counts[cell])
		}
	}

	h := newHasher(seed)
	for row, bucket := range bucketOf {
		if bucket == undrawn {
			continue
		}
		if cell := cellOf(row); shared[cell] != Absent {
			pl.placements[row] = shared[cell]
		} else {
			contested[cell].entrants = append(contested[cell].entrants, entrant{h.digest(pl.unit(row)), row})
		}
	}
	for _, c := range contested {
		pl.settle(c)
	}
	return nil
}

func (pl *pool) buckets(ctx context.Context, seed string) ([]uint16, error) {
	bucketOf := make([]uint16, len(pl.placements))
	err := parallel.Blocks(ctx, len(bucketOf), blockRows, func(_, lo, hi int) {
		h := newHasher(seed)
		for row := lo; row < hi; row++ {
			bucketOf[row] = undrawn
			if pl.isUnit(row) && pl.IDs.At(row) != "" {
				digest := h.digest(pl.unit(row))
				bucketOf[row] = binary.BigEndian.Uint16(digest[:]) >> (16 - bucketBits)
			}
		}
	})
	return bucketOf, err
}

// takePlace shortens a run by the place that an erased unit holds in it.
func takePlace(runs []run, placement Placement) {
	for i := range runs {
		if runs[i].placement == placement && runs[i].length > 0 {
			runs[i].length--
		}
	}
}

// contest is a bucket in which a run ends.
type contest struct {
	runs      []run
	firstRank int
	entrants  []entrant
}

type entrant struct {
	digest [sha256.Size]byte
	row    int
}

func (pl *pool) settle(c *contest) {
	slices.SortFunc(c.entrants, func(a, b entrant) int {
		if order := bytes.Compare(a.digest[:], b.digest[:]); order != 0 {
			return order
		}
		return cmp.Compare(pl.IDs.At(a.row), pl.IDs.At(b.row)) // a household's id may be that of a customer who lives alone
	})
	for i, e := range c.entrants {
		pl.placements[e.row], _ = runAt(c.runs, c.firstRank+i)
	}
}
