package customers

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/progress"
	"seglift/cluster/feature"
	"seglift/storage"
	"seglift/table"
)

const previewRows = 10

// Dataset is an uploaded table of customers, as lists show it.
type Dataset struct {
	ID            string    `json:"id"`
	Name          string    `json:"name"`
	CreatedAt     time.Time `json:"created_at"`
	AsOf          time.Time `json:"as_of"`
	Customers     int       `json:"customers"`
	Orders        int       `json:"orders" doc:"Orders in the log that it was made from; 0 without one."`
	Segmentations int       `json:"segmentations"`

	ListID      string     `json:"list_id" doc:"Shared by the versions of one list of customers."`
	Version     int        `json:"version" doc:"From 1."`
	TakenBackAt *time.Time `json:"taken_back_at,omitempty"`
}

// DatasetDetail is a dataset with what was found in it.
type DatasetDetail struct {
	Dataset
	DatasetSummary
	AddressColumn string `json:"address_column" doc:"The column of e-mail addresses, unless there is none or the ids are addresses."`
	ConsentColumn string `json:"consent_column" doc:"The columns that say who may be contacted, with commas between."`
	Suppressed    int    `json:"suppressed" doc:"Customers whom those columns forbid to contact."`
}

// DatasetSummary is worked out at upload, so that showing a dataset reads none of its rows.
type DatasetSummary struct {
	IDColumn string          `json:"id_column" doc:"Empty when the ids are row numbers."`
	Columns  []DatasetColumn `json:"columns"`
	Preview  [][]string      `json:"preview" doc:"The first customers: each one's id, then its columns."`
	Reports  []table.Report  `json:"reports" doc:"One for each file that was read."`
}

// DatasetColumn is a column and the role that segmentations give it.
type DatasetColumn struct {
	Name      string         `json:"name"`
	Kind      table.Kind     `json:"kind"`
	Role      feature.Role   `json:"role" doc:"As corrected, or else as suggested."`
	Suggested feature.Role   `json:"suggested"`
	Reason    string         `json:"reason"`
	Roles     []feature.Role `json:"roles" doc:"The roles that it can take."`
	Levels    []string       `json:"levels,omitempty" doc:"Of an ordered category, lowest first."`
	Missing   int            `json:"missing"`
	Fault     string         `json:"fault,omitempty" doc:"Why it cannot be used as it stands."`
}

func datasetView(d *storage.Dataset) Dataset {
	return Dataset{d.ID, d.Name, d.CreatedAt, d.AsOf, d.Customers, d.Orders, d.Segmentations, d.ListID, d.Version, d.TakenBackAt}
}

// Datasets returns the current version of every list of customers, newest first.
func (s *Service) Datasets(ctx context.Context) ([]Dataset, error) {
	rows, err := s.db.CurrentVersions(ctx)
	return datasetViews(rows), err
}

func datasetViews(rows []storage.Dataset) []Dataset {
	views := make([]Dataset, len(rows))
	for i := range rows {
		views[i] = datasetView(&rows[i])
	}
	return views
}

// Dataset returns one dataset.
func (s *Service) Dataset(ctx context.Context, id string) (*DatasetDetail, error) {
	dataset, err := s.db.Dataset(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.datasetDetail(ctx, dataset)
}

func (s *Service) datasetDetail(ctx context.Context, dataset *storage.Dataset) (*DatasetDetail, error) {
	summary, err := summaryPart.Get(ctx, s.db, dataset.BlobID)
	if err != nil {
		return nil, err
	}
	for _, choice := range dataset.Choices {
		if column := summary.column(choice.Column); column != nil && choice.Role != "" {
			column.Role = choice.Role
			if len(choice.Levels) > 0 {
				column.Levels = choice.Levels
			}
		}
	}
	detail := &DatasetDetail{Dataset: datasetView(dataset), DatasetSummary: summary}
	return detail, s.showContacts(ctx, dataset, detail)
}

func (s *DatasetSummary) column(name string) *DatasetColumn {
	if i := slices.IndexFunc(s.Columns, func(c DatasetColumn) bool { return c.Name == name }); i >= 0 {
		return &s.Columns[i]
	}
	return nil
}

func (s *Service) saveDataset(ctx context.Context, content *datasetContent) (*DatasetDetail, error) {
	blob, err := s.putDataset(ctx, content)
	if err != nil {
		return nil, err
	}
	defer s.db.Discard(ctx, blob)
	dataset := &storage.Dataset{
		ID: storage.NewID("ds"), Name: content.name, CreatedAt: s.db.Now(), AsOf: content.asOf,
		Customers: content.customers.Len(), Orders: content.orderCount, Choices: []feature.Choice{}, BlobID: blob,
	}
	err = s.create(ctx, dataset, content, func(ctx context.Context) error {
		if err := s.db.Raise(ctx, storage.PeopleEpoch); err != nil {
			return err
		}
		return s.db.Audit(ctx, "dataset.upload", dataset.ID, dataset.Name+", "+human.Quantity(dataset.Customers, "customer"))
	})
	if err != nil {
		return nil, err
	}
	return s.datasetDetail(ctx, dataset)
}

func (s *Service) putDataset(ctx context.Context, content *datasetContent) (storage.Blob, error) {
	progress.Report(ctx, "Storing the customers", 0)
	return s.db.PutBlob(ctx, func(w *storage.BlobWriter) error {
		if err := customersPart.Put(ctx, w, content.customers); err != nil {
			return err
		}
		if content.orders != nil {
			if err := ordersPart.Put(ctx, w, content.orders); err != nil {
				return err
			}
		}
		return errors.Join(
			orderAddresses.put(ctx, w, content.orderAddresses),
			wholeAudience.put(ctx, w, content.audience),
			suggestionPart.Put(ctx, w, suggestContacts(content.customers)),
			summaryPart.Put(ctx, w, summarize(content.customers, content.reports)),
		)
	})
}

func summarize(t *table.Table, reports []table.Report) DatasetSummary {
	summary := DatasetSummary{IDColumn: t.IDColumn, Columns: []DatasetColumn{}, Reports: reports}
	for _, column := range t.Columns {
		summary.Columns = append(summary.Columns, DatasetColumn{
			Name: column.Name, Kind: column.Kind, Missing: countMissing(column), Fault: column.Fault,
		})
	}
	for _, suggestion := range feature.Suggest(t) {
		if column := summary.column(suggestion.Column); column != nil {
			column.Role, column.Suggested = suggestion.Role, suggestion.Role
			column.Reason, column.Roles, column.Levels = suggestion.Reason, suggestion.Roles, suggestion.Levels
		}
	}
	for row := range min(previewRows, t.Len()) {
		cells := []string{t.IDs.At(row)}
		for _, column := range t.Columns {
			cells = append(cells, column.Text(row))
		}
		summary.Preview = append(summary.Preview, cells)
	}
	return summary
}

func countMissing(column *table.Column) int {
	return countFunc(column.Numbers, math.IsNaN) + countFunc(column.Codes, func(code int32) bool { return code < 0 })
}

func countFunc[T any](values []T, counts func(T) bool) (n int) {
	for _, value := range values {
		if counts(value) {
			n++
		}
	}
	return n
}
