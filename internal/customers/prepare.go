package customers

import (
	"context"
	"time"

	"seglift/base/human"
	"seglift/cluster/feature"
	"seglift/storage"
	"seglift/table"
)

// Prepare writes customers that came with something else, such as an imported test, as a new list that is not yet stored.
// The caller passes it to [Service.Publish] in the transaction that stores the rest, and discards its blob in any case.
func (s *Service) Prepare(ctx context.Context, name string, asOf time.Time, customers *table.Table) (*storage.Dataset, error) {
	blob, err := s.putDataset(ctx, &datasetContent{customers: customers, reports: []table.Report{customers.Report}})
	return &storage.Dataset{
		ID: storage.NewID("ds"), Name: name, CreatedAt: s.db.Now(), AsOf: asOf.UTC().Truncate(time.Microsecond),
		Customers: customers.Len(), Choices: []feature.Choice{}, BlobID: blob,
	}, err
}

// Publish stores what [Service.Prepare] wrote, inside a transaction that raises [storage.PeopleEpoch].
func (s *Service) Publish(ctx context.Context, dataset *storage.Dataset) error {
	if err := s.db.CreateDataset(ctx, dataset); err != nil {
		return err
	}
	return s.db.Audit(ctx, "dataset.upload", dataset.ID, dataset.Name+", "+human.Quantity(dataset.Customers, "customer"))
}
