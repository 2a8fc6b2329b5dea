package planning

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/handlers/pages/input"
	"seglift/web"
)

var asSpan = input.BlankIfZero(input.Notation[design.Span]{
	Format: func(span design.Span) string {
		if span.Days > 0 {
			return human.Quantity(span.Days, "day")
		}
		return span.String()
	},
	Parse: func(typed string) (design.Span, error) {
		if _, err := strconv.Atoi(typed); err == nil {
			typed += "d"
		}
		return design.ParseSpan(typed)
	},
})

var asCurrency = input.Notation[string]{
	Format: input.String.Format,
	Parse:  func(typed string) (string, error) { return strings.ToUpper(typed), nil },
}

// TermBindings are the inputs that registering a test and importing one have in common.
func TermBindings(plan *design.Plan) input.Bindings {
	return input.Bindings{
		input.Bind("name", &plan.Name, input.String),
		input.Bind("hypothesis", &plan.Hypothesis, input.String),
		input.Bind("slot", &plan.Slot, input.String),
		input.Bind("time_zone", &plan.TimeZone, input.String),
		input.Bind("send_at", &plan.SendAt, input.Time(plan.Location)),
		input.Bind("window", &plan.Window, asSpan),
		input.Bind("event", &plan.Event, input.String),
		input.Bind("currency", &plan.Currency, asCurrency),
		input.Bind("margin", &plan.Margin, input.BlankIfZero(input.Number)),
		input.Bind("extra_cost", &plan.ExtraCost, input.Number),
		input.Bind("offer_cost", &plan.OfferCost, input.BlankIfZero(input.Number)),
		input.Bind("arms.tailored", &plan.Arms.Tailored, input.Number),
		input.Bind("arms.generic", &plan.Arms.Generic, input.Number),
		input.Bind("arms.holdout", &plan.Arms.Holdout, input.Number),
	}
}

// TermsForm leaves a cost of zero blank until the plan is nearly finished, so that nobody accepts it unawares.
func TermsForm(plan *design.Plan, all input.Bindings) web.Form {
	form := all.Form()
	hasLift := func(s design.Segment) bool { return s.ExpectedLift != 0 || s.ExpectedRelativeLift != 0 }
	if plan.ExtraCost == 0 && !slices.ContainsFunc(plan.Segments, hasLift) {
		form.Values.Set("extra_cost", "")
	}
	if plan.OfferCost > 0 || slices.ContainsFunc(plan.Segments, func(s design.Segment) bool { return s.OfferCost != nil }) {
		form.Values.Set("discount", "yes")
		form.Values.Set("offer_cost", input.Number.Format(plan.OfferCost))
	}
	return form
}

// UnansweredCosts refuses blanks that a plan would take for zero.
func UnansweredCosts(form web.Form) error {
	var faults []error
	if form.Get("extra_cost") == "" {
		faults = append(faults, problem.Fieldf("extra_cost", "is required; type 0 if tailoring costs nothing more"))
	}
	if form.Get("discount") == "yes" && form.Get("offer_cost") == "" {
		faults = append(faults, problem.Fieldf("offer_cost", "is required: what the discount takes off an order, on average"))
	}
	return errors.Join(faults...)
}
