package delivery

import (
	"context"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/serving"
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
	sheet, err := s.recentSheet(ctx, runID)
	if err != nil {
		return nil, err
	}
	return lookUpEach(customerIDs, sheet.LookUp)
}

func lookUpEach[Answer any](customerIDs []string, lookUp func(id string) Answer) ([]Answer, error) {
	if len(customerIDs) > MaxLookups {
		return nil, problem.TooLarge.Errorf("one request takes up to %s ids; send them in parts, or download assignments.csv",
			human.Count(MaxLookups))
	}
	answers := make([]Answer, len(customerIDs))
	for i, id := range customerIDs {
		answers[i] = lookUp(id)
	}
	return answers, nil
}

func (s *Service) recentSheet(ctx context.Context, runID string) (*serving.Sheet, error) {
	p, epoch, err := s.phaseAt(ctx, runID, s.db.Now())
	if err != nil {
		return nil, err
	}
	return s.sheets.Get(ctx, p, epoch)
}

func (s *Service) buildSheet(ctx context.Context, p phase) (*serving.Sheet, error) {
	r, err := s.release(ctx, p.of)
	if err != nil {
		return nil, err
	}
	sheet, err := s.sheet(ctx, r)
	if err != nil || sheet.Door == nil || namesNewcomers(r.Protocol) {
		return sheet, err
	}
	sheet.Door.Slot, err = s.recentSlot(ctx, Send{Slot: r.Test.Plan.SlotName()})
	if problem.KindOf(err) == problem.NotFound { // this replica has yet to notice the registration, and builds again when it does
		return sheet, nil
	}
	return sheet, err
}

func (s *Service) sheet(ctx context.Context, r *release) (*serving.Sheet, error) {
	sheet, err := s.claimSheet(ctx, wholeClaim(r.Run))
	if err != nil {
		return nil, err
	}
	sheet.OpenWaves, sheet.Cancelled, sheet.KeepsArms = r.waves, r.Test.Cancellation != nil, r.isOngoing
	if !r.IsRollout() {
		sheet.Stopped = r.Test.Stopped()
	}
	if sheet.Yielded, err = s.yielded(ctx, r, sheet); err != nil {
		return nil, err
	}
	if sheet.Door, err = s.door(ctx, r.Run, r.holdout); err != nil {
		return nil, err
	}
	if sheet, err = s.withPeople(ctx, *sheet, r.holdout); err != nil {
		return nil, err
	}
	sheet.ShieldHoldouts()
	return sheet, nil
}
