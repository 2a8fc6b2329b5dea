package customers

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/storage"
	"seglift/table"
	"seglift/table/tablefile"
)

// Follower works out what a new version brings with it, and stores nothing yet. An error refuses the version.
type Follower func(ctx context.Context, version *storage.Dataset, customers *table.Table) (Sequel, error)

// Sequel is what a [Follower] has prepared.
type Sequel struct {
	// Doubts are signs that the version is a mistake, each worded as a clause.
	Doubts []string
	// Blobs are discarded unless Store publishes them.
	Blobs []storage.Blob
	// Store runs in the transaction that stores the version, under [storage.VersionsLock].
	Store func(ctx context.Context) error
}

// FollowWith says what follows the versions of every list. Call it before anything is uploaded.
func (s *Service) FollowWith(follower Follower) { s.follower = follower }

// predecessor is the current version of the list that a file is to join.
type predecessor struct {
	stored *storage.Dataset
	*DatasetDetail
	confirmed bool // the user has seen the doubts about its successor
}

// predecessorOf returns nil for an empty id.
func (s *Service) predecessorOf(ctx context.Context, replaces string, confirmed bool) (*predecessor, error) {
	if replaces == "" {
		return nil, nil
	}
	current, err := s.db.CurrentVersion(ctx, replaces)
	if problem.KindOf(err) == problem.NotFound {
		return nil, problem.Fieldf("replaces", "%v", err)
	}
	if err != nil {
		return nil, err
	}
	detail, err := s.datasetDetail(ctx, current)
	if err != nil {
		return nil, err
	}
	if detail.IDColumn == "" {
		return nil, problem.Fieldf("replaces", "%s goes by row numbers, so nobody in it can be found in another file; "+
			"upload this one as a new list, with an id column", current.Name)
	}
	return &predecessor{current, detail, confirmed}, nil
}

// withConventions fills in how the predecessor's dates and numbers were read. A file shows its own layout and encoding.
func (p *predecessor) withConventions(options tablefile.Options) tablefile.Options {
	if p == nil {
		return options
	}
	was := p.stored.Reading
	options.DateOrder = cmp.Or(options.DateOrder, was.DateOrder)
	options.Decimal = cmp.Or(options.Decimal, was.Decimal)
	options.TimeZone = cmp.Or(options.TimeZone, was.TimeZone)
	return options
}

// withColumns fills in the predecessor's name and kind, and those of its columns that the file has too.
func (p *predecessor) withColumns(upload DatasetUpload, file *tablefile.File) DatasetUpload {
	if p == nil {
		return upload
	}
	upload.Name = cmp.Or(upload.Name, p.Name)
	was, kind := p.stored.Reading.Columns, OrderLog
	if p.Orders == 0 {
		was.ID, kind = p.IDColumn, CustomerTable
	}
	upload.Kind = cmp.Or(upload.Kind, kind)
	if upload.Kind != kind {
		return upload
	}
	was = was.Within(func(column string) bool { return file.Find(column) != nil })
	earlier := was.Inputs()
	for i, input := range upload.Mapping.Inputs() {
		*input.Value = cmp.Or(*input.Value, *earlier[i].Value)
	}
	upload.Mapping.Rates = cmp.Or(upload.Mapping.Rates, was.Rates)
	return upload
}

// textColumns keeps the predecessor's text as text, in an export that happens to hold only digits there.
func (p *predecessor) textColumns() map[string]table.Kind {
	if p == nil {
		return nil
	}
	kinds := map[string]table.Kind{}
	for _, column := range p.Columns {
		if column.Kind == table.Text && column.Fault == "" && column.Missing < p.Customers {
			kinds[column.Name] = table.Text
		}
	}
	return kinds
}

func (u DatasetUpload) reading() storage.Reading {
	return storage.Reading{DateOrder: u.Options.DateOrder, Decimal: u.Options.Decimal, TimeZone: u.Options.TimeZone, Columns: u.Mapping}
}

