package drafts

import (
	"context"
	"slices"

	"seglift/analysis/covariate"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/internal/segments"
	"seglift/randomize"
)

// rivals adds to [Rivals] every roll-out in the slot, if the draft keeps clear of those.
func (d Draft) rivals(records []*experiments.Record) []*experiments.Run {
	rivals := experiments.Rivals(records, d.Plan.SlotName(), d.Plan.Period())
	for _, r := range records {
		if d.ExcludeRollouts && r.Rollout != nil && r.Plan.SlotName() == d.Plan.SlotName() {
			rivals = append(rivals, r.RolloutRun())
		}
	}
	return rivals
}

// candidates returns frozen segments with all that decides who may be enrolled.
func (s *Service) candidates(
	ctx context.Context, frozen *segments.Frozen, plan *design.Plan, rivals []*experiments.Run, withheld holdout.Period,
) (c randomize.Customers, err error) {
	c = frozen.Rows()
	if c.Households, err = s.customers.Households(ctx, frozen.DatasetID, plan); err != nil {
		return c, err
	}
	group, err := s.people.Group(ctx, frozen.DatasetID)
	if err != nil {
		return c, err
	}
	c.Suppressed = group.Suppressed()
	if c.GlobalHoldout, err = s.holdout.Members(ctx, withheld, frozen.DatasetID); err != nil {
		return c, err
	}
	c.OtherTest, err = s.experiments.HeldIn(ctx, rivals, []string{frozen.DatasetID}, c.IDs.Len())
	return c, err
}

// DatasetCovariates returns those of a plan's covariates that the dataset of some frozen segments has.
func (s *Service) DatasetCovariates(ctx context.Context, frozen *segments.Frozen, plan *design.Plan) (found []covariate.Column, err error) {
	if len(plan.Covariates) == 0 {
		return nil, nil
	}
	stored, err := s.customers.Stored(ctx, frozen.DatasetID)
	if err != nil {
		return nil, err
	}
	for _, name := range plan.Covariates {
		if stored.Header().Find(name) == nil {
			continue
		}
		column, err := stored.Column(ctx, name)
		if err != nil {
			return nil, err
		}
		known, err := covariate.From(name, column, plan.SendAt)
		if err != nil {
			return nil, err
		}
		found = append(found, known)
	}
	return found, nil
}

// past returns as much of the pre-period as the dataset's order log covers, or nil.
func (s *Service) past(ctx context.Context, frozen *segments.Frozen, plan *design.Plan) (*outcome.Past, error) {
	log, err := s.customers.OrderLog(ctx, frozen.DatasetID)
	if err != nil || log == nil {
		return nil, err
	}
	period := plan.Schedule().PrePeriod()
	converted, spend := log.Activity(frozen.IDs, period.Start, period.End)
	if !slices.Contains(converted, true) {
		return nil, nil // the log ends too early; events may tell more
	}
	return &outcome.Past{Converted: converted, Spend: spend, Until: log.CoversUntil()}, nil
}
