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
	sampling                sampling
}{
	Conversion: {sampling: rateSampling{}},
	Profit:     {inMoney: true, needsEqualArms: true, sampling: spendSampling{}},
}

// InMoney reports whether the metric is an amount for each customer, and so needs the values of orders. Otherwise it is a rate.
func (m Metric) InMoney() bool { return metrics[m].inMoney }

// NeedsEqualArms reports whether the metric is so skewed that unequal arms give false wins.
func (m Metric) NeedsEqualArms() bool { return metrics[m].needsEqualArms }

// sampling is how the estimate of a metric scatters, beyond what the normal approximation to its rates says.
type sampling interface {
	// spread is the standard deviation of what one conversion earns.
	spread(o outlook) float64
	// smallSample corrects a size at which the small-count rule might apply. At the size ample it no longer does.
	smallSample(o outlook, lift float64, size, ample int) int
	// nearlyNormal reports whether the normal approximation gives the chances to about a point.
	nearlyNormal(o outlook, lift float64, perArm int) bool
	// chances gives them where it does not, from the last look's bound and the chances that earlier looks add.
	chances(o outlook, lift float64, perArm int, bound float64, early chances) chances
}
