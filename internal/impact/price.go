package impact

import (
	"slices"

	"seglift/analysis"
	"seglift/analysis/programme"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
)

// price completes a copy of the counts with what depends on the request: the cost, the profit and the totals.
func (c counts) price(scope *Scope, request Request) *programme.Impact {
	c.Withheld, c.Warnings = append([]problem.Warning{}, c.Withheld...), append([]problem.Warning{}, c.Warnings...)
	c.Costs, c.Slots = []programme.Expense{}, []programme.SlotSends{}
	if scope.narrowed {
		c.warn("period_narrowed", "only the time from %s to %s is measured, since the rest is outside the holdout or is not over",
			human.Time(c.From), human.Time(c.To))
	}
	if c.unlisted > 0 {
		c.warn("entrants_unlisted", "the figures lack %s who entered a flow and had not been on any list of customers by the period's end",
			human.Quantity(c.unlisted, "newcomer"))
	}
	customers := float64(c.Customers)
	if c.Currency != "" && customers > 0 {
		c.addCosts(request.Sends)
		c.CostPerCustomer = scaled(c.Cost, 1/customers, 0)
		c.addProfit(scope.plans(), request.MarginRate)
	}
	c.Orders, c.Revenue = scaled(c.OrdersPerCustomer, customers, 0), scaled(c.RevenuePerCustomer, customers, 0)
	c.Profit = scaled(c.ProfitPerCustomer, customers, 0)
	return &c.Impact
}

func (c *counts) addCosts(sends map[string]int) {
	var unknown []string
	var total float64
	for _, charge := range c.charges {
		times, stated := sends[charge.Slot]
		isListed := slices.ContainsFunc(c.Slots, func(s programme.SlotSends) bool { return s.Slot == charge.Slot })
		if charge.eachSend != 0 && !isListed {
			slot := programme.SlotSends{Slot: charge.Slot, IsFlow: charge.Kind == programme.Flow}
			if stated {
				slot.Sends = &times
			} else {
				unknown = append(unknown, charge.Slot)
			}
			c.Slots = append(c.Slots, slot)
		}
		expense := charge.Expense
		expense.Sending += charge.eachSend * float64(times)
		c.Costs, total = append(c.Costs, expense), total+expense.Total()
	}
	if unknown != nil {
		c.Costs = c.Costs[:0]
		c.withhold("sends_unknown", "cost and profit depend on how often %s went out in the period; give %s",
			human.List(unknown, "and"), problem.Setting("sends").Called("the number of sends"))
		return
	}
	c.Cost = &analysis.Interval{Estimate: total, Low: total, High: total}
}

// addProfit takes the cost off the added margin. The cost is known, so all the doubt is the margin's.
func (c *counts) addProfit(plans []*design.Protocol, statedRate float64) {
	c.Margin = marginOf(plans, statedRate)
	switch {
	case c.Margin == nil:
		c.withhold("margin_unknown", "profit needs one margin for all orders, and the period's plans do not agree on one; give %s",
			problem.Setting("margin_rate").Called("the margin as a share of revenue"))
	case c.Cost == nil:
	case c.Margin.Rate > 0:
		c.ProfitPerCustomer = scaled(c.RevenuePerCustomer, c.Margin.Rate, -c.CostPerCustomer.Estimate)
	default:
		c.ProfitPerCustomer = scaled(c.OrdersPerCustomer, c.Margin.PerOrder, -c.CostPerCustomer.Estimate)
	}
}

// marginOf returns the stated margin, or else the one by which every segment of every plan is judged, or else nil.
func marginOf(plans []*design.Protocol, statedRate float64) *programme.Margin {
	if statedRate > 0 {
		return &programme.Margin{Rate: statedRate, Stated: true}
	}
	var margins []programme.Margin
	for _, plan := range plans {
		for _, segment := range plan.Segments {
			if plan.Metric().InMoney() {
				margins = append(margins, programme.Margin{Rate: segment.MarginRate})
			} else {
				margins = append(margins, programme.Margin{PerOrder: segment.Margin})
			}
		}
	}
	margin := agreed(margins, func(m programme.Margin) programme.Margin { return m })
	if margin == (programme.Margin{}) || agreed(plans, func(p *design.Protocol) string { return p.Event }) == "" {
		return nil
	}
	return &margin
}

// scaled multiplies an interval by a factor that is not negative, and adds an offset. Of nil it returns nil.
func scaled(i *analysis.Interval, factor, offset float64) *analysis.Interval {
	if i == nil {
		return nil
	}
	return &analysis.Interval{Estimate: i.Estimate*factor + offset, Low: i.Low*factor + offset, High: i.High*factor + offset}
}
