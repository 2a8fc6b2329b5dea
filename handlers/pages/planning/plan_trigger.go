package planning

import (
	"slices"

	"seglift/design"
	"seglift/handlers/pages/input"
	"seglift/internal/report"
)

// planTrigger is the part of the registration form that makes a test a flow.
type planTrigger struct {
	design.Trigger
	isOn bool
}

// layOutTrigger adds a row for newcomers, which only a flow shows, unless the customers have a segment of that name.
func (f *planForm) layOutTrigger() {
	if f.plan.Trigger != nil {
		f.trigger = planTrigger{*f.plan.Trigger, true}
	}
	if !slices.ContainsFunc(f.Segments, func(row planSegment) bool { return row.Name == design.Newcomers }) {
		row := planSegment{Segment: design.Segment{Name: design.Newcomers}, Series: report.Series(len(f.Segments)), OnlyInFlows: true}
		f.Segments = append(f.Segments, row)
	}
}

func (f *planForm) triggerBindings() input.Bindings {
	all := input.Bindings{
		input.Bind("triggered", &f.trigger.isOn, input.Checkbox),
		input.Bind("trigger.event", &f.trigger.Event, input.String),
		input.Bind("trigger.until", &f.trigger.Until, input.Time(f.plan.Location)),
	}
	for i := range f.Segments {
		row := &f.Segments[i]
		all = append(all, input.Bind(row.Field+"entries_per_day", &row.EntriesPerDay, input.BlankIfZero(input.Number)))
	}
	return all
}

// readTrigger returns the trigger that was typed, or nil. Without one, it drops all that only a flow can have.
func (f *planForm) readTrigger() *design.Trigger {
	for i := range f.Segments {
		row := &f.Segments[i]
		if !f.trigger.isOn {
			row.EntriesPerDay = 0
		}
		if row.OnlyInFlows && (!f.trigger.isOn || row.use == "") {
			row.use = useSkip
		}
	}
	if !f.trigger.isOn {
		return nil
	}
	return new(f.trigger.Trigger)
}

// Offered returns the rows of the segments that the plan can have as it stands.
func (f *planForm) Offered() []planSegment {
	return slices.DeleteFunc(slices.Clone(f.Segments), func(row planSegment) bool { return row.OnlyInFlows && !f.trigger.isOn })
}
