package estimate

import (
	"cmp"
	"context"

	"seglift/analysis/outcome"
	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/design"
)

// Summarize reduces the outcomes of an enrolment's enrolled customers to a summary.
func Summarize(ctx context.Context, p *design.Protocol, r *outcome.Enrolment, o *outcome.Outcomes) (*Summary, error) {
	if p.Household != "" && r.Households == nil {
		return nil, problem.Fieldf("household",
			"the plan randomizes households, but the data does not say who shares one; add a household column to it")
	}
	spent := o.Revenue
	o = capSpend(p, o)
	s, err := sumCells(ctx, p, r, o)
	if err != nil {
		return nil, err
	}
	s.Log, s.HasRevenue, s.hasOrders, s.HasSends = o.Log, o.Revenue != nil, o.Orders != nil, o.HasSendLog()
	if p.SpendCap > 0 {
		s.countCapped(r, spent, p.SpendCap)
	}
	if r.Households != nil {
		s.countHouseholds(r)
	}
	if r.Households != nil || p.Adjusts() {
		err = s.fitLooks(ctx, p, r, o)
	}
	return s, err
}

// capSpend returns the outcomes with no customer's revenue above the plan's cap.
func capSpend(p *design.Protocol, o *outcome.Outcomes) *outcome.Outcomes {
	if p.SpendCap == 0 || o.Revenue == nil {
		return o
	}
	capped := *o
	capped.Revenue = make([]float64, len(o.Revenue))
	for row, spent := range o.Revenue {
		capped.Revenue[row] = min(spent, p.SpendCap)
	}
	return &capped
}

func (s *Summary) countCapped(r *outcome.Enrolment, spent []float64, limit float64) {
	for row, amount := range spent {
		if placement := r.Placements[row]; amount > limit && placement.Enrolled() {
			cell := s.Cell(int(r.Segments[row]), placement.Wave(), placement.Arm())
			cell.Capped, cell.OverCap = cell.Capped+1, cell.OverCap+amount-limit
		}
	}
}

func sumCells(ctx context.Context, p *design.Protocol, r *outcome.Enrolment, o *outcome.Outcomes) (*Summary, error) {
	const blockRows = 1 << 19
	parts := make([]*Summary, parallel.BlockCount(r.Len(), blockRows))
	err := parallel.Blocks(ctx, r.Len(), blockRows, func(block, lo, hi int) {
		part := NewSummary(p)
		for row := lo; row < hi; row++ {
			if placement := r.Placements[row]; placement.Enrolled() {
				part.Cell(int(r.Segments[row]), placement.Wave(), placement.Arm()).add(o, row)
			}
		}
		parts[block] = part
	})
	if err != nil {
		return nil, err
	}
	s := NewSummary(p)
	for _, part := range parts {
		for segment := range part.cells {
			for wave := range p.Waves.Count {
				for arm := range p.Actions {
					s.Cell(segment, wave, arm).Merge(part.Cell(segment, wave, arm))
				}
			}
		}
	}
	return s, nil
}

func (c *Cell) add(o *outcome.Outcomes, row int) {
	c.Assigned++
	if o.Converted[row] {
		c.Converted++
	}
	if o.Orders != nil && o.Converted[row] {
		c.Orders.Add(o.Orders[row])
	}
	if o.Revenue != nil && o.Revenue[row] != 0 {
		c.Revenue.Add(o.Revenue[row])
		c.BuyerRevenue += o.Revenue[row] * indicator(o.Converted[row])
	}
	for i, had := range o.Guardrails {
		if had != nil && had[row] {
			c.Guardrails[i]++
		}
	}
	if o.Sends != nil && o.Sends[row] != outcome.NotSent {
		c.Sent++
		if o.Sends[row] != outcome.SentUnnamed {
			c.Named++
		}
		if o.Sends[row] == outcome.SentWrong {
			c.Contaminated++
		}
	}
	if o.PreConverted != nil && o.PreConverted[row] {
		c.PreConverted++
	}
	if o.PreSpend != nil && o.PreSpend[row] != 0 {
		c.PreSpenders++
		c.PreSpend.Add(o.PreSpend[row])
	}
}

// countHouseholds counts each household once, in the segment that drew it: its lead's.
// Where the lead is not enrolled, as can happen in a roll-out, the first member who is stands in.
func (s *Summary) countHouseholds(r *outcome.Enrolment) {
	counted := make([]bool, r.Len())
	for row, lead := range r.Households {
		placement := r.Placements[row]
		if !placement.Enrolled() || counted[lead] || int(lead) != row && r.Placements[lead].Enrolled() {
			continue
		}
		counted[lead] = true
		s.Cell(int(r.Segments[row]), placement.Wave(), placement.Arm()).Households++
	}
}

// Sizes returns each segment's eligible customers: as the plan has them, or else those assigned.
// In a triggered test they are those who entered, however many were expected to.
func (s *Summary) Sizes(p *design.Protocol) []int {
	sizes := make([]int, len(p.Segments))
	for segment := range sizes {
		sizes[segment] = s.Assigned(segment)
		if !p.IsTriggered() {
			sizes[segment] = cmp.Or(p.Segments[segment].Size, sizes[segment])
		}
	}
	return sizes
}

// Assigned counts a segment's customers, over all waves and arms.
func (s *Summary) Assigned(segment int) (customers int) {
	for _, arms := range s.cells[segment] {
		for arm := range arms {
			customers += arms[arm].Assigned
		}
	}
	return customers
}

// economicsOf returns the economics of each segment's arms.
func economicsOf(p *design.Protocol, sizes []int) [][]design.Economics {
	economics := make([][]design.Economics, len(sizes))
	for segment, size := range sizes {
		economics[segment] = make([]design.Economics, len(p.Actions))
		for arm := range p.Actions {
			economics[segment][arm] = p.Economics(segment, arm, size)
		}
	}
	return economics
}
