package analysis_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"seglift/analysis"
	"seglift/analysis/estimate"
	"seglift/analysis/event"
	"seglift/analysis/reason"
	"seglift/base/problem"
	"seglift/design"
)

var workedTrial = []split{{305, 10000, 322, 10000}, {514, 10000, 502, 10000}, {846, 10000, 806, 10000}, {616, 10000, 395, 10000}}

func TestWorkedTrial(t *testing.T) {
	r := readoutOf(planOf(t, 4), workedTrial...)
	for i, want := range []struct{ lift, p float64 }{{-0.0017, 0.4903}, {0.0012, 0.6992}, {0.004, 0.3042}, {0.0221, 0}} {
		near(t, "lift", r.Segments[i].Lift, want.lift, 1e-12)
		near(t, "p", r.Segments[i].P, want.p, 5e-5)
		near(t, "break-even", &r.Segments[i].BreakEvenLift, 0.0075, 1e-15)
	}
	near(t, "pooled lift", r.Pooled.Lift, 0.0064, 1e-12)
	near(t, "pooled p", r.Pooled.P, 0.0001, 5e-5)
	wantVerdicts(t, r, "keep_generic inconclusive inconclusive roll_out inconclusive")
	if r.Pooled.Ground.Code != reason.LiftNotShownToPay {
		t.Errorf("pooled reason: %s", r.Pooled.Ground.Code)
	}
	if d := r.Decision; r.Status != analysis.Final || !cmp.Equal(d.Winners, []string{"s4"}) || d.Customers != 20000 {
		t.Errorf("%s, %+v", r.Status, d)
	}
	near(t, "total", &r.Decision.Profit.Estimate, 20000*(0.0221*40-0.3), 1e-6)
	near(t, "its low end", &r.Decision.Profit.Low, 5500, 50)
	near(t, "its high end", &r.Decision.Profit.High, 17900, 50)
}

func TestSmallAndEmptyArms(t *testing.T) {
	r := readoutOf(planOf(t, 1), split{0, 30, 0, 30})
	wantVerdicts(t, r, "inconclusive inconclusive")
	if s := r.Segments[0]; *s.High < 0.08 || !has(r.Warnings, "small_count") {
		t.Errorf("high = %v, warnings %v", *s.High, r.Warnings)
	}

	wantVerdicts(t, readoutOf(planOf(t, 1), split{0, 50000, 0, 50000}), "inconclusive inconclusive")
	wantVerdicts(t, readoutOf(planOf(t, 1), split{1, 1, 0, 1}), "inconclusive inconclusive")
	wantVerdicts(t, readoutOf(planOf(t, 2), split{1, 1, 0, 1}, workedTrial[3]), "inconclusive roll_out roll_out")
	wantVerdicts(t, readoutOf(planOf(t, 2), split{1, 1, 0, 0}, workedTrial[3]), "inconclusive roll_out inconclusive")
	wantVerdicts(t, readoutOf(planOf(t, 2), split{}, workedTrial[3]), "invalid roll_out invalid")

	s := readoutOf(planOf(t, 1), split{10, 200, 0, 200}).Segments[0]
	if near(t, "lift", s.Lift, 0.05, 1e-15); s.RelativeLift != nil {
		t.Errorf("relative lift over nothing = %v", *s.RelativeLift)
	}
}

func TestAdjustedPAgreesWithTheInterval(t *testing.T) {
	even := split{100, 1000, 100, 1000}
	s := readoutOf(planOf(t, 4), split{130, 1000, 100, 1000}, even, even, even).Segments[0]
	near(t, "p", s.P, 0.0353, 5e-5)
	near(t, "adjusted p", s.PAdjusted, 0.1411, 5e-5)
	near(t, "low", s.Low, -0.0056, 5e-5)
	near(t, "high", s.High, 0.0656, 5e-5)
}

