package design

import (
	"math"
	"testing"
)

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s: %.8g, want %.8g within %g", what, got, want, within)
	}
}

func TestBreakEven(t *testing.T) {
	p := mustParse(t, head+`planned_sends: 4
segments:
  - {name: plain}
  - {name: coupon, offer_cost: 10}
  - {name: creative, margin: 50, extra_cost: 0, fixed_cost: 2000}`)
	for i, want := range []float64{0.0075, (0.3 + 10*0.08) / 30, 2000.0 / (10_000 * 4) / 50} {
		e := p.Protocol().Economics(i, 0, 10_000)
		near(t, p.Segments[i].Name, e.BreakEven(0.08), want, 1e-15)
		near(t, "profit at break-even", e.Profit(Mean{Value: 0.08 + want}, Mean{Value: 0.08}).Value, 0, 1e-12)
	}
}

func TestSmallCountRule(t *testing.T) {
	for _, c := range []struct {
		a, b  Count
		want  float64
		small bool
	}{
		{Count{100, 30}, Count{100, 70}, 0.3, false},
		{Count{100, 30}, Count{100, 29}, 31.0 / 102, true},
		{Count{100, 30}, Count{100, 71}, 31.0 / 102, true},
		{Count{30, 0}, Count{30, 0}, 1.0 / 32, true},
	} {
		if a, _, small := Rates(c.a, c.b); a.Value != c.want || small != c.small {
			t.Errorf("%+v: %v, %v", c, a, small)
		}
	}
}

func TestDecide(t *testing.T) {
	for evidence, want := range map[Evidence]Verdict{
		{Low: 1, High: 2, CheckFailed: true, GuardrailBreached: true}: Invalid,
		{Low: 1, High: 2, GuardrailBreached: true, Exploratory: true}: GuardrailBreached,
		{Low: 1, High: 2, Exploratory: true, TooFew: true}:            Exploratory,
		{Low: 1, High: 2, TooFew: true}:                               Inconclusive,
		{Low: 1, High: 2, Diluted: true}:                              RollOut,
		{Low: -2, High: -1}:                                           KeepGeneric,
		{Low: -2, High: -1, Diluted: true}:                            Inconclusive,
		{Low: 0, High: 2}:                                             Inconclusive,
		{Low: math.NaN(), High: math.NaN()}:                           Inconclusive,
	} {
		if got := Decide(evidence); got != want {
			t.Errorf("%+v: %s, want %s", evidence, got, want)
		}
	}
}
