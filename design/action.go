package design

import (
	"slices"
	"strings"
)

// Action is the name of an arm: one of these, or a variant's.
type Action string

const (
	Tailored   Action = "tailored"   // the segment's own campaign: the one variant of a plan that names none
	Generic    Action = "generic"    // the campaign that everyone gets today
	Holdout    Action = "holdout"    // nothing
	Mismatched Action = "mismatched" // another segment's campaign
)

// standingArm describes an arm that is no variant.
type standingArm struct {
	name Action
	// A silent arm is sent nothing. One that only informs is set against the tailored campaign, and is never a segment's action.
	silent, onlyInforms bool
}

// standingArms follow the variants in every protocol, used or not. Stored placements hold arms' numbers, so a new one goes last.
var standingArms = [...]standingArm{
	{name: Generic},
	{name: Holdout, silent: true},
	{name: Mismatched, onlyInforms: true},
}

// MaxArms is the most arms that a protocol has.
const MaxArms = MaxVariants + len(standingArms)

// withStandingArms returns the names of some variants, and then those of the standing arms.
func withStandingArms(variants ...Action) []Action {
	actions := slices.Clone(variants)
	for _, arm := range standingArms {
		actions = append(actions, arm.name)
	}
	return actions
}

// standing is zero for a variant.
func (a Action) standing() standingArm {
	for _, arm := range standingArms {
		if arm.name == a {
			return arm
		}
	}
	return standingArm{}
}

func (a Action) String() string { return string(a) }

// IsVariant reports whether the arm is one that gets a verdict in a test.
func (a Action) IsVariant() bool { return a.standing().name == "" }

// IsSilence reports whether the arm is sent nothing.
func (a Action) IsSilence() bool { return a.standing().silent }

// OnlyInforms reports whether the arm is there to be compared with, and could never be rolled out.
func (a Action) OnlyInforms() bool { return a.standing().onlyInforms }

// ParseAction returns the action of that name, in any letter case, among those that need no variants.
func ParseAction(name string) (Action, bool) {
	if action := Action(strings.ToLower(name)); action == Tailored || !action.IsVariant() {
		return action, true
	}
	return "", false
}
