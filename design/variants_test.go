package design

import (
	"bytes"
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
	if again := mustParse(t, string(p.Canonical())); !bytes.Equal(again.Canonical(), p.Canonical()) ||
		!cmp.Equal(again.Segments, p.Segments) {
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
