package customers

import (
	"context"
	"slices"

	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/storage"
	"seglift/table"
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

// create stores a dataset as a new list or as the next version of one. also runs in the same transaction.
func (s *Service) create(ctx context.Context, dataset *storage.Dataset, content *datasetContent, also func(context.Context) error) error {
	dataset.Reading = content.reading
	store := func(ctx context.Context) error { return s.db.CreateDataset(ctx, dataset) }
	if content.previous != nil {
		sequel, err := s.prepareVersion(ctx, dataset, content)
		for _, blob := range sequel.Blobs {
			defer s.db.Discard(ctx, blob)
		}
		if err != nil {
			return err
		}
		store = func(ctx context.Context) error { return s.storeVersion(ctx, dataset, content, sequel) }
	}
	return s.db.WriteLocked(ctx, storage.VersionsLock, func(ctx context.Context) error {
		if err := store(ctx); err != nil {
			return err
		}
		return also(ctx)
	})
}

func (s *Service) storeVersion(ctx context.Context, dataset *storage.Dataset, content *datasetContent, sequel Sequel) error {
	if err := s.number(ctx, dataset, content.previous); err != nil {
		return err
	}
	if err := s.db.CreateDataset(ctx, dataset); err != nil {
		return err
	}
	if err := sequel.Store(ctx); err != nil {
		return err
	}
	schedule, err := s.db.ListSchedule(ctx, dataset.ListID)
	if err != nil || schedule == nil || schedule.SourceID != content.sourceID {
		return err
	}
	return s.recordTry(ctx, dataset.ListID, nil)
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
		return problem.Conflict.Errorf("%s got another version just now; send this one again if it is still wanted", previous.Name)
	}
	versions, err := s.db.Versions(ctx, previous.ListID)
	if err == nil {
		dataset.Version = versions[0].Version + 1
	}
	return err
}
