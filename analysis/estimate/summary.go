package estimate

import (
	"slices"

	"seglift/analysis/outcome"
	"seglift/design"
)

// Summary is all that a readout needs of the data: a [Cell] for each segment, wave and arm.
type Summary struct {
	cells [][][]Cell // by segment, wave and arm

	// Log is nil unless the outcomes came from events.
	Log                             *outcome.Log
	HasRevenue, HasSends, hasOrders bool
	// fits holds, for each look, the estimates that need residuals and so cannot come from sums:
	// errors clustered by household, and regression adjustment. It is nil when neither applies.
	fits []map[Measure]*fit
}

// Cell sums over the customers of one segment, wave and arm. Cells merge by addition.
type Cell struct {
	Assigned, Converted int
	// Households counts those drawn in this segment. It is 0 when customers were drawn one by one.
	Households int
	// Guardrails counts the customers with each of the plan's guardrail events.
	Guardrails []int

	// Revenue is net of refunds. BuyerRevenue is the converted customers' part of its sum.
	Revenue      Moments
	BuyerRevenue float64
	// OverCap is what the Capped customers spent beyond the plan's cap. Revenue lacks it.
	Capped  int
	OverCap float64
	Orders  Moments

	// Of the customers who were Sent anything, Named were sent a campaign that the log names,
	// and Contaminated something that their arm should not get.
	Sent, Named, Contaminated int

	PreConverted, PreSpenders int
	PreSpend                  Moments
}

// Moments are the sum of some values and the sum of their squares.
type Moments struct{ Sum, Squares float64 }

// Add takes in one more value.
func (m *Moments) Add(value float64) { m.merge(Moments{value, value * value}) }

func (m *Moments) merge(other Moments) {
	m.Sum += other.Sum
	m.Squares += other.Squares
}

// variance returns the sample variance of n values.
func (m Moments) variance(n int) float64 {
	return max(m.Squares-m.Sum*m.Sum/float64(n), 0) / float64(max(n-1, 1))
}

// NewSummary returns an empty summary in the shape of a protocol.
func NewSummary(p *design.Protocol) *Summary {
	s := &Summary{cells: make([][][]Cell, len(p.Segments))}
	for segment := range s.cells {
		s.cells[segment] = make([][]Cell, p.Waves.Count)
		for wave := range p.Waves.Count {
			s.cells[segment][wave] = make([]Cell, len(p.Actions))
			for arm := range p.Actions {
				s.cells[segment][wave][arm].Guardrails = make([]int, len(p.Guardrails))
			}
		}
	}
	return s
}

// Cell returns a cell to read or fill. Segments and arms are numbered as in the protocol, and waves count from 0.
func (s *Summary) Cell(segment, wave, arm int) *Cell {
	return &s.cells[segment][wave][arm]
}

// through merges each segment's waves, up to and including a look.
func (s *Summary) through(look int) [][]Cell {
	merged := make([][]Cell, len(s.cells))
	for segment, waves := range s.cells {
		merged[segment] = make([]Cell, len(waves[0]))
		for wave := range look + 1 {
			for arm := range waves[wave] {
				merged[segment][arm].Merge(&waves[wave][arm])
			}
		}
	}
	return merged
}

// Merge adds the customers of another cell.
func (c *Cell) Merge(other *Cell) {
	c.Assigned += other.Assigned
	c.Converted += other.Converted
	c.Households += other.Households
	if c.Guardrails == nil {
		c.Guardrails = make([]int, len(other.Guardrails))
	}
	for i, count := range other.Guardrails {
		c.Guardrails[i] += count
	}
	c.Revenue.merge(other.Revenue)
	c.BuyerRevenue += other.BuyerRevenue
	c.Capped += other.Capped
	c.OverCap += other.OverCap
	c.Orders.merge(other.Orders)
	c.Sent += other.Sent
	c.Named += other.Named
	c.Contaminated += other.Contaminated
	c.PreConverted += other.PreConverted
	c.PreSpenders += other.PreSpenders
	c.PreSpend.merge(other.PreSpend)
}

// Share returns part/whole, and 0 of nothing.
func Share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// Shares returns each count over their sum.
func Shares(counts []int) []float64 {
	whole := 0
	for _, count := range counts {
		whole += count
	}
	shares := make([]float64, len(counts))
	for i, count := range counts {
		shares[i] = Share(count, whole)
	}
	return shares
}

// LacksRates reports whether some amounts are in a currency that could not be converted.
func (s *Summary) LacksRates() bool { return s.Log != nil && s.Log.Foreign > 0 }

// hasGuardrail reports whether anyone had a guardrail's event.
func (s *Summary) hasGuardrail(guardrail int) bool {
	for _, waves := range s.cells {
		for _, arms := range waves {
			if slices.ContainsFunc(arms, func(c Cell) bool { return c.Guardrails[guardrail] > 0 }) {
				return true
			}
		}
	}
	return false
}
