package estimate

import (
	"seglift/analysis/outcome"
	"seglift/design"
)

// Measure is something known of every customer, whose mean is compared between arms: a metric, or what a health check tests.
type Measure struct {
	*quantity
	guardrail int // which of the plan's, for [design.Harm]
	// Adjusted asks for regression adjustment.
	Adjusted bool
}

// quantity is the arithmetic of a measure.
type quantity struct {
	// of is one customer's value, and over the moments of those values in a cell.
	of   func(customer) float64
	over func(group) Moments
	// known reports whether the data gives the values. It is nil if all data does.
	known func(s *Summary, guardrail int) bool
	// A rate is 0 or 1 for each customer. A net quantity is a profit already, and any other is priced at the margin.
	isRate, isNet bool
	// thirdMoment is that of the profit of the first arm, which has these economics, over the second. If nil, it is taken as 0.
	thirdMoment func(p Pair, cells [2]Cell, e design.Economics) float64
}

// A customer is a row of the outcomes, and a group a cell. Each has the economics of its arm.
type (
	customer struct {
		*outcome.Outcomes
		design.Economics
		row, guardrail int
	}
	group struct {
		*Cell
		design.Economics
		guardrail int
	}
)

var metrics = map[design.Metric]*quantity{
	design.Conversion: {
		isRate: true,
		of:     func(c customer) float64 { return indicator(c.Converted[c.row]) },
		over:   func(g group) Moments { return ones(g.Converted) },
		thirdMoment: func(p Pair, _ [2]Cell, e design.Economics) float64 {
			return min(e.ThirdMoment(p.Sides[0].Mean, p.Sides[1].Mean), 0) // the high end of a rate's interval holds its level as it is
		},
	},
	design.Orders: {
		of:    func(c customer) float64 { return c.Orders[c.row] * indicator(c.Converted[c.row]) },
		over:  func(g group) Moments { return g.Orders },
		known: func(s *Summary, _ int) bool { return s.hasOrders },
	},
	design.Revenue: {
		of:    func(c customer) float64 { return c.Revenue[c.row] },
		over:  func(g group) Moments { return g.Revenue },
		known: func(s *Summary, _ int) bool { return s.HasRevenue && !s.LacksRates() },
	},
	design.Profit: {
		isNet: true,
		of: func(c customer) float64 {
			return c.MarginRate*c.Revenue[c.row] - c.OfferCost*indicator(c.Converted[c.row]) - c.ExtraCost
		},
		over: func(g group) Moments {
			n, offers := float64(g.Assigned), g.OfferCost*float64(g.Converted)
			sum := g.MarginRate*g.Revenue.Sum - offers
			squares := g.MarginRate*(g.MarginRate*g.Revenue.Squares-2*g.OfferCost*g.BuyerRevenue) + g.OfferCost*offers
			return Moments{sum - n*g.ExtraCost, squares - g.ExtraCost*(2*sum-n*g.ExtraCost)}
		},
		known: func(s *Summary, _ int) bool { return s.HasRevenue },
		thirdMoment: func(_ Pair, cells [2]Cell, e design.Economics) float64 {
			count := func(c Cell) design.Count { return design.Count{Assigned: c.Assigned, Converted: c.Converted} }
			spend := typicalSpend(cells, e)
			return e.SpendThirdMoment(count(cells[0]), count(cells[1]), spend.Sum, spend.Squares)
		},
	},
	design.Harm: {
		isRate: true,
		of:     func(c customer) float64 { return indicator(c.Guardrails[c.guardrail][c.row]) },
		over:   func(g group) Moments { return ones(g.Guardrails[g.guardrail]) },
		known:  func(s *Summary, guardrail int) bool { return s.hasGuardrail(guardrail) },
	},
}

// The measures that health checks compare.
var (
	Sent = Measure{quantity: &quantity{
		isRate: true,
		of:     func(c customer) float64 { return indicator(c.Sends[c.row] != outcome.NotSent) },
		over:   func(g group) Moments { return ones(g.Sent) },
	}}
	PreConverted = Measure{quantity: &quantity{
		isRate: true,
		of:     func(c customer) float64 { return indicator(c.PreConverted[c.row]) },
		over:   func(g group) Moments { return ones(g.PreConverted) },
	}}
	PreSpend = Measure{quantity: &quantity{
		of:   func(c customer) float64 { return c.PreSpend[c.row] },
		over: func(g group) Moments { return g.PreSpend },
	}}
)

// MeasureOf returns the measure of one of a protocol's metrics, unadjusted.
func MeasureOf(metric design.MetricProtocol) Measure {
	return Measure{quantity: metrics[metric.Name], guardrail: metric.Guardrail}
}

// Knows reports whether the data gives a measure.
func (s *Summary) Knows(m Measure) bool { return m.known == nil || m.known(s, m.guardrail) }

// IsRate reports whether the measure is 0 or 1 for each customer.
func (m Measure) IsRate() bool { return m.isRate }

// IsNet reports whether the measure is a profit already, net of costs.
func (m Measure) IsNet() bool { return m.isNet }

// Worth turns an arm's mean into what it earns for each customer: the mean times scale, plus offset.
func (m Measure) Worth(e design.Economics) (scale, offset float64) {
	if m.isNet {
		return 1, 0
	}
	return e.Margin - e.OfferCost, -e.ExtraCost
}

// Deducted is the cost for each customer that an arm's mean has had taken off already.
func (m Measure) Deducted(e design.Economics) float64 {
	if m.isNet {
		return e.ExtraCost
	}
	return 0
}

// Margin is the figure that the profit assumes: a share of revenue, or an amount for each conversion.
func (m Measure) Margin(e design.Economics) float64 {
	if m.isNet {
		return e.MarginRate
	}
	return e.Margin
}

func (m Measure) withAdjustment() Measure {
	m.Adjusted = true
	return m
}

func (m Measure) value(o *outcome.Outcomes, row int, e design.Economics) float64 {
	return m.of(customer{o, e, row, m.guardrail})
}

func (m Measure) moments(c *Cell, e design.Economics) Moments {
	return m.over(group{c, e, m.guardrail})
}

// ones returns the moments of n values of 1.
func ones(n int) Moments { return Moments{float64(n), float64(n)} }

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
