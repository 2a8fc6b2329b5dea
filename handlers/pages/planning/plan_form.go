package planning

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seglift/base/problem"
	"seglift/design"
	"seglift/handlers/pages/input"
	"seglift/internal/drafts"
	"seglift/internal/report"
	"seglift/web"
)

// planForm is a draft as the registration form has it: a row for every segment, tested or not,
// and a spare row for another guardrail.
type planForm struct {
	draft      drafts.Draft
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
func newPlanForm(draft drafts.Draft, segments []planSegment, guardrailRows, variantRows int) *planForm {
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

func (f *planForm) bindings() input.Bindings {
	plan, usual := &f.plan, design.Defaults()
	all := append(TermBindings(plan),
		input.Bind("arms.mismatched", &plan.Arms.Mismatched, input.Number),
		input.BindOr("generic_campaign", &plan.GenericCampaign, input.String, usual.GenericCampaign),
		input.Bind("metric", &plan.Metric, input.Text[design.Metric]()),
		input.Bind("margin_rate", &plan.MarginRate, input.BlankIfZero(input.Percent)),
		input.BindOr("planned_sends", &plan.PlannedSends, input.Whole[int](), usual.PlannedSends),
		input.BindOr("alpha", &plan.Alpha, input.Percent, usual.Alpha),
		input.BindOr("power", &plan.Power, input.Percent, usual.Power),
		input.Bind("adjust", &plan.Adjust, input.Checkbox),
		input.Bind("adjust_gain", &plan.AdjustGain, input.BlankIfZero(input.Percent)),
		input.Bind("household", &plan.Household, input.String),
		input.BindOr("household_correlation", &plan.HouseholdCorrelation, input.Number, usual.HouseholdCorrelation),
		input.BindOr("spend_spread", &plan.SpendSpread, input.Number, usual.SpendSpread).IfSent(),
		input.Bind("spend_cap", &plan.SpendCap, input.BlankIfZero(input.Number)),
		input.Bind("generic_cost", &plan.GenericCost, input.BlankIfZero(input.Number)),
		input.Bind("sends", &plan.Sends, input.BlankIfZero(input.Whole[int]())),
		input.Bind("rule", &plan.Rule, asRule),
		input.Bind("control", &f.control, input.Text[design.Action]()).IfSent(),
		input.BindOr("waves.count", &plan.Waves.Count, input.Whole[int](), usual.Waves.Count),
		input.Bind("waves.every", &plan.Waves.Every, asSpan),
		input.Bind("exclude_rollouts", &f.draft.ExcludeRollouts, input.Checkbox),
	)
	for i := range f.Guardrails {
		row := &f.Guardrails[i]
		all = append(all, input.Bind(row.Field+"event", &row.Event, input.String),
			input.Bind(row.Field+"tolerance", &row.Tolerance, input.Points))
	}
	for i := range f.Segments {
		row := &f.Segments[i]
		all = append(all,
			input.Bind(row.Field+"use", &row.use, input.String),
			input.Bind(row.Field+"baseline", &row.Baseline, input.BlankIfZero(input.Percent)),
			input.Bind(row.Field+"keeps_arms", &row.keepsArms, input.Checkbox),
			input.Bind(row.Field+"per_arm", &row.PerArm, input.BlankIfZero(input.Whole[int]())),
			input.Bind(row.Field+"campaign", &row.Campaign, input.String),
			input.Bind(row.Field+"mismatched", &row.Mismatched, input.String),
			input.Bind(row.Field+"margin", &row.Margin, input.BlankIfNil(input.Number)),
			input.Bind(row.Field+"margin_rate", &row.MarginRate, input.BlankIfNil(input.Percent)),
			input.Bind(row.Field+"extra_cost", &row.ExtraCost, input.BlankIfNil(input.Number)),
			input.Bind(row.Field+"offer_cost", &row.OfferCost, input.BlankIfNil(input.Number)),
			input.Bind(row.Field+"fixed_cost", &row.FixedCost, input.BlankIfZero(input.Number)),
		)
		all = append(all, row.lift.bindings(row.Field)...)
	}
	for i := range f.Variants {
		all = append(all, f.Variants[i].bindings()...)
	}
	return append(all, f.triggerBindings()...)
}

// asRule shows the usual rule as a blank, which is how a plan has it unless it is written out.
var asRule = input.Notation[design.Rule]{
	Format: func(rule design.Rule) string { return strings.TrimPrefix(string(rule), string(design.Proven)) },
	Parse:  input.Text[design.Rule]().Parse,
}

func (f *planForm) form() web.Form {
	form := TermsForm(&f.plan, f.bindings())
	form.Values["covariates"], form.Values["builds_on"] = f.plan.Covariates, f.plan.BuildsOn
	return form
}

// read returns the draft that was typed. It may be unfinished; only what cannot be read is refused.
func (f *planForm) read(form web.Form) (drafts.Draft, error) {
	err := f.bindings().Read(form)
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
		form.Problems[i] = &problem.Error{Kind: fault.Kind, Field: field, Message: fault.MessageWith(input.Percent.Format)}
	}
}
