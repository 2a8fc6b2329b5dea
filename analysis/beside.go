package analysis

import (
	"seglift/analysis/estimate"
	"seglift/design"
)

// Beside is the difference, for each customer, in a metric that only informs. It is never adjusted.
type Beside struct {
	Metric design.Metric `json:"metric"`
	// Decides is always false: no verdict rests on these figures.
	Decides bool `json:"decides"`
	Difference
}

// beside makes an assessment's comparison on each metric that informs, where the data allows.
func (r *reading) beside(a *assessment) (others []Beside) {
	enoughBuyers := a.buyers() >= design.SmallCount // with fewer, all but rates are too skewed for an interval
	countsAreSure := Miscounts(r.Log) == nil
	for _, metric := range r.protocol.Metrics {
		m := estimate.MeasureOf(metric)
		if metric.Role == design.Informs && r.Knows(m) && (m.IsRate() || enoughBuyers && countsAreSure) {
			others = append(others, Beside{Metric: metric.Name, Difference: a.difference(a.at.Compare(m, a.scope, a.compared))})
		}
	}
	return others
}
