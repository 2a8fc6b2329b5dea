package design

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"seglift/base/problem"
)

const (
	twoOffers   = "variants: [{name: shipping, offer_cost: 4}, {name: gift, extra_cost: 1.5}]\n"
	evenOffers  = head + twoOffers + "arms: {shipping: 3, gift: 3, generic: 3, holdout: 1}\n"
	oneSegment  = "segments: [{name: a}]\n"
	ownVariants = evenOffers + `generic_cost: 0.1
sends: 2
segments:
  - {name: a, baseline: 0.05, expected_relative_lift: 0.5, extra_cost: 0.2}
  - name: b
    baseline: 0.1
    variants: [{name: gift, campaign: b-gift, expected_lift: 2%}, points]
    arms: {gift: 1, points: 1, generic: 1}
`
)

func TestAPlanWithoutVariantsCompilesToTheFourArms(t *testing.T) {
	p := mustParse(t, head+oneSegment).Protocol()
	if !slices.Equal(p.Actions, []Action{Tailored, Generic, Holdout, Mismatched}) || p.HasVariants() {
		t.Error(p.Actions)
	}
	if diff := cmp.Diff([]Contrast{{0, 1, true}, {0, 2, false}, {1, 2, false}}, p.Contrasts); diff != "" {
		t.Error(diff)
	}
}

func TestVariantsCompile(t *testing.T) {
	p := mustParse(t, ownVariants).Protocol()
	want := [][]Arm{{
		{"shipping", Variant, 3, "shipping", Costs{Extra: 0.2, Offer: 4}, 0.025},
		{"gift", Variant, 3, "gift", Costs{Extra: 1.5}, 0.025},
		{Name: "points"},
		{Generic, Control, 3, "generic", Costs{}, 0},
		{Holdout, Reference, 1, "", Costs{Extra: -0.1}, 0},
		{Name: Mismatched},
	}, {
		{Name: "shipping"},
		{"gift", Variant, 1, "b-gift", Costs{Extra: 0.3}, 0.02},
		{"points", Variant, 1, "points", Costs{Extra: 0.3}, 0},
		{Generic, Control, 1, "generic", Costs{}, 0},
		{Name: Holdout, Costs: Costs{Extra: -0.1}},
		{Name: Mismatched},
	}}
	if diff := cmp.Diff(want, [][]Arm{p.Segments[0].Arms, p.Segments[1].Arms}); diff != "" {
		t.Error(diff)
	}
	near(t, "level of a segment's variant", p.SegmentLevel(), 0.05/4, 0)
	near(t, "pooled level", p.PooledLevel(), 0.05/3, 0)
	near(t, "cost of two sends", p.Economics(0, 1, 0).ExtraCost, 3, 0)
}

func TestWithNoGenericArmTheHoldoutIsTheControl(t *testing.T) {
	p := mustParse(t, head+twoOffers+"generic_cost: 1\narms: {shipping: 1, gift: 1, holdout: 1}\n"+oneSegment).Protocol()
	if diff := cmp.Diff([]Contrast{{0, 3, true}, {1, 3, true}}, p.Contrasts); diff != "" || p.Actions[p.Control] != Holdout {
		t.Error(p.Control, diff)
	}
	near(t, "cost of a variant over silence", p.Economics(0, 1, 0).ExtraCost-p.Economics(0, 3, 0).ExtraCost, 1.5, 0)
}

func TestAPlanWithVariantsIsStoredAndReadBack(t *testing.T) {
	p := mustParse(t, ownVariants)
	if again := mustParse(t, string(p.Canonical())); !bytes.Equal(again.Canonical(), p.Canonical()) || !cmp.Equal(again.Segments, p.Segments) {
		t.Errorf("%s became %s", p.Canonical(), again.Canonical())
	}
	if !bytes.Equal(mustParse(t, head+oneSegment+"rule: Proven\nsends: 1").Canonical(), mustParse(t, head+oneSegment).Canonical()) {
		t.Error("spelling out a default changed the fingerprint")
	}
}

