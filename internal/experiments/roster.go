package experiments

import (
	"context"

	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/table"
)

// EnrolmentFor returns a run's customers as events are counted for them: with their aliases and, for a test, their past.
func (s *Service) EnrolmentFor(ctx context.Context, run *Run, plan *design.Protocol) (*outcome.Enrolment, error) {
	assigned, err := s.assignedFor(ctx, run, plan)
	if err != nil || !plan.IsTriggered() {
		return assigned, err
	}
	entrants, err := s.Entrants(ctx, run.Test)
	return assigned.Admit(plan, entrants), err
}

// assignedFor enrols everyone who has an arm, be it only the one that they would enter.
func (s *Service) assignedFor(ctx context.Context, run *Run, plan *design.Protocol) (*outcome.Enrolment, error) {
	placed, err := s.Enrolment(ctx, run)
	if err != nil {
		return nil, err
	}
	enrolment := placed.For(plan)
	err = s.AddAliases(ctx, run, enrolment)
	if err != nil || run.IsRollout() {
		return enrolment, err
	}
	past, err := s.past(ctx, run.Test)
	if past != nil && !past.Until.IsZero() {
		enrolment.Past = past
	}
	return enrolment, err
}

// aliases are the keys by which events find a run's customers.
type aliases struct {
	*outcome.Aliases
	// only says that the customers' own ids are row numbers, and that there is something better to go by.
	only bool
}

type aliasesVersion struct {
	cohorts    int
	identities people.Identities
}

// aliasesMemo goes by the run's id.
var aliasesMemo = snapshot.NewMemo[string, aliasesVersion](aliases.Size)

// Identities changes whenever aliases may.
func (s *Service) Identities(ctx context.Context) (people.Identities, error) {
	return s.people.Identities(ctx)
}

// AddAliases lets events find a run's customers by any id or address that is surely theirs.
// A test that was closed under a method without aliases gets none.
func (s *Service) AddAliases(ctx context.Context, run *Run, enrolment *outcome.Enrolment) error {
	if !run.IsRollout() && !run.Test.Method().MatchesAliases() {
		return nil
	}
	identities, err := s.people.Identities(ctx)
	if err != nil {
		return err
	}
	version := aliasesVersion{len(run.Cohorts), identities}
	found, err := aliasesMemo.Get(ctx, s.store, run.ID, version, func(ctx context.Context) (aliases, error) {
		files, err := s.peopleFiles(ctx, run)
		if err != nil {
			return aliases{}, err
		}
		others, err := s.people.Aliases(ctx, files...)
		if err != nil || len(others.Rows) == 0 {
			return aliases{}, err
		}
		return aliases{outcome.NewAliases(others.Keys, others.Rows), others.Numbered}, nil
	})
	enrolment.Aliases = found.Aliases
	if found.only {
		enrolment.Index = table.NewIndex(new(table.Strings))
	}
	return err
}
