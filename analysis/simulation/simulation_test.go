package simulation

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/design/forecast"
)

var trials = flag.Int("trials", 0, "simulate this many trials of each design, and print the table of docs/evidence/error-rates.md")

func planOf(t testing.TB, text string) *design.Plan {
	t.Helper()
	p, err := design.Parse([]byte("name: test\nsend_at: 2026-03-02T09:00:00Z\nwindow: 14d\nmargin: 40\nextra_cost: 0.30\n" + text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func mustRun(t testing.TB, p *design.Plan, c Config) *Result {
	t.Helper()
	result, err := Run(t.Context(), p, nil, c)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

const workedTrial = `arms: {tailored: 1, generic: 1}
segments:
  - {name: s1, baseline: 0.03, expected_lift: 0, per_arm: 10000}
  - {name: s2, baseline: 0.05, expected_lift: 0, per_arm: 10000}
  - {name: s3, baseline: 0.08, expected_lift: 0.01, per_arm: 10000}
  - {name: s4, baseline: 0.04, expected_lift: 0.02, per_arm: 10000}`

// noise returns three standard errors of a frequency.
func noise(chance float64, trials int) float64 {
	return 3 * math.Sqrt(chance*(1-chance)/float64(trials))
}

func TestRejectionRatesOfTheWorkedTrial(t *testing.T) {
	result := mustRun(t, planOf(t, workedTrial), Config{Trials: 20_000, Seed: 1, Truth: Expected})
	got := []float64{}
	for _, s := range result.Segments {
		got = append(got, s.Significant)
	}
	got = append(got, result.Pooled.Significant)
	for i, want := range []float64{0.012, 0.012, 0.515, 1.000, 0.997} {
		if math.Abs(got[i]-want) > 0.0005+noise(want, result.Trials) {
			t.Errorf("comparison %d rejects in %g of the trials, want %g", i+1, got[i], want)
		}
	}
}

// feature changes the plain design. Each alone and in each pair is either refused or must keep the error rates.
type feature struct {
	name  string
	apply func(*design.Plan)
}

var features = []feature{
	{"waves", func(p *design.Plan) { p.Waves.Count = 4 }},
	{"households", func(p *design.Plan) { p.Household, p.HouseholdSize = "household", 2.5 }},
	{"adjustment", func(p *design.Plan) { p.Adjust, p.AdjustGain = true, 0.25 }},
	{"profit metric", func(p *design.Plan) { p.Metric, p.MarginRate = design.Profit, 0.4 }},
	{"coupon and own costs", func(p *design.Plan) {
		p.OfferCost, p.Segments[0].Margin, p.Segments[0].FixedCost, p.Segments[0].Size = 4, new(60.0), 20_000, 100_000
		p.Segments[1].Size = 100_000
	}},
	{"four arms", func(p *design.Plan) {
		p.Arms.Holdout, p.Arms.Mismatched = 10, 10
		p.Segments[0].Mismatched, p.Segments[1].Mismatched = "s2", "s1"
	}},
	{"exploratory segment", func(p *design.Plan) { p.Segments[1].Exploratory = true }},
	{"small counts", func(p *design.Plan) {
		p.Segments[0].Baseline, p.Segments[0].PerArm = 0.01, 400
		p.Segments[1].Baseline, p.Segments[1].PerArm = 0.03, 1000
	}},
	{"generic arm 3×", func(p *design.Plan) { p.Arms.Generic *= 3 }},
	{"generic arm ⅓", func(p *design.Plan) { p.Arms.Generic /= 3 }},
}

// variants takes the place of the tailored campaign. Each costs 0.10 more than the one before.
func variants(count int) feature {
	return feature{fmt.Sprint(count, " variants"), func(p *design.Plan) {
		for i := range count {
			p.Variants = append(p.Variants, design.Offer{Name: design.Action(fmt.Sprint("v", i+1)), ExtraCost: new(0.3 + 0.1*float64(i))})
			p.Arms.Set(p.Variants[i].Name, p.Arms.Tailored)
		}
		p.Arms.Tailored = 0
	}}
}

var noGenericArm = feature{"no generic arm", func(p *design.Plan) { p.Arms.Generic, p.Arms.Holdout = 0, p.Arms.Generic }}

type scenario struct {
	name string
	plan *design.Plan
}

// scenarios returns the plain design, each feature, each pair, all the features of the analysis at once,
// some of them with variants, and the hard plans.
func scenarios(t *testing.T) []scenario {
	combinations := [][]feature{nil}
	for i := range features {
		combinations = append(combinations, features[i:i+1])
	}
	for i, first := range features[:len(features)-2] { // the last two exclude each other
		for _, second := range features[i+1:] {
			combinations = append(combinations, []feature{first, second})
		}
	}
	combinations = append(combinations, features[:6])
	for _, with := range [][]feature{nil, features[0:1], features[1:3], features[3:4], features[4:5], features[7:8], {noGenericArm}} {
		combinations = append(combinations, append([]feature{variants(3)}, with...))
	}
	var all []scenario
	for _, combination := range append(combinations, []feature{variants(design.MaxVariants)}) {
		p := planOf(t, `arms: {tailored: 45, generic: 45}
segments:
  - {name: s1, baseline: 0.05, expected_lift: 0.04, per_arm: 2000}
  - {name: s2, baseline: 0.15, expected_lift: 0.06, per_arm: 1200}`)
		var names []string
		for _, f := range combination {
			f.apply(p)
			names = append(names, f.name)
		}
		if names == nil {
			names = []string{"plain"}
		}
		all = append(all, scenario{strings.Join(names, ", "), p})
	}
	for _, hard := range hardPlans {
		all = append(all, scenario{
			hard.name, planOf(t, "arms: {tailored: 1, generic: 1}\n"+hard.fields+"\nsegments:\n"+copies(hard.segments, hard.segment)),
		})
	}
	return all
}

// hardPlans are those on which the textbook intervals, or the normal approximation of power, miss the targets.
var hardPlans = []struct {
	name, fields string
	segments     int
	segment      string
}{
	{"large coupon", "offer_cost: 30", 4, "baseline: 0.03, expected_lift: 0.17, per_arm: 1500"},
	{"large coupon, one price", "offer_cost: 30\nmetric: profit\nmargin_rate: 0.4\nspend_spread: 0",
		4, "baseline: 0.03, expected_lift: 0.17, per_arm: 2500"},
	{"large coupon, uneven spend", "offer_cost: 15\nmetric: profit\nmargin_rate: 0.4\nspend_spread: 3",
		1, "baseline: 0.03, expected_lift: 0.08, per_arm: 1500"},
	{"large coupon, strong adjustment", "offer_cost: 15\nadjust: true\nadjust_gain: 0.6", 1, "baseline: 0.2, expected_lift: 0.2"},
	{"uneven spend", "metric: profit\nmargin_rate: 0.4\nspend_spread: 3", 1, "baseline: 0.05, expected_lift: 0.04, per_arm: 5000"},
	{"tiny arms", "", 2, "baseline: 0.3, expected_lift: 0.2, per_arm: 20"},
}

func copies(count int, segment string) (text string) {
	for i := range count {
		text += fmt.Sprintf("  - {name: s%d, %s}\n", i+1, segment)
	}
	return text
}

// The normal approximation gives this plan a power of 41%, where it has 62%.
func TestPowerIsForecastForUnevenSpend(t *testing.T) {
	const n = 2000
	p := planOf(t, "arms: {tailored: 1, generic: 1}\nmetric: profit\nmargin_rate: 0.4\nspend_spread: 3\nsegments:\n"+
		copies(1, "baseline: 0.05, expected_lift: 0.07, per_arm: 1300"))
	got := mustRun(t, p, Config{Trials: n, Seed: 1, Truth: Expected}).Segments[0]
	if gap := got.Verdicts[design.RollOut] - *got.ForecastRollOut; math.Abs(gap) > noise(0.5, n) {
		t.Errorf("power is off by %s", human.Points(gap))
	}
}

// Welch's interval alone covers 92% here.
func TestUnevenSpendUnderACouponIsCovered(t *testing.T) {
	const n = 3000
	p := planOf(t, "arms: {tailored: 1, generic: 1}\noffer_cost: 15\nmetric: profit\nmargin_rate: 0.4\nspend_spread: 3\nsegments:\n"+
		copies(1, "baseline: 0.03, expected_lift: 0.083, per_arm: 1333"))
	if got := mustRun(t, p, Config{Trials: n, Seed: 1, Truth: Expected}).Segments[0].ProfitCoverage; got < 0.935 {
		t.Errorf("covers %s", human.Percent(got))
	}
}

// TestErrorRates holds every design to three targets. By default it runs few trials, allows for
// their noise and so catches gross faults; with -trials it allows nothing.
func TestErrorRates(t *testing.T) {
	for _, s := range scenarios(t) {
		t.Run(s.name, func(t *testing.T) {
			if err := s.plan.Validate(); err != nil {
				if s.plan.Metric != design.Profit || s.plan.Arms.Generic == s.plan.Arms.Tailored {
					t.Fatal(err)
				}
				report("| %s | refused | | | |", s.name)
				return
			}
			checkErrorRates(t, s)
		})
	}
}

// budget returns how many trials to run, and by how much a frequency may then miss its target.
func budget(p *design.Plan) (n int, allowance func(chance float64) float64) {
	if *trials > 0 {
		return *trials, func(float64) float64 { return 0 }
	}
	n = 300
	if p.Household != "" || p.Adjust { // these draw every customer
		n = 30
	}
	return n, func(chance float64) float64 { return 1.5 * noise(chance, n) }
}

func checkErrorRates(t *testing.T, s scenario) {
	n, allowance := budget(s.plan)
	even := mustRun(t, s.plan, Config{Trials: n, Seed: 1, Truth: BreakEven})
	expected := mustRun(t, s.plan, Config{Trials: n, Seed: 2, Truth: Expected})

	warned := slices.ContainsFunc(even.Warnings, func(w problem.Warning) bool { return w.Code == "false_roll_out" })
	limit := s.plan.Alpha/2 + 0.006
	if even.FalseRollOut > limit+allowance(limit) && (s.plan.Arms.Generic == s.plan.Arms.Tailored || s.plan.Variants != nil || !warned) {
		t.Errorf("false roll-outs in %s of the trials", human.Percent(even.FalseRollOut))
	}
	segmentGap, pooledGap, powerGap := 1.0, 1.0, 0.0
	for _, result := range []*Result{even, expected} {
		comparisons := result.Segments
		for _, segment := range result.Segments {
			comparisons = append(comparisons, segment.Variants...)
		}
		for _, segment := range comparisons {
			segmentGap = min(segmentGap, coverageGap(segment.Frequencies))
			if promised := segment.ForecastRollOut; promised != nil &&
				math.Abs(segment.Verdicts[design.RollOut]-*promised) > math.Abs(powerGap) {
				powerGap = segment.Verdicts[design.RollOut] - *promised
			}
		}
		pooledGap = min(pooledGap, coverageGap(result.Pooled))
	}
	if min(segmentGap, pooledGap) < -0.01-allowance(s.plan.Alpha) {
		t.Errorf("coverage is off by %s in a segment, and by %s pooled", human.Points(segmentGap), human.Points(pooledGap))
	}
	if math.Abs(powerGap) > 0.02+allowance(0.5) {
		t.Errorf("power is off by %s", human.Points(powerGap))
	}
	note := ""
	if warned {
		note = " (warned)"
	}
	report("| %s | %.2f%%%s | %+.2f | %+.2f | %+.2f |", s.name, 100*even.FalseRollOut, note, 100*segmentGap, 100*pooledGap, 100*powerGap)
}

func coverageGap(f Frequencies) float64 {
	return min(f.LiftCoverage, f.ProfitCoverage) - f.StatedCoverage
}

func report(format string, args ...any) {
	if *trials > 0 {
		fmt.Printf(format+"\n", args...)
	}
}

func TestHarmlessCampaignsAreRarelyVetoed(t *testing.T) {
	for _, s := range scenarios(t) {
		if !slices.Contains([]string{"plain", "waves", "households", "small counts", "generic arm 3×", "generic arm ⅓", "3 variants"},
			s.name) {
			continue
		}
		n, allowance := budget(s.plan)
		vetoed := mustRun(t, s.plan, Config{Trials: n, Seed: 3, Truth: Expected, GuardrailRate: 0.02}).AnyGuardrailBreached
		if vetoed > s.plan.Alpha+allowance(s.plan.Alpha) {
			t.Errorf("%s: vetoed in %s of the trials", s.name, human.Percent(vetoed))
		}
		report("| %s | %.2f%% |", s.name, 100*vetoed)
	}
}

func TestWhatTheRulesEarnIsForecast(t *testing.T) {
	p := planOf(t, "variants: [{name: x, expected_relative_lift: 40%}, {name: y, offer_cost: 3}]\narms: {x: 1, y: 1, generic: 1}\n"+
		"segments:\n"+copies(3, "baseline: 0.04, expected_lift: 0.014, size: 9000")+"  - {name: cold, baseline: 0.01, size: 9000}")
	sized, err := forecast.New(p, nil)
	if err != nil {
		t.Fatal(err)
	}
	got, want := mustRun(t, p, Config{Trials: 1000, Seed: 1, Truth: Expected}).Earned, sized.Prospects
	for _, gap := range []float64{got.Possible - want.Possible, got.Proven - want.Rules[0].Earns, got.BestBet - want.Rules[1].Earns} {
		if math.Abs(gap) > 0.05*want.Possible {
			t.Errorf("the trials earned %+v, and the forecast is %+v", got, want)
		}
	}
}

func TestSameResultOnAnyNumberOfCores(t *testing.T) {
	p := planOf(t, "household: home\nadjust: true\nsegments: [{name: s, baseline: 0.1, expected_lift: 0.08, per_arm: 500}]")
	config := Config{Trials: 120, Seed: 7, Truth: Expected, GuardrailRate: 0.01}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := mustRun(t, p, config)
	runtime.GOMAXPROCS(4)
	if diff := cmp.Diff(alone, mustRun(t, p, config)); diff != "" {
		t.Error(diff)
	}
}
