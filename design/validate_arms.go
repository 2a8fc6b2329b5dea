package design

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design/internal/syntax"
	"seglift/table"
)

// checkVariants checks one list of variants, whose path is given.
func (p *Plan) checkVariants(f *faults, path string, variants []Offer) {
	f.require(len(variants) <= MaxVariants, path, "a test may have at most %d; keep the most promising", MaxVariants)
	var names, campaigns []string
	for i, v := range variants[:min(len(variants), MaxVariants)] {
		field := fmt.Sprintf("%s[%d].", path, i)
		name, campaign := table.Fold(string(v.Name)), table.Fold(v.campaign())
		f.name(field+"name", string(v.Name), "a short name for the offer, such as shipping")
		usual, _ := ParseAction(name)
		f.require(v.Name == Tailored || usual == "" && name != "none", field+"name",
			"%q has a meaning of its own; call the variant otherwise", v.Name)
		f.require(!slices.Contains(names, name), field+"name", "%q is used twice; give each variant its own name", v.Name)
		f.optionalName(field+"campaign", v.Campaign)
		f.require(slices.Contains(names, name) || !slices.Contains(campaigns, campaign), field+"campaign",
			"%q is another variant's campaign too, so the arms would not differ; give each its own", v.campaign())
		f.require(v.Name == Generic || campaign != table.Fold(p.GenericCampaign), field+"campaign",
			"%q is the generic campaign's name too; give this variant's campaign another", v.campaign())
		names, campaigns = append(names, name), append(campaigns, campaign)

		f.amount(field+"extra_cost", overridden(0, v.ExtraCost))
		f.amount(field+"offer_cost", overridden(0, v.OfferCost))
		f.amount(field+"fixed_cost", overridden(0, v.FixedCost))
		f.require(v.ExpectedLift == nil || v.ExpectedRelativeLift == nil, field+"expected_relative_lift", bothLifts)
	}
}

const bothLifts = "says what the expected lift does in another way; keep one of the two"

// checkVariantNames checks the names of all variants together, and reports whether they are few enough to compile.
func (p *Plan) checkVariantNames(f *faults) bool {
	spellings := map[string]Action{}
	for i := range p.Segments {
		for _, v := range p.VariantsOf(&p.Segments[i]) {
			folded := table.Fold(string(v.Name))
			if first, seen := spellings[folded]; seen && first != v.Name {
				f.require(false, "variants", "%q is also written %q; spell each variant's name in one way", v.Name, first)
				return false
			}
			spellings[folded] = v.Name
		}
	}
	f.require(len(spellings) <= MaxVariants, "variants", "the segments have %d different ones, and a test may have at most %d; "+
		"use the same names in each segment, where they can have their own campaigns and costs", len(spellings), MaxVariants)
	return len(spellings) <= MaxVariants
}

// checkShares checks one set of shares, whose path is given. The variants that it may name are given too.
func (p *Plan) checkShares(f *faults, path string, shares Shares, variants []Action) {
	var known []string
	for _, action := range withStandingArms(variants...) {
		known = append(known, string(action))
	}
	given := shares.all()
	for _, action := range slices.Sorted(maps.Keys(given)) {
		field := fmt.Sprintf("%s.%.60s", path, action)
		f.require(given[action] >= 0 && given[action] <= MaxCount, field, "must be a share such as 10, or 0 for no such arm")
		switch meant := syntax.Nearest(string(action), known); {
		case slices.Contains(known, string(action)):
		case action == Tailored:
			f.require(false, path, "must give each variant a share, in place of tailored, as in {%s: 30, generic: 30, holdout: 10}",
				strings.Join(known[:len(variants)], ": 30, "))
		case meant != "":
			f.require(false, field, "unknown field; did you mean %s?", meant)
		default:
			f.require(false, field, "unknown field; the arms here are %s. To add one, list it under variants", human.List(known, "and"))
		}
	}
	f.require(shares.Generic > 0 || shares.Holdout > 0, path+".generic",
		"needs a share above 0, or else the holdout does: a test needs a control to compare with")
	f.require((shares.Generic > 0) == (p.Arms.Generic > 0), path+".generic",
		"must have a share here if it has one in the plan's arms, and only then: all segments have the same control")
	f.require(shares.Mismatched == 0 || slices.Equal(p.variantNames(), []Action{Tailored}), path+".mismatched",
		"is sent another segment's one campaign, so it cannot go with variants; remove it, or add that campaign as a variant")
}

