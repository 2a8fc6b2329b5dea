package pages

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/report"
	"seglift/web"
)

// planForm is a draft as the registration form has it: a row for every segment, tested or not,
// and a spare row for another guardrail.
type planForm struct {
	draft      experiments.Draft
	plan       design.Plan // without its segments and guardrails
	Segments   []planSegment
	Guardrails []planGuardrail
	Variants   []planVariant
	// control is the arm that variants are compared with.
	control design.Action
	trigger planTrigger
}

type planSegment struct {
	design.Segment
	Field       string // the prefix of its inputs' names
	Customers   int
	Description string
	Series      int
	use         string
	lift        typedLift
	// OnlyInFlows marks the row of newcomers.
	OnlyInFlows bool
	// planOnly marks a segment that the plan has and the segmentation does not. Leaving it out removes it.
	planOnly bool
	// keepsArms is whether the segment keeps a split of its own, which only a plan file can give it.
	keepsArms bool
}

type planGuardrail struct {
	design.Guardrail
	Field string
}

// What a test does with a segment.
const (
	useDecide  = "decide"
	useExplore = "explore"
	useSkip    = "skip"
)

// newPlanForm lays a draft over the rows of its segmentation.
func newPlanForm(draft experiments.Draft, segments []planSegment, guardrailRows, variantRows int) *planForm {
	f := &planForm{draft: draft, plan: *draft.Plan.Clone(), Segments: segments}
	f.layOutTrigger()
	for _, planned := range f.plan.Segments {
		if !slices.ContainsFunc(f.Segments, func(row planSegment) bool { return row.Name == planned.Name }) {
			f.Segments = append(f.Segments, planSegment{Segment: planned, Series: report.Series(len(f.Segments)), planOnly: true})
		}
	}
	for i := range f.Segments {
		row := &f.Segments[i]
		row.Field, row.use = fmt.Sprintf("segments[%d].", i), useSkip
		if at := f.plan.SegmentIndex(row.Name); at >= 0 {
			row.Segment, row.use = f.plan.Segments[at], useDecide
		}
		if row.Exploratory {
			row.use = useExplore
		}
		row.lift, row.keepsArms = liftOf(unlessZero(row.ExpectedLift), unlessZero(row.ExpectedRelativeLift)), row.Arms != nil
	}
	f.layOutVariants(variantRows)
	for i := range guardrailRows {
		row := planGuardrail{Field: fmt.Sprintf("guardrails[%d].", i)}
		if i < len(f.plan.Guardrails) {
			row.Guardrail = f.plan.Guardrails[i]
		}
		f.Guardrails = append(f.Guardrails, row)
	}
	return f
}

// postedRows counts the rows of a form that was sent, which an autosave may have made differ from the draft's.
func postedRows(form web.Form, inputName string) int {
	rows := 0
	for rows < mostRows && form.Values.Has(fmt.Sprintf(inputName, rows)) {
		rows++
	}
	return rows
}

// mostRows is enough for every segment to have all its variants, and for the spare rows.
const mostRows = (design.MaxSegments + 2) * design.MaxVariants

// unansweredRates refuses the blanks among the figures that size the test.
func (f *planForm) unansweredRates(form web.Form) error {
	var faults []error
	for _, row := range f.Segments {
		if row.use != useSkip && form.Get(row.Field+"baseline") == "" {
			faults = append(faults, problem.Fieldf(row.Field+"baseline", "give the usual rate of %s", row.Name))
		}
		if row.use == useDecide && form.Get(row.Field+"expected_lift") == "" && !f.variantsStateLifts(row.Name) {
			faults = append(faults, problem.Fieldf(row.Field+"expected_lift", "give the lift that you expect in %s", row.Name))
		}
	}
	return errors.Join(faults...)
}

