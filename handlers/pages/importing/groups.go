package importing

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"seglift/base/problem"
	"seglift/design"
	"seglift/handlers/pages/input"
	"seglift/internal/experiments"
	"seglift/table"
	"seglift/web"
)

// ownName is the choice that makes a group a variant under the name that the file has for it.
const ownName = "variant"

// importGroup is one value of the column of arms, and what the form says of it.
type importGroup struct {
	name string
	arm  design.Action // empty if it is left out
	// field names the group's input of some kind.
	field func(kind string) string
}

// GroupField names an input that concerns one group of a column: its "arm", "share", "extra_cost" or "offer_cost".
func (outline) GroupField(kind string, column, group int) string {
	return fmt.Sprintf("%s_of[%d][%d]", kind, column, group)
}

// readGroups returns the column of arms, and its groups.
func (o outline) readGroups(form web.Form) (column string, groups []importGroup, err error) {
	i, err := strconv.Atoi(form.Get("arm"))
	if err != nil || !o.CouldHoldArms(i) {
		return "", nil, problem.Fieldf("arm", "choose the column that says which campaign each customer got")
	}
	for j, value := range o[i].Groups {
		group := importGroup{name: value.Name, field: func(kind string) string { return o.GroupField(kind, i, j) }}
		switch choice := form.Get(group.field("arm")); choice {
		case "":
			return "", nil, problem.Fieldf("arm", "say what the group %q got", value.Name)
		case ownName:
			group.arm = design.Action(value.Name)
		default:
			group.arm, _ = design.ParseAction(choice) // any other choice leaves the group out
		}
		groups = append(groups, group)
	}
	return o[i].Name, groups, nil
}

func armNames(groups []importGroup) map[string]design.Action {
	names := map[string]design.Action{}
	for _, group := range groups {
		names[group.name] = group.arm
	}
	return names
}

// readArms gives a plan the groups' arms. The split has no default, since a test that departs from its planned one is invalid.
func readArms(form web.Form, groups []importGroup, plan *design.Plan) error {
	var faults []error
	if form.Get("split") == "" {
		faults = append(faults, problem.Fieldf("split", "say how the customers were meant to be split"))
	}
	plan.Arms, plan.Variants = design.Shares{}, nil
	for _, group := range groups {
		if group.arm == "" {
			continue
		}
		share, offer := 1.0, design.Offer{Name: group.arm}
		inputs := input.Bindings{
			input.Bind(group.field("extra_cost"), &offer.ExtraCost, input.BlankIfNil(input.Number)),
			input.Bind(group.field("offer_cost"), &offer.OfferCost, input.BlankIfNil(input.Number)),
		}
		if form.Get("split") == "other" {
			inputs = append(inputs, input.Bind(group.field("share"), &share, input.Number))
		}
		faults = append(faults, inputs.Read(form))
		if share <= 0 {
			faults = append(faults, problem.Fieldf(group.field("share"), "give the share that was meant for %q", group.name))
		}
		plan.Arms.Set(group.arm, plan.Arms.Of(group.arm)+share)
		if form.Get(group.field("arm")) == ownName {
			plan.Variants = append(plan.Variants, offer)
		}
	}
	if plan.Arms.Tailored > 0 && len(plan.Variants) > 0 && !slices.ContainsFunc(plan.Variants, isTailored) {
		plan.Variants = append(plan.Variants, design.Offer{Name: design.Tailored})
	}
	switch {
	case len(groups) == 0:
	case plan.Arms.Tailored == 0 && len(plan.Variants) == 0:
		faults = append(faults, problem.Fieldf("arm", "at least one group must have got an offer, or the tailored campaign"))
	case plan.Arms.Generic == 0 && plan.Arms.Holdout == 0:
		faults = append(faults, problem.Fieldf("arm", "one group must have got the generic campaign or nothing, to compare the others with"))
	case len(plan.Variants) > design.MaxVariants:
		faults = append(faults, problem.Fieldf("arm", "a test may have at most %d offers; leave some groups out", design.MaxVariants))
	}
	return errors.Join(faults...)
}

func isTailored(offer design.Offer) bool { return offer.Name == design.Tailored }

// recall sets the inputs that depend on the file as they were in an earlier import, where this file has the same columns and groups.
func (o outline) recall(form web.Form, earlier *experiments.Experiment) {
	source, plan := earlier.Source, earlier.Plan
	form.Values.Set("segmentation_id", earlier.SegmentationID)
	form.Values.Set("segment_column", source.SegmentColumn)
	form.Values.Set("outcome_column", source.OutcomeColumn)
	form.Values.Set("value_column", source.ValueColumn)
	form.Values.Set("id", source.IDColumn)
	for i, column := range o {
		if column.Name != source.ArmColumn {
			continue
		}
		form.Values.Set("arm", strconv.Itoa(i))
		for j, value := range column.Groups {
			for _, group := range source.Groups {
				if slices.ContainsFunc(group.Names, func(name string) bool { return table.Fold(name) == table.Fold(value.Name) }) {
					recallGroup(form, func(kind string) string { return o.GroupField(kind, i, j) }, group.Arm, plan)
				}
			}
		}
	}
}

func recallGroup(form web.Form, field func(kind string) string, arm design.Action, plan *design.Plan) {
	_, usual := design.ParseAction(string(arm))
	switch at := slices.IndexFunc(plan.Variants, func(offer design.Offer) bool { return offer.Name == arm }); {
	case arm == "":
		form.Values.Set(field("arm"), "none")
	case usual:
		form.Values.Set(field("arm"), string(arm))
	case at >= 0:
		form.Values.Set(field("arm"), ownName)
		form.Values.Set(field("extra_cost"), input.BlankIfNil(input.Number).Format(plan.Variants[at].ExtraCost))
		form.Values.Set(field("offer_cost"), input.BlankIfNil(input.Number).Format(plan.Variants[at].OfferCost))
	}
}