// checkArms checks the arms that a segment ends up with.
func (p *Plan) checkArms(f *faults, compiled *Protocol, i int) {
	planned, s, path := &p.Segments[i], &compiled.Segments[i], "arms"
	var variants []Action
	for _, v := range p.VariantsOf(planned) {
		variants = append(variants, v.Name)
	}
	if planned.Arms != nil {
		path = segmentField(i, "arms")
		p.checkShares(f, path, *planned.Arms, variants)
	}
	if f.touch(path) || f.touch("variants") || f.touch(segmentField(i, "variants")) {
		return
	}
	for _, name := range variants {
		f.require(s.Uses(compiled.ArmNamed(name)), path+"."+string(name),
			"needs a share above 0, since the test compares %s with %s", name, compiled.Actions[compiled.Control])
	}
	if f.touch(path) {
		return
	}
	for _, number := range s.ArmsInUse() {
		arm := s.Arms[number]
		f.require(s.Fraction(number) >= 0.001, path+"."+string(arm.Name),
			"is under 0.1%% of the sample; write all shares on one scale, such as 45, 45 and 10")
		f.require(arm.Role != Variant || !p.Metric.Traits().NeedsEqualArms || arm.Share == s.Arms[compiled.Control].Share,
			path+"."+string(p.Control()),
			"must equal the %s share under the %s metric: spend is so skewed that unequal arms give false wins", arm.Name, p.Metric)
	}
	f.require(p.Household == "" || slices.Equal(s.Shares(), compiled.Segments[0].Shares()), "household",
		"needs the same arms and shares in every segment, since a household can span segments; "+
			"give %q the variants of %q, where they can have their own campaigns and costs", s.Name, compiled.Segments[0].Name)
}

// checkOffers checks what each of a segment's variants costs and is expected to do there.
func (p *Plan) checkOffers(f *faults, compiled *Protocol, i int) {
	planned, s := &p.Segments[i], &compiled.Segments[i]
	for n, v := range p.VariantsOf(planned) {
		path := fmt.Sprintf("variants[%d].", n)
		if len(planned.Variants) > 0 {
			path = segmentField(i, path)
		}
		arm, offerField, liftField := s.Arms[compiled.ArmNamed(v.Name)], "offer_cost", segmentField(i, "expected_lift")
		switch {
		case v.OfferCost != nil:
			offerField = path + "offer_cost"
		case planned.OfferCost != nil:
			offerField = segmentField(i, "offer_cost")
		}
		if s.Margin > 0 && arm.Costs.Offer >= s.Margin {
			f.require(false, offerField, "%s is the whole margin of %s in segment %q, so no lift could pay; make the offer smaller",
				human.Money(arm.Costs.Offer, p.Currency), human.Money(s.Margin, p.Currency), s.Name)
		}

		hint, example := "a relative lift is a share of the baseline, so a fifth more", problem.Fraction(0.2)
		switch {
		case v.ExpectedRelativeLift != nil:
			liftField = path + "expected_relative_lift"
		case v.ExpectedLift == nil && planned.ExpectedRelativeLift != 0:
			liftField = segmentField(i, "expected_relative_lift")
		default:
			if v.ExpectedLift != nil {
				liftField = path + "expected_lift"
			}
			hint, example = "a lift is a difference of rates, so from 4% to 6%", 0.02
			f.fraction(liftField, max(arm.ExpectedLift, 0))
		}
		if rate := s.Baseline + arm.ExpectedLift; s.Baseline >= 0 && s.Baseline < 1 {
			f.require(rate >= 0 && rate <= 1, liftField, "would take the rate from %s to %s; %s is %v",
				human.Percent(s.Baseline), human.Percent(rate), hint, example)
		}
	}
}

func (p *Plan) checkCampaigns(f *faults, i int) {
	s := &p.Segments[i]
	f.name("generic_campaign", p.GenericCampaign, "the name of the campaign that everyone gets today")
	f.optionalName(segmentField(i, "campaign"), s.Campaign)
	if len(p.Variants)+len(s.Variants) > 0 {
		f.require(s.Campaign == "", segmentField(i, "campaign"),
			"cannot be one campaign, since the segment has variants; name each variant's instead")
	} else {
		f.require(s.Name == "" || !strings.EqualFold(s.campaign(), p.GenericCampaign), segmentField(i, "campaign"),
			"%q is the generic campaign's name too; give this segment's campaign another", s.campaign())
	}

	field := segmentField(i, "mismatched")
	if p.sharesOf(s).Mismatched <= 0 {
		f.require(s.Mismatched == "", field, "needs a mismatched arm; give that arm a share, or remove this")
		return
	}
	if len(p.Variants)+len(s.Variants) > 0 {
		return // the arm itself is refused
	}
	sent := p.mismatchedCampaign(i)
	if s.Mismatched == "" {
		f.require(sent != "", "arms.mismatched", "needs a second segment with another campaign, which it can be sent; remove this arm")
		return
	}
	f.require(sent != "", field, "the plan has no segment %.60q; name one of its segments", s.Mismatched)
	f.require(sent != s.campaign(), field, "is this segment's own campaign; name a segment with another")
}
