package customers

import (
	"context"

	"seglift/base/problem"
	"seglift/internal/warehouse"
)

// Load runs a source's query for customers, and stores the result as a dataset that describes the present.
// It finishes although its caller gives up, as a proxy may have it do.
func (s *Service) Load(ctx context.Context, sourceID string) (dataset *DatasetDetail, err error) {
	ctx = context.WithoutCancel(ctx)
	source, err := s.events.Source(ctx, sourceID)
	if err != nil {
		return nil, err
	}
	if source.CustomersQuery == "" {
		return nil, problem.Conflict.Errorf("%s has no query for customers; ask an admin to add one", source.Name)
	}
	err = source.Use(func(c *warehouse.Connection) error {
		file, err := c.Customers(ctx, source.Name, source.CustomersQuery)
		if err != nil {
			return err
		}
		defer file.Close()
		return s.store.Bulk(ctx, func(ctx context.Context) (err error) {
			content := &datasetContent{name: source.Name, asOf: s.db.Now()}
			if err = content.readCustomers(ctx, file, nil, ""); err == nil {
				dataset, err = s.saveDataset(ctx, content)
			}
			return err
		})
	})
	return dataset, err
}
