package rollouts

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/randomize"
	"seglift/storage"
)

// Request asks for a roll-out. The zero value follows the plan's rule.
type Request struct {
	ComparisonShare *float64 `json:"comparison_share,omitempty" doc:"The share of each segment that stays on the control. By default, 0.05."`

	Actions map[string]design.Action `json:"actions,omitempty" doc:"For each segment that is to depart from the plan's rule, its action."`
	Reason  string                   `json:"reason,omitempty" doc:"Required for a departure. The readout and the audit log show it."`
}

// RollOut turns a closed test's latest readout into standing assignments: each segment gets its action, apart from
// a permanent comparison group. Rolling out again changes nothing.
func (s *Service) RollOut(ctx context.Context, id string, request Request) (*experiments.Experiment, error) {
	return s.experiments.Changed(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if err := cmp.Or(r.Require(experiments.Closed), r.RequireUnarchived(), checkActions(r, request.Actions)); err != nil {
			return err
		}
		if r.Protocol.IsTriggered() {
			return problem.Conflict.Errorf("%q is a triggered test, and a roll-out is for lists of customers; "+
				"put the winning campaigns into the flow itself, in your campaign tool", r.Plan.Name)
		}
		if r.Rollout == nil {
			return s.rollOut(ctx, r, request)
		}
		rule, status := r.RolloutNow()
		switch {
		case request.ComparisonShare != nil && *request.ComparisonShare != rule.ComparisonShare:
			return problem.Conflict.Errorf("%q is already rolled out with a comparison group of %s, and that group is permanent",
				r.Plan.Name, human.Percent(rule.ComparisonShare))
		case status != randomize.Serving:
			return problem.Conflict.Errorf("%q was rolled out before, and that roll-out is %s", r.Plan.Name, status)
		case !maps.Equal(rule.With(request.Actions, r.Plan.Control()).AllActions(), rule.AllActions()):
			return problem.Conflict.Errorf("%q is already rolled out with other actions; change that roll-out instead", r.Plan.Name)
		}
		return nil
	})
}

// newRule returns the roll-out that a request asks for and, if that departs from the plan's rule, the overruling.
func newRule(r *experiments.Record, request Request) (randomize.Rollout, *randomize.Change, error) {
	control, advised := r.Plan.Control(), experiments.Recommended(r.LatestReadout())
	share := cmp.Or(request.ComparisonShare, new(randomize.DefaultComparisonShare))
	rule := randomize.Rollout{Seed: randomize.NewSeed(), ComparisonShare: *share}
	for _, segment := range r.Plan.Segments { // so that the winners are in the plan's order
		rule = rule.With(map[string]design.Action{segment.Name: cmp.Or(request.Actions[segment.Name], advised[segment.Name], control)}, control)
	}
	if len(rule.Winners) == 0 {
		return rule, nil, problem.Conflict.Errorf("no segment of %q is to get anything but %s, so there is nothing to roll out; "+
			"to overrule that, give %s and a %s", r.Plan.Name, control, problem.Setting("actions"), problem.Setting("reason"))
	}
	departures := maps.Clone(request.Actions)
	maps.DeleteFunc(departures, func(name string, action design.Action) bool { return action == cmp.Or(advised[name], control) })
	if len(departures) == 0 {
		return rule, nil, rule.Validate(r.Protocol)
	}
	overruling := &randomize.Change{Kind: randomize.Overrule, Actions: departures, Reason: strings.TrimSpace(request.Reason)}
	unexplained := experiments.CheckReason(overruling.Reason, "the roll-out departs from the plan's rule", reasonShown)
	return rule, overruling, errors.Join(rule.Validate(r.Protocol), unexplained)
}

func (s *Service) rollOut(ctx context.Context, r *experiments.Record, request Request) error {
	if err := s.experiments.RequireSureIDs(ctx, r); err != nil {
		return err
	}
	rule, overruling, err := newRule(r, request)
	if err != nil {
		return err
	}
	customers, err := s.rolloutCandidates(ctx, r)
	if err != nil {
		return err
	}
	assignments, err := randomize.Assign(ctx, rule.Protocol(r.Protocol), customers, rule.Seed)
	if err != nil {
		return err
	}
	cohort := newCohort(r, assignments.Placements)
	if cohort.BlobID, err = s.experiments.PutCohort(ctx, experiments.Draw{Assignments: assignments}); err != nil {
		return err
	}
	defer s.db.Discard(ctx, cohort.BlobID)

	detail := r.Plan.Name + ", " + rule.Reach()
	if overruling != nil {
		detail += "; overruled" + describe(*overruling)
	}
	return s.experiments.Commit(ctx, r, "experiment.roll_out", detail, func(ctx context.Context) error {
		cohort.At = s.db.Now()
		stored := storage.Rollout{ExperimentID: r.ID, At: cohort.At, Actor: storage.Actor(ctx), Revision: len(r.Readouts), Rule: rule}
		if err := s.db.AddRollout(ctx, stored); err != nil {
			return err
		}
		if err := s.db.AddCohort(ctx, cohort); err != nil || overruling == nil {
			return err
		}
		return s.addChange(ctx, r, *overruling, cohort.At)
	})
}

// rolloutCandidates returns all of a test's customers, also those whom it had left out for another test.
func (s *Service) rolloutCandidates(ctx context.Context, r *experiments.Record) (randomize.Customers, error) {
	tested, err := s.experiments.Enrolment(ctx, r.Run())
	if err != nil {
		return randomize.Customers{}, err
	}
	c := tested.Customers
	if c.Households, err = s.experiments.RolloutHouseholds(ctx, r.Run()); err != nil {
		return c, err
	}
	group, err := s.experiments.Group(ctx, r.Run())
	if err != nil {
		return c, err
	}
	c.Suppressed = group.Suppressed()
	return c, nil
}

func newCohort(r *experiments.Record, placements []randomize.Placement) storage.Cohort {
	cohort := storage.Cohort{ExperimentID: r.ID, Number: len(r.Cohorts), Customers: len(placements)}
	for _, placement := range placements {
		switch {
		case placement.Arm() == r.Protocol.Control:
			cohort.Comparison++
		case placement.Enrolled():
			cohort.Tailored++
		case placement.Reason() == randomize.NotSampled:
			cohort.Generic++
		}
	}
	return cohort
}
