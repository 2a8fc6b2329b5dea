package estimate

import (
	"math"
	"math/rand/v2"
	"testing"

	"seglift/analysis/outcome"
	"seglift/design"
)

// Plain estimates come from a cell's sums, and clustered or adjusted ones from its customers. Both must measure the same thing.
func TestACellsMomentsAreThoseOfItsCustomers(t *testing.T) {
	const customers = 500
	random, o := rand.New(rand.NewPCG(1, 2)), &outcome.Outcomes{Guardrails: make([][]bool, 2)}
	cell := &Cell{Guardrails: make([]int, 2)}
	for row := range customers {
		o.Converted, o.PreConverted = append(o.Converted, random.IntN(3) == 0), append(o.PreConverted, random.IntN(2) == 0)
		o.Orders, o.Guardrails[1] = append(o.Orders, float64(random.IntN(4))), append(o.Guardrails[1], random.IntN(9) == 0)
		o.Revenue, o.PreSpend = append(o.Revenue, 50*random.NormFloat64()), append(o.PreSpend, 50*random.Float64())
		o.Sends = append(o.Sends, []outcome.Send{outcome.NotSent, outcome.SentWrong}[random.IntN(2)])
		cell.add(o, row)
	}
	measures := map[design.Metric]Measure{"sent": Sent, "pre_converted": PreConverted, "pre_spend": PreSpend}
	for name := range metrics {
		measures[name] = MeasureOf(design.MetricProtocol{Name: name, Guardrail: 1})
	}
	economics := design.Economics{Margin: 40, MarginRate: 0.3, ExtraCost: 0.2, OfferCost: 5}
	for name, m := range measures {
		var want Moments
		for row := range customers {
			want.Add(m.value(o, row, economics))
		}
		got := m.moments(cell, economics)
		if want.Squares == 0 || math.Abs(got.Sum-want.Sum) > 1e-6 || math.Abs(got.Squares-want.Squares) > 1e-6 {
			t.Errorf("%s: the cell has %v, and its customers %v", name, got, want)
		}
	}
}

func TestEveryMetricThatIsReportedHasItsArithmetic(t *testing.T) {
	plan := design.Defaults()
	plan.Metric = design.Profit
	for _, metric := range plan.Protocol().Metrics {
		m := MeasureOf(metric)
		if m.quantity == nil || m.IsRate() != (metric.Name.Traits().Unit == design.YesOrNo) {
			t.Errorf("%s has no arithmetic, or one in another unit", metric.Name)
		}
	}
}
