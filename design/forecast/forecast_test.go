package forecast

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
	"seglift/design"
	"seglift/design/internal/numeric"
)

const (
	head       = "name: spring\nsend_at: 2026-03-02T09:00:00Z\nwindow: 14d\nmargin: 40\nextra_cost: 0.30\n"
	equalArms  = head + "arms: {tailored: 1, generic: 1}\n"
	evenOffers = head + "variants: [{name: shipping, offer_cost: 4}, {name: gift, extra_cost: 1.5}]\n" +
		"arms: {shipping: 3, gift: 3, generic: 3, holdout: 1}\n"
)

func mustParse(t testing.TB, text string) *design.Plan {
	t.Helper()
	p, err := design.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s: %.8g, want %.8g within %g", what, got, want, within)
	}
}

func forecastOf(t testing.TB, text string) *Forecast {
	t.Helper()
	f, err := New(mustParse(t, text), nil)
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
		f := forecastOf(t,
			fmt.Sprintf("%salpha: %g\nsegments: [{name: s, baseline: %g, expected_lift: %g}]", head, c.level, c.baseline, c.lift))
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
			p := mustParse(t,
				equalArms+fmt.Sprintf("offer_cost: %d\nsegments: [{name: a, baseline: 0.03}, {name: b}, {name: c}, {name: d}]", offer))
			if chance := 4 * newOutlook(p.Protocol(), 0, 0, design.Headcount{}).falseRollOut(perArm); chance > 0.031 {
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
	s := forecastOf(t,
		head+"arms: {tailored: 5, generic: 1}\nsegments: [{name: s, baseline: 0.05, expected_lift: 0.03, per_arm: 6500}]").Segments[0]
	near(t, "chance of a roll-out", *s.ChanceRollOut, exactRollOut(6500, 1300, 0.08, 0.05, 0.0075), 1e-4)
}

func TestForecastNeedsItsFigures(t *testing.T) {
	_, err := New(mustParse(t, head+"segments: [{name: a}, {name: b, baseline: 0.1, fixed_cost: 500}]"), nil)
	if all := problem.All(err); len(all) != 2 || all[0].Field != "segments[0].baseline" || all[1].Field != "segments[1].size" {
		t.Error(err)
	}
}

func TestAnyValidPlanHasACoherentForecast(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := design.Defaults()
		p.Name, p.SendAt, p.Window, p.Margin = "any", p.SendAt.AddDate(2025, 0, 0), design.Span{Days: 7}, 40
		p.ExtraCost = rapid.SampledFrom([]float64{0, 0.3, 100}).Draw(t, "cost")
		p.OfferCost = rapid.SampledFrom([]float64{0, 5, 39}).Draw(t, "offer")
		p.Adjust, p.AdjustGain = true, rapid.SampledFrom([]float64{0, 0.9}).Draw(t, "gain")
		p.Waves.Count = rapid.IntRange(1, design.MaxWaves).Draw(t, "waves")
		p.Household = rapid.SampledFrom([]string{"", "home"}).Draw(t, "household")
		if rapid.Bool().Draw(t, "profit") {
			p.Metric, p.MarginRate = design.Profit, 0.3
			p.SpendSpread = rapid.SampledFrom([]float64{0, 1, 10}).Draw(t, "spread")
		} else {
			p.Arms.Generic = rapid.SampledFrom([]float64{1, 45, 4000}).Draw(t, "generic")
		}
		baseline := rapid.Float64Range(1e-9, 0.999).Draw(t, "baseline")
		rate := rapid.Float64Range(0, 0.9999).Draw(t, "tailored rate")
		p.Segments = []design.Segment{{
			Name: "s", Baseline: baseline, ExpectedLift: rate - baseline,
			PerArm: rapid.IntRange(0, design.MaxCount).Draw(t, "per arm"), Size: rapid.IntRange(0, design.MaxCount).Draw(t, "size"),
		}}
		f, err := New(&p, nil)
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

func TestEachVariantIsSizedAtItsOwnCost(t *testing.T) {
	s := forecastOf(t, evenOffers+"segments: [{name: a, baseline: 0.05, expected_lift: 0.03, size: 30000}]").Segments[0]
	alone := forecastOf(t,
		equalArms+"alpha: 0.025\noffer_cost: 4\nsegments: [{name: a, baseline: 0.05, expected_lift: 0.03, per_arm: 9000}]")
	if s.Variant != "shipping" || *s.PerArm != 9000 || s.Variants[1].PerArmToClear != nil {
		t.Fatalf("%+v", s)
	}
	near(t, "size to clear", float64(*s.PerArmToClear), float64(*alone.Segments[0].PerArmToClear), 0)
	near(t, "chance of a roll-out", *s.ChanceRollOut, *alone.Segments[0].ChanceRollOut, 1e-12)
}

func TestProspectsOfOneSegmentHaveAClosedForm(t *testing.T) {
	f := forecastOf(t, equalArms+"segments: [{name: a, baseline: 0.05, expected_lift: 0.015, size: 8000}]")
	proven, bestBet, pooled := f.Prospects.Rules[0], f.Prospects.Rules[1], f.Prospects.Pooled[0]
	near(t, "possible", f.Prospects.Possible, 8000*0.3, 1e-9)
	near(t, "what proof earns", proven.Earns/2400, *f.Segments[0].ChanceRollOut, 0.025)
	near(t, "what the bet earns", bestBet.Earns/2400, numeric.UpperTail(-0.0075/math.Sqrt((0.065*0.935+0.05*0.95)/4000)), 0.015)
	near(t, "what the bet risks", bestBet.Risks/2400, numeric.UpperTail(0.0075/math.Sqrt(2*0.05*0.95/4000)), 0.015)
	near(t, "pooled power", pooled.ChanceRollOut, *f.Segments[0].ChanceRollOut, 1e-9)
	near(t, "pooled chance to detect", pooled.ChanceDetect, *f.Segments[0].ChanceDetect, 1e-9)
	if forecastOf(t, equalArms+"segments: [{name: a, baseline: 0.05}, {name: b, baseline: 0.05, expected_lift: 0.02}]").Prospects != nil {
		t.Error("a test of no known size has prospects")
	}
}

func TestAdviceOnLifts(t *testing.T) {
	for segment, want := range map[string]bool{
		"baseline: 7.6%, expected_lift: 10%": true, "baseline: 7.6%, expected_relative_lift: 150%": false,
		"baseline: 1%, expected_lift: 1.5%": false, "baseline: 30%, expected_lift: 10%": false,
	} {
		if got := warns(forecastOf(t, head+"segments: [{name: a, "+segment+"}]"), "large_lift"); got != want {
			t.Errorf("%s is questioned: %v", segment, got)
		}
	}
	for _, warning := range forecastOf(t, head+"segments: [{name: a, baseline: 0.05, size: 9000}]").Warnings {
		if strings.Contains(warning.Message, "expect") {
			t.Errorf("with no expected lift: %s", warning.Message)
		}
	}
}

func TestRemediesAreThoseThatTheListCanSupply(t *testing.T) {
	const short = "  - {name: a, baseline: 0.05, expected_lift: 0.02, size: %s}\n  - {name: " +
		"b, baseline: 0.05, expected_lift: 0.04, size: 3000}\n"
	for size, want := range map[string]string{
		"60000, per_arm: 1000": "larger_sample exploratory",
		"14000":                "larger_sample merge best_bet exploratory",
		"2000":                 "best_bet exploratory",
	} {
		var kinds []string
		for _, remedy := range forecastOf(t, head+"segments:\n"+strings.Replace(short, "%s", size, 1)).Segments[0].Remedies {
			kinds = append(kinds, remedy.Kind)
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("at size %s: %s, want %s", size, got, want)
		}
	}
}

func TestAForecastCountsTheDaysOfEntries(t *testing.T) {
	f, err := New(mustParse(t, head+`trigger: {event: cart_abandoned, until: 2026-03-28T09:00:00Z}
segments:
  - {name: s1, baseline: 0.1, expected_lift: 0.03, entries_per_day: 200}
  - {name: newcomers, baseline: 0.1, expected_lift: 0.03, entries_per_day: 800}`), []design.Headcount{{Customers: 1e6}, {}})
	if err != nil {
		t.Fatal(err)
	}
	slow := f.Segments[0]
	if *slow.Available != 26*200 {
		t.Errorf("%d are expected to enter, want 26 days of 200", *slow.Available)
	}
	if days, needed := *slow.EntryDays, *slow.CustomersToClear; days*200 < needed || (days-1)*200 >= needed {
		t.Errorf("%d entrants take %d days at 200 a day", needed, days)
	}
	if *f.Duration.Needed != *slow.EntryDays+14 || !strings.Contains(slow.Remedies[0].Message, "let them enter for") {
		t.Errorf("the test takes %d days, and the remedy is %v", *f.Duration.Needed, slow.Remedies)
	}
}
