package experiments

import (
	"context"
	"slices"

	"seglift/analysis/outcome"
	"seglift/internal/people"
	"seglift/table"
)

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
	files, err := s.Files(ctx, run)
	if err != nil {
		return err
	}
	known, err := s.people.Directory(ctx, files...)
	if err != nil {
		return err
	}
	others := known.Aliases(files...)
	enrolment.Aliases = nil
	if slices.ContainsFunc(others.Rows, func(row int32) bool { return row >= 0 }) {
		enrolment.Aliases = outcome.AliasesAmong(others.Index, others.Rows)
		if others.Numbered { // there is something better to go by than row numbers
			enrolment.Index = table.NewIndex(new(table.Strings))
		}
	}
	return nil
}
