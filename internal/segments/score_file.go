package segments

import (
	"context"
	"time"

	"seglift/cluster"
	"seglift/internal/customers"
	"seglift/table"
)

// ScoreFile is [Service.Score] for a file that is not to be stored. It is read as a new version of the segmentation's list would be.
// Only its own columns say who must not be contacted, as on the command line.
func (s *Service) ScoreFile(ctx context.Context, id string, upload customers.DatasetUpload, withProbabilities bool) (scored *Members, err error) {
	seg, err := s.readySegmentation(ctx, id)
	if err != nil {
		return nil, err
	}
	model, err := s.Model(ctx, id)
	if err != nil {
		return nil, err
	}
	err = s.customers.ReadLike(ctx, seg.DatasetID, upload, func(ctx context.Context, t *table.Table, asOf time.Time, consent []*table.Column) error {
		scored, err = score(ctx, model, t, asOf, consent, withProbabilities)
		return err
	})
	return scored, err
}

func score(ctx context.Context, model *cluster.Model, t *table.Table, asOf time.Time, consent []*table.Column, probabilities bool) (*Members, error) {
	scores, err := model.Score(ctx, t, asOf)
	if err != nil {
		return nil, err
	}
	scored := &Members{IDs: t.IDs, Labels: scores.Labels, Names: scores.Names, Warnings: scores.Warnings, columns: consent}
	if probabilities {
		scored.probabilities, err = model.Probabilities(ctx, t, asOf)
	}
	return scored, err
}
