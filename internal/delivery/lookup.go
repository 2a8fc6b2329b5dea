package delivery

import (
	"context"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/serving"
	"seglift/randomize"
	"seglift/storage"
)

// MaxLookups bounds one batch of lookups.
const MaxLookups = 10_000

// Assignment is what a campaign tool is told about one customer.
type Assignment = serving.Assignment

// LookUp answers for any customer, known or not. It fails when it cannot be sure that the answer is current.
func (s *Service) LookUp(ctx context.Context, runID string, customerID string) (Assignment, error) {
	sheet, err := s.recentSheet(ctx, runID)
	if err != nil {
		return Assignment{}, err
	}
	return sheet.LookUp(customerID), nil
}

// LookUpMany answers for up to [MaxLookups] customers, in their order.
func (s *Service) LookUpMany(ctx context.Context, runID string, customerIDs []string) ([]Assignment, error) {
	if len(customerIDs) > MaxLookups {
		return nil, problem.TooLarge.Errorf("one request takes up to %s ids; send them in parts, or download assignments.csv", human.Count(MaxLookups))
	}
	sheet, err := s.recentSheet(ctx, runID)
	if err != nil {
		return nil, err
	}
	answers := make([]Assignment, len(customerIDs))
	for i, id := range customerIDs {
		answers[i] = sheet.LookUp(id)
	}
	return answers, nil
}

// recentSheet is the lookups' path: while nothing changes, it asks nothing of the database but its shared epochs.
func (s *Service) recentSheet(ctx context.Context, runID string) (*serving.Sheet, error) {
	epoch, err := s.db.Epoch(ctx, storage.ServingEpoch)
	if err != nil {
		return nil, err
	}
	version, err := s.people.Version(ctx)
	if err != nil {
		return nil, err
	}
	sheet, err := s.sheets.Get(ctx, runID, epoch+version.Number())
	if err == nil && sheet.OpenWaves < sheet.Plan.Waves.Count && sheet.OpenWaves < sheet.Plan.WavesSent(s.db.Now()) {
		return s.buildSheet(ctx, runID) // a wave's time has come since it was built
	}
	return sheet, err
}

func (s *Service) buildSheet(ctx context.Context, runID string) (*serving.Sheet, error) {
	r, err := s.release(ctx, runID)
	if err != nil {
		return nil, err
	}
	return s.sheet(ctx, r)
}

func (s *Service) sheet(ctx context.Context, r *release) (*serving.Sheet, error) {
	enrolment, err := s.releasedTo(ctx, r)
	if err != nil {
		return nil, err
	}
	group, err := s.experiments.Group(ctx, r.Run)
	if err != nil {
		return nil, err
	}
	period, err := s.holdout.Current(ctx)
	if err != nil {
		return nil, err
	}
	withheld, err := s.experiments.HoldoutMembers(ctx, period, r.Run)
	if err != nil {
		return nil, err
	}
	enrolment.Placements = slices.Clone(enrolment.Placements)
	for row, isMember := range withheld {
		placement := enrolment.Placements[row]
		if isMember && (placement.Reason() == randomize.NotSampled || placement.Enrolled() && r.IsRollout()) {
			enrolment.Placements[row] = randomize.LeftOut(randomize.GlobalHoldout)
		}
	}
	sheet := &serving.Sheet{
		Plan: r.Protocol, Customers: enrolment.Customers, Index: enrolment.Index, Placements: enrolment.Placements,
		People: group, OpenWaves: r.waves, Stopped: r.Test.Stopped(), Cancelled: r.Test.Cancellation != nil,
	}
	if r.IsRollout() {
		sheet.Stopped = nil
	}
	sheet.Segments = enrolment.SegmentsIn(r.Protocol)
	return sheet, nil
}
