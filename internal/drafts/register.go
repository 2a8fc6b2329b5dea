package drafts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design/forecast"
	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/randomize"
)

// Register locks a draft's plan, draws a seed and assigns the customers, all or nothing.
// Registering again changes nothing.
func (s *Service) Register(ctx context.Context, id string) (*experiments.Experiment, error) {
	e, err := s.experiments.Changed(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if r.State() != experiments.Drafted {
			return r.Require(experiments.Registered, experiments.Closed)
		}
		return s.register(ctx, r)
	})
	if err != nil {
		return nil, err
	}
	e.Warnings = append(e.Warnings, registrationWarnings(e)...)
	list, err := s.people.Count(ctx)
	if list.Customers > list.Erased && !slices.ContainsFunc(e.Segments, func(t randomize.Tally) bool { return t.Suppressed > 0 }) {
		e.Warnings = append(e.Warnings, problem.Warningf("nobody_suppressed",
			"Nobody in this test was on the suppression list. If some should be, add them before the send, by the ids of the customer file."))
	}
	return e, err
}

// register draws outside the lock, which would otherwise hold up every other write for as long.
// Inside it, the draw stands only if its circumstances are still the same.
func (s *Service) register(ctx context.Context, r *experiments.Record) error {
	frozen, err := s.check(ctx, draftOf(r))
	if err != nil {
		return err
	}
	drawnIn, err := s.circumstancesOf(ctx, r, frozen.Digest)
	if err != nil {
		return err
	}
	if err := experiments.CheckSharing(r, drawnIn.rivals); err != nil {
		return err
	}
	customers, err := s.candidates(ctx, frozen, r.Plan, drawnIn.rivals, drawnIn.holdout)
	if err != nil {
		return err
	}
	registered := *r.Experiment
	registered.Seed = cmp.Or(drawnIn.seed, s.newSeed())
	assignments, err := randomize.Assign(ctx, r.Protocol, customers, registered.Seed)
	if err != nil {
		return drawnIn.explain(err)
	}
	registered.Plan, registered.Digest = r.Plan.WithSizes(assignments.Eligible()), frozen.Digest
	registered.Fingerprint = registered.Plan.Fingerprint(frozen.Digest)
	registered.Tallies = assignments.Segments
	if registered.BuildsOn, err = s.EarlierTests(ctx, frozen.ID, r.Plan); err != nil {
		return err
	}
	draw := experiments.Draw{Assignments: assignments}
	if draw.Covariates, err = s.DatasetCovariates(ctx, frozen, r.Plan); err != nil {
		return err
	}
	if draw.Past, err = s.past(ctx, frozen, r.Plan); err != nil {
		return err
	}
	if registered.BlobID, err = s.experiments.PutCohort(ctx, draw); err != nil {
		return err
	}
	defer s.db.Discard(ctx, registered.BlobID)
	detail := r.Plan.Name + ", fingerprint " + registered.Fingerprint
	return s.experiments.Commit(ctx, r, "experiment.register", detail, func(ctx context.Context) error {
		present, err := s.circumstancesOf(ctx, r, frozen.Digest)
		if err != nil {
			return err
		}
		if present.String() != drawnIn.String() {
			return experiments.ErrStale
		}
		registered.RegisteredAt = new(s.db.Now())
		return s.db.SaveExperiment(ctx, &registered)
	})
}

// circumstances are what the other experiments and the global holdout mean for a registration.
type circumstances struct {
	rivals  []*experiments.Run
	holdout holdout.Period
	// seed is that of a cancelled, unsent test of the same segments, or empty. Using it again
	// keeps cancelling from being a way to draw again.
	seed string
}

func (s *circumstances) String() string { return fmt.Sprint(s.rivals, s.seed, s.holdout.Number) }

func (s *Service) circumstancesOf(ctx context.Context, draft *experiments.Record, digest string) (*circumstances, error) {
	records, err := s.experiments.Records(ctx)
	if err != nil {
		return nil, err
	}
	found := &circumstances{rivals: draftOf(draft).rivals(records)}
	if found.holdout, err = s.holdout.Current(ctx); err != nil {
		return nil, err
	}
	// The digest, not the id, says which segments are the same: freezing a copy changes nothing.
	records = slices.DeleteFunc(records, func(r *experiments.Record) bool { return r.Digest != digest })
	slices.SortFunc(records, func(a, b *experiments.Record) int { return a.RegisteredAt.Compare(*b.RegisteredAt) })
	used := map[string]bool{}
	for _, r := range records {
		if _, holds := r.HeldPeriod(); holds {
			used[r.Seed] = true
		}
	}
	for _, r := range records {
		if !used[r.Seed] {
			found.seed = cmp.Or(found.seed, r.Seed)
		}
	}
	return found, nil
}

// explain adds to a refusal of segments that are too small the tests that may have made them so.
func (s *circumstances) explain(err error) error {
	if problem.KindOf(err) != problem.Invalid || len(s.rivals) == 0 {
		return err
	}
	return errors.Join(err, problem.Invalid.Errorf("customers who are in %s at the time are left out; a later send may free them",
		experiments.Titles(s.rivals)))
}

// registrationWarnings tells whoever registers what the form's preview would have.
func registrationWarnings(e *experiments.Experiment) (warnings []problem.Warning) {
	if e.Retrospective != "" {
		warnings = append(warnings, problem.Warningf("retrospective", "The test is labelled retrospective, because %s.", e.Retrospective))
	}
	otherTest := 0
	for _, tally := range e.Segments {
		otherTest += tally.OtherTest
	}
	if otherTest > 0 {
		warnings = append(warnings, problem.Warningf("other_test",
			"Left out: %s in another test at the time. To include them, cancel this test and register one with a later send.",
			human.Quantity(otherTest, "customer")))
	}
	if sized, err := forecast.New(e.Plan, nil); err == nil { // a plan without baselines has no forecast
		warnings = append(warnings, sized.Warnings...)
	}
	return warnings
}
