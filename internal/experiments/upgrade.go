package experiments

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/people"
	"seglift/table"
)

// mayHideRowNumbers reports whether a test was imported without a record of its id column, and nothing shows that it had one.
// Outcomes that were matched to its customers show that, and so does a roll-out, which mails by the ids.
func (r *Record) mayHideRowNumbers() bool {
	broughtOutcomes := r.Supplied != nil && r.Supplied.MatchRate == nil
	return r.Imported && r.Import == nil && r.SegmentationID == nil && broughtOutcomes && r.Rollout == nil
}

// countFromOne reports whether ids are 1 to n in order, but for those that were erased.
func countFromOne(ids *table.Strings) bool {
	for row := range ids.Len() {
		if id := ids.At(row); id != "" && id != strconv.Itoa(row+1) {
			return false
		}
	}
	return true
}

// RequireSureIDs refuses to roll out to numbers that may or may not be ids. Either guess could mail someone who said no.
func (s *Service) RequireSureIDs(ctx context.Context, r *Record) error {
	if !r.mayHideRowNumbers() {
		return nil
	}
	group, err := s.Group(ctx, r.Run())
	if err != nil || !group.IsNumbered() {
		return err
	}
	return problem.Conflict.Errorf("the customers of %q are numbered from 1, and the version that imported them did not record whether "+
		"those are ids or row numbers; import the file again, and roll out that test", r.Plan.Name)
}

// FindRefusals stores the unsubscribes and complaints among outcomes that were imported or counted before those bound anyone.
func (s *Service) FindRefusals(ctx context.Context) error {
	records, err := s.Records(ctx)
	if err != nil {
		return err
	}
	found, err := s.people.TestsWithRefusals(ctx)
	if err != nil {
		return err
	}
	isRefusal := func(guardrail design.Guardrail) bool {
		_, refuses := people.ReasonOfEvent(guardrail.Event)
		return refuses
	}
	for _, r := range records {
		if r.Supplied != nil && !found[r.ID] && slices.ContainsFunc(r.Protocol.Guardrails, isRefusal) {
			err = errors.Join(err, s.findRefusalsOf(ctx, r))
		}
	}
	return err
}

func (s *Service) findRefusalsOf(ctx context.Context, r *Record) error {
	outcomes, err := s.ReadOutcomes(ctx, r.Protocol, r.Supplied.BlobID)
	if err != nil {
		return err
	}
	enrolment, err := s.Enrolment(ctx, r.Run())
	if err != nil {
		return err
	}
	refusals, err := s.refusalsIn(ctx, r, enrolment.IDs, outcomes, r.Supplied.At)
	if err != nil || refusals.Len() == 0 {
		return err
	}
	return s.people.ReplaceOutcomes(ctx, r.ID, r.Supplied.Source, refusals)
}
