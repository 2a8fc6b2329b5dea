package segments

import (
	"bytes"
	"context"

	"seglift/cluster"
	"seglift/cluster/segmentation"
	"seglift/internal/snapshot"
	"seglift/randomize"
)

// The parts of a segmentation's blob. Its rows are those of its dataset. A refresh has no model, so that has a layout of its own.
var (
	fittedRows, modelRows = &snapshot.Layout{}, &snapshot.Layout{}

	resultPart = snapshot.Document(fittedRows, "result", snapshot.JSON[*segmentation.Result](), eraseFromResult)
	modelPart  = snapshot.Document(modelRows, "model", modelCodec, func(m *cluster.Model, e snapshot.Erasure) { m.Erase(e.Rows) })
	labelsPart = snapshot.AnonymousNumbers[int32](fittedRows, "labels")
	// sealPart has a blob of its own, which is written at freezing.
	sealPart = snapshot.AnonymousDocument(fittedRows, "seal", snapshot.JSON[randomize.Seal]())
)

var modelCodec = snapshot.Codec[*cluster.Model]{
	Encode: func(model *cluster.Model) ([]byte, error) {
		var saved bytes.Buffer
		err := model.Save(&saved)
		return saved.Bytes(), err
	},
	Decode: func(saved []byte) (*cluster.Model, error) { return cluster.Load(bytes.NewReader(saved)) },
}

func eraseFromResult(result *segmentation.Result, erasure snapshot.Erasure) {
	(&segmentation.Segmentation{Model: &cluster.Model{}, Result: result}).Erase(erasure.Rows)
	erasure.RedactWarnings(result.Warnings)
	for i := range result.Ignored {
		result.Ignored[i].Reason = erasure.Redact.Replace(result.Ignored[i].Reason)
	}
}

// Erase removes rows of a dataset from its segmentations, inside [storage.DB.Erase].
func (s *Service) Erase(ctx context.Context, datasetID string, erasure snapshot.Erasure) error {
	segmentations, err := s.db.Segmentations(ctx, datasetID)
	if err != nil {
		return err
	}
	for _, seg := range segmentations {
		switch seg.Status {
		case StatusReady:
			err = fittedRows.Erase(ctx, s.db, seg.BlobID, erasure)
			if err == nil && seg.RefreshOf == nil {
				err = modelRows.Erase(ctx, s.db, seg.BlobID, erasure)
			}
		case StatusFailed:
			redacted := seg
			redacted.Failure = erasure.Redact.Replace(seg.Failure)
			err = s.db.UpdateSegmentation(ctx, &seg, &redacted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