// create stores a dataset as a new list or as the next version of one. also runs in the same transaction.
func (s *Service) create(ctx context.Context, dataset *storage.Dataset, content *datasetContent, also func(context.Context) error) error {
	dataset.Reading = content.reading
	steps := []func(context.Context) error{func(ctx context.Context) error { return s.db.CreateDataset(ctx, dataset) }, also}
	if previous := content.previous; previous != nil {
		sequel, err := s.prepareVersion(ctx, dataset, content)
		for _, blob := range sequel.Blobs {
			defer s.db.Discard(ctx, blob)
		}
		if err != nil {
			return err
		}
		steps = []func(context.Context) error{
			func(ctx context.Context) error { return s.number(ctx, dataset, previous) }, steps[0], sequel.Store, also,
		}
	}
	return s.db.WriteLocked(ctx, storage.VersionsLock, func(ctx context.Context) error {
		for _, step := range steps {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) prepareVersion(ctx context.Context, dataset *storage.Dataset, content *datasetContent) (Sequel, error) {
	previous, customers := content.previous, content.customers
	if customers.IDColumn == "" {
		return Sequel{}, problem.Fieldf("id", "%s has no column %q, and a new version needs ids to tell who is who; "+
			"export it with them, or say which column holds them", customers.Name, previous.IDColumn)
	}
	dataset.ListID, dataset.Choices = previous.ListID, choicesFor(customers, previous.stored.Choices)
	dataset.Contacts = previous.contactsFor(customers)
	sequel, err := s.follower(ctx, dataset, customers)
	if err != nil || previous.confirmed {
		return sequel, err
	}
	doubts, err := s.doubts(ctx, content)
	if err != nil {
		return sequel, err
	}
	return sequel, question(customers.Name, previous, slices.Concat(doubts, sequel.Doubts))
}

// choicesFor returns the corrections whose columns a table has, under the names that it gives them.
func choicesFor(customers *table.Table, choices []feature.Choice) []feature.Choice {
	kept := []feature.Choice{}
	for _, choice := range choices {
		if column := customers.Column(choice.Column); column != nil {
			choice.Column = column.Name
			kept = append(kept, choice)
		}
	}
	return kept
}

// number gives a dataset the next number of its list, unless the list has changed since the dataset was checked against it.
func (s *Service) number(ctx context.Context, dataset *storage.Dataset, previous *predecessor) error {
	current, err := s.db.CurrentVersion(ctx, previous.ID)
	if err != nil {
		return err
	}
	if current.ID != previous.ID {
		return problem.Conflict.Errorf("%s got another version just now; look at it, and send this one again if it is still wanted", previous.Name)
	}
	versions, err := s.db.Versions(ctx, previous.ListID)
	if err == nil {
		dataset.Version = versions[0].Version + 1
	}
	return err
}

// Versions returns the list that a dataset belongs to, newest first, with the versions that were taken back.
func (s *Service) Versions(ctx context.Context, id string) ([]Dataset, error) {
	dataset, err := s.db.Dataset(ctx, id)
	if err != nil {
		return nil, err
	}
	rows, err := s.db.Versions(ctx, dataset.ListID)
	return datasetViews(rows), err
}

// TakeBack makes a list's current version count for nothing from now on, and returns the one that is current again.
// The version stays on record, with any test that was drawn from it.
func (s *Service) TakeBack(ctx context.Context, id string) (*DatasetDetail, error) {
	var restored *storage.Dataset
	err := s.db.WriteLocked(ctx, storage.VersionsLock, func(ctx context.Context) error {
		current, err := s.db.CurrentVersion(ctx, id)
		if err != nil {
			return err
		}
		if current.ID != id {
			return problem.Conflict.Errorf("only the current version can be taken back, and that of %s is version %d", current.Name, current.Version)
		}
		if err := s.db.TakeBackVersion(ctx, id, s.db.Now()); err != nil {
			return err
		}
		if restored, err = s.db.CurrentVersion(ctx, id); err != nil {
			return err
		}
		if restored.TakenBackAt != nil {
			return problem.Conflict.Errorf("%s has no earlier version to go back to; upload the right file as a new version", current.Name)
		}
		if err := s.db.Raise(ctx, storage.PeopleEpoch); err != nil {
			return err
		}
		return s.db.Audit(ctx, "dataset.take_back", id, fmt.Sprintf("%s, from version %d to %d", current.Name, current.Version, restored.Version))
	})
	if err != nil {
		return nil, err
	}
	return s.datasetDetail(ctx, restored)
}
