package experiments

import (
	"cmp"
	"context"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/randomize"
	"seglift/storage"
)

// Rollout is a test's standing assignments.
type Rollout struct {
	randomize.Rollout
	At         time.Time `json:"at"`
	By         string    `json:"by"`
	Revision   int       `json:"revision" doc:"The readout whose winners were rolled out."`
	Tailored   int       `json:"tailored"`
	Comparison int       `json:"comparison" doc:"Customers of the winning segments who stay on the generic campaign."`
	Generic    int       `json:"generic" doc:"Customers of the other segments."`
	Newcomers  int       `json:"newcomers" doc:"Of all these, those who were placed later."`
}

func (r *Record) rolloutView() *Rollout {
	if r.Rollout == nil {
		return nil
	}
	view := &Rollout{Rollout: r.Rollout.Rule, At: r.Rollout.At, By: r.Rollout.Actor, Revision: r.Rollout.Revision}
	for _, cohort := range r.Cohorts {
		view.Tailored += cohort.Tailored
		view.Comparison += cohort.Comparison
		view.Generic += cohort.Generic
		if cohort.Number > 0 {
			view.Newcomers += cohort.Tailored + cohort.Comparison + cohort.Generic
		}
	}
	return view
}

// RollOut turns a closed test's latest readout into standing assignments: tailored in the segments
// that won, apart from a permanent comparison group, and generic elsewhere. A share of 0 means
// [randomize.DefaultComparisonShare]. Rolling out again changes nothing.
func (s *Service) RollOut(ctx context.Context, id string, comparisonShare float64) (*Experiment, error) {
	return s.Changed(ctx, id, func(ctx context.Context, r *Record) error {
		if err := r.Require(Closed); err != nil {
			return err
		}
		if r.Rollout == nil {
			return s.rollOut(ctx, r, cmp.Or(comparisonShare, randomize.DefaultComparisonShare))
		}
		if share := r.Rollout.Rule.ComparisonShare; comparisonShare != 0 && comparisonShare != share {
			return problem.Conflict.Errorf("%q is already rolled out with a comparison group of %s, and that group is permanent", r.Plan.Name, human.Percent(share))
		}
		return nil
	})
}

func (s *Service) rollOut(ctx context.Context, r *Record, comparisonShare float64) error {
	readout := r.LatestReadout()
	if len(readout.Winners) == 0 {
		return problem.Conflict.Errorf("no segment of %q has the verdict roll_out, so there is nothing to roll out; keep the generic campaign", r.Plan.Name)
	}
	rule := randomize.Rollout{Seed: randomize.NewSeed(), Winners: readout.Winners, ComparisonShare: comparisonShare}
	if err := rule.Validate(r.Current); err != nil {
		return err
	}
	customers, err := s.rolloutCandidates(ctx, r)
	if err != nil {
		return err
	}
	assignments, err := randomize.Assign(ctx, rule.Protocol(r.Current), customers, rule.Seed)
	if err != nil {
		return err
	}
	cohort := newCohort(r, assignments.Placements)
	if cohort.BlobID, err = s.db.PutBlob(ctx, func(w *storage.BlobWriter) error { return putAssignments(ctx, w, assignments) }); err != nil {
		return err
	}
	defer s.db.Discard(ctx, cohort.BlobID)
	return s.Commit(ctx, r, "experiment.roll_out", r.Plan.Name+", to "+human.List(rule.Winners, "and"), func(ctx context.Context) error {
		cohort.At = s.db.Now()
		if err := s.db.AddRollout(ctx, storage.Rollout{ExperimentID: r.ID, At: cohort.At, Actor: storage.Actor(ctx), Revision: readout.Revision, Rule: rule}); err != nil {
			return err
		}
		return s.db.AddCohort(ctx, cohort)
	})
}

// rolloutCandidates returns all of a test's customers, also those whom it had left out for another test.
func (s *Service) rolloutCandidates(ctx context.Context, r *Record) (randomize.Customers, error) {
	tested, err := s.Enrolment(ctx, r.Run())
	if err != nil {
		return randomize.Customers{}, err
	}
	c := tested.Customers
	if c.Households, err = s.Households(ctx, r.Run()); err != nil {
		return c, err
	}
	if c.Households == nil && tested.Leads != nil { // an import knows only who shares a household
		c.Households = c.IDs.Take(tested.Leads)
	}
	group, err := s.Group(ctx, r.Run())
	if err != nil {
		return c, err
	}
	c.Suppressed = group.Suppressed()
	return c, nil
}

func newCohort(r *Record, placements []randomize.Placement) storage.Cohort {
	cohort := storage.Cohort{ExperimentID: r.ID, Number: len(r.Cohorts), Customers: len(placements)}
	for _, placement := range placements {
		switch {
		case placement.Arm() == r.Current.Control:
			cohort.Comparison++
		case placement.Enrolled():
			cohort.Tailored++
		case placement.Reason() == randomize.NotSampled:
			cohort.Generic++
		}
	}
	return cohort
}
