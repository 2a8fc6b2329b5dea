package delivery

import (
	"context"
	"errors"

	"seglift/base/problem"
	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// release is a test or its roll-out, as it stands for those who send it now.
type release struct {
	*experiments.Run
	// waves is how many are out.
	waves int
	// isOngoing is true of a test until its last window ends.
	isOngoing bool
	rivals    []rival
	holdout   holdout.Period
}

func (s *Service) release(ctx context.Context, runID string) (r *release, err error) {
	r = &release{}
	if r.Run, r.waves, err = s.afterLooks(ctx, runID); err != nil {
		return nil, err
	}
	now := s.db.Now()
	r.isOngoing = isOngoing(r.Test, now)
	if r.rivals, err = s.rivalsOf(ctx, r.Run, now); err != nil {
		return nil, err
	}
	r.holdout, err = s.holdout.Current(ctx)
	return r, err
}

// afterLooks returns a run and how many of its waves are out. It lets none out before the look that could stop it.
func (s *Service) afterLooks(ctx context.Context, runID string) (run *experiments.Run, waves int, err error) {
	run, err = s.rollouts.Following(ctx, runID)
	if err != nil || run.IsRollout() {
		return run, 1, err
	}
	now := s.db.Now()
	waves = max(run.Test.Protocol.WavesSent(now), 1)
	if waves > 1 && run.Test.AwaitsLook(now) {
		if err := s.lookBefore(ctx, run.Test, waves-1); err != nil {
			return nil, 0, err
		}
		run, err = s.experiments.Run(ctx, runID)
	}
	return run, waves, err
}

// looksMemo marks that a test has had its look before the wave that starts at its version, in microseconds.
var looksMemo = snapshot.NewMemo[string, int64](func(struct{}) int { return 0 })

// lookBefore takes a look once before a wave goes out, which may be sooner than the background job would.
func (s *Service) lookBefore(ctx context.Context, r *experiments.Record, wave int) error {
	_, err := looksMemo.Get(ctx, s.store, r.ID, r.Protocol.WindowOf(wave).Start.UnixMicro(), func(ctx context.Context) (struct{}, error) {
		err := s.results.TakeLook(storage.WithActor(ctx, ""), r)
		// Someone else got there first, or the outcomes cannot be read out yet and so stop nothing.
		if errors.Is(err, experiments.ErrStale) || problem.KindOf(err) == problem.Invalid {
			err = nil
		}
		return struct{}{}, err
	})
	return err
}
