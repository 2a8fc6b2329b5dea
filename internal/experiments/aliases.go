package experiments

import (
	"context"

	"seglift/analysis/outcome"
	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/table"
)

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
		files, err := s.Files(ctx, run)
		if err != nil {
			return aliases{}, err
		}
		known, err := s.people.Directory(ctx, files...)
		if err != nil {
			return aliases{}, err
		}
		others := known.Aliases(files...)
		if len(others.Rows) == 0 {
			return aliases{}, nil
		}
		return aliases{outcome.NewAliases(others.Keys, others.Rows), others.Numbered}, nil
	})
	enrolment.Aliases = found.Aliases
	if found.only {
		enrolment.Index = table.NewIndex(new(table.Strings))
	}
	return err
}
