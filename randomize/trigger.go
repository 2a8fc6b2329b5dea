package randomize

import (
	"context"

	"seglift/base/parallel"
	"seglift/design"
)

// drawEach gives each unit of a triggered test the arm of its own draw, as [Hash] makes it.
// Nobody knows yet who will enter, so exact shares would be of no use.
func (pl *pool) drawEach(ctx context.Context, seed string) error {
	cuts := make([][]cut, len(pl.protocol.Segments))
	for segment := range cuts {
		cuts[segment] = cutsOf(&pl.protocol.Segments[segment], pl.protocol.Control)
	}
	return parallel.Blocks(ctx, len(pl.placements), blockRows, func(_, lo, hi int) {
		h := newHasher(seed)
		for row := lo; row < hi; row++ {
			if pl.isUnit(row) && pl.IDs.At(row) != "" {
				pl.placements[row] = placeAt(cuts[pl.segment(row)], h.fraction(pl.unit(row)))
			}
		}
	})
}

// NewcomerDraw returns the placement, by their id, of anyone who is not among a triggered test's frozen customers.
// Unless the plan tests newcomers, or lists them as untested, it is [Absent]. It is safe for concurrent use.
func NewcomerDraw(p *design.Protocol, seed string) func(id string) Placement {
	switch {
	case p.TakesNewcomers():
		cuts := cutsOf(&p.Segments[p.SegmentIndex(design.Newcomers)], p.Control)
		return func(id string) Placement { return placeAt(cuts, newHasher(seed).fraction(id)) }
	case p.LeavesOut(design.Newcomers):
		return func(string) Placement { return notSampled }
	default:
		return func(string) Placement { return Absent }
	}
}
