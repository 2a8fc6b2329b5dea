package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"seglift/analysis"
	"seglift/analysis/covariate"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/randomize"
)

// analyzeVariants reads out testdata/covariates.csv by the design that an estimate's name spells out.
func analyzeVariants(t *testing.T, name string) *analysis.Readout {
	lines := []string{"{name: test, send_at: 2026-03-02T09:00:00Z, window: 14d, margin: 40, extra_cost: 0.3",
		"variants: [{name: shipping}, {name: gift}], arms: {shipping: 1, gift: 1, generic: 1}, segments: [{name: s1}, {name: s2}]"}
	for word, line := range map[string]string{
		"adjusted": "covariates: [history, history_in_cents, age, tier]", "capped": "spend_cap: 100",
	} {
		if strings.Contains(name, word) {
			lines = append(lines, line)
		}
	}
	if strings.HasSuffix(name, "profit") {
		lines = append(lines, "metric: profit, margin_rate: 0.4")
	}
	text := string(must(os.ReadFile("testdata/covariates.csv")))
	if !strings.Contains(name, "clustered") {
		text = strings.Replace(text, "household", "unused", 1)
	}
	return analyzeResults(t, must(design.Parse([]byte(strings.Join(lines, ", ")+"}"))), text)
}

func TestCovariatesCapsAndOtherMetricsMatchEstimatr(t *testing.T) {
	type variant struct {
		Segments []figures
		Pooled   figures
	}
	for name, variants := range fixture[map[string][]variant]("covariates.json") {
		t.Run(name, func(t *testing.T) {
			compare := func(c *analysis.Comparison, variant int, want figures) {
				got := c.Variants[variant].Difference
				for _, other := range c.Variants[variant].Beside {
					if strings.HasPrefix(name, "beside") && strings.HasSuffix(name, string(other.Metric)) {
						got = other.Difference
					}
				}
				near(t, "lift", got.Lift, want.Lift, 1e-9)
				near(t, "se", got.SE, want.SE, 1e-9)
			}
			r := analyzeVariants(t, name)
			for variant, want := range variants {
				for i, s := range r.Segments {
					compare(s.Comparison, variant, want.Segments[i])
				}
				compare(r.Pooled, variant, want.Pooled)
			}
		})
	}
}

func TestACapLeavesTheArmsRevenueWhole(t *testing.T) {
	whole, capped := analyzeVariants(t, "profit"), analyzeVariants(t, "capped_profit")
	near(t, "revenue", capped.Segments[0].Arms[design.Generic].Revenue, *whole.Segments[0].Arms[design.Generic].Revenue, 1e-6)
	if has(whole.Warnings, "spend_capped") || !has(capped.Warnings, "spend_capped") {
		t.Errorf("warnings without a cap: %v\nwith one: %v", whole.Warnings, capped.Warnings)
	}
}

func TestOtherMetricsAreThoseThatTheDataAllows(t *testing.T) {
	first := winAndLoss(t)
	first.method = design.FirstMethod
	for want, r := range map[string]*analysis.Readout{
		"conversion orders revenue": analyzeVariants(t, "profit"),
		"orders revenue":            winAndLoss(t).read(t, longPast),
		"":                          first.read(t, longPast),
	} {
		var got []string
		for _, other := range r.Pooled.Beside {
			got = append(got, string(other.Metric))
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

// A few huge buyers, whose past predicts their spend, are what makes adjustment both worthwhile and risky.
func TestCovariatesNarrowIntervalsThatStillCover(t *testing.T) {
	const customers, splits = 2000, 600
	random := rand.New(rand.NewPCG(1, 2))
	past := make([]float64, customers)
	o := &outcome.Outcomes{Converted: make([]bool, customers), Revenue: make([]float64, customers)}
	for row := range past {
		usual := math.Exp(3 + 1.2*random.NormFloat64())
		past[row], o.Converted[row] = usual*math.Exp(0.3*random.NormFloat64()), random.Float64() < usual/(usual+60)
		if o.Converted[row] {
			o.Revenue[row] = usual * math.Exp(0.4*random.NormFloat64())
		}
	}
	o.Covariates = []covariate.Column{{Name: "spend", Values: past}}
	p := planOf(t, 1, func(p *design.Plan) {
		p.Metric, p.MarginRate, p.ExtraCost, p.Covariates = design.Profit, 0.3, 0, []string{"spend"}
	}).Protocol()

	for _, size := range []int{1, 4} {
		t.Run(fmt.Sprint("households of ", size), func(t *testing.T) {
			enrolment := &outcome.Enrolment{Segments: make([]int32, customers), Placements: make([]randomize.Placement, customers)}
			for row := 0; size > 1 && row < customers; row++ {
				enrolment.Households = append(enrolment.Households, int32(row/size*size))
			}
			var plain, adjusted []float64
			misses := 0
			for range splits {
				order := random.Perm(customers / size)
				for row := range customers {
					enrolment.Placements[row] = randomize.Place(order[row/size]%2, 0)
				}
				c := must(analysis.Analyze(t.Context(), p, enrolment, o, longPast)).Pooled
				plain, adjusted = append(plain, *c.Unadjusted.Lift), append(adjusted, *c.Lift)
				if *c.Low > 0 || *c.High < 0 {
					misses++
				}
			}
			removed := 1 - stat.Variance(adjusted, nil)/stat.Variance(plain, nil)
			t.Logf("%.0f%% of the variance removed; %d of %d intervals miss", 100*removed, misses, splits)
			if mostByChance := 0.05*splits + 3*math.Sqrt(0.05*0.95*splits); removed < 0.45 || float64(misses) > mostByChance {
				t.Fail()
			}
		})
	}
}