func TestPlansThatCannotWork(t *testing.T) {
	const two, even = "variants: [x, y]\n", "arms: {x: 1, y: 1, generic: 1}\n"
	for text, want := range map[string]string{
		two + oneSegment: "arms: must give each variant a share, in place of tailored, as in {x: 30, y: 30,",
		two + "arms: {x: 1, generic: 1}\n" + oneSegment:                                         "arms.y: needs a share above 0",
		two + "arms: {x: 1, y: 1}\n" + oneSegment:                                               "arms.generic: needs a share above 0, or else the holdout does",
		two + "arms: {x: 1, y: 1, generic: 1, holdot: 1}\n" + oneSegment:                        "arms.holdot: unknown field; did you mean holdout?",
		two + "arms: {x: 1, y: 1, generic: 1, mismatched: 1}\n" + oneSegment:                    "arms.mismatched: is sent another segment's one campaign",
		"variants: [x, x]\narms: {x: 1, generic: 1}\n" + oneSegment:                             `variants[1].name: "x" is used twice`,
		"variants: [x, Holdout]\narms: {x: 1, generic: 1}\n" + oneSegment:                       `variants[1].name: "Holdout" has a meaning of its own`,
		"variants: [a, b, c, d, e, f, g, h, i]\n" + oneSegment:                                  "variants: a test may have at most 8",
		"variants: [x, {name: y, campaign: X}]\n" + even + oneSegment:                           "variants[1].campaign: \"X\" is another variant's campaign too",
		"variants: [x, {name: y, offer_cost: 40}]\n" + even + oneSegment:                        "variants[1].offer_cost: $40 is the whole margin",
		"variants: [x, {name: y, expected_lift: 3}]\n" + even + oneSegment:                      "variants[1].expected_lift: 3 would be 300%",
		two + even + "segments: [{name: a, campaign: c}]":                                       "segments[0].campaign: cannot be one campaign",
		two + even + "segments: [{name: a, arms: {x: 1, y: 1, holdout: 1}}]":                    "segments[0].arms.generic: must have a share here if",
		two + even + "segments: [{name: a}, {name: b, variants: [z]}]":                          "arms.z: needs a share above 0",
		two + even + "household: h\nsegments: [{name: a}, {name: b, variants: [x]}]":            "household: needs the same arms and shares",
		two + "arms: {x: 1, y: 2, generic: 1}\nmetric: profit\nmargin_rate: 0.3\n" + oneSegment: "arms.generic: must equal the y share",
		"segments: [{name: a, expected_lift: 1%, expected_relative_lift: 20%}]":                 "segments[0].expected_relative_lift: says what the expected lift does",
		"segments: [{name: a, baseline: 0.5, expected_relative_lift: 20}]":                      "segments[0].expected_relative_lift: would take the rate",
		"sends: 0\n" + oneSegment:                                                               "sends: is how often",
		"rule: bold\n" + oneSegment:                                                             `rule: "bold" is not a rule`,
	} {
		if _, err := Parse([]byte(head + text)); err == nil || !strings.HasPrefix(problem.All(err)[0].Error(), want) {
			t.Errorf("%s\ngave %v\nwant %s", text, err, want)
		}
	}
}

func TestEachVariantIsSizedAtItsOwnCost(t *testing.T) {
	s := forecastOf(t, evenOffers+"segments: [{name: a, baseline: 0.05, expected_lift: 0.03, size: 30000}]").Segments[0]
	alone := forecastOf(t, equalArms+"alpha: 0.025\noffer_cost: 4\nsegments: [{name: a, baseline: 0.05, expected_lift: 0.03, per_arm: 9000}]")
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
	near(t, "what the bet earns", bestBet.Earns/2400, upperTail(-0.0075/math.Sqrt((0.065*0.935+0.05*0.95)/4000)), 0.015)
	near(t, "what the bet risks", bestBet.Risks/2400, upperTail(0.0075/math.Sqrt(2*0.05*0.95/4000)), 0.015)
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
	const short = "  - {name: a, baseline: 0.05, expected_lift: 0.02, size: %s}\n  - {name: b, baseline: 0.05, expected_lift: 0.04, size: 3000}\n"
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
