package results

import (
	"context"
	"errors"
	"time"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/design"
	"seglift/internal/experiments"
)

// followClosedFor is how long after closing late events make a revision by themselves.
const followClosedFor = 30 * 24 * time.Hour

// followAll follows the events of the tests in one state. A test that fails does not hold up the others.
func (s *Service) followAll(ctx context.Context, state experiments.State) error {
	records, err := s.experiments.Records(ctx)
	for _, r := range records {
		if r.State() == state && (r.AwaitsLook(s.db.Now()) || state == experiments.Closed && s.db.Now().Sub(r.Readouts[0].At) < followClosedFor) {
			_, failure := s.FollowEvents(ctx, r.ID)
			err = errors.Join(err, failure)
		}
	}
	return err
}

// FollowEvents acts on what has arrived for a test: it stops the segments that a look has settled,
// or revises a closed test's readout and returns the revision's number.
func (s *Service) FollowEvents(ctx context.Context, id string) (revision int, err error) {
	err = s.experiments.Change(ctx, id, func(ctx context.Context, r *experiments.Record) (err error) {
		switch {
		case r.State() == experiments.Closed:
			revision, err = s.revise(ctx, r)
		case r.AwaitsLook(s.db.Now()):
			err = s.TakeLook(ctx, r)
		}
		return err
	})
	return revision, err
}

// TakeLook stops the segments that the waves so far have settled.
func (s *Service) TakeLook(ctx context.Context, r *experiments.Record) error {
	if countedTooSoon(r, s.db.Now()) != "" { // a stop is for good, and waits for a whole count
		return nil
	}
	readout, err := s.liveReadout(ctx, r, s.experiments.Conditions(r))
	if err != nil {
		return err
	}
	stops := stopsAt(r, readout, func(c *analysis.Comparison) bool { return !c.Continues && c.Verdict != design.Invalid })
	if len(stops) == 0 {
		return nil
	}
	return s.experiments.Commit(ctx, r, "experiment.stop", r.Plan.Name+", "+human.Quantity(len(stops), "segment"), func(ctx context.Context) error {
		return s.addStops(ctx, stops)
	})
}
