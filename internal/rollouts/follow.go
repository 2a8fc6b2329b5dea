package rollouts

import (
	"cmp"
	"context"
	"errors"
	"time"

	"seglift/internal/experiments"
	"seglift/internal/jobs"
	"seglift/internal/segments"
	"seglift/randomize"
	"seglift/storage"
)

// Following is [experiments.Service.Run], but first has a roll-out take up the latest version of its list. If that cannot be
// stored just now, as on a full disk, the roll-out stays on the version that it has.
func (s *Service) Following(ctx context.Context, id string) (*experiments.Run, error) {
	run, err := s.experiments.Run(ctx, id)
	if err != nil || !run.IsRollout() {
		return run, err
	}
	refresh, err := s.awaitedRefresh(ctx, run.Test)
	if err != nil || refresh == nil {
		return run, err
	}
	if err := s.follow(ctx, run.Test.ID); err != nil {
		s.store.Log.WarnContext(ctx, "a roll-out could not take up the latest version of its list", "experiment", run.Test.ID)
	}
	return s.experiments.Run(ctx, id)
}

// awaitedRefresh returns the latest version of a roll-out's segments, if it has yet to take that up.
func (s *Service) awaitedRefresh(ctx context.Context, r *experiments.Record) (*segments.Refresh, error) {
	if r.Rollout == nil || r.SegmentationID == nil {
		return nil, nil
	}
	latest, err := s.segments.Latest(ctx, *r.SegmentationID)
	if err != nil || latest.SegmentationID == cmp.Or(r.FollowedRefresh(), *r.SegmentationID) {
		return nil, err
	}
	return &latest, nil
}

// follow adds one cohort, which both places a version's newcomers and moves everyone else. So it is never half applied.
func (s *Service) follow(ctx context.Context, id string) error {
	return s.experiments.Change(storage.WithActor(ctx, ""), id, func(ctx context.Context, r *experiments.Record) error {
		refresh, err := s.awaitedRefresh(ctx, r)
		if err != nil || refresh == nil {
			return err
		}
		frozen, err := s.segments.Frozen(ctx, refresh.SegmentationID)
		if err != nil {
			return err
		}
		_, err = s.placeNewcomers(ctx, r, refresh.DatasetID, frozen.Rows(), refresh.SegmentationID)
		return err
	})
}

// Jobs returns the package's background work.
func (s *Service) Jobs() []jobs.Kind {
	return []jobs.Kind{{Name: "follow-versions", Every: time.Minute, Work: func(ctx context.Context, _ string) error {
		records, err := s.experiments.Records(ctx)
		for _, r := range records {
			if r.Rollout == nil {
				continue
			}
			if _, status := r.RolloutNow(); status != randomize.Ended {
				_, failure := s.Following(ctx, experiments.RolloutID(r.ID))
				err = errors.Join(err, failure)
			}
		}
		return err
	}}}
}
