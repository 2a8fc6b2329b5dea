package customers

import (
	"cmp"
	"context"

	"seglift/base/problem"
	"seglift/internal/events"
	"seglift/internal/warehouse"
)

// SourceLoad asks for the customers of a warehouse source. The other two fields are as in [DatasetUpload].
type SourceLoad struct {
	SourceID  string
	Replaces  string
	Confirmed bool
}

// Load runs a source's query for customers, and stores the result as a dataset that describes the present.
// It finishes although its caller gives up, as a proxy may have it do.
func (s *Service) Load(ctx context.Context, request SourceLoad) (*DatasetDetail, error) {
	return s.load(context.WithoutCancel(ctx), request)
}

func (s *Service) load(ctx context.Context, request SourceLoad) (dataset *DatasetDetail, err error) {
	source, err := s.customerSource(ctx, request.SourceID)
	if err != nil {
		return nil, err
	}
	previous, err := s.predecessorOf(ctx, request.Replaces, request.Confirmed)
	if err != nil {
		return nil, err
	}
	err = source.Use(func(c *warehouse.Connection) error {
		file, err := c.Customers(ctx, source.Name, source.CustomersQuery)
		if err != nil {
			return err
		}
		defer file.Close()
		upload := previous.withColumns(DatasetUpload{Kind: CustomerTable}, file)
		return s.store.Bulk(ctx, func(ctx context.Context) (err error) {
			content := &datasetContent{name: cmp.Or(upload.Name, source.Name), asOf: s.db.Now(), previous: previous, sourceID: source.ID}
			if err := content.readCustomers(ctx, file, nil, upload.Mapping.ID); err != nil {
				return err
			}
			dataset, err = s.saveDataset(ctx, content)
			return err
		})
	})
	return dataset, err
}

func (s *Service) customerSource(ctx context.Context, id string) (*events.Source, error) {
	source, err := s.events.Source(ctx, id)
	if err == nil && source.CustomersQuery == "" {
		return nil, problem.Conflict.Errorf("%s has no query for customers; ask an admin to add one", source.Name)
	}
	return source, err
}
