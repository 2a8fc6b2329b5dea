package analysis

import (
	"seglift/analysis/outcome"
	"seglift/design"
)

// measure is something known of every customer, whose mean is compared between arms.
type measure struct {
	kind      measureKind
	guardrail int // which of the plan's, for the kind guardrailEvent
	adjusted  bool
}

type measureKind uint8

const (
	converted measureKind = iota
	netProfit
	guardrailEvent
	sentAnything
	preConverted
	preSpend
	orderCount
	revenue
)

func (m measure) withAdjustment() measure {
	m.adjusted = true
	return m
}

// isRate reports whether the measure is 0 or 1 for each customer.
func (m measure) isRate() bool {
	return m.kind != netProfit && m.kind != preSpend && m.kind != orderCount && m.kind != revenue
}

// of returns one customer's value. The economics are those of the customer's arm.
func (m measure) of(o *outcome.Outcomes, row int, e design.Economics) float64 {
	switch m.kind {
	case converted:
		return indicator(o.Converted[row])
	case netProfit:
		return e.MarginRate*o.Revenue[row] - e.OfferCost*indicator(o.Converted[row]) - e.ExtraCost
	case guardrailEvent:
		return indicator(o.Guardrails[m.guardrail][row])
	case sentAnything:
		return indicator(o.Sends[row] != outcome.NotSent)
	case preConverted:
		return indicator(o.PreConverted[row])
	case orderCount:
		return o.Orders[row] * indicator(o.Converted[row])
	case revenue:
		return o.Revenue[row]
	default:
		return o.PreSpend[row]
	}
}

// over returns the moments of the values that [measure.of] gives for a cell's customers.
func (m measure) over(c *Cell, e design.Economics) Moments {
	count := func(n int) Moments { return Moments{float64(n), float64(n)} }
	switch m.kind {
	case converted:
		return count(c.Converted)
	case netProfit:
		n, offers := float64(c.Assigned), e.OfferCost*float64(c.Converted)
		sum := e.MarginRate*c.Revenue.Sum - offers
		squares := e.MarginRate*(e.MarginRate*c.Revenue.Squares-2*e.OfferCost*c.BuyerRevenue) + e.OfferCost*offers
		return Moments{sum - n*e.ExtraCost, squares - e.ExtraCost*(2*sum-n*e.ExtraCost)}
	case guardrailEvent:
		return count(c.Guardrails[m.guardrail])
	case sentAnything:
		return count(c.Sent)
	case preConverted:
		return count(c.PreConverted)
	case orderCount:
		return c.Orders
	case revenue:
		return c.Revenue
	default:
		return c.PreSpend
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