func TestMoney(t *testing.T) {
	win := split{2000, 20000, 1600, 20000}
	coupon := readoutOf(planOf(t, 1, func(p *design.Plan) { p.OfferCost = 10 }), win)
	wantVerdicts(t, coupon, "keep_generic keep_generic")
	near(t, "break-even with a coupon", &coupon.Segments[0].BreakEvenLift, (0.3+10*0.08)/30, 1e-12)

	r := readoutOf(planOf(t, 3, func(p *design.Plan) {
		p.PlannedSends = 2
		p.Segments[1].Margin = new(5.0)
		p.Segments[2].FixedCost, p.Segments[2].Size = 160000, 80000
	}), win, win, win)
	wantVerdicts(t, r, "roll_out keep_generic keep_generic keep_generic")
	near(t, "pooled profit", &r.Pooled.Profit.Estimate, 0.25*0.5+0.25*-0.2+0.5*-0.5, 1e-12)
	near(t, "pooled break-even", &r.Pooled.BreakEvenLift, 0.8/31.25, 1e-12)
	if r.Pooled.Margin != nil || *r.Segments[1].Margin != 5 {
		t.Error("the margins are reported wrongly")
	}
}

func TestSampleNeedsItsSegmentsSize(t *testing.T) {
	p := planOf(t, 1, func(p *design.Plan) { p.Segments[0].PerArm = 10000 })
	_, err := analysis.NewReadout(p.Protocol(), summaryOf(p, workedTrial[0]), longPast)
	if faults := problem.All(err); len(faults) != 1 || faults[0].Field != "segments[0].size" {
		t.Errorf("got %v", err)
	}
}

func TestSettlingSampleSettles(t *testing.T) {
	p := planOf(t, 1)
	n := *readoutOf(p, split{62, 1000, 50, 1000}).Segments[0].PerArmToSettle
	const drift = 1.959964 + 0.841621
	if want := int(math.Ceil(drift * drift * (0.062*0.938 + 0.05*0.95) / (0.0045 * 0.0045))); n != want {
		t.Errorf("got %d, want %d", n, want)
	}
	wantVerdicts(t, readoutOf(p, split{n * 62 / 1000, n, n * 50 / 1000, n}), "roll_out roll_out")
	if n := readoutOf(p, split{575, 10000, 500, 10000}).Segments[0].PerArmToSettle; n != nil {
		t.Errorf("at break-even, %d would settle it", *n)
	}
}

func TestOverstatedWins(t *testing.T) {
	for counts, want := range map[split]bool{{85, 1000, 50, 1000}: true, {300, 1000, 50, 1000}: false, {1440, 20000, 1000, 20000}: false} {
		if s := readoutOf(planOf(t, 1), counts).Segments[0]; s.Verdict != design.RollOut ||
			s.Overstated != want || has(s.Notes, "overstated") != want {
			t.Errorf("%v: %s, overstated %v", counts, s.Verdict, s.Overstated)
		}
	}
}

func TestGuardrails(t *testing.T) {
	read := func(tolerance float64, unsubscribes ...[2]int) *analysis.Readout {
		p := planOf(t, len(unsubscribes), func(p *design.Plan) { p.Guardrails[0].Tolerance = tolerance })
		s := estimate.NewSummary(p.Protocol())
		for segment, counts := range unsubscribes {
			fill(s, segment, 0, workedTrial[3])
			s.Cell(segment, 0, tailoredArm).Guardrails[0], s.Cell(segment, 0, genericArm).Guardrails[0] = counts[0], counts[1]
		}
		return must(analysis.NewReadout(p.Protocol(), s, longPast))
	}
	wantVerdicts(t, read(0, [2]int{160, 100}, [2]int{40, 100}), "guardrail_breached roll_out roll_out")
	wantVerdicts(t, read(0.01, [2]int{160, 100}), "roll_out roll_out")

	// Each segment is worse at plain alpha only, and together they are beyond doubt.
	r := read(0, [2]int{133, 100}, [2]int{133, 100})
	wantVerdicts(t, r, "roll_out roll_out guardrail_breached")
	s := r.Segments[0]
	near(t, "level", &s.Guardrails[0].Level, 0.05/4, 0)
	near(t, "pooled level", &r.Pooled.Guardrails[0].Level, 0.05/2, 0)
	if s.Guardrails[0].Status != analysis.Warn || s.Guardrails[1].Status != analysis.NotChecked ||
		!has(s.Notes, "guardrail_warning") || !has(s.Notes, "guardrail_not_checked") || !has(s.Notes, "pooled_guardrail_breached") {
		t.Errorf("%+v\n%v", s.Guardrails, s.Notes)
	}
}

