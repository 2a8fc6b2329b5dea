package experiments

import (
	"context"
	"errors"
	"slices"
	"time"

	"seglift/analysis/outcome"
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
	pastUntilPart = snapshot.AnonymousNumbers[int64](cohortRows, "past_until")
)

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

// ApplyCovariates gives outcomes what was fixed at registration, in place of anything counted for it.
func (s *Service) ApplyCovariates(ctx context.Context, r *Record, outcomes *outcome.Outcomes) error {
	past, err := s.past(ctx, r)
	if past != nil && (past.Until.IsZero() || outcomes.PreConverted == nil) {
		outcomes.PreConverted, outcomes.PreSpend = past.Converted, past.Spend
	}
	return err
}
