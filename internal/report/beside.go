package report

import (
	"slices"

	"seglift/analysis"
	"seglift/base/human"
)

// sideMetric is how a metric that decides nothing is shown.
type sideMetric struct {
	name, title string
	unit        unit
	mean, lift  func(float64) string
}

func (r Readout) sideMetrics() []sideMetric {
	perHundred := func(orders float64) string { return human.Number(100 * orders) }
	moreOrders := func(orders float64) string { return human.If(orders > 0, "+", "") + perHundred(orders) }
	return []sideMetric{
		{"conversion", "Conversion", rate, percent, human.Points},
		{"orders", "Orders per 100 customers", plain, perHundred, moreOrders},
		{"revenue", "Revenue per customer", amount, r.money, r.gain},
	}
}

// in returns the metric's difference in a row, or nil where the data does not give it.
func (m sideMetric) in(row Row) *analysis.Difference {
	i := slices.IndexFunc(row.Beside, func(b analysis.Beside) bool { return b.Metric == m.name })
	if i < 0 {
		return nil
	}
	return &row.Beside[i].Difference
}

// OtherMetrics repeats the deciding comparisons on each metric that does not decide.
func (r Readout) OtherMetrics() (metrics []Contrast) {
	for _, metric := range r.sideMetrics() {
		table := NewTable("Segment", r.ControlTitle(), r.VariantTitle(), "Difference", "Range")
		for _, row := range byVariant(r.distinctRows()) {
			if d := metric.in(row); d != nil {
				table.Add(row.label(), Optional(d.Control, metric.mean), Optional(d.Treated, metric.mean),
					Optional(d.Lift, metric.lift), span(*d, metric.lift))
			}
		}
		if table.Rows != nil {
			metrics = append(metrics, Contrast{metric.title, table})
		}
	}
	return metrics
}
