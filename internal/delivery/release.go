package delivery

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/storage"
)

// release is a test or its roll-out, as it stands for those who send it now.
type release struct {
	*experiments.Run
	// waves is how many are out.
	waves int
	// rivals are the overlapping tests that may have enrolled, before this one's send, the customers whom it left over.
	rivals []*experiments.Run
}

// release lets no wave out before the look that could stop it.
func (s *Service) release(ctx context.Context, runID string) (*release, error) {
	run, err := s.experiments.Following(ctx, runID)
	if err != nil || run.IsRollout() {
		return &release{Run: run, waves: 1}, err
	}
	now := s.db.Now()
	waves := max(run.Test.Current.WavesSent(now), 1)
	if waves > 1 && run.Test.AwaitsLook(now) {
		if err := s.lookBefore(ctx, run.Test, waves-1); err != nil {
			return nil, err
		}
		if run, err = s.experiments.Run(ctx, runID); err != nil {
			return nil, err
		}
	}
	rivals, err := s.takersOfLeftovers(ctx, run.Test)
	return &release{Run: run, waves: waves, rivals: rivals}, err
}

// looksMemo marks that a test has had its look before the wave that starts at its version, in microseconds.
var looksMemo = snapshot.NewMemo[string, int64](func(struct{}) int { return 0 })

// lookBefore takes a look once before a wave goes out, which may be sooner than the background job would.
func (s *Service) lookBefore(ctx context.Context, r *experiments.Record, wave int) error {
	_, err := looksMemo.Get(ctx, s.store, r.ID, r.Current.WindowOf(wave).Start.UnixMicro(), func(ctx context.Context) (struct{}, error) {
		err := s.results.TakeLook(storage.WithActor(ctx, ""), r)
		// Someone else got there first, or the outcomes cannot be read out yet and so stop nothing.
		if errors.Is(err, experiments.ErrStale) || problem.KindOf(err) == problem.Invalid {
			err = nil
		}
		return struct{}{}, err
	})
	return err
}

// takersVersion has the send time too, since the epoch of a replica may lag behind an amendment that it has read.
type takersVersion struct{ epoch, sendAt int64 }

var takersMemo = snapshot.NewMemo[string, takersVersion](func(rivals []*experiments.Run) int { return 4096 * len(rivals) })

func (s *Service) takersOfLeftovers(ctx context.Context, r *experiments.Record) ([]*experiments.Run, error) {
	plan := r.Current
	if len(plan.Untested) == 0 && !slices.ContainsFunc(plan.Segments, func(s design.SegmentProtocol) bool { return s.PerArm > 0 }) {
		return nil, nil
	}
	epoch, err := s.db.Epoch(ctx, storage.ServingEpoch)
	if err != nil {
		return nil, err
	}
	version := takersVersion{epoch, plan.SendAt.UnixMicro()}
	return takersMemo.Get(ctx, s.store, r.ID, version, func(ctx context.Context) ([]*experiments.Run, error) {
		records, err := s.experiments.Records(ctx)
		return slices.DeleteFunc(experiments.Rivals(records, r.Plan.SlotName(), plan.Period()), func(other *experiments.Run) bool {
			return other.ID == r.ID || other.Test.RegisteredAt.After(plan.SendAt)
		}), err
	})
}

// releasedMemo goes by the run's id. Its version names the rivals.
var releasedMemo = snapshot.NewMemo[string, string](func(placements []randomize.Placement) int { return len(placements) })

// releasedTo returns a release's customers. One whom it left over and a rival has enrolled is
// sent nothing: the generic campaign would reach the rival's holdout, and blur its other arms.
func (s *Service) releasedTo(ctx context.Context, r *release) (experiments.Enrolment, error) {
	enrolment, err := s.experiments.Served(ctx, r.Run)
	if err != nil || len(r.rivals) == 0 {
		return enrolment, err
	}
	enrolment.Placements, err = releasedMemo.Get(ctx, s.store, r.ID, fmt.Sprint(r.rivals), func(ctx context.Context) ([]randomize.Placement, error) {
		held, err := s.experiments.HeldBy(ctx, r.rivals, r.Run)
		placements := slices.Clone(enrolment.Placements)
		for row := range held {
			if held[row] && placements[row].Reason() == randomize.NotSampled {
				placements[row] = randomize.LeftOut(randomize.OtherTest)
			}
		}
		return placements, err
	})
	return enrolment, err
}