func TestOtherComparisons(t *testing.T) {
	p := planOf(t, 2, func(p *design.Plan) {
		p.Arms = design.Shares{Tailored: 1, Generic: 1, Holdout: 1, Mismatched: 1}
		p.Segments[0].Mismatched, p.Segments[1].Mismatched = "s2", "s1"
	})
	s := estimate.NewSummary(p.Protocol())
	for segment := range 2 {
		for arm, converted := range []int{900, 500, 300, 700} {
			cell := s.Cell(segment, 0, arm)
			cell.Assigned, cell.Converted = 10000, converted
		}
	}
	var got []string
	for _, c := range must(analysis.NewReadout(p.Protocol(), s, longPast)).Pooled.Others {
		got = append(got, fmt.Sprintf("%s-%s %.2f", c.Arm, c.Against, *c.Lift))
	}
	want := []string{"tailored-holdout 0.06", "generic-holdout 0.02", "mismatched-holdout 0.04", "tailored-mismatched 0.02"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// results writes rows of a results file: n customers of an arm of s1, each with the cells that a function gives.
func results(arm string, n int, cells func(i int) string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "s1,%s,%s\n", arm, cells(i))
	}
	return text.String()
}

func TestProfitMetric(t *testing.T) {
	p := planOf(t, 1, func(p *design.Plan) { p.Metric, p.MarginRate, p.ExtraCost = design.Profit, 1, 0 })
	const header = "segment,arm,converted,value\n"
	losing := func(amount int) func(int) string { return func(i int) string { return fmt.Sprint("1,", amount+i%3-1) } }
	r := analyzeResults(t, p, header+results("tailored", 60, losing(-5))+results("generic", 60, losing(-10)))
	near(t, "relative lift from -10 to -5", r.Segments[0].RelativeLift, 0.5, 1e-12)
	wantVerdicts(t, r, "roll_out roll_out")

	for buyers, want := range map[int]string{29: "inconclusive inconclusive", 30: "roll_out roll_out"} {
		few := func(i int) string { return map[bool]string{true: "1,10", false: "0,0"}[i < buyers] }
		wantVerdicts(t, analyzeResults(t, p, header+results("tailored", 60, losing(100))+results("generic", 60, few)), want)
	}

	_, err := analysis.NewReadout(p.Protocol(), summaryOf(p, workedTrial[0]), longPast)
	if problem.KindOf(err) != problem.Invalid {
		t.Errorf("without values: %v", err)
	}
}

func TestOneHugeSpenderCannotMakeAWin(t *testing.T) {
	// The arms are the same but for one customer's past. Carrying the tailored arm's slope out to the
	// common mean, which that customer drags far beyond everyone else, would invent a large lift.
	customer := func(i int) string { return fmt.Sprintf("%d,%d", min(i%100/40, 1)*(i/100%2), i%100) }
	r := analyzeResults(t, planOf(t, 1, func(p *design.Plan) { p.Adjust = true }),
		"segment,arm,converted,pre_spend\n"+results("tailored", 5000, customer)+results("generic", 4999, customer)+"s1,generic,1,1000000\n")
	near(t, "lift", r.Segments[0].Lift, 0, 1e-12)
	if !has(r.Warnings, "not_adjusted") {
		t.Errorf("warnings: %v", r.Warnings)
	}
}

func TestFewHouseholdsAreASmallCount(t *testing.T) {
	// Forty conversions, but all in two households.
	home := func(arm string, buying int) func(int) string {
		return func(i int) string { return fmt.Sprintf("%s%d,%v", arm, i/20, i/20 < buying) }
	}
	r := analyzeResults(t, planOf(t, 1),
		"segment,arm,household,converted\n"+results("tailored", 1000, home("t", 5))+results("generic", 1000, home("g", 2)))
	alone := readoutOf(planOf(t, 1), split{5, 50, 2, 50}).Segments[0]
	near(t, "se", r.Segments[0].SE, *alone.SE, 0.001)
	if s := r.Segments[0]; !s.SmallCount || s.Arms[design.Generic].Households != 50 {
		t.Errorf("%+v", s)
	}
}

