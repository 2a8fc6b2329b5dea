package randomize

import (
	"cmp"
	"errors"
	"strconv"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
)

// DefaultComparisonShare is the part of each winning segment that stays on the control.
const DefaultComparisonShare = 0.05

// Rollout is what is stored of a roll-out: it serves each winning segment its action and the others the control,
// and keeps a permanent comparison group so that the lift can be measured again. [Hash] places its customers.
type Rollout struct {
	// Seed must not be the test's, or the comparison group would be its first variant's arm.
	Seed    string   `json:"seed"`
	Winners []string `json:"winners"`
	// Actions holds what each winner gets. One that it lacks gets the tailored campaign.
	Actions         map[string]design.Action `json:"actions,omitempty"`
	ComparisonShare float64                  `json:"comparison_share"`
}

func (r Rollout) action(winner string) design.Action {
	return cmp.Or(r.Actions[winner], design.Tailored)
}

// Validate checks the roll-out against the test that it follows.
func (r Rollout) Validate(tested *design.Protocol) error {
	var faults []error
	if len(r.Winners) == 0 {
		faults = append(faults, problem.Fieldf("winners", "no segment won, so there is nothing to roll out; keep the generic campaign"))
	}
	for _, name := range r.Winners {
		segment, action := tested.SegmentIndex(name), r.action(name)
		arm := tested.ArmNamed(action)
		switch {
		case segment < 0:
			faults = append(faults, problem.Fieldf("winners", "the plan has no segment %q; name segments that were tested", name))
		case arm == tested.Control:
			faults = append(faults, problem.Fieldf("actions", "%s is what segment %q gets without a roll-out; leave it out", action, name))
		case !action.IsSilence() && (arm == design.NoArm || tested.Segments[segment].Arms[arm].Role != design.Variant):
			faults = append(faults,
				problem.Fieldf("actions", "segment %q has no variant %q; name one of its own, or holdout", name, action))
		}
	}
	if !(r.ComparisonShare >= 0.01 && r.ComparisonShare <= 0.5) {
		faults = append(faults, problem.Fieldf("comparison_share", "must be from 1%% to 50%%, written as a fraction; %g is usual",
			DefaultComparisonShare))
	}
	return errors.Join(faults...)
}

// Protocol compiles a valid roll-out.
func (r Rollout) Protocol(tested *design.Protocol) *design.Protocol {
	return tested.RollOut(r.AllActions(), r.ComparisonShare)
}

// AllActions returns the action of every winner, in a map of the caller's own.
func (r Rollout) AllActions() map[string]design.Action {
	actions := map[string]design.Action{}
	for _, name := range r.Winners {
		actions[name] = r.action(name)
	}
	return actions
}

// Reach words whom the roll-out serves, to follow "rolled out".
func (r Rollout) Reach() string {
	var sent, silenced []string
	for _, name := range r.Winners {
		if r.action(name).IsSilence() {
			silenced = append(silenced, name)
		} else {
			sent = append(sent, name)
		}
	}
	switch {
	case silenced == nil:
		return "to " + human.List(sent, "and")
	case sent == nil:
		return "by sending nothing to " + human.List(silenced, "and")
	default:
		return "to " + human.List(sent, "and") + ", sending nothing to " + human.List(silenced, "and")
	}
}

// Even leaves out served customers at random, with their households, until those who remain are about as many as the
// comparison group, as [design.Protocol.Over] may ask. It goes by row numbers, so an erasure does not change whom it keeps.
func (r Rollout) Even(p *design.Protocol, a *Assignments) {
	h, kept := newHasher(r.Seed+":even"), r.ComparisonShare/(1-r.ComparisonShare)
	for row, placement := range a.Placements {
		unit := row
		if a.Households != nil {
			unit = int(a.Households[row])
		}
		if placement.Enrolled() && placement.Arm() != p.Control && h.fraction(strconv.Itoa(unit+1)) >= kept {
			a.Placements[row] = notSampled
		}
	}
}