func (f *planForm) bindings() bindings {
	plan, usual := &f.plan, design.Defaults()
	all := append(termBindings(plan),
		bind("arms.mismatched", &plan.Arms.Mismatched, asNumber),
		bindOr("generic_campaign", &plan.GenericCampaign, asString, usual.GenericCampaign),
		bind("metric", &plan.Metric, asText[design.Metric]()),
		bind("margin_rate", &plan.MarginRate, blankIfZero(asPercent)),
		bindOr("planned_sends", &plan.PlannedSends, asWhole[int](), usual.PlannedSends),
		bindOr("alpha", &plan.Alpha, asPercent, usual.Alpha),
		bindOr("power", &plan.Power, asPercent, usual.Power),
		bind("adjust", &plan.Adjust, asCheckbox),
		bind("adjust_gain", &plan.AdjustGain, blankIfZero(asPercent)),
		bind("household", &plan.Household, asString),
		bindOr("household_correlation", &plan.HouseholdCorrelation, asNumber, usual.HouseholdCorrelation),
		bindOr("spend_spread", &plan.SpendSpread, asNumber, usual.SpendSpread).ifSent(),
		bind("spend_cap", &plan.SpendCap, blankIfZero(asNumber)),
		bind("generic_cost", &plan.GenericCost, blankIfZero(asNumber)),
		bind("sends", &plan.Sends, blankIfZero(asWhole[int]())),
		bind("rule", &plan.Rule, asRule),
		bind("control", &f.control, asText[design.Action]()).ifSent(),
		bindOr("waves.count", &plan.Waves.Count, asWhole[int](), usual.Waves.Count),
		bind("waves.every", &plan.Waves.Every, asSpan),
		bind("exclude_rollouts", &f.draft.ExcludeRollouts, asCheckbox),
	)
	for i := range f.Guardrails {
		row := &f.Guardrails[i]
		all = append(all, bind(row.Field+"event", &row.Event, asString), bind(row.Field+"tolerance", &row.Tolerance, asPoints))
	}
	for i := range f.Segments {
		row := &f.Segments[i]
		all = append(all,
			bind(row.Field+"use", &row.use, asString),
			bind(row.Field+"baseline", &row.Baseline, blankIfZero(asPercent)),
			bind(row.Field+"keeps_arms", &row.keepsArms, asCheckbox),
			bind(row.Field+"per_arm", &row.PerArm, blankIfZero(asWhole[int]())),
			bind(row.Field+"campaign", &row.Campaign, asString),
			bind(row.Field+"mismatched", &row.Mismatched, asString),
			bind(row.Field+"margin", &row.Margin, blankIfNil(asNumber)),
			bind(row.Field+"margin_rate", &row.MarginRate, blankIfNil(asPercent)),
			bind(row.Field+"extra_cost", &row.ExtraCost, blankIfNil(asNumber)),
			bind(row.Field+"offer_cost", &row.OfferCost, blankIfNil(asNumber)),
			bind(row.Field+"fixed_cost", &row.FixedCost, blankIfZero(asNumber)),
		)
		all = append(all, row.lift.bindings(row.Field)...)
	}
	for i := range f.Variants {
		all = append(all, f.Variants[i].bindings()...)
	}
	return append(all, f.triggerBindings()...)
}

// asRule shows the usual rule as a blank, which is how a plan has it unless it is written out.
var asRule = notation[design.Rule]{
	func(rule design.Rule) string { return strings.TrimPrefix(string(rule), string(design.Proven)) },
	asText[design.Rule]().parse,
}

func (f *planForm) form() web.Form {
	form := termsForm(&f.plan, f.bindings())
	form.Values["covariates"], form.Values["builds_on"] = f.plan.Covariates, f.plan.BuildsOn
	return form
}

// read returns the draft that was typed. It may be unfinished; only what cannot be read is refused.
func (f *planForm) read(form web.Form) (experiments.Draft, error) {
	err := f.bindings().read(form)
	plan := f.plan
	plan.Trigger = f.readTrigger()
	plan.Segments, plan.Untested, plan.Guardrails = nil, nil, []design.Guardrail{}
	plan.Covariates, plan.BuildsOn = form.Values["covariates"], form.Values["builds_on"]
	if !plan.Adjust && plan.Covariates == nil {
		plan.AdjustGain = 0
	}
	for _, row := range f.Offered() {
		points, relative := row.lift.parts()
		row.ExpectedLift, row.ExpectedRelativeLift = *cmp.Or(points, new(0.0)), *cmp.Or(relative, new(0.0))
		row.Exploratory = row.use == useExplore
		if !row.keepsArms {
			row.Arms = nil
		}
		switch {
		case row.use != useSkip:
			plan.Segments = append(plan.Segments, row.Segment)
		case !row.planOnly:
			plan.Untested = append(plan.Untested, row.Name)
		}
	}
	for _, row := range f.Guardrails {
		if row.Event != "" {
			plan.Guardrails = append(plan.Guardrails, row.Guardrail)
		}
	}
	f.readVariants(&plan)
	draft := f.draft
	draft.Plan = &plan
	return draft, err
}

// place moves each refusal of a plan to its input. The plan's lists lack the rows that were left out, so their indexes differ.
func (f *planForm) place(form *web.Form) {
	tested := slices.DeleteFunc(slices.Clone(f.Segments), func(s planSegment) bool { return s.use == useSkip })
	pairs := f.variantPaths(tested)
	for i, row := range tested {
		pairs = append(pairs, fmt.Sprintf("segments[%d].", i), row.Field)
	}
	for i, row := range slices.DeleteFunc(slices.Clone(f.Guardrails), func(g planGuardrail) bool { return g.Event == "" }) {
		pairs = append(pairs, fmt.Sprintf("guardrails[%d].", i), row.Field)
	}
	replacer := strings.NewReplacer(append(pairs, "expected_relative_lift", "expected_lift")...)
	for i, fault := range form.Problems {
		field := replacer.Replace(fault.Field)
		if at := slices.IndexFunc(f.Variants, func(v planVariant) bool { return fault.Field == "arms."+v.Name.String() }); at >= 0 {
			field = f.Variants[at].Field + "share"
		}
		form.Problems[i] = &problem.Error{Kind: fault.Kind, Field: field, Message: inPercent(fault.Message)}
	}
}
