package results

import (
	"context"
	"errors"
	"time"

	"seglift/internal/experiments"
)

// FollowClosedFor is how long after closing late events make a revision by themselves.
const FollowClosedFor = 30 * 24 * time.Hour

// followClosed revises the tests that were closed lately. It also records the inputs of those that an earlier
// version closed, before the log can move further from what they counted. A test that fails does not hold up the others.
func (s *Service) followClosed(ctx context.Context) error {
	records, err := s.experiments.Records(ctx)
	for _, r := range records {
		var failure error
		switch {
		case r.State() != experiments.Closed:
		case s.db.Now().Sub(r.Readouts[0].At) < FollowClosedFor:
			_, failure = s.FollowEvents(ctx, r.ID)
		default:
			_, failure = s.storedInputs(ctx, r)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// TakeLooks takes every look that is due, or that can still be taken again. A test that fails does not hold up the others.
func (s *Service) TakeLooks(ctx context.Context) error {
	records, err := s.experiments.Records(ctx)
	for _, r := range records {
		if s.needsLook(r) {
			_, failure := s.FollowEvents(ctx, r.ID)
			err = errors.Join(err, failure)
		}
	}
	return err
}

// FollowEvents acts on what has arrived for a test: it takes an open test's look,
// or revises a closed test's readout and returns the revision's number.
func (s *Service) FollowEvents(ctx context.Context, id string) (revision int, err error) {
	err = s.experiments.Change(ctx, id, func(ctx context.Context, r *experiments.Record) (err error) {
		switch {
		case r.State() == experiments.Closed:
			revision, err = s.followLateEvents(ctx, r)
		case s.needsLook(r):
			err = s.TakeLook(ctx, r)
		}
		return err
	})
	return revision, err
}
