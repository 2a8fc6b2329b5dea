package experiments

import (
	"fmt"
	"time"

	"seglift/base/human"
	"seglift/design"
	"seglift/randomize"
	"seglift/storage"
)

// Rollout is a test's standing assignments, with their present actions.
type Rollout struct {
	randomize.Rollout
	Status   randomize.RolloutStatus `json:"status" enum:"serving,paused,ended"`
	At       time.Time               `json:"at"`
	By       string                  `json:"by"`
	Revision int                     `json:"revision" doc:"The readout whose winners were rolled out."`

	Tailored   int `json:"tailored" doc:"Customers who were first placed in an action's group. The standing has today's counts."`
	Comparison int `json:"comparison" doc:"Customers of the winning segments who stay on the generic campaign."`
	Generic    int `json:"generic" doc:"Customers of the other segments."`
	Newcomers  int `json:"newcomers" doc:"Of all these, those who were placed later."`

	Changes      []randomize.Change           `json:"changes,omitempty"`
	Measurements []storage.MeasurementSummary `json:"measurements,omitempty"`

	Losing     []string `json:"losing,omitempty" doc:"Segments still served an action that the latest measurement shows not to pay."`
	Overturned []string `json:"overturned,omitempty" doc:"Segments still served an action that a later revision no longer gives them."`
}

func (r *Record) rolloutView() *Rollout {
	if r.Rollout == nil {
		return nil
	}
	view := &Rollout{At: r.Rollout.At, By: r.Rollout.Actor, Revision: r.Rollout.Revision, Changes: r.RolloutChanges()}
	view.Rollout, view.Status = r.RolloutNow()
	for _, cohort := range r.Cohorts {
		view.Tailored += cohort.Tailored
		view.Comparison += cohort.Comparison
		view.Generic += cohort.Generic
		if cohort.Number > 0 {
			view.Newcomers += cohort.Tailored + cohort.Comparison + cohort.Generic
		}
	}
	var latest storage.MeasurementSummary
	for _, measurement := range r.Measurements {
		view.Measurements = append(view.Measurements, measurement.Summary)
		if measurement.Summary.Verdict != design.Invalid && !measurement.Summary.To.Before(latest.To) {
			latest = measurement.Summary
		}
	}
	if view.Status != randomize.Serving {
		return view
	}
	then, now, served := Recommended(r.Readouts[r.Rollout.Revision-1]), Recommended(r.LatestReadout()), view.AllActions()
	for _, name := range view.Winners {
		if latest.Losing[name] == served[name] {
			view.Losing = append(view.Losing, name)
		}
		if then[name] == served[name] && now[name] != served[name] {
			view.Overturned = append(view.Overturned, name)
		}
	}
	return view
}

// Flagged reports whether someone should look at the roll-out before its next send.
func (r *Rollout) Flagged() bool { return r != nil && len(r.Losing)+len(r.Overturned) > 0 }

func (r *Rollout) next() NextAction {
	switch {
	case r.Status == randomize.Ended:
		return NextAction{"read", "The roll-out has ended. The test stays on record."}
	case r.Status == randomize.Paused:
		return NextAction{"remeasure", "The roll-out is paused. Resume it or end it."}
	case len(r.Losing) > 0:
		return NextAction{"remeasure", fmt.Sprintf("It has stopped paying in %s. Change or end the roll-out.", human.List(r.Losing, "and"))}
	case len(r.Overturned) > 0:
		return NextAction{"remeasure", fmt.Sprintf("The test was revised, and no longer supports the roll-out in %s. "+
			"Read it before the next send.",
			human.List(r.Overturned, "and"))}
	default:
		return NextAction{"remeasure", "Refresh the customers as they change, and measure the lift again from time to time."}
	}
}

// Recommended returns what a readout's rule gives each segment that should not get the control.
// A readout that chose no actions rolls the tailored campaign out to its winners.
func Recommended(readout storage.Readout) map[string]design.Action {
	if readout.Actions != nil {
		return readout.Actions
	}
	return randomize.Rollout{Winners: readout.Winners}.AllActions()
}
