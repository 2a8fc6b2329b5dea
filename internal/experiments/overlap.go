package experiments

import (
	"context"
	"fmt"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/holdout"
)

// CheckMove refuses a period in which any of a test's customers are in another, since neither test's assignments can change.
func (s *Service) CheckMove(ctx context.Context, r *Record, period design.Period) error {
	records, err := s.Records(ctx)
	if err != nil {
		return err
	}
	own, err := s.Enrolment(ctx, r.Run())
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(records, func(other *Record) bool { return other.ID == r.ID })
	rivals := Rivals(records, r.Plan.SlotName(), period)
	if err := CheckSharing(r, rivals); err != nil {
		return err
	}
	for _, other := range rivals {
		held, err := s.heldBy(ctx, []*Run{other}, r.Run(), period)
		if err != nil {
			return err
		}
		shared := 0
		for row, placement := range own.Placements {
			if held[row] && placement.Enrolled() {
				shared++
			}
		}
		if theirs, _ := other.Test.HeldPeriod(); shared > 0 {
			return &problem.Error{Kind: problem.Conflict, Field: "send_at", Message: fmt.Sprintf(
				"would put %s in %q at the same time, which runs from %s to %s; choose a send whose window stays clear of that",
				human.Quantity(shared, "customer"), other.Test.Plan.Name, human.Time(theirs.Start), human.Time(theirs.End))}
		}
	}
	return nil
}

// Rivals returns a slot's tests that hold their customers at some time in a period, so that another must leave them alone.
func Rivals(records []*Record, slot string, period design.Period) (rivals []*Run) {
	for _, r := range records {
		if held, holds := r.HeldPeriod(); holds && held.Overlaps(period) && r.Plan.SlotName() == slot {
			rivals = append(rivals, r.Run())
		}
	}
	return rivals
}

// HeldPeriod runs from a test's first send to the end of the window of the last wave that goes out.
func (r *Record) HeldPeriod() (period design.Period, holds bool) {
	var waves int
	switch r.State() {
	case Registered:
		waves = r.Protocol.Waves.Count
	case Closed:
		waves = r.Protocol.WavesSent(r.Readouts[0].At)
	case Cancelled:
		waves = r.Cancellation.WavesSent
	}
	if waves == 0 || r.Archival != nil {
		return period, false
	}
	return design.Period{Start: r.Protocol.WindowOf(0).Start, End: r.Protocol.WindowOf(waves - 1).End}, true
}

// HoldoutMembers marks the members of a period of the global holdout among a run's customers. It is nil for the zero period.
func (s *Service) HoldoutMembers(ctx context.Context, period holdout.Period, run *Run) ([]bool, error) {
	files, err := s.Files(ctx, run)
	if err != nil {
		return nil, err
	}
	return s.holdout.Members(ctx, period, files...)
}

// CheckSharing refuses to let a test that takes newcomers run beside another in its slot.
// It gives an arm to anyone at all, so nobody would be left for the other.
func CheckSharing(r *Record, rivals []*Run) error {
	clashes := func(other *Run) bool {
		return !other.IsRollout() && (r.Protocol.TakesNewcomers() || other.Protocol.TakesNewcomers())
	}
	i := slices.IndexFunc(rivals, clashes)
	if i < 0 {
		return nil
	}
	return problem.Conflict.Errorf("%s has the slot %q until %s, and a test that takes newcomers cannot share its slot; "+
		"give this test another %s, or a later start",
		rivals[i].Title(), r.Plan.SlotName(), human.Time(rivals[i].Protocol.Period().End), problem.Setting("slot"))
}
