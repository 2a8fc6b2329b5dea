package experiments

import (
	"context"

	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/internal/snapshot"
)

// Roster returns a run's customers as events are counted for them: with their aliases and, for a test, their past.
func (s *Service) Roster(ctx context.Context, run *Run, plan *design.Protocol) (*outcome.Roster, error) {
	enrolment, err := s.Enrolment(ctx, run)
	if err != nil {
		return nil, err
	}
	roster := enrolment.Roster(plan)
	roster.Aliases, err = s.EventAliases(ctx, run)
	if err != nil || run.IsRollout() {
		return roster, err
	}
	past, err := s.past(ctx, run.Test)
	if past != nil && !past.Until.IsZero() {
		roster.Past = past
	}
	return roster, err
}

// aliasesMemo goes by the run's id, and is of as many cohorts as its version says.
var aliasesMemo = snapshot.NewMemo[string, int]((*outcome.Aliases).Size)

// EventAliases returns the addresses by which events find a run's customers. A test that was closed under a method without them has none.
func (s *Service) EventAliases(ctx context.Context, run *Run) (*outcome.Aliases, error) {
	if !run.IsRollout() && !run.Test.Method().MatchesAliases() {
		return nil, nil
	}
	return aliasesMemo.Get(ctx, s.store, run.ID, len(run.Cohorts), func(ctx context.Context) (*outcome.Aliases, error) {
		emails, err := s.UsualEmails(ctx, run)
		return outcome.AliasesByRow(emails), err
	})
}
