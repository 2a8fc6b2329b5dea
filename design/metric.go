package design

import "slices"

// Metric is something known of each customer, whose mean a readout compares between arms.
// Package estimate has the arithmetic of each.
type Metric string

const (
	Conversion Metric = "conversion" // whether they converted, which is worth the margin
	Orders     Metric = "orders"     // how often, each time worth the margin
	Revenue    Metric = "revenue"    // what they spent, net of refunds
	Profit     Metric = "profit"     // revenue times the margin rate, less costs
	Harm       Metric = "harm"       // whether they had a guardrail's event
)

// Unit is the kind of number that a metric is for one customer.
type Unit uint8

const (
	YesOrNo Unit = iota // its mean is a rate
	Times
	Money // it needs the values of orders
)

// MetricTraits describe a metric.
type MetricTraits struct {
	Name Metric
	Unit Unit
	// Title heads a table of the metric, and Label follows one arm's mean.
	Title, Label string
	// NeedsEqualArms says that the metric is so skewed that unequal arms give false wins.
	NeedsEqualArms bool
	// A plan may name a registrable metric. A readout gives those marked beside whenever they do not decide.
	registrable, beside bool
}

// metrics are in the order in which a readout lists them.
var metrics = []MetricTraits{
	{Name: Conversion, Unit: YesOrNo, Title: "Conversion", Label: "converted", registrable: true, beside: true},
	{Name: Orders, Unit: Times, Title: "Orders per 100 customers", Label: "orders per customer", beside: true},
	{Name: Revenue, Unit: Money, Title: "Revenue per customer", beside: true},
	{Name: Profit, Unit: Money, Title: "Profit", Label: "profit each", NeedsEqualArms: true, registrable: true},
	{Name: Harm, Unit: YesOrNo},
}

// Traits describes the metric. They are zero for an unknown one.
func (m Metric) Traits() MetricTraits {
	for _, traits := range metrics {
		if traits.Name == m {
			return traits
		}
	}
	return MetricTraits{}
}

// InMoney reports whether the metric is an amount, and so needs the values of orders.
func (m Metric) InMoney() bool { return m.Traits().Unit == Money }

// BesideMetrics lists the metrics that a readout can give beside the deciding one.
func BesideMetrics() []MetricTraits {
	return slices.DeleteFunc(slices.Clone(metrics), func(m MetricTraits) bool { return !m.beside })
}

// MetricRole is a metric's part in a readout.
type MetricRole uint8

const (
	Decides MetricRole = iota // its profit gives the verdict
	Guards                    // it can veto a variant
	Informs                   // it is shown, where the data allows
)

// MetricProtocol is one of the metrics that a [Protocol] reports.
type MetricProtocol struct {
	Name Metric
	Role MetricRole
	// Guardrail is a place in the protocol's Guardrails, for a metric that guards.
	Guardrail int
}

// listMetrics returns the metric that decides, then the guardrails, and then those that inform.
func (p *Protocol) listMetrics(deciding Metric) []MetricProtocol {
	listed := []MetricProtocol{{Name: deciding, Role: Decides}}
	for i := range p.Guardrails {
		listed = append(listed, MetricProtocol{Name: Harm, Role: Guards, Guardrail: i})
	}
	for _, other := range BesideMetrics() {
		if other.Name != deciding && p.Method.ReportsOtherMetrics() {
			listed = append(listed, MetricProtocol{Name: other.Name, Role: Informs})
		}
	}
	return listed
}

// Metric returns the one that decides.
func (p *Protocol) Metric() Metric { return p.Metrics[0].Name }
