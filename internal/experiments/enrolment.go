package experiments

import (
	"context"

	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/table"
)

// Enrolment is the customers of a run, cohort after cohort, and where each was placed.
// It is shared through the cache: copy a column before changing it.
type Enrolment struct {
	// Customers has only its IDs, Labels and Names.
	randomize.Customers
	Index      *table.Index
	Placements []randomize.Placement
	// Leads holds the row of each row's household lead. It is nil without households.
	Leads []int32
}

func (e Enrolment) size() int {
	return e.IDs.Size() + e.Index.Size() + len(e.Placements) + 4*(len(e.Labels)+len(e.Leads))
}

// Assignments returns the placements and leads.
func (e Enrolment) Assignments() *randomize.Assignments {
	return &randomize.Assignments{Placements: e.Placements, Households: e.Leads}
}

// For returns the enrolment as the analysis of a plan takes it.
func (e Enrolment) For(p *design.Protocol) *outcome.Enrolment {
	enrolment := outcome.NewEnrolment(p, e.Customers, e.Assignments())
	enrolment.Index = e.Index
	return enrolment
}

// joinedMemo is keyed by the run's id. Its version is the number of cohorts.
var joinedMemo = snapshot.NewMemo[string, int](Enrolment.size)

// Enrolment returns a run's customers.
func (s *Service) Enrolment(ctx context.Context, run *Run) (Enrolment, error) {
	if len(run.Cohorts) == 1 { // it shares its ids with the segmentation, so there is nothing to copy
		return s.readCohort(ctx, run.Cohorts[0])
	}
	return joinedMemo.Get(ctx, s.store, run.ID, len(run.Cohorts), func(ctx context.Context) (all Enrolment, _ error) {
		var ids []*table.Strings
		for _, cohort := range run.Cohorts {
			next, err := s.readCohort(ctx, cohort)
			if err != nil {
				return all, err
			}
			if len(next.Names) > len(all.Names) { // newcomers may be noise, although nobody in the test was
				all.Names = next.Names
			}
			ids = append(ids, next.IDs)
			all.Labels = append(all.Labels, next.Labels...)
			all.Placements = append(all.Placements, next.Placements...)
			all.Leads = append(all.Leads, next.Leads...)
		}
		all.IDs = table.Concat(ids...)
		all.Index = table.NewIndex(all.IDs)
		return all, nil
	})
}

func (s *Service) readCohort(ctx context.Context, cohort Cohort) (Enrolment, error) {
	enrolment, err := s.customersOf(ctx, cohort.customers)
	if err != nil {
		return enrolment, err
	}
	assignments, err := s.assignments(ctx, cohort.assignments)
	if err != nil {
		return enrolment, err
	}
	enrolment.Placements, enrolment.Leads = assignments.Placements, assignments.Households
	return enrolment, nil
}

// EnrolmentFor returns a run's customers as events are counted for them: with their aliases and, for a test, their past.
func (s *Service) EnrolmentFor(ctx context.Context, run *Run, p *design.Protocol) (*outcome.Enrolment, error) {
	assigned, err := s.assignedFor(ctx, run, p)
	if err != nil || !p.IsTriggered() {
		return assigned, err
	}
	entrants, err := s.Entrants(ctx, run.Test)
	return assigned.Admit(p, entrants), err
}

// assignedFor enrols everyone who has an arm. In a triggered test, that includes those who have yet to enter.
func (s *Service) assignedFor(ctx context.Context, run *Run, p *design.Protocol) (*outcome.Enrolment, error) {
	placed, err := s.Enrolment(ctx, run)
	if err != nil {
		return nil, err
	}
	enrolment := placed.For(p)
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
