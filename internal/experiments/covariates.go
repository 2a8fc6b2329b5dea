package experiments

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"seglift/analysis/covariate"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/segments"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// A test's cohort also holds what was known of its customers' past at registration.
var (
	preConvertedPart = snapshot.AnonymousDocument(cohortRows, "pre_converted", snapshot.Codes[byte]())
	preSpendPart     = snapshot.AnonymousNumbers[float64](cohortRows, "pre_spend")
	// pastUntilPart holds one time, in microseconds: how far into the pre-period those two reach.
	// A test that lacks it has them for the window before the as-of time, and keeps that as its pre-period.
	pastUntilPart  = snapshot.AnonymousNumbers[int64](cohortRows, "past_until")
	covariatesPart = snapshot.AnonymousColumns(cohortRows, "covariates")
)

// datasetCovariates returns those of a plan's covariates that the dataset of some frozen segments has.
func (s *Service) datasetCovariates(ctx context.Context, frozen *segments.Frozen, plan *design.Plan) (found []covariate.Column, err error) {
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

func putCovariates(ctx context.Context, w *storage.BlobWriter, covariates []covariate.Column) error {
	if covariates == nil {
		return nil
	}
	return covariatesPart.Put(ctx, w, covariate.Stored(covariates))
}

// putPast fixes, at registration, as much of the pre-period as the dataset's order log covers.
func (s *Service) putPast(ctx context.Context, w *storage.BlobWriter, frozen *segments.Frozen, plan *design.Plan) error {
	log, err := s.customers.OrderLog(ctx, frozen.DatasetID)
	if err != nil || log == nil {
		return err
	}
	period := plan.Schedule().PrePeriod()
	converted, spend := log.Activity(frozen.IDs, period.Start, period.End)
	if !slices.Contains(converted, true) {
		return nil // the log ends too early; events may tell more
	}
	flags := make([]byte, len(converted))
	for row, bought := range converted {
		if bought {
			flags[row] = 1
		}
	}
	until := []int64{log.CoversUntil().UnixMicro()}
	return errors.Join(preConvertedPart.Put(ctx, w, flags), preSpendPart.Put(ctx, w, spend), pastUntilPart.Put(ctx, w, until))
}

// past returns what was fixed at registration, or nil. Its time is zero if it stands for the whole pre-period.
func (s *Service) past(ctx context.Context, r *Record) (*outcome.Past, error) {
	flags, err := preConvertedPart.Get(ctx, s.db, r.BlobID)
	if err != nil || len(flags) == 0 {
		return nil, err
	}
	past := &outcome.Past{Converted: make([]bool, len(flags))}
	for row, flag := range flags {
		past.Converted[row] = flag == 1
	}
	until, untilErr := pastUntilPart.Get(ctx, s.db, r.BlobID)
	if len(until) > 0 {
		past.Until = time.UnixMicro(until[0])
	}
	past.Spend, err = preSpendPart.Get(ctx, s.db, r.BlobID)
	return past, errors.Join(untilErr, err)
}

// ApplyCovariates gives outcomes the plan's covariates, and the pre-period if what was fixed at registration stands for it.
func (s *Service) ApplyCovariates(ctx context.Context, r *Record, outcomes *outcome.Outcomes) error {
	rows := len(outcomes.Converted)
	if len(r.Plan.Covariates) > 0 {
		stored, err := covariatesPart.Get(ctx, s.db, r.BlobID)
		if err != nil {
			return err
		}
		outcomes.Covariates = covariate.Restore(r.Plan.Covariates, stored)
		for i, known := range outcomes.Covariates { // those of a flow's newcomers are blank
			outcomes.Covariates[i].Values = slices.Concat(known.Values, slices.Repeat([]float64{math.NaN()}, rows-len(known.Values)))
		}
	}
	past, err := s.past(ctx, r)
	past = past.Extended(rows)
	if past != nil && (past.Until.IsZero() || outcomes.PreConverted == nil) {
		outcomes.PreConverted, outcomes.PreSpend = past.Converted, past.Spend
	}
	return err
}
