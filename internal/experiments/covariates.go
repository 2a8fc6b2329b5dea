package experiments

import (
	"context"
	"errors"
	"slices"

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
)

// putCovariates fixes, at registration, what each customer did in the last window before the
// as-of time, if the dataset has an order log to tell.
func (s *Service) putCovariates(ctx context.Context, w *storage.BlobWriter, frozen *segments.Frozen, plan *design.Plan) error {
	log, err := s.customers.OrderLog(ctx, frozen.DatasetID)
	if err != nil || log == nil {
		return err
	}
	converted, spend := log.Activity(frozen.IDs, plan.Window.Before(frozen.AsOf.In(plan.Location())), frozen.AsOf)
	if !slices.Contains(converted, true) {
		return nil // the log ends too early; events may tell more
	}
	flags := make([]byte, len(converted))
	for row, bought := range converted {
		if bought {
			flags[row] = 1
		}
	}
	return errors.Join(preConvertedPart.Put(ctx, w, flags), preSpendPart.Put(ctx, w, spend))
}

// ApplyCovariates prefers those fixed at registration to any that were counted from events.
func (s *Service) ApplyCovariates(ctx context.Context, r *Record, outcomes *outcome.Outcomes) error {
	flags, err := preConvertedPart.Get(ctx, s.db, r.BlobID)
	if err != nil || len(flags) == 0 {
		return err
	}
	outcomes.PreConverted = make([]bool, len(flags))
	for row, flag := range flags {
		outcomes.PreConverted[row] = flag == 1
	}
	outcomes.PreSpend, err = preSpendPart.Get(ctx, s.db, r.BlobID)
	return err
}
