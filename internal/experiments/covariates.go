package experiments

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"seglift/analysis/covariate"
	"seglift/analysis/outcome"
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

func putPast(ctx context.Context, w *storage.BlobWriter, past *outcome.Past) error {
	flags := make([]byte, len(past.Converted))
	for row, bought := range past.Converted {
		if bought {
			flags[row] = 1
		}
	}
	until := []int64{past.Until.UnixMicro()}
	return errors.Join(preConvertedPart.Put(ctx, w, flags), preSpendPart.Put(ctx, w, past.Spend), pastUntilPart.Put(ctx, w, until))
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
