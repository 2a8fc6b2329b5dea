package segments

import (
	"context"

	"seglift/cluster"
	"seglift/internal/customers"
)

// ScoreFile is [Service.Score] for a file that is not to be stored. It is read as a new version of the segmentation's list would be.
func (s *Service) ScoreFile(ctx context.Context, id string, upload customers.DatasetUpload, probabilities bool) (*Members, error) {
	seg, err := s.readySegmentation(ctx, id)
	if err != nil {
		return nil, err
	}
	model, err := s.Model(ctx, id)
	if err != nil {
		return nil, err
	}
	var scored *Members
	err = s.customers.ReadLike(ctx, seg.DatasetID, upload, func(ctx context.Context, read customers.Read) error {
		scored, err = score(ctx, model, read, probabilities)
		return err
	})
	return scored, err
}

func score(ctx context.Context, model *cluster.Model, read customers.Read, probabilities bool) (*Members, error) {
	scores, err := model.Score(ctx, read.Table, read.AsOf)
	if err != nil {
		return nil, err
	}
	scored := &Members{IDs: read.Table.IDs, Labels: scores.Labels, Names: scores.Names, Warnings: scores.Warnings, columns: read.Consent}
	if probabilities {
		scored.probabilities, err = model.Probabilities(ctx, read.Table, read.AsOf)
	}
	return scored, err
}
