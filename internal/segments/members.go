package segments

import (
	"context"
	"io"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/internal/customers"
	"seglift/table"
)

// Members says which segment each customer is in. An erased customer keeps a row, with a blank id.
type Members struct {
	IDs      *table.Strings
	Labels   []int32 // by row, an index into Names
	Names    []string
	Warnings []problem.Warning

	columns       []*table.Column // at least those that say who may be contacted
	probabilities [][]float32
}

// WriteCSV writes segments.csv, as the command line does.
func (m *Members) WriteCSV(w io.Writer) error {
	return cluster.WriteSegments(w, &table.Table{IDs: m.IDs, Columns: m.columns}, m.Names, m.Labels, m.probabilities)
}

// Members returns the customers that a segmentation was fitted on, in their segments.
func (s *Service) Members(ctx context.Context, id string) (*Members, error) {
	seg, err := s.readySegmentation(ctx, id)
	if err != nil {
		return nil, err
	}
	segments, err := s.withIDs(ctx, seg)
	if err != nil {
		return nil, err
	}
	consent, err := s.customers.DoNotContact(ctx, seg.DatasetID)
	return &Members{IDs: segments.IDs, Labels: segments.Labels, Names: segments.Names, columns: consent}, err
}

// Model returns a segmentation's model, which scores new customers.
func (s *Service) Model(ctx context.Context, id string) (*cluster.Model, error) {
	seg, err := s.original(ctx, id)
	if err != nil {
		return nil, err
	}
	return modelPart.Get(ctx, s.db, seg.BlobID)
}

// Score places a dataset's customers in a segmentation's segments, as of that dataset's own time.
// With probabilities, a mixture's file also has each segment's.
func (s *Service) Score(ctx context.Context, segmentationID, datasetID string, withProbabilities bool) (scored *Members, err error) {
	err = s.store.Bulk(ctx, func(ctx context.Context) error {
		model, err := s.Model(ctx, segmentationID)
		if err != nil {
			return err
		}
		dataset, err := s.db.Dataset(ctx, datasetID)
		if err != nil {
			return err
		}
		t, err := s.customers.Table(ctx, datasetID)
		if err != nil {
			return err
		}
		consent, err := s.customers.DoNotContact(ctx, datasetID)
		if err != nil {
			return err
		}
		scored, err = score(ctx, model, customers.Read{Table: t, AsOf: dataset.AsOf, Consent: consent}, withProbabilities)
		return err
	})
	return scored, err
}
