package pages

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/web"
)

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
	if plan.ExtraCost == 0 && !slices.ContainsFunc(plan.Segments, func(s design.Segment) bool { return s.ExpectedLift != 0 || s.ExpectedRelativeLift != 0 }) {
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
