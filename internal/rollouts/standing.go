package rollouts

import (
	"cmp"
	"context"

	"seglift/design"
	"seglift/internal/experiments"
	"seglift/randomize"
)

// StandingSegment counts the customers whom a roll-out has in one segment now.
type StandingSegment struct {
	Name      string        `json:"name"`
	Action    design.Action `json:"action" doc:"What they are served now."`
	Customers int           `json:"customers"`
	// Comparison are those of them who stay on the control.
	Comparison int `json:"comparison"`
}

// Standing counts a roll-out's customers by their present segments. Members of the global holdout are sent nothing, and are left out.
func (s *Service) Standing(ctx context.Context, id string) ([]StandingSegment, error) {
	run, err := s.Following(ctx, experiments.RolloutID(id))
	if err != nil {
		return nil, err
	}
	served, err := s.experiments.Served(ctx, run)
	if err != nil {
		return nil, err
	}
	period, err := s.holdout.Current(ctx)
	if err != nil {
		return nil, err
	}
	withheld, err := s.experiments.HoldoutMembers(ctx, period, run)
	if err != nil {
		return nil, err
	}
	control := run.Test.Plan.Control()
	actions := run.Test.Rollout.Rule.InForce(run.Test.RolloutChanges(), control).AllActions()
	standing := make([]StandingSegment, len(served.Names))
	for label, name := range served.Names {
		standing[label] = StandingSegment{Name: name, Action: cmp.Or(actions[name], control)}
	}
	for row, placement := range served.Placements {
		if withheld != nil && withheld[row] {
			continue
		}
		segment := &standing[served.Labels[row]]
		if placement.Enrolled() || placement.Reason() == randomize.NotSampled {
			segment.Customers++
		}
		if placement.Arm() == run.Protocol.Control {
			segment.Comparison++
		}
	}
	return standing, nil
}
