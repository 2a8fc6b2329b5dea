package analysis

import "seglift/design"

// Beside is the difference, for each customer, in a metric other than the plan's. It is never adjusted.
type Beside struct {
	// Metric is conversion, orders or revenue. Every comparison has its profit already.
	Metric string `json:"metric"`
	// Decides is always false: no verdict rests on these figures.
	Decides bool `json:"decides"`
	Difference
}

// besideMetrics are in the order in which a readout lists them.
var besideMetrics = []struct {
	name string
	kind measureKind
}{{"conversion", converted}, {"orders", orderCount}, {"revenue", revenue}}

// knows reports whether the data gives one of those measures.
func (s *Summary) knows(kind measureKind) bool {
	switch kind {
	case orderCount:
		return s.hasOrders
	case revenue:
		return s.hasRevenue && (s.log == nil || s.log.Foreign == 0)
	default:
		return true
	}
}

// beside makes an assessment's comparison on each other metric that the data allows.
func (r *reading) beside(a *assessment) (others []Beside) {
	if !r.protocol.Method.ReportsOtherMetrics() {
		return nil
	}
	// Orders and spend are too skewed for an interval from fewer.
	enoughBuyers := r.fewest(a, buyers) >= design.SmallCount
	for _, metric := range besideMetrics {
		m := measure{kind: metric.kind}
		if m == metricOf(r.protocol) || !r.knows(m.kind) || !m.isRate() && !enoughBuyers {
			continue
		}
		e := r.estimate(a.at, a.scope, m, a.compared)
		others = append(others, Beside{Metric: metric.name, Difference: e.difference(a.level, a.bound)})
	}
	return others
}
