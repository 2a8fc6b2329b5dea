package analysis

import "seglift/design"

// metric is the arithmetic that takes a [design.Metric] from a test's data to a profit.
type metric interface {
	// measure is what is compared between the arms.
	measure() measure
	// worth turns an arm's mean into what it earns for each customer: the mean times scale, plus offset.
	worth(e design.Economics) (scale, offset float64)
	// netOf is the cost for each customer that an arm's mean has had taken off already.
	netOf(e design.Economics) float64
	// margin is the figure that the profit assumes.
	margin(e design.Economics) float64
	// thirdMoment is that of the profit of the first arm, which has these economics, over the second.
	thirdMoment(p pair, cells [2]Cell, e design.Economics) float64
}

var metrics = map[design.Metric]metric{design.Conversion: conversionMetric{}, design.Profit: profitMetric{}, design.Orders: ordersMetric{}}

// metricOf returns the measure that a protocol decides on, before any adjustment.
func metricOf(p *design.Protocol) measure { return metrics[p.Metric].measure() }

type conversionMetric struct{}

func (conversionMetric) measure() measure { return measure{kind: converted} }

func (conversionMetric) worth(e design.Economics) (scale, offset float64) {
	return e.Margin - e.OfferCost, -e.ExtraCost
}

func (conversionMetric) netOf(design.Economics) float64 { return 0 }

func (conversionMetric) margin(e design.Economics) float64 { return e.Margin }

// thirdMoment allows only for the skew that lowers the interval: the high end of rates holds its level as it is.
func (conversionMetric) thirdMoment(p pair, _ [2]Cell, e design.Economics) float64 {
	return min(e.ThirdMoment(p.sides[0].Mean, p.sides[1].Mean), 0)
}

// ordersMetric is priced as conversion is, but a customer can count more than once.
type ordersMetric struct{ conversionMetric }

func (ordersMetric) measure() measure { return measure{kind: orderCount} }

func (ordersMetric) thirdMoment(pair, [2]Cell, design.Economics) float64 { return 0 }

type profitMetric struct{}

func (profitMetric) measure() measure { return measure{kind: netProfit} }

// worth changes nothing, since the measure is net of costs already.
func (profitMetric) worth(design.Economics) (scale, offset float64) { return 1, 0 }

func (profitMetric) netOf(e design.Economics) float64 { return e.ExtraCost }

func (profitMetric) margin(e design.Economics) float64 { return e.MarginRate }

func (profitMetric) thirdMoment(_ pair, cells [2]Cell, e design.Economics) float64 {
	count := func(c Cell) design.Count { return design.Count{Assigned: c.Assigned, Converted: c.Converted} }
	spend := typicalSpend(cells, e)
	return e.SpendThirdMoment(count(cells[0]), count(cells[1]), spend.Sum, spend.Squares)
}
