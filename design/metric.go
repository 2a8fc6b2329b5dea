package design

// Metric is what a test compares.
type Metric string

const (
	// Conversion compares the shares of customers who convert, each conversion worth the margin.
	Conversion Metric = "conversion"
	// Profit compares order value times the margin rate, less costs.
	Profit Metric = "profit"
	// Orders compares orders for each customer, each worth the margin. No plan registers it; see [Protocol.CountingEveryOrder].
	Orders Metric = "orders"
)

// metrics is all that this package knows of each metric. Package analysis has the arithmetic for real data.
var metrics = map[Metric]struct {
	inMoney, needsEqualArms bool
}{
	Conversion: {},
	Profit:     {inMoney: true, needsEqualArms: true},
}

// InMoney reports whether the metric is an amount for each customer, and so needs the values of orders. Otherwise it is a rate.
func (m Metric) InMoney() bool { return metrics[m].inMoney }

// NeedsEqualArms reports whether the metric is so skewed that unequal arms give false wins.
func (m Metric) NeedsEqualArms() bool { return metrics[m].needsEqualArms }
