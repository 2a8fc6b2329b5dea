package drafts

import (
	"context"
	"errors"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/segments"
	"seglift/storage"
)

// Check reports every fault of a finished plan, in itself and against its frozen segments.
func (s *Service) Check(ctx context.Context, draft Draft) error {
	_, err := s.check(ctx, draft)
	return err
}

func (s *Service) check(ctx context.Context, draft Draft) (*segments.Frozen, error) {
	frozen, err := s.segments.Frozen(ctx, draft.SegmentationID)
	if err != nil {
		return nil, err
	}
	plan := draft.Plan
	faults := []error{plan.Validate(), plan.Protocol().CheckSegments(frozen.Names), s.checkCovariates(ctx, frozen, plan)}
	faults = append(faults, s.checkTrigger(ctx, frozen.DatasetID, plan))
	if !plan.SendAt.IsZero() {
		faults = append(faults, CheckSendFollows(plan.SendAt, frozen.Segmentation))
	}
	if faults[0] == nil { // only a valid plan can be set against another
		_, err := s.EarlierTests(ctx, draft.SegmentationID, plan)
		faults = append(faults, err)
	}
	if plan.Household != "" {
		stored, err := s.customers.Stored(ctx, frozen.DatasetID)
		if err != nil {
			return nil, err
		}
		if _, err := stored.Header().Require(plan.Household); err != nil {
			faults = append(faults, problem.Fieldf("household", "%v", err))
		}
	}
	return frozen, errors.Join(faults...)
}

// CheckSendFollows keeps the campaign from having shaped the segments in which it is tested.
func CheckSendFollows(sendAt time.Time, frozen *storage.Segmentation) error {
	if lesson := frozen.Recipe.Lesson; lesson != nil && sendAt.Before(lesson.Until) {
		return problem.Fieldf("send_at", "must not be before %s: the segments were learnt from %q, which ran until then, "+
			"and only a later test can confirm them", human.Time(lesson.Until), lesson.Name)
	}
	asOf := frozen.AsOf
	if sendAt.After(asOf) {
		return nil
	}
	return problem.Fieldf("send_at", "must be after %s, the time as of which the segments were frozen; "+
		"choose a later send, or segment customer data from before it and give that as-of time", human.Time(asOf))
}

// checkTrigger refuses a triggered test whose customers no event could name.
func (s *Service) checkTrigger(ctx context.Context, datasetID string, plan *design.Plan) error {
	if plan.Trigger == nil {
		return nil
	}
	dataset, err := s.customers.Dataset(ctx, datasetID)
	if err != nil || dataset.IDColumn != "" {
		return err
	}
	return problem.Fieldf("trigger", "needs customers' own ids, and those of %s are row numbers; upload it with an id column", dataset.Name)
}

// checkCovariates refuses those that a draft's dataset lacks. It reads only the header.
func (s *Service) checkCovariates(ctx context.Context, frozen *segments.Frozen, plan *design.Plan) error {
	if len(plan.Covariates) == 0 {
		return nil
	}
	stored, err := s.customers.Stored(ctx, frozen.DatasetID)
	if err != nil {
		return err
	}
	for _, name := range plan.Covariates {
		if _, err := stored.Header().Require(name); err != nil {
			return problem.Fieldf("covariates", "%v", err)
		}
	}
	return nil
}
