package analysis_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"seglift/analysis"
	"seglift/analysis/estimate"
	"seglift/design"
)

func TestProportionsMatchStatsmodels(t *testing.T) {
	reference := fixture[struct {
		Proportions []struct {
			Counts          split
			Small           bool
			Z, P, Low, High float64
		}
		Splits []struct {
			Counts       [3]int
			Statistic, P float64
		}
	}]("statsmodels.json")

	for _, want := range reference.Proportions {
		t.Run(fmt.Sprint(want.Counts), func(t *testing.T) {
			got := readoutOf(planOf(t, 1), want.Counts).Segments[0]
			near(t, "z", got.Z, want.Z, 1e-9)
			near(t, "p", got.P, want.P, 1e-9)
			near(t, "low", got.Low, want.Low, 1e-9)
			near(t, "high", got.High, want.High, 1e-9)
			if got.SmallCount != want.Small {
				t.Errorf("small count = %v", got.SmallCount)
			}
		})
	}
	for _, want := range reference.Splits {
		p := planOf(t, 1, withHoldout)
		s := estimate.NewSummary(p.Protocol())
		for arm, assigned := range want.Counts {
			s.Cell(0, 0, arm).Assigned = assigned
		}
		got := must(analysis.NewReadout(p.Protocol(), s, longPast)).Check(analysis.SampleRatioCheck)
		near(t, "chi-square", got.Statistic, want.Statistic, 1e-9)
		near(t, "its p", got.P, want.P, 1e-9*want.P)
	}
}

type figures struct{ Lift, SE float64 }

type estimatr struct {
	Estimates map[string]struct {
		Segments []figures
		Pooled   figures
	}
	Welch []struct{ Low, High, P float64 }
}

// analyzeFixture reads out testdata/customers.csv by the design that an estimate's name spells out.
func analyzeFixture(t *testing.T, name string) *analysis.Readout {
	text := string(must(os.ReadFile("testdata/customers.csv")))
	if !strings.Contains(name, "clustered") {
		text = strings.Replace(text, "household", "unused", 1)
	}
	return analyzeResults(t, planOf(t, 3, func(p *design.Plan) {
		p.Adjust, p.OfferCost = strings.Contains(name, "lin"), 2
		if strings.HasSuffix(name, "profit") {
			p.Metric, p.MarginRate = design.Profit, 0.4
		}
	}), text)
}

func TestEstimatorsMatchEstimatr(t *testing.T) {
	for name, want := range fixture[estimatr]("estimatr.json").Estimates {
		t.Run(name, func(t *testing.T) {
			compare := func(scope string, c *analysis.Comparison, want figures) {
				got := c.Difference
				switch {
				case strings.HasSuffix(name, "unsubscribe"):
					got = c.Guardrails[0].Difference
				case strings.HasSuffix(name, "earned"):
					got.Lift, got.SE = &c.Profit.Estimate, new((c.Profit.High-c.Profit.Estimate)/c.Bound)
				}
				near(t, scope+" lift", got.Lift, want.Lift, 1e-9)
				near(t, scope+" se", got.SE, want.SE, 1e-9)
			}
			r := analyzeFixture(t, name)
			for i, s := range r.Segments {
				compare(s.Name, s.Comparison, want.Segments[i])
			}
			compare("pooled", r.Pooled, want.Pooled)
		})
	}
}

func TestProfitMetricMatchesWelch(t *testing.T) {
	r := analyzeFixture(t, "profit")
	for i, want := range fixture[estimatr]("estimatr.json").Welch {
		near(t, "low", r.Segments[i].Low, want.Low, 1e-8)
		near(t, "high", r.Segments[i].High, want.High, 1e-8)
		near(t, "p", r.Segments[i].P, want.P, 1e-9)
	}
}
