package design

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"seglift/base/human"
	"seglift/base/problem"
)

const equalArms = head + "arms: {tailored: 1, generic: 1}\n"

func forecastOf(t testing.TB, text string) *Forecast {
	t.Helper()
	f, err := NewForecast(mustParse(t, text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func warns(f *Forecast, code string) bool {
	return slices.ContainsFunc(f.Warnings, func(w problem.Warning) bool { return w.Code == code })
}

func TestSizesToDetect(t *testing.T) {
	for _, c := range []struct {
		baseline, lift, level float64
		want                  int
	}{
		{0.05, 0.005, 0.05, 31_231}, {0.05, 0.01, 0.05, 8_155}, {0.05, 0.02, 0.05, 2_210},
		{0.05, 0.005, 0.0125, 44_371}, {0.05, 0.01, 0.0125, 11_586}, {0.05, 0.02, 0.0125, 3_140}, {0.08, 0.01, 0.0125, 17_340},
	} {
		f := forecastOf(t, fmt.Sprintf("%salpha: %g\nsegments: [{name: s, baseline: %g, expected_lift: %g}]", head, c.level, c.baseline, c.lift))
		if got := *f.Segments[0].PerArmToDetect; got != c.want {
			t.Errorf("%+v: %d", c, got)
		}
	}
}

func TestDetectingALiftIsNotClearingBreakEven(t *testing.T) {
	f := forecastOf(t, equalArms+`alpha: 0.0375
segments:
  - {name: detected, baseline: 0.08, expected_lift: 0.01, per_arm: 17340, size: 40000}
  - {name: even, baseline: 0.05, expected_lift: 0.0075}
  - {name: none, baseline: 0.05}
  - {name: explored, baseline: 0.05, expected_lift: 0.01, per_arm: 100, exploratory: true}`)
	s := f.Segments[0]
	near(t, "size to clear", float64(*s.PerArmToClear), 277_440, 1)
	near(t, "chance to detect", *s.ChanceDetect, 0.8, 1e-4)
	near(t, "chance of a roll-out", *s.ChanceRollOut, 0.048, 5e-4)
	var kinds []string
	for _, remedy := range s.Remedies {
		kinds = append(kinds, remedy.Kind)
	}
	if !s.Underpowered || !warns(f, "underpowered") || !slices.Equal(kinds, []string{"best_bet", "exploratory"}) {
		t.Errorf("remedies %v, warnings %v", s.Remedies, f.Warnings)
	}
	if f.Segments[1].PerArmToClear != nil || f.Segments[2].PerArmToDetect != nil || !warns(f, "below_break_even") {
		t.Error("no size clears a lift at break-even, or detects no lift")
	}
	if explored := f.Segments[3]; explored.ChanceRollOut != nil || explored.Underpowered {
		t.Error("an exploratory segment gets no decision")
	}
}

func TestWhatChangesTheSample(t *testing.T) {
	const segment = "segments: [{name: s, baseline: 0.05, expected_lift: 0.03}]\n"
	const tailored, generic = 0.08 * 0.92, 0.05 * 0.95
	plain := float64(*forecastOf(t, equalArms+segment).Segments[0].PerArmToClear)
	for text, want := range map[string]float64{
		head + "arms: {tailored: 1, generic: 3}\n":                                      (tailored + generic/3) / (tailored + generic),
		equalArms + "household: home\nhousehold_size: 3\nhousehold_correlation: 0.25\n": 1.5,
		equalArms + "adjust: true\nadjust_gain: 0.2\n":                                  0.8,
		equalArms + "waves: 4\n":                                                        1.0196,
		equalArms + "offer_cost: 5\n":                                                   (35*35*tailored + 1600*generic) / 0.25 / (1600 * (tailored + generic) / 0.81),
	} {
		s := forecastOf(t, text+segment).Segments[0]
		near(t, text, float64(*s.PerArmToClear)/plain, want, 0.001*want)
		near(t, "chance at that size", *s.ChanceRollOut, 0.8, 0.001)
		near(t, "smallest decidable lift", *s.SmallestDecidableLift, 0.03, 1e-5)
	}
	onSpend := forecastOf(t, equalArms+"metric: profit\nmargin_rate: 0.4\nspend_spread: 2\n"+segment).Segments[0]
	near(t, "the profit metric", float64(*onSpend.PerArmToClear)/plain, 1+4*0.13/(tailored+generic), 0.005)
}

// exactRollOut sums over every pair of counts, with the interval written out afresh.
func exactRollOut(nt, ng, pt, pg, breakEven float64) float64 {
	chance := 0.0
	for xt := 0.0; xt <= min(nt, 700); xt++ {
		weight := distuv.Binomial{N: nt, P: pt}.Prob(xt)
		for xg := 0.0; xg <= min(ng, 200); xg++ {
			pad := 0.0
			if min(xt, nt-xt, xg, ng-xg) < 30 {
				pad = 1
			}
			rt, rg := (xt+pad)/(nt+2*pad), (xg+pad)/(ng+2*pad)
			if rt-rg-1.959964*math.Sqrt(rt*(1-rt)/(nt+2*pad)+rg*(1-rg)/(ng+2*pad)) > breakEven {
				chance += weight * distuv.Binomial{N: ng, P: pg}.Prob(xg)
			}
		}
	}
	return chance
}

func TestSmallCountsAreEnumerated(t *testing.T) {
	s := forecastOf(t, equalArms+"segments: [{name: s, baseline: 0.01, expected_lift: 0.04, per_arm: 200}]").Segments[0]
	near(t, "chance of a roll-out", *s.ChanceRollOut, exactRollOut(200, 200, 0.05, 0.01, 0.0075), 1e-5)
}

func TestASmallGenericArmErrsMore(t *testing.T) {
	const segment = "segments: [{name: s, baseline: 0.05, expected_lift: 0.03, per_arm: 8000}]"
	f := forecastOf(t, head+"arms: {tailored: 5, generic: 1}\n"+segment)
	near(t, "chance of a false roll-out", f.ChanceFalseRollOut, exactRollOut(8000, 1600, 0.0575, 0.05, 0.0075), 1e-3)
	if !warns(f, "false_roll_out") || warns(forecastOf(t, equalArms+segment), "false_roll_out") {
		t.Error("only the unequal arms should be warned of")
	}
}

func TestAnOfferDoesNotMakeFalseRollOutsCommon(t *testing.T) {
	for _, offer := range []int{10, 20, 30} {
		for _, perArm := range []int{150, 500, 1500, 2500, 10_000} {
			p := mustParse(t, equalArms+fmt.Sprintf("offer_cost: %d\nsegments: [{name: a, baseline: 0.03}, {name: b}, {name: c}, {name: d}]", offer))
			if chance := 4 * p.Protocol().outlook(0, 0, Headcount{}).falseRollOut(perArm); chance > 0.031 {
				t.Errorf("an offer of %d at %d per arm: %g", offer, perArm, chance)
			}
		}
	}
}

func TestALargerSampleIsLarger(t *testing.T) {
	s := forecastOf(t, equalArms+"offer_cost: 30\nsegments: [{name: s, baseline: 0.03, expected_lift: 0.17}]").Segments[0]
	if len(s.Remedies) == 0 || strings.Contains(s.Remedies[0].Message, human.Count(*s.PerArm)) {
		t.Errorf("%d per arm roll out %g of the time, and the remedies are %v", *s.PerArm, *s.ChanceRollOut, s.Remedies)
	}
}

func TestALopsidedTestIsEnumerated(t *testing.T) {
	s := forecastOf(t, head+"arms: {tailored: 5, generic: 1}\nsegments: [{name: s, baseline: 0.05, expected_lift: 0.03, per_arm: 6500}]").Segments[0]
	near(t, "chance of a roll-out", *s.ChanceRollOut, exactRollOut(6500, 1300, 0.08, 0.05, 0.0075), 1e-4)
}

func TestForecastNeedsItsFigures(t *testing.T) {
	_, err := NewForecast(mustParse(t, head+"segments: [{name: a}, {name: b, baseline: 0.1, fixed_cost: 500}]"), nil)
	if all := problem.All(err); len(all) != 2 || all[0].Field != "segments[0].baseline" || all[1].Field != "segments[1].size" {
		t.Error(err)
	}
}

func TestAnyValidPlanHasACoherentForecast(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := Defaults()
		p.Name, p.SendAt, p.Window, p.Margin = "any", p.SendAt.AddDate(2025, 0, 0), Span{Days: 7}, 40
		p.ExtraCost = rapid.SampledFrom([]float64{0, 0.3, 100}).Draw(t, "cost")
		p.OfferCost = rapid.SampledFrom([]float64{0, 5, 39}).Draw(t, "offer")
		p.Adjust, p.AdjustGain = true, rapid.SampledFrom([]float64{0, 0.9}).Draw(t, "gain")
		p.Waves.Count = rapid.IntRange(1, MaxWaves).Draw(t, "waves")
		p.Household = rapid.SampledFrom([]string{"", "home"}).Draw(t, "household")
		if rapid.Bool().Draw(t, "profit") {
			p.Metric, p.MarginRate = Profit, 0.3
			p.SpendSpread = rapid.SampledFrom([]float64{0, 1, 10}).Draw(t, "spread")
		} else {
			p.Arms.Generic = rapid.SampledFrom([]float64{1, 45, 4000}).Draw(t, "generic")
		}
		baseline := rapid.Float64Range(1e-9, 0.999).Draw(t, "baseline")
		rate := rapid.Float64Range(0, 0.9999).Draw(t, "tailored rate")
		p.Segments = []Segment{{
			Name: "s", Baseline: baseline, ExpectedLift: rate - baseline,
			PerArm: rapid.IntRange(0, maxCount).Draw(t, "per arm"), Size: rapid.IntRange(0, maxCount).Draw(t, "size"),
		}}
		f, err := NewForecast(&p, nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := json.Marshal(f); err != nil {
			t.Fatal(err)
		}
		for _, point := range f.Segments[0].Curve {
			if min(point.RollOut, point.KeepGeneric) < 0 || math.Abs(point.RollOut+point.KeepGeneric+point.Inconclusive-1) > 0.01 {
				t.Fatalf("%+v", point)
			}
		}
	})
}

func BenchmarkForecast(b *testing.B) {
	for _, perArm := range []int{500, 50_000} {
		text := []byte(head + "waves: 4\nsegments:\n")
		for i := range 8 {
			text = fmt.Appendf(text, "  - {name: s%d, baseline: 0.05, expected_lift: 0.02, per_arm: %d}\n", i, perArm)
		}
		b.Run(fmt.Sprintf("8 segments of %d per arm", perArm), func(b *testing.B) {
			for b.Loop() {
				forecastOf(b, string(text))
			}
		})
	}
}
