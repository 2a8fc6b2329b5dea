package design

import (
	"cmp"
	"slices"
)

// Protocol compiles the plan, under the latest method.
//
// The arms are the variants in the order in which the plan first names them, and then the standing ones.
// Arms take their customers in that order, and stored placements hold their numbers, so it never changes.
func (p *Plan) Protocol() *Protocol {
	compiled := &Protocol{
		Plan: p, Method: LatestMethod, Schedule: p.Schedule(), Sends: max(p.Sends, 1),
		Household: p.Household, Untested: p.Untested,
		Event: p.Event, Guardrails: p.Guardrails, Adjust: p.Adjust, Alpha: p.Alpha, Power: p.Power,
		Rule: cmp.Or(p.Rule, Proven), Currency: p.Currency, Covariates: p.Covariates, SpendCap: p.SpendCap,
		Actions: withStandingArms(p.variantNames()...),
	}
	compiled.Control = compiled.ArmNamed(p.Control())
	for i := range p.Segments {
		compiled.Segments = append(compiled.Segments, p.compileSegment(i, compiled.Actions))
	}
	compiled.Contrasts, compiled.Metrics = compiled.listContrasts(), compiled.listMetrics(p.Metric)
	return compiled
}

// Control is the generic arm, or the holdout when there is none.
func (p *Plan) Control() Action {
	if p.Arms.Generic > 0 {
		return Generic
	}
	return Holdout
}

// VariantsOf returns a segment's own variants, or else the plan's, or else the one tailored campaign.
func (p *Plan) VariantsOf(s *Segment) []Offer {
	switch {
	case len(s.Variants) > 0:
		return s.Variants
	case len(p.Variants) > 0:
		return p.Variants
	default:
		return []Offer{{Name: Tailored, Campaign: s.campaign()}}
	}
}

// variantNames stops at the limit, which only a draft can exceed.
func (p *Plan) variantNames() (names []Action) {
	for i := range p.Segments {
		for _, variant := range p.VariantsOf(&p.Segments[i]) {
			if len(names) < MaxVariants && !slices.Contains(names, variant.Name) {
				names = append(names, variant.Name)
			}
		}
	}
	return names
}

func (p *Plan) sharesOf(s *Segment) Shares {
	if s.Arms != nil {
		return *s.Arms
	}
	return p.Arms
}

func (p *Plan) compileSegment(i int, actions []Action) SegmentProtocol {
	s := &p.Segments[i]
	compiled := SegmentProtocol{
		Name: s.Name, Baseline: s.Baseline, PerArm: s.PerArm, Size: p.sizeOf(s), Exploratory: s.Exploratory,
		Margin: overridden(p.Margin, s.Margin), MarginRate: overridden(p.MarginRate, s.MarginRate),
	}
	for _, action := range actions {
		arm := p.compileArm(i, action)
		if arm.Role != Unused {
			arm.Share = p.sharesOf(s).Of(action)
		}
		arm.Name = action
		if arm.Share == 0 {
			arm.Role = Unused
		}
		compiled.Arms = append(compiled.Arms, arm)
	}
	return compiled
}

// compileArm returns what an arm is in a segment, whatever its share.
func (p *Plan) compileArm(segment int, action Action) Arm {
	s := &p.Segments[segment]
	costs := Costs{Extra: overridden(p.ExtraCost, s.ExtraCost), Offer: overridden(p.OfferCost, s.OfferCost), Fixed: s.FixedCost}
	switch {
	case action == Generic:
		return Arm{Role: Control, Campaign: p.GenericCampaign}
	case action == Holdout && p.Control() == Holdout:
		return Arm{Role: Control}
	case action == Holdout:
		return Arm{Role: Reference, Costs: Costs{Extra: 0 - p.GenericCost}}
	case action == Mismatched && p.sharesOf(s).Mismatched > 0:
		return Arm{Role: Reference, Campaign: p.mismatchedCampaign(segment), Costs: costs}
	}
	for _, v := range p.VariantsOf(s) {
		if v.Name == action {
			costs = Costs{overridden(costs.Extra, v.ExtraCost), overridden(costs.Offer, v.OfferCost), overridden(costs.Fixed, v.FixedCost)}
			return Arm{Role: Variant, Campaign: v.campaign(), Costs: costs, ExpectedLift: v.expectedLift(s)}
		}
	}
	return Arm{}
}

func overridden(value float64, override *float64) float64 {
	if override != nil {
		return *override
	}
	return value
}

func (v Offer) campaign() string { return cmp.Or(v.Campaign, string(v.Name)) }

func (v Offer) expectedLift(s *Segment) float64 {
	if v.ExpectedRelativeLift != nil {
		return *v.ExpectedRelativeLift * s.Baseline
	}
	return overridden(s.expectedLift(), v.ExpectedLift)
}

func (s *Segment) expectedLift() float64 {
	return cmp.Or(s.ExpectedLift, s.ExpectedRelativeLift*s.Baseline)
}

func (s *Segment) campaign() string { return cmp.Or(s.Campaign, s.Name) }

// mismatchedCampaign is empty if the plan has no such campaign.
func (p *Plan) mismatchedCampaign(segment int) string {
	own := &p.Segments[segment]
	for step := range p.Segments {
		other := &p.Segments[(segment+step)%len(p.Segments)]
		if other.Name == own.Mismatched || own.Mismatched == "" && other.campaign() != own.campaign() {
			return other.campaign()
		}
	}
	return ""
}

// listContrasts sets each variant against the control, every campaign against silence,
// and the tailored one against each arm that only informs.
func (p *Protocol) listContrasts() []Contrast {
	var deciding, informing []Contrast
	holdout := p.ArmNamed(Holdout)
	for _, arm := range p.ArmsInUse() {
		if slices.ContainsFunc(p.Segments, func(s SegmentProtocol) bool { return s.Arms[arm].Role == Variant }) {
			deciding = append(deciding, Contrast{Arm: arm, Against: p.Control, Decides: true})
		}
		if arm != holdout && slices.ContainsFunc(p.Segments, func(s SegmentProtocol) bool { return s.Arms[holdout].Role == Reference }) {
			informing = append(informing, Contrast{Arm: arm, Against: holdout})
		}
	}
	for _, arm := range p.ArmsInUse() {
		if p.Actions[arm].OnlyInforms() {
			informing = append(informing, Contrast{Arm: p.ArmNamed(Tailored), Against: arm})
		}
	}
	return append(deciding, informing...)
}