func TestWaitingRevealsNoComparison(t *testing.T) {
	day3 := analysis.Conditions{Now: send.AddDate(0, 0, 3)}
	winning := func(winner, loser string) *analysis.Readout {
		return newTrial(t, planOf(t, 1)).log(event.Event{Value: 30}, winner, 900).log(event.Event{Value: 30}, loser, 10).
			log(event.Event{Name: "unsubscribe"}, winner, 400).read(t, day3)
	}
	r := winning("s1 tailored", "s1 generic")
	if diff := cmp.Diff(r, winning("s1 generic", "s1 tailored")); diff != "" {
		t.Errorf("the readout depends on which arm is ahead:\n%s", diff)
	}
	text := string(must(json.Marshal(r.Segments)))
	if r.Status != analysis.Waiting || r.Pooled != nil || strings.Contains(text, "lift") || strings.Contains(text, "converted") {
		t.Errorf("%s: %s", r.Status, text)
	}
	if !r.NextLook.Equal(send.AddDate(0, 0, 14)) {
		t.Errorf("next look at %v", r.NextLook)
	}
}

func TestWaves(t *testing.T) {
	p := planOf(t, 2, func(p *design.Plan) { p.Waves.Count = 4 })
	s := estimate.NewSummary(p.Protocol())
	for wave := range 4 {
		fill(s, 0, wave, split{400, 5000, 250, 5000}) // 4.5 standard errors over break-even in each wave
		fill(s, 1, wave, split{290, 5000, 250, 5000})
	}
	after := func(days int, stopped map[string]int) *analysis.Readout {
		return must(analysis.NewReadout(p.Protocol(), s, analysis.Conditions{Now: send.AddDate(0, 0, days), Stopped: stopped}))
	}
	if r := after(13, nil); r.Status != analysis.Waiting {
		t.Errorf("before the first look: %s", r.Status)
	}

	r := after(14, nil)
	wantVerdicts(t, r, "inconclusive inconclusive inconclusive")
	near(t, "first bound", &r.Segments[0].Bound, design.Bounds(0.025, 4)[0], 0)
	near(t, "first pooled bound", &r.Pooled.Bound, 4.3326, 1e-3)
	if r.Status != analysis.Interim || !r.Segments[0].Continues || r.Segments[0].Arms[design.Generic].Assigned != 5000 ||
		!r.NextLook.Equal(send.AddDate(0, 0, 28)) {
		t.Errorf("after the first look: %s, %+v", r.Status, r.Segments[0])
	}

	r = after(60, nil)
	wantVerdicts(t, r, "roll_out inconclusive roll_out")
	if looks := []int{len(r.Segments[0].Looks), len(r.Segments[1].Looks), len(r.Pooled.Looks)}; !cmp.Equal(looks, []int{2, 4, 2}) ||
		r.Status != analysis.Final {
		t.Errorf("at the end: %s, with looks %v", r.Status, looks)
	}

	r = after(60, map[string]int{"s1": 1})
	if s := r.Segments[0]; len(s.Looks) != 1 || s.Continues || s.Verdict != design.Inconclusive {
		t.Errorf("a stopped segment went on: %+v", s.Comparison)
	}
}

func TestALargeOfferRaisesTheBar(t *testing.T) {
	// Profit is 0.4333, its standard error 0.17426 and its skewness -0.09669. The bound of 2.4977 grows by 0.18916.
	p, lucky := planOf(t, 4, func(p *design.Plan) { p.OfferCost = 30 }), split{234, 1500, 31, 1500}
	r := readoutOf(p, lucky, lucky, lucky, split{250, 1500, 31, 1500})
	near(t, "the low end", &r.Segments[0].Profit.Low, 0.4333-2.68686*0.17426, 2e-4)
	near(t, "the high end", &r.Segments[0].Profit.High, 0.4333+2.4977*0.17426, 2e-4)
	wantVerdicts(t, r, "inconclusive inconclusive inconclusive roll_out roll_out")
}

