package events

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"seglift/base/problem"
	"seglift/internal/intake"
	"seglift/internal/warehouse"
	"seglift/storage"
	"seglift/storage/engine"
	"seglift/table/tablefile"
)

// Source is a warehouse that customers or outcomes can be read from.
type Source struct {
	ID             string `json:"id,omitempty" readOnly:"true"`
	Name           string `json:"name"`
	Variable       string `json:"variable" doc:"The server's environment variable that holds the URL. It begins with SEGLIFT_WAREHOUSE_."`
	CustomersQuery string `json:"customers_query,omitempty" doc:"Returns what a file of customers would hold."`
	EventsQuery    string `json:"events_query,omitempty" doc:"Returns customer_id and timestamp, and any of event, value, event_id, order_id, refunded, cancelled, campaign and experiment_id."`
}

// Sources lists the warehouse sources by name.
func (s *Service) Sources(ctx context.Context) ([]Source, error) {
	stored, err := s.db.WarehouseSources(ctx)
	sources := make([]Source, len(stored))
	for i, source := range stored {
		sources[i] = Source(source)
	}
	return sources, err
}

// Source returns one warehouse source.
func (s *Service) Source(ctx context.Context, id string) (*Source, error) {
	stored, err := s.db.WarehouseSource(ctx, id)
	return (*Source)(stored), err
}

// SaveSource adds a source or, given its id, replaces one. It first has the warehouse check both queries.
func (s *Service) SaveSource(ctx context.Context, source Source) (*Source, error) {
	if source.ID != "" {
		if _, err := s.Source(ctx, source.ID); err != nil {
			return nil, err
		}
	}
	source = Source{
		ID: cmp.Or(source.ID, storage.NewID("src")), Name: intake.CleanName(source.Name), Variable: strings.TrimSpace(source.Variable),
		CustomersQuery: strings.TrimSpace(source.CustomersQuery), EventsQuery: strings.TrimSpace(source.EventsQuery),
	}
	if err := source.check(ctx); err != nil {
		return nil, err
	}
	err := s.db.Write(ctx, func(ctx context.Context) error {
		if err := s.db.SaveWarehouseSource(ctx, (*storage.WarehouseSource)(&source)); err != nil {
			return err
		}
		return s.db.Audit(ctx, "source.save", source.ID, source.Name)
	})
	if errors.Is(err, engine.ErrDuplicate) {
		return nil, problem.Fieldf("name", "another source is called %q; choose another name", source.Name)
	}
	return &source, err
}

func (s *Source) check(ctx context.Context) error {
	switch {
	case s.Name == "":
		return problem.Fieldf("name", "is required, so that people can choose this source")
	case s.CustomersQuery == "" && s.EventsQuery == "":
		return problem.Fieldf("events_query", "give a query for events, one for customers, or both")
	}
	return s.Use(func(c *warehouse.Connection) (err error) {
		if s.CustomersQuery != "" {
			err = c.CheckCustomers(ctx, s.CustomersQuery)
		}
		if s.EventsQuery != "" && err == nil {
			_, err = c.Describe(ctx, s.EventsQuery)
		}
		return err
	})
}

// Use connects for the length of a call.
func (s *Source) Use(work func(*warehouse.Connection) error) error {
	c, err := warehouse.Open(s.Variable)
	if err != nil {
		return err
	}
	defer c.Close()
	return work(c)
}

// Label is how a test's record names the source.
func (s *Source) Label() string { return "the warehouse " + s.Name }

func (s *Source) RequireEvents() error {
	if s.EventsQuery == "" {
		return problem.Conflict.Errorf("%s has no query for events; ask an admin to add one", s.Name)
	}
	return nil
}

// Count runs a test's SQL, and lends read the result.
func (s *Source) Count(ctx context.Context, test warehouse.Test, read func(result *tablefile.File) error) error {
	if err := s.RequireEvents(); err != nil {
		return err
	}
	return s.Use(func(c *warehouse.Connection) error {
		result, err := c.Totals(ctx, s.Label(), test, s.EventsQuery)
		if err != nil {
			return err
		}
		defer result.Close()
		return read(result)
	})
}

// DeleteSource forgets a source. What was read from it stays.
func (s *Service) DeleteSource(ctx context.Context, id string) error {
	return s.db.Write(ctx, func(ctx context.Context) error {
		source, err := s.Source(ctx, id)
		if err != nil {
			return err
		}
		if err := s.db.DeleteWarehouseSource(ctx, id); err != nil {
			return err
		}
		return s.db.Audit(ctx, "source.delete", id, source.Name)
	})
}
