package results

import (
	"context"
	"errors"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/internal/experiments"
	"seglift/internal/snapshot"
	"seglift/storage"
	"seglift/storage/engine"
)

// inputsPart goes by row and holds no ids, like the outcomes that were counted from it.
var inputsPart = snapshot.AnonymousNumbers[int64](&snapshot.Layout{}, "inputs")

// baseline is what a closed test's latest revision was counted from.
type baseline struct {
	inputs    outcome.Inputs
	uncertain bool
}

func (s *Service) baseline(ctx context.Context, r *experiments.Record) (baseline, error) {
	stored, err := s.storedInputs(ctx, r)
	if err != nil {
		return baseline{}, err
	}
	inputs, err := inputsPart.Get(ctx, s.db, stored.BlobID)
	return baseline{inputs, stored.Uncertain}, err
}

// storedInputs finds a closed test's baseline, and first records it if the test was closed by a version that kept none.
func (s *Service) storedInputs(ctx context.Context, r *experiments.Record) (storage.CountedInput, error) {
	stored, err := s.db.CountedInput(ctx, r.ID)
	if err != nil || stored.Revision >= r.LatestReadout().Revision {
		return stored, err
	}
	if err := s.recordBaseline(ctx, r); err != nil && !errors.Is(err, engine.ErrDuplicate) { // someone else may have been first
		return stored, err
	}
	return s.db.CountedInput(ctx, r.ID)
}

func (s *Service) putInputs(ctx context.Context, inputs outcome.Inputs) (storage.Blob, error) {
	return s.db.PutBlob(ctx, func(w *storage.BlobWriter) error { return inputsPart.Put(ctx, w, inputs) })
}

func (s *Service) recordBaseline(ctx context.Context, r *experiments.Record) error {
	found, err := s.reconstructBaseline(ctx, r)
	if err != nil {
		return err
	}
	blob, err := s.putInputs(ctx, found.inputs)
	if err != nil {
		return err
	}
	defer s.db.Discard(ctx, blob)
	return s.db.ReplaceCountedInput(ctx, storage.CountedInput{
		ExperimentID: r.ID, Revision: r.LatestReadout().Revision, Uncertain: found.uncertain, BlobID: blob,
	})
}

// reconstructBaseline takes the events that had arrived when the latest revision was stored, under the mapping of that time.
// It is uncertain if an upload has been deleted since, or if the test's inputs have changed: the version that closed
// the test may have seen that change and found nothing to revise, and then this one must not revise unasked.
func (s *Service) reconstructBaseline(ctx context.Context, r *experiments.Record) (baseline, error) {
	present, err := s.recount(ctx, r)
	if err != nil {
		return baseline{}, err
	}
	if r.Supplied != nil {
		return baseline{inputs: present.inputs()}, nil
	}
	countedAt := r.LatestReadout().At
	mapping, err := s.db.EventMappingAt(ctx, countedAt)
	if err != nil {
		return baseline{}, err
	}
	rules, err := s.rules(ctx, r.ID)
	if err != nil {
		return baseline{}, err
	}
	rules.Mapping = mapping.Mapping
	then := earlierLog{outcome.NewCollector(r.Protocol, present.enrolment, rules), countedAt, s.db.Now()}
	if err := s.events.Log.Scan(ctx, r.ID, outcome.Horizon(r.Protocol, then.now), then); err != nil {
		return baseline{}, err
	}
	found := baseline{inputs: then.Inputs()}
	deleted, err := s.db.AuditedSince(ctx, "events.delete", countedAt)
	found.uncertain = deleted || compare(r, found, present).Any()
	return found, err
}

// earlierLog keeps from a collector the events that arrived between two times.
type earlierLog struct {
	*outcome.Collector
	until, now time.Time
}

func (l earlierLog) Add(batch *event.Batch) {
	l.Collector.Add(batch.Without(func(i int) bool {
		arrived := time.Unix(0, batch.At(i).Load)
		return arrived.After(l.until) && !arrived.After(l.now) // a time in the future is another clock's, and tells nothing
	}))
}
