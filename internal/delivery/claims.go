package delivery

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/internal/serving"
	"seglift/randomize"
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
		if r.State() != experiments.Registered || !r.Protocol.Period().Contains(at) {
			continue
		}
		c := claim{Run: r.Run()}
		for _, segment := range r.Protocol.Segments {
			waves, isStopped := r.WavesOf(segment.Name, r.Protocol.WavesSent(at))
			if isStopped && r.Protocol.LooksDone(at) >= waves {
				waves = 0
			}
			c.waves = append(c.waves, waves)
		}
		claims = append(claims, c)
	}
	return claims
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
		RunID: c.ID, Files: files, Protocol: c.Protocol, Customers: enrolment.Customers, Index: enrolment.Index, Placements: enrolment.Placements,
		Segments: enrolment.SegmentsIn(c.Protocol), HeldWaves: c.waves,
	}, nil
}

// withPeople returns a copy of a sheet that knows who must not be contacted, and who is in the global holdout.
func (s *Service) withPeople(ctx context.Context, sheet serving.Sheet, withheld holdout.Period) (_ *serving.Sheet, err error) {
	if sheet.People, err = s.people.Group(ctx, sheet.Files...); err != nil {
		return nil, err
	}
	if sheet.Sharers, err = s.people.Sharers(ctx, sheet.Files...); err != nil {
		return nil, err
	}
	sheet.GlobalHoldout, err = s.holdout.Members(ctx, withheld, sheet.Files...)
	return &sheet, err
}
