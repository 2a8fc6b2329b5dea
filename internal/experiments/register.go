package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design/forecast"
	"seglift/internal/holdout"
	"seglift/randomize"
	"seglift/storage"
)

// Register locks a draft's plan, draws a seed and assigns the customers, all or nothing.
// Registering again changes nothing.
func (s *Service) Register(ctx context.Context, id string) (*Experiment, error) {
	e, err := s.Changed(ctx, id, func(ctx context.Context, r *Record) error {
		if r.State() != Drafted {
			return r.Require(Registered, Closed)
		}
		return s.register(ctx, r)
	})
	if err != nil {
		return nil, err
	}
	e.Warnings = append(e.Warnings, e.registrationWarnings()...)
	list, err := s.people.Count(ctx)
	if list.Customers > list.Erased && !slices.ContainsFunc(e.Segments, func(t randomize.Tally) bool { return t.Suppressed > 0 }) {
		e.Warnings = append(e.Warnings, problem.Warningf("nobody_suppressed",
			"Nobody in this test was on the suppression list. If some should be, add them before the send, by the ids of the customer file."))
	}
	return e, err
}

// register draws outside the lock, which would otherwise hold up every other write for as long.
// Inside it, the draw stands only if the other experiments still give it the same setting.
func (s *Service) register(ctx context.Context, r *Record) error {
	segments, err := s.checkDraft(ctx, r.draft())
	if err != nil {
		return err
	}
	drawnIn, err := s.settingOf(ctx, r, segments.Digest)
	if err != nil {
		return err
	}
	if err := checkSharing(r, drawnIn.rivals); err != nil {
		return err
	}
	customers, err := s.candidates(ctx, segments, r.Plan, drawnIn.rivals, drawnIn.holdout)
	if err != nil {
		return err
	}
	registered := *r.Experiment
	registered.Seed = cmp.Or(drawnIn.seed, s.newSeed())
	assignments, err := randomize.Assign(ctx, r.Current, customers, registered.Seed)
	if err != nil {
		return drawnIn.explain(err)
	}
	registered.Plan, registered.Digest = r.Plan.WithSizes(assignments.Eligible()), segments.Digest
	registered.Fingerprint = registered.Plan.Fingerprint(segments.Digest)
	registered.Tallies = assignments.Segments
	if registered.BuildsOn, err = s.earlierTests(ctx, segments.ID, r.Plan); err != nil {
		return err
	}
	covariates, err := s.datasetCovariates(ctx, segments, r.Plan)
	if err != nil {
		return err
	}
	registered.BlobID, err = s.db.PutBlob(ctx, func(w *storage.BlobWriter) error {
		if err := putAssignments(ctx, w, assignments); err != nil {
			return err
		}
		return errors.Join(s.putPast(ctx, w, segments, r.Plan), putCovariates(ctx, w, covariates))
	})
	if err != nil {
		return err
	}
	defer s.db.Discard(ctx, registered.BlobID)
	return s.Commit(ctx, r, "experiment.register", r.Plan.Name+", fingerprint "+registered.Fingerprint, func(ctx context.Context) error {
		present, err := s.settingOf(ctx, r, segments.Digest)
		if err != nil {
			return err
		}
		if present.String() != drawnIn.String() {
			return ErrStale
		}
		registered.RegisteredAt = new(s.db.Now())
		return s.db.SaveExperiment(ctx, &registered)
	})
}

// setting is what the other experiments and the global holdout mean for a registration.
type setting struct {
	rivals  []*Run
	holdout holdout.Period
	// seed is that of a cancelled, unsent test of the same segments, or empty. Using it again
	// keeps cancelling from being a way to draw again.
	seed string
}

func (s *setting) String() string { return fmt.Sprint(s.rivals, s.seed, s.holdout.Number) }

func (s *Service) settingOf(ctx context.Context, draft *Record, digest string) (*setting, error) {
	records, err := s.Records(ctx)
	if err != nil {
		return nil, err
	}
	found := &setting{rivals: draft.draft().rivals(records)}
	if found.holdout, err = s.holdout.Current(ctx); err != nil {
		return nil, err
	}
	// The digest, not the id, says which segments are the same: freezing a copy changes nothing.
	records = slices.DeleteFunc(records, func(r *Record) bool { return r.Digest != digest })
	slices.SortFunc(records, func(a, b *Record) int { return a.RegisteredAt.Compare(*b.RegisteredAt) })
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
func (s *setting) explain(err error) error {
	if problem.KindOf(err) != problem.Invalid || len(s.rivals) == 0 {
		return err
	}
	return errors.Join(err, problem.Invalid.Errorf("customers who are in %s at the time are left out; a later send may free them", rivalNames(s.rivals)))
}

func rivalNames(rivals []*Run) string {
	names := make([]string, len(rivals))
	for i, r := range rivals {
		names[i] = r.Title()
	}
	return human.List(names, "or")
}

// registrationWarnings tells whoever registers what the form's preview would have.
func (e *Experiment) registrationWarnings() (warnings []problem.Warning) {
	if e.Retrospective != "" {
		warnings = append(warnings, problem.Warningf("retrospective", "The test is labelled retrospective, because %s.", e.Retrospective))
	}
	otherTest := 0
	for _, tally := range e.Segments {
		otherTest += tally.OtherTest
	}
	if otherTest > 0 {
		warnings = append(warnings, problem.Warningf("other_test",
			"Left out: %s in another test at the time. To include them, cancel this test and register one with a later send.", human.Quantity(otherTest, "customer")))
	}
	if sized, err := forecast.New(e.Plan, nil); err == nil { // a plan without baselines has no forecast
		warnings = append(warnings, sized.Warnings...)
	}
	return warnings
}