func TestThePooledIntervalOfTinyArmsIsWidened(t *testing.T) {
	p := planOf(t, 2)
	tiny, rare := readoutOf(p, split{10, 20, 10, 20}, split{10, 20, 10, 20}), readoutOf(p, split{3, 40, 1, 40}, split{0, 20, 0, 20})
	near(t, "the standard error", tiny.Pooled.SE, math.Sqrt(0.25/22), 1e-9)
	near(t, "the bound", &tiny.Pooled.Bound, 1.959964*math.Sqrt(1+2*(22.0/19-1.04)), 1e-6)
	near(t, "a segment's bound", &tiny.Segments[0].Bound, 2.241403, 1e-6)
	near(t, "the bound at low rates", &rare.Pooled.Bound, 1.959964, 1e-6)
}

func TestAHandfulCannotDecideThePooledVerdict(t *testing.T) {
	weighty := planOf(t, 2, func(p *design.Plan) { p.Segments[0].Size, p.Segments[1].Size = 50_000, 50_000 })
	wantVerdicts(t, readoutOf(weighty, split{1, 1, 0, 1}, split{540, 10_000, 500, 10_000}), "inconclusive inconclusive inconclusive")

	text := "segment,arm,converted,household\n" + strings.Repeat("s1,tailored,1,a\ns1,tailored,1,b\ns1,generic,0,c\ns1,generic,0,d\n", 10)
	wantVerdicts(t, analyzeResults(t, planOf(t, 1), text), "inconclusive inconclusive")
}

func TestASizeBelowTheNumberAssignedIsPointedOut(t *testing.T) {
	for size, want := range map[int]bool{1000: true, 2000: false} {
		p := planOf(t, 1, func(p *design.Plan) { p.Segments[0].Size = size })
		if r := readoutOf(p, split{60, 1000, 50, 1000}); has(r.Warnings, "size_too_small") != want {
			t.Errorf("size %d: %v", size, r.Warnings)
		}
	}
}

func TestReadoutsHoldTogether(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		splits := rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) split {
			n := rapid.IntRange(0, 5000).Draw(rt, "n")
			return split{rapid.IntRange(0, n).Draw(rt, "tailored"), n, rapid.IntRange(0, n).Draw(rt, "generic"), n}
		}), 1, 4).Draw(rt, "splits")
		offer := rapid.SampledFrom([]float64{0, 7}).Draw(rt, "offer")
		p := planOf(t, len(splits), func(p *design.Plan) { p.OfferCost = offer })
		r := readoutOf(p, splits...)

		var again analysis.Readout
		if err := json.Unmarshal(must(json.Marshal(r)), &again); err != nil ||
			string(must(json.Marshal(again))) != string(must(json.Marshal(r))) {
			rt.Fatalf("the readout does not survive JSON: %v", err)
		}
		for i, s := range r.Segments {
			if s.Lift == nil || r.Check(analysis.OutcomesCheck).Status == analysis.Warn && r.Pooled.Verdict == design.Inconclusive {
				continue
			}
			tailored, generic, _ := design.Rates(design.Count{Assigned: splits[i][1], Converted: splits[i][0]},
				design.Count{Assigned: splits[i][3], Converted: splits[i][2]})
			e := p.Protocol().Economics(i, tailoredArm, 0)
			profit := e.Profit(tailored, generic)
			reach := s.Bound
			if margin, _ := r.Method.Tolerances().SkewMargins(s.Bound, e.ThirdMoment(tailored, generic), profit.Variance); offer > 0 {
				reach += margin
			}
			if low := profit.Value - reach*math.Sqrt(profit.Variance); math.Abs(s.Profit.Low-low) > 1e-9 ||
				(low > 0) != (s.Verdict == design.RollOut) {
				rt.Fatalf("%s from %v, where the plan's own rule gives %v", s.Verdict, s.Profit.Low, low)
			}
			if excludesZero := *s.Low > 0 || *s.High < 0; excludesZero != (*s.PAdjusted < p.Alpha) {
				rt.Fatalf("adjusted p %v disagrees with [%v, %v]", *s.PAdjusted, *s.Low, *s.High)
			}
		}
	})
}
