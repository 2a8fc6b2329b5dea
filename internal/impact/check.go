package impact

import (
	"slices"

	"seglift/analysis"
	"seglift/analysis/outcome"
	"seglift/analysis/programme"
	"seglift/analysis/reason"
	"seglift/base/human"
	"seglift/design"
)

// OrdersIncomplete is the code of what [Request.ConfirmComplete] overrides.
const OrdersIncomplete = "orders_incomplete"

// checkOrders counts the two sides, and reports whether their orders can be compared.
func (c *counts) checkOrders(readout *analysis.Readout, outcomes *outcome.Outcomes, p *population) bool {
	arms := readout.Segments[0].Arms
	reached, heldOut := arms[design.Tailored], arms[design.Holdout]
	c.Customers, c.HeldOut = reached.Assigned, heldOut.Assigned
	if c.LeftOut > 0 && c.Customers+c.HeldOut == 0 {
		c.withhold("all_in_earlier_tests", "nobody can be compared, since every customer was in a test that was registered "+
			"before the holdout began; choose a period that starts after that test's end")
		return false
	}
	for _, found := range readout.Warnings { // a test of conversion only warns of these, but here every order counts
		if found.Code == reason.OrdersDoubled || found.Code == reason.AmountsUncorrected {
			c.withhold(found.Code, "%s", found.Message)
			return false
		}
	}
	complete := readout.Check(analysis.OutcomesCheck)
	if complete.Status == analysis.Fail {
		c.withhold(OrdersIncomplete, "%s", complete.Message)
		return false
	}
	if buyers := min(*reached.Converted, *heldOut.Converted); buyers < programme.FewestBuyers {
		c.withhold("too_few_buyers", "one side has only %s in this period, and an honest range needs %d; "+
			"add the period's orders, or choose a longer one", human.Quantity(buyers, "buyer"), programme.FewestBuyers)
		return false
	}

	if complete.Status == analysis.Warn {
		c.warn("orders_doubtful", "%s", complete.Message)
	}
	if readout.Check(analysis.SampleRatioCheck).Status == analysis.Fail {
		c.warn("share_off", "the holdout has %s of these customers, further from its share than chance explains; "+
			"the two sides may differ in more than what they were sent", human.Percent(float64(c.HeldOut)/float64(c.Customers+c.HeldOut)))
	}
	contacted := 0
	for row, send := range outcomes.Sends {
		if send != outcome.NotSent && p.groups.HeldOut[row] {
			contacted++
		}
	}
	if contacted > 0 {
		c.warn("holdout_contacted", "the send log shows messages to %s of the holdout, which hides a part of what the programme adds",
			human.Quantity(contacted, "member"))
	}
	return true
}

// checkCurrencies reports whether the period has one currency. An order that names none could otherwise be in any.
func (c *counts) checkCurrencies(plans []*design.Protocol) bool {
	var currencies []string
	for _, plan := range plans {
		currencies = append(currencies, plan.Currency)
	}
	for _, charge := range c.charges {
		currencies = append(currencies, charge.currency)
	}
	slices.Sort(currencies)
	currencies = slices.Compact(currencies)
	if len(currencies) > 1 {
		c.Currency = ""
		c.withhold("mixed_currencies", "no money is added up, since the period's plans are in %s; choose a period with one currency",
			human.List(currencies, "and"))
	}
	return c.Currency != ""
}

// checkAmounts reports whether the orders' amounts add up to all of the revenue.
func (c *counts) checkAmounts(outcomes *outcome.Outcomes) bool {
	const few = 0.01
	log, buyers := outcomes.Log, 0
	for _, bought := range outcomes.Converted {
		if bought {
			buyers++
		}
	}
	switch {
	case log.Foreign > 0:
		c.withhold("amounts_unconverted", "revenue is unknown, since the amounts of %s are in %s; give a rate to %s in the event mapping",
			human.Quantity(log.Foreign, "order"), human.List(log.Currencies, "and"), c.Currency)
	case float64(log.Unvalued) > few*float64(buyers):
		c.withhold("values_missing", "revenue is unknown, since the orders of %s have no amounts; load them with their values",
			human.Quantity(log.Unvalued, "buyer"))
	case float64(log.Unpriced) > few*float64(buyers):
		c.withhold("values_missing", "revenue is unknown, for lack of prices in %s; send them again with their totals",
			human.Quantity(log.Unpriced, "refund"))
	default:
		return true
	}
	return false
}
