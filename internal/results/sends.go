package results

import (
	"context"
	"time"

	"seglift/design"
	"seglift/internal/experiments"
)

// FirstSent returns the earliest time in a test's send log, or the zero time if nothing was sent.
func (s *Service) FirstSent(ctx context.Context, r *experiments.Record) (time.Time, error) {
	counted, err := s.count(ctx, r)
	switch {
	case err != nil || !counted.hasSends:
		return time.Time{}, err
	case counted.log == nil || counted.log.FirstSent == nil: // a list of recipients has no times
		return r.Protocol.SendAt, nil
	default:
		return *counted.log.FirstSent, nil
	}
}

// FirstSentNear looks around another send time, for a send so late that it missed the test's window.
func (s *Service) FirstSentNear(ctx context.Context, r *experiments.Record, sendAt time.Time) (time.Time, error) {
	moved := r.SentAt([]design.Amendment{{To: sendAt}})
	enrolment, err := s.experiments.EnrolmentFor(ctx, r.Run(), moved)
	if err != nil {
		return time.Time{}, err
	}
	outcomes, err := s.collect(ctx, moved, enrolment, r.ID)
	if err != nil || outcomes.Log.FirstSent == nil {
		return time.Time{}, err
	}
	return *outcomes.Log.FirstSent, nil
}
