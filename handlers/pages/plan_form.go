package pages

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/web"
)

// planForm is a draft as the registration form has it: a row for every segment, tested or not,
// and a spare row for another guardrail.
type planForm struct {
	draft      experiments.Draft
	plan       design.Plan // without its segments and guardrails
	Segments   []planSegment
	Guardrails []planGuardrail
}

type planSegment struct {
	design.Segment
	Field       string // the prefix of its inputs' names
	Customers   int
	Description string
	Series      int
	use         string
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
func newPlanForm(draft experiments.Draft, segments []planSegment, guardrailRows int) *planForm {
	f := &planForm{draft: draft, plan: *draft.Plan.Clone(), Segments: segments}
	for i := range f.Segments {
		row := &f.Segments[i]
		row.Field, row.use = fmt.Sprintf("segments[%d].", i), useSkip
		if at := f.plan.SegmentIndex(row.Name); at >= 0 {
			row.Segment, row.use = f.plan.Segments[at], useDecide
		}
		if row.Exploratory {
			row.use = useExplore
		}
	}
	for i := range guardrailRows {
		row := planGuardrail{Field: fmt.Sprintf("guardrails[%d].", i)}
		if i < len(f.plan.Guardrails) {
			row.Guardrail = f.plan.Guardrails[i]
		}
		f.Guardrails = append(f.Guardrails, row)
	}
	return f
}

// guardrailRows counts those of a form that was sent, which an autosave may have made differ from the draft's.
func guardrailRows(form web.Form) int {
	rows := 0
	for rows <= design.MaxGuardrails && form.Values.Has(fmt.Sprintf("guardrails[%d].event", rows)) {
		rows++
	}
	return rows
}

var asSpan = blankIfZero(notation[design.Span]{
	func(span design.Span) string {
		if span.Days > 0 {
			return human.Quantity(span.Days, "day")
		}
		return span.String()
	},
	func(typed string) (design.Span, error) {
		if _, err := strconv.Atoi(typed); err == nil {
			typed += "d"
		}
		return design.ParseSpan(typed)
	},
})

// termBindings are the inputs that registering a test and importing one have in common.
func termBindings(plan *design.Plan) bindings {
	return bindings{
		bind("name", &plan.Name, asString),
		bind("hypothesis", &plan.Hypothesis, asString),
		bind("slot", &plan.Slot, asString),
		bind("time_zone", &plan.TimeZone, asString),
		bind("send_at", &plan.SendAt, asTime(plan.Location)),
		bind("window", &plan.Window, asSpan),
		bind("event", &plan.Event, asString),
		bind("currency", &plan.Currency, notation[string]{asString.format, func(typed string) (string, error) { return strings.ToUpper(typed), nil }}),
		bind("margin", &plan.Margin, blankIfZero(asNumber)),
		bind("extra_cost", &plan.ExtraCost, asNumber),
		bind("offer_cost", &plan.OfferCost, blankIfZero(asNumber)),
		bind("arms.tailored", &plan.Arms.Tailored, asNumber),
		bind("arms.generic", &plan.Arms.Generic, asNumber),
		bind("arms.holdout", &plan.Arms.Holdout, asNumber),
	}
}

// termsForm leaves a cost of zero blank until the plan is nearly finished, so that nobody accepts it unawares.
func termsForm(plan *design.Plan, all bindings) web.Form {
	form := all.form()
	if plan.ExtraCost == 0 && !slices.ContainsFunc(plan.Segments, func(s design.Segment) bool { return s.ExpectedLift != 0 }) {
		form.Values.Set("extra_cost", "")
	}
	if plan.OfferCost > 0 || slices.ContainsFunc(plan.Segments, func(s design.Segment) bool { return s.OfferCost != nil }) {
		form.Values.Set("discount", "yes")
		form.Values.Set("offer_cost", asNumber.format(plan.OfferCost))
	}
	return form
}

// unansweredCosts refuses blanks that a plan would take for zero.
func unansweredCosts(form web.Form) error {
	var faults []error
	if form.Get("extra_cost") == "" {
		faults = append(faults, problem.Fieldf("extra_cost", "is required; type 0 if tailoring costs nothing more"))
	}
	if form.Get("discount") == "yes" && form.Get("offer_cost") == "" {
		faults = append(faults, problem.Fieldf("offer_cost", "is required: what the discount takes off an order, on average"))
	}
	return errors.Join(faults...)
}

// unansweredRates refuses the blanks among the figures that size the test.
func (f *planForm) unansweredRates(form web.Form) error {
	var faults []error
	for _, row := range f.Segments {
		if row.use != useSkip && form.Get(row.Field+"baseline") == "" {
			faults = append(faults, problem.Fieldf(row.Field+"baseline", "give the usual rate of %s", row.Name))
		}
		if row.use == useDecide && form.Get(row.Field+"expected_lift") == "" {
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
		bindOr("spend_spread", &plan.SpendSpread, asNumber, usual.SpendSpread),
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
			bind(row.Field+"expected_lift", &row.ExpectedLift, blankIfZero(asPoints)),
			bind(row.Field+"per_arm", &row.PerArm, blankIfZero(asWhole[int]())),
			bind(row.Field+"campaign", &row.Campaign, asString),
			bind(row.Field+"mismatched", &row.Mismatched, asString),
			bind(row.Field+"margin", &row.Margin, blankIfNil(asNumber)),
			bind(row.Field+"margin_rate", &row.MarginRate, blankIfNil(asPercent)),
			bind(row.Field+"extra_cost", &row.ExtraCost, blankIfNil(asNumber)),
			bind(row.Field+"offer_cost", &row.OfferCost, blankIfNil(asNumber)),
			bind(row.Field+"fixed_cost", &row.FixedCost, blankIfZero(asNumber)),
		)
	}
	return all
}

func (f *planForm) form() web.Form { return termsForm(&f.plan, f.bindings()) }

// read returns the draft that was typed. It may be unfinished; only what cannot be read is refused.
func (f *planForm) read(form web.Form) (experiments.Draft, error) {
	err := f.bindings().read(form)
	plan := f.plan
	plan.Segments, plan.Untested, plan.Guardrails = nil, nil, []design.Guardrail{}
	for _, row := range f.Segments {
		if row.Exploratory = row.use == useExplore; row.use == useSkip {
			plan.Untested = append(plan.Untested, row.Name)
		} else {
			plan.Segments = append(plan.Segments, row.Segment)
		}
	}
	for _, row := range f.Guardrails {
		if row.Event != "" {
			plan.Guardrails = append(plan.Guardrails, row.Guardrail)
		}
	}
	draft := f.draft
	draft.Plan = &plan
	return draft, err
}

// place moves each refusal of a plan to its input. The plan's lists lack the rows that were left out, so their indexes differ.
func (f *planForm) place(form *web.Form) {
	var pairs []string
	for _, row := range slices.DeleteFunc(slices.Clone(f.Segments), func(s planSegment) bool { return s.use == useSkip }) {
		pairs = append(pairs, fmt.Sprintf("segments[%d].", len(pairs)/2), row.Field)
	}
	for i, row := range slices.DeleteFunc(slices.Clone(f.Guardrails), func(g planGuardrail) bool { return g.Event == "" }) {
		pairs = append(pairs, fmt.Sprintf("guardrails[%d].", i), row.Field)
	}
	replacer := strings.NewReplacer(pairs...)
	for i, fault := range form.Problems {
		form.Problems[i] = &problem.Error{Kind: fault.Kind, Field: replacer.Replace(fault.Field), Message: inPercent(fault.Message)}
	}
}
