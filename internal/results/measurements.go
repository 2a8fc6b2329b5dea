package results

import (
	"context"
	"fmt"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/storage"
)

// StoreMeasurement is [Service.Remeasure], and keeps the readout for good. A period that has not ended is not kept.
func (s *Service) StoreMeasurement(ctx context.Context, id string, request Remeasurement) (*analysis.Readout, error) {
	readout, err := s.Remeasure(ctx, id, request)
	if err != nil || readout.Pooled == nil {
		return readout, err
	}
	summary := storage.MeasurementSummary{
		At: readout.Now, By: storage.Actor(ctx), From: readout.WindowStart, To: readout.WindowEnd, Verdict: readout.Pooled.Verdict,
		Losing: map[string]design.Action{},
	}
	for _, segment := range readout.Segments {
		if segment.Comparison != nil && (segment.Verdict == design.KeepGeneric || segment.Verdict == design.GuardrailBreached) {
			summary.Losing[segment.Name] = segment.Leader()
		}
	}
	return readout, s.experiments.Change(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		blob, err := s.db.PutBlob(ctx, func(w *storage.BlobWriter) error { return experiments.ReadoutPart.Put(ctx, w, readout) })
		if err != nil {
			return err
		}
		defer s.db.Discard(ctx, blob)
		summary.Number = len(r.Measurements) + 1
		detail := fmt.Sprintf("%s, %s to %s", r.Plan.Name, human.Time(summary.From), human.Time(summary.To))
		return s.experiments.Commit(ctx, r, "rollout.measure", detail, func(ctx context.Context) error {
			return s.db.AddMeasurement(ctx, storage.Measurement{ExperimentID: id, Number: summary.Number, Summary: summary, BlobID: blob})
		})
	})
}

// Measurement returns a stored measurement of a roll-out, by its number.
func (s *Service) Measurement(ctx context.Context, id string, number int) (*analysis.Readout, error) {
	r, err := s.experiments.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	if number < 1 || number > len(r.Measurements) {
		return nil, problem.NotFound.Errorf("the roll-out of %q has no measurement %d; it has %d", r.Plan.Name, number, len(r.Measurements))
	}
	return worded(experiments.ReadoutPart.Get(ctx, s.db, r.Measurements[number-1].BlobID))
}
