package randomize

import (
	"maps"
	"slices"
	"time"

	"seglift/design"
)

// Change is one decision about a standing roll-out, with the reason that a person gave for it.
type Change struct {
	Kind ChangeKind `json:"kind" enum:"overrule,change,pause,resume,end"`
	// Actions holds the new action of each segment that an overruling or a change names.
	Actions map[string]design.Action `json:"actions,omitempty"`
	// SupersededBy may name the test whose roll-out takes the place of one that ends.
	SupersededBy string    `json:"superseded_by,omitempty"`
	Reason       string    `json:"reason"`
	At           time.Time `json:"at"`
	By           string    `json:"by"`
}

// ChangeKind says what a [Change] does. Its values are stored.
type ChangeKind string

const (
	Overrule      ChangeKind = "overrule" // the roll-out began with other actions than the plan's rule gave
	ChangeActions ChangeKind = "change"
	Pause         ChangeKind = "pause"
	Resume        ChangeKind = "resume"
	End           ChangeKind = "end"
)

// RolloutStatus says whether a roll-out serves its actions. One that does not gives everyone the control.
type RolloutStatus string

const (
	Serving RolloutStatus = "serving"
	Paused  RolloutStatus = "paused"
	Ended   RolloutStatus = "ended"
)

// With returns the roll-out with other actions for some segments. Its seed stays, and so does its comparison group.
func (r Rollout) With(actions map[string]design.Action, control design.Action) Rollout {
	all := r.AllActions()
	maps.Copy(all, actions)
	maps.DeleteFunc(all, func(_ string, action design.Action) bool { return action == control })
	r.Actions = all
	r.Winners = slices.DeleteFunc(slices.Clone(r.Winners), func(name string) bool { return all[name] == "" })
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !slices.Contains(r.Winners, name) {
			r.Winners = append(r.Winners, name)
		}
	}
	return r
}

// After returns the roll-out as some changes leave it. A paused one keeps the actions that resuming brings back.
func (r Rollout) After(changes []Change, control design.Action) (Rollout, RolloutStatus) {
	status := Serving
	for _, change := range changes {
		switch change.Kind {
		case Overrule, ChangeActions:
			r = r.With(change.Actions, control)
		case Pause:
			status = Paused
		case Resume:
			status = Serving
		case End:
			status = Ended
		}
	}
	return r, status
}

// InForce is [Rollout.After], but has no winners unless it is serving.
func (r Rollout) InForce(changes []Change, control design.Action) Rollout {
	r, status := r.After(changes, control)
	if status != Serving {
		r.Winners, r.Actions = nil, nil
	}
	return r
}

// Throughout returns the roll-out of only those segments that were served one action for the whole of a period.
func (r Rollout) Throughout(period design.Period, changes []Change, control design.Action) Rollout {
	states := r.statesIn(period, changes, control)
	steady := states[0]
	for _, state := range states[1:] {
		then := state.AllActions()
		for name, action := range steady.AllActions() {
			if then[name] != action {
				steady = steady.With(map[string]design.Action{name: control}, control)
			}
		}
	}
	return steady
}

// During returns the roll-out of the segments that were served an action at any time in a period.
func (r Rollout) During(period design.Period, changes []Change, control design.Action) Rollout {
	states := r.statesIn(period, changes, control)
	served := states[0]
	for _, state := range states[1:] {
		served = served.With(state.AllActions(), control)
	}
	return served
}

// statesIn returns what was in force at the start of a period, and after each change in it.
func (r Rollout) statesIn(period design.Period, changes []Change, control design.Action) []Rollout {
	before := 0
	for before < len(changes) && !changes[before].At.After(period.Start) {
		before++
	}
	states := []Rollout{r.InForce(changes[:before], control)}
	for i := before; i < len(changes) && changes[i].At.Before(period.End); i++ {
		states = append(states, r.InForce(changes[:i+1], control))
	}
	return states
}
