package experiments

import (
	"cmp"
	"context"

	"seglift/analysis"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// The parts of a blob of outcomes, which follow the rows of a test's enrolment and hold no ids.
var (
	outcomeRows = &snapshot.Layout{}

	outcomesPart = snapshot.AnonymousColumns(outcomeRows, "outcomes")
	logPart      = snapshot.AnonymousDocument(outcomeRows, "log", snapshot.JSON[*outcome.Log]())
	// ReadoutPart stands beside the outcomes that a stored readout was made from.
	ReadoutPart = snapshot.AnonymousDocument(outcomeRows, "readout", snapshot.JSON[*analysis.Readout]())
)

// PutOutcomes stores a test's outcomes as a pending blob, with the readout that was made from them, if there is one.
func (s *Service) PutOutcomes(
	ctx context.Context, p *design.Protocol, outcomes *outcome.Outcomes, readout *analysis.Readout,
) (storage.Blob, error) {
	return s.db.PutBlob(ctx, func(w *storage.BlobWriter) error {
		err := cmp.Or(outcomesPart.Put(ctx, w, outcomes.Columns(p)), logPart.Put(ctx, w, outcomes.Log))
		if err != nil || readout == nil {
			return err
		}
		return ReadoutPart.Put(ctx, w, readout)
	})
}

// ReadOutcomes returns what [Service.PutOutcomes] stored.
func (s *Service) ReadOutcomes(ctx context.Context, p *design.Protocol, blob storage.Blob) (*outcome.Outcomes, error) {
	columns, columnsErr := outcomesPart.Get(ctx, s.db, blob)
	log, logErr := logPart.Get(ctx, s.db, blob)
	if err := cmp.Or(columnsErr, logErr); err != nil {
		return nil, err
	}
	return outcome.FromColumns(p, columns, log)
}
