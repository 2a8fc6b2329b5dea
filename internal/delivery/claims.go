package delivery

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/internal/people"
	"seglift/internal/serving"
	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/storage"
)

// claim is a run's hold on its enrolled customers: while it lasts, nothing else in the slot may send to them.
type claim struct {
	*experiments.Run
	// waves says how many are held in each of the protocol's segments.
	waves []int
}

func (c claim) String() string { return fmt.Sprint(c.Run, c.waves) }

// wholeClaim holds everyone who is enrolled.
func wholeClaim(run *experiments.Run) claim {
	return claim{run, slices.Repeat([]int{run.Protocol.Waves.Count}, len(run.Protocol.Segments))}
}

// runningAt returns the claims of the tests that are running at a time, in the order of the records. A test holds
// a wave from its send on, and lets go of a segment that a look has settled when that segment's last window ends.
func runningAt(records []*experiments.Record, at time.Time) (claims []claim) {
	for _, r := range records {
		if r.State() != experiments.Registered || !r.Current.Period().Contains(at) {
			continue
		}
		c, stopped := claim{Run: r.Run()}, r.Stopped()
		for _, segment := range r.Current.Segments {
			waves := r.Current.WavesSent(at)
			if last, isStopped := stopped[segment.Name]; isStopped {
				waves = min(waves, last)
				if r.Current.LooksDone(at) >= last {
					waves = 0
				}
			}
			c.waves = append(c.waves, waves)
		}
		claims = append(claims, c)
	}
	return claims
}

// storedVersion changes with every test, roll-out and list.
type storedVersion struct {
	serving int64
	files   people.Version
}

func (s *Service) storedVersion(ctx context.Context) (storedVersion, error) {
	epoch, err := s.db.Epoch(ctx, storage.ServingEpoch)
	if err != nil {
		return storedVersion{}, err
	}
	version, err := s.people.Version(ctx)
	return storedVersion{epoch, version.OfFiles()}, err
}

var rolloutsMemo = snapshot.NewMemo[string, storedVersion](func(runs []*experiments.Run) int { return 8192 * len(runs) })

// rollouts returns a slot's roll-outs, newest first. Those that are served are on the latest versions of their lists.
func (s *Service) rollouts(ctx context.Context, slot string) ([]*experiments.Run, error) {
	version, err := s.storedVersion(ctx)
	if err != nil {
		return nil, err
	}
	return rolloutsMemo.Get(ctx, s.store, slot, version, func(ctx context.Context) (runs []*experiments.Run, _ error) {
		h, err := s.history(ctx)
		if err != nil {
			return nil, err
		}
		for _, r := range h.in(slot) {
			if r.Rollout == nil {
				continue
			}
			load := s.experiments.Run
			if isServed(r) {
				load = s.experiments.Following
			}
			run, err := load(ctx, experiments.RolloutID(r.ID))
			if err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
		slices.SortStableFunc(runs, func(a, b *experiments.Run) int { return b.Test.Rollout.At.Compare(a.Test.Rollout.At) })
		return runs, nil
	})
}

func isServed(rolledOut *experiments.Record) bool {
	_, status := rolledOut.RolloutNow()
	return status == randomize.Serving
}

// claimSheet returns who is in which arm under a claim, and nothing yet of who may be contacted.
func (s *Service) claimSheet(ctx context.Context, c claim) (*serving.Sheet, error) {
	enrolment, err := s.experiments.Served(ctx, c.Run)
	if err != nil {
		return nil, err
	}
	files, err := s.experiments.Files(ctx, c.Run)
	if err != nil {
		return nil, err
	}
	return &serving.Sheet{
		RunID: c.ID, Files: files, Plan: c.Protocol, Customers: enrolment.Customers, Index: enrolment.Index, Placements: enrolment.Placements,
		Segments: enrolment.SegmentsIn(c.Protocol), HeldWaves: c.waves,
	}, nil
}

// withPeople returns a copy of a sheet that knows who must not be contacted, and who is in the global holdout.
func (s *Service) withPeople(ctx context.Context, sheet serving.Sheet, withheld holdout.Period) (_ *serving.Sheet, err error) {
	if sheet.People, err = s.people.Group(ctx, sheet.Files...); err != nil {
		return nil, err
	}
	sheet.GlobalHoldout, err = s.holdout.Members(ctx, withheld, sheet.Files...)
	return &sheet, err
}
