package results

import (
	"context"

	"seglift/targeting/learn"
)

// Finished returns a stored revision of a test's readout with all that it was made from, to learn from it.
func (s *Service) Finished(ctx context.Context, id string, revision int) (test learn.Finished, err error) {
	r, err := s.experiments.Record(ctx, id)
	if err != nil {
		return test, err
	}
	stored, err := r.Revision(revision)
	if err != nil {
		return test, err
	}
	test.Protocol = r.Protocol
	if test.Readout, err = s.storedReadout(ctx, stored); err != nil {
		return test, err
	}
	if test.Enrolment, err = s.experiments.EnrolmentFor(ctx, r.Run(), r.Protocol); err != nil {
		return test, err
	}
	test.Outcomes, err = s.experiments.ReadOutcomes(ctx, r.Protocol, stored.BlobID)
	return test, err
}
