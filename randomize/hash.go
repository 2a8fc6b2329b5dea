package randomize

import (
	"context"
	"encoding/binary"

	"seglift/base/parallel"
	"seglift/design"
)

// Hash places each customer by a draw of their own, so one rule serves the first customers and those who arrive later, and a
// newcomer joins their household's arm. The draw is the first eight bytes of SHA-256(seed + ":" + id), as a fraction of 2⁶⁴.
// The arms cover the fractions from 0 to 1 by their shares: first the control, and then the others in order.
//
// Customers outside the protocol's segments are not sampled. The result has no tallies.
func Hash(ctx context.Context, p *design.Protocol, c Customers, seed string) (*Assignments, error) {
	cuts := make([][]cut, len(c.Names))
	for label, segment := range c.SegmentsIn(p) {
		if segment >= 0 {
			cuts[label] = cutsOf(&p.Segments[segment], p.Control)
		}
	}
	placements := make([]Placement, len(c.Labels))
	err := parallel.Blocks(ctx, len(placements), blockRows, func(_, lo, hi int) {
		h := newHasher(seed)
		for row := lo; row < hi; row++ {
			placements[row] = c.standing(row)
			if own := cuts[c.Labels[row]]; own != nil && placements[row] == notSampled {
				placements[row] = placeAt(own, c.draw(h, row))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return &Assignments{Placements: placements, Households: c.Leads(func(row int) bool { return placements[row].Enrolled() })}, nil
}

func (c *Customers) draw(h hasher, row int) float64 {
	if c.Draws == nil {
		return h.fraction(c.unit(row))
	}
	if c.Draws[row] == 0 {
		c.Draws[row] = h.fraction(c.unit(row))
	}
	return c.Draws[row]
}

// cut is the fraction at which an arm's stretch begins.
type cut struct {
	start     float64
	placement Placement
}

func cutsOf(s *design.SegmentProtocol, control int) []cut {
	cuts, start := []cut{{0, Place(control, 0)}}, s.Fraction(control)
	for _, arm := range s.ArmsInUse() {
		if arm != control {
			cuts, start = append(cuts, cut{start, Place(arm, 0)}), start+s.Fraction(arm)
		}
	}
	return cuts
}

func placeAt(cuts []cut, fraction float64) Placement {
	for len(cuts) > 1 && fraction >= cuts[1].start {
		cuts = cuts[1:]
	}
	return cuts[0].placement
}

// fraction returns the first eight bytes of an id's digest, as a fraction of 2⁶⁴.
func (h hasher) fraction(id string) float64 {
	digest := h.digest(id)
	return float64(binary.BigEndian.Uint64(digest[:])) / (1 << 64)
}
