package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/design"
)

// Plan is a plan in plain words, with what has happened to it since it was registered.
type Plan struct {
	Plan          *design.Plan
	Fingerprint   string
	Retrospective bool
	Amendments    []design.Amendment
	Predecessors  []analysis.Predecessor
	// BuildsOn names the earlier tests that inform the bets.
	BuildsOn []string
}

// Terms lists what the plan fixes for all segments.
func (p Plan) Terms() []Figure {
	plan := p.Plan
	terms := []Figure{
		{Name: "Hypothesis", Value: plan.Hypothesis},
		p.start(),
		{Name: "What counts", Value: p.measure(), Note: "(until " + p.when(plan.Period().End) + ")"},
		{Name: "Split", Value: p.split(), Note: human.If(plan.Household != "", "(whole households, by “"+plan.Household+"”)", "")},
		{Name: "Money", Value: p.economics()},
		{Name: "Decision rule", Value: human.Capitalized(ruleInWords(plan)), Note: p.errorRates()},
		{Name: "Builds on", Value: human.List(p.BuildsOn, "and")},
		{Name: "Guardrails", Value: p.guardrails()},
		{Name: "Adjustment", Value: human.If(plan.Adjust, "Results are adjusted for what each customer did before the send", "")},
		{Name: "Covariates", Value: human.List(plan.Covariates, "and")},
		{Name: "Cap on spend", Value: human.If(plan.SpendCap > 0, p.money(plan.SpendCap)+" for each customer", "")},
		{Name: "Not tested", Value: human.List(plan.Untested, "and"), Note: "(these customers get " + sent(plan.Control()) + ")"},
		{Name: "Fingerprint", Value: p.Fingerprint},
	}
	return slices.DeleteFunc(terms, func(term Figure) bool { return term.Value == "" })
}

func (p Plan) when(t time.Time) string { return human.Time(t.In(p.Plan.Location())) }

func (p Plan) money(amount float64) string { return human.Money(amount, p.Plan.Currency) }

func (p Plan) start() Figure {
	if trigger := p.Plan.Trigger; trigger != nil {
		period := "(from " + p.when(p.Plan.SendAt) + " until " + p.when(trigger.Until) + ")"
		return Figure{Name: "Entry", Value: "Each customer enters with their first “" + trigger.Event + "” event", Note: period}
	}
	return Figure{Name: "Send", Value: p.when(p.Plan.SendAt), Note: p.waves()}
}

func (p Plan) waves() string {
	if p.Plan.Waves.Count < 2 {
		return ""
	}
	return fmt.Sprintf("(the first of %d waves; the second goes on %s)", p.Plan.Waves.Count, p.when(p.Plan.Schedule().WindowOf(1).Start))
}

func (p Plan) measure() string {
	window := p.Plan.Window.String()
	if days := p.Plan.Window.Days; days > 0 {
		window = human.Quantity(days, "day")
	}
	metric, event := p.Plan.Metric.Traits(), "“"+p.Plan.Event+"”"
	counted := human.If(metric.Unit == design.YesOrNo, "Customers with a "+event+" event", metric.Title+" from "+event+" events")
	return counted + " within " + window + " of " + human.If(p.Plan.Trigger != nil, "their entry", "the send")
}

func (p Plan) split() string {
	var splits []string
	for _, segment := range p.Plan.Protocol().Segments {
		var shares []string
		for _, arm := range segment.ArmsInUse() {
			shares = append(shares, human.Percent(segment.Fraction(arm))+" "+segment.Arms[arm].Name.String())
		}
		if split := human.List(shares, "and"); !slices.Contains(splits, split) {
			splits = append(splits, split)
		}
	}
	return strings.Join(splits, "; or ") + ", at random within each segment"
}

func (p Plan) economics() string {
	plan := p.Plan
	variants := plan.Protocol().HasVariants()
	parts := []string{p.money(plan.Margin) + " margin per conversion", p.money(plan.ExtraCost) + " extra cost per tailored customer"}
	if variants {
		parts[1] = "each variant has its own costs"
	}
	if plan.Metric.InMoney() {
		parts[0] = human.Percent(plan.MarginRate) + " of each order is margin"
	}
	if plan.OfferCost > 0 && !variants {
		parts = append(parts, p.money(plan.OfferCost)+" discount on every tailored conversion")
	}
	if plan.GenericCost > 0 {
		parts = append(parts, "the generic campaign costs "+p.money(plan.GenericCost)+" per customer")
	}
	if plan.Sends > 1 {
		parts = append(parts, "costs are paid for "+human.Quantity(plan.Sends, "send")+" in the window")
	}
	if plan.PlannedSends > 1 {
		parts = append(parts, "fixed costs spread over "+human.Quantity(plan.PlannedSends, "send"))
	}
	return strings.Join(parts, "; ")
}

