package report

import (
	"seglift/base/human"
	"seglift/design"
)

// A notation writes the figures of a metric: an arm's mean, the lift between two, and its standard error.
type notation struct {
	unit               unit
	mean, lift, spread func(float64) string
}

func (r Readout) notationOf(metric design.Metric) notation {
	switch metric.Traits().Unit {
	case design.Money:
		return notation{amount, r.money, r.gain, r.money}
	case design.Times:
		return notation{plain, perHundred, func(lift float64) string { return human.If(lift > 0, "+", "") + perHundred(lift) }, perHundred}
	default:
		return notation{rate, percent, human.Points, func(se float64) string { return perHundred(se) + " pt" }}
	}
}

func perHundred(each float64) string { return human.Number(100 * each) }

// deciding is the notation of the plan's metric. A roll-out that counts every order keeps it, as [Readout.Counting] explains.
func (r Readout) deciding() notation { return r.notationOf(r.Plan.Metric) }

// metric is the one that decides.
func (r Readout) metric() design.Metric {
	if r.EveryOrder {
		return design.Orders
	}
	return r.Plan.Metric
}

// Measure is what an arm's figure is.
func (r Readout) Measure() string { return r.metric().Traits().Label }

// OtherMetrics repeats the deciding comparisons on each metric that does not decide.
func (r Readout) OtherMetrics() (metrics []Contrast) {
	for _, metric := range design.BesideMetrics() {
		table, in := NewTable("Segment", r.ControlTitle(), r.VariantTitle(), "Difference", "Range"), r.notationOf(metric.Name)
		for _, row := range byVariant(r.distinctRows()) {
			for _, other := range row.Beside {
				if other.Metric == metric.Name {
					table.Add(row.label(), Optional(other.Control, in.mean), Optional(other.Treated, in.mean),
						Optional(other.Lift, in.lift), span(other.Difference, in.lift))
				}
			}
		}
		if table.Rows != nil {
			metrics = append(metrics, Contrast{metric.Title, table})
		}
	}
	return metrics
}
