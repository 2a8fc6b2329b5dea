package experiments

import (
	"cmp"
	"context"
	"errors"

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

// PutOutcomes stores a test's outcomes in a blob that is being written.
func PutOutcomes(ctx context.Context, w *storage.BlobWriter, plan *design.Protocol, outcomes *outcome.Outcomes) error {
	return errors.Join(outcomesPart.Put(ctx, w, outcomes.Columns(plan)), logPart.Put(ctx, w, outcomes.Log))
}

// ReadOutcomes returns what [PutOutcomes] stored.
func (s *Service) ReadOutcomes(ctx context.Context, plan *design.Protocol, blob storage.Blob) (*outcome.Outcomes, error) {
	columns, columnsErr := outcomesPart.Get(ctx, s.db, blob)
	log, logErr := logPart.Get(ctx, s.db, blob)
	if err := cmp.Or(columnsErr, logErr); err != nil {
		return nil, err
	}
	return outcome.FromColumns(plan, columns, log)
}