func (p Plan) errorRates() string {
	protocol := p.Plan.Protocol()
	return fmt.Sprintf("(risk of a false alarm %s, shared by %s; power %s)",
		human.Percent(p.Plan.Alpha), human.Quantity(protocol.Comparisons(), human.If(protocol.HasVariants(), "comparison", "segment")),
		human.Percent(p.Plan.Power))
}

func (p Plan) guardrails() string {
	if len(p.Plan.Guardrails) == 0 {
		return "None"
	}
	var limits []string
	for _, guardrail := range p.Plan.Guardrails {
		by := human.If(guardrail.Tolerance > 0, " by over "+perHundred(guardrail.Tolerance)+" pt", "")
		limits = append(limits, "“"+guardrail.Event+"” clearly rises"+by)
	}
	return "No roll-out where " + human.List(limits, "or")
}

// Segments lists what the plan fixes for each segment, without the columns that say nothing.
func (p Plan) Segments() Table {
	table := NewTable("Segment", "Campaign", "Baseline", "Expected lift", "Margin", "Extra cost",
		"Discount", "Break-even", "Sample per arm")
	for _, v := range plannedVariants(p.Plan) {
		segment, economics := v.segment, v.economics
		campaign := human.If(v.Campaign == segment.Name || v.Campaign == v.Name.String(), undefined, v.Campaign)
		table.Add(v.title+human.If(segment.Exploratory, " (exploratory)", ""), campaign,
			human.If(segment.Baseline > 0, human.Percent(segment.Baseline), undefined),
			human.If(v.ExpectedLift != 0, human.Points(v.ExpectedLift), undefined),
			human.If(p.Plan.Metric.InMoney(), human.Percent(economics.MarginRate), p.money(economics.Margin)),
			p.money(economics.ExtraCost), human.If(economics.OfferCost > 0, p.money(economics.OfferCost), undefined),
			human.If(economics.OfferCost == 0 || segment.Baseline > 0, human.Points(economics.BreakEven(segment.Baseline)), undefined),
			human.If(segment.PerArm > 0, human.Count(segment.PerArm), undefined))
	}
	return table.withoutEmptyColumns()
}

// Record lists the amendments and the cancelled tests that came before, each under its date.
func (p Plan) Record() []Figure {
	var record []Figure
	for _, earlier := range p.Predecessors {
		record = append(record, Figure{
			Name: p.when(earlier.CancelledAt), Note: "“" + earlier.Reason + "”",
			Value: fmt.Sprintf("An earlier test on these segments, %s, was cancelled %s its send.",
				earlier.Name, human.If(earlier.Sent, "after", "before")),
		})
	}
	for _, amendment := range p.Amendments {
		record = append(record, Figure{
			Name: p.when(amendment.At), Note: "“" + amendment.Reason + "”" + human.If(amendment.By != "", ", "+amendment.By, ""),
			Value: fmt.Sprintf("The send moved from %s to %s%s.", p.when(amendment.From), p.when(amendment.To),
				human.If(amendment.Retrospective, ", which made the test retrospective", "")),
		})
	}
	return record
}

// plannedVariant is one variant in one segment, as a plan has it.
type plannedVariant struct {
	design.Arm
	title     string
	segment   design.SegmentProtocol
	economics design.Economics
}

func plannedVariants(plan *design.Plan) (variants []plannedVariant) {
	protocol := plan.Protocol()
	for i, segment := range protocol.Segments {
		for _, arm := range segment.Variants() {
			title := segment.Name + human.If(protocol.HasVariants(), ": "+protocol.Actions[arm].String(), "")
			variants = append(variants, plannedVariant{segment.Arms[arm], title, segment, protocol.Economics(i, arm, segment.Size)})
		}
	}
	return variants
}

func hasOffer(plan *design.Plan) bool {
	return slices.ContainsFunc(plannedVariants(plan), func(v plannedVariant) bool { return v.economics.OfferCost > 0 })
}
