package people

import (
	"context"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/intake"
	"seglift/table"
	"seglift/table/contactfile"
	"seglift/table/tablefile"
)

// Count sums up the people who must not be contacted. They are left out of new tests.
// In a registered test they keep their arm, but are sent nothing.
type Count struct {
	Customers int `json:"customers" doc:"People, each once, however many of their ids and addresses are on the list."`
	Erased    int `json:"erased" doc:"Of those, the ones of whom only a digest is kept. They stay suppressed, but are in no download."`
	Unmatched int `json:"unmatched" doc:"Of those, the entries that match no customer yet."`
}

// Change is what a request did to the list.
type Change struct {
	Count
	Changed   int           `json:"changed" doc:"How many people this request added or removed."`
	NotFound  []string      `json:"not_found" doc:"The first 100 of its entries that match no customer."`
	Strangers int           `json:"not_found_count" doc:"How many of its entries match no customer."`
	Report    *table.Report `json:"report,omitempty" doc:"What became of a file's rows."`
}

const mostShown = 100

// Count counts the list.
func (s *Service) Count(ctx context.Context) (Count, error) {
	r, err := s.register(ctx)
	if err != nil {
		return Count{}, err
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.count, nil
}

// Naming names people in text, in a file, or in both.
type Naming struct {
	// Typed holds ids and addresses, one or more to each text.
	Typed []string
	File  *contactfile.List
}

// ReadList reads an uploaded list of people, by one column if that is named, and otherwise by id and by address.
func (s *Service) ReadList(ctx context.Context, upload intake.File, options tablefile.Options, column string) (*contactfile.List, error) {
	var contacts *contactfile.List
	err := upload.Read(ctx, s.store, options, func(ctx context.Context, file *tablefile.File) (err error) {
		contacts, err = contactfile.Read(ctx, file, column)
		return err
	})
	return contacts, err
}

// Suppress puts people on the list. Of a file that has both kinds, it leaves out those who are subscribed.
func (s *Service) Suppress(ctx context.Context, named Naming) (*Change, error) {
	if named.File != nil {
		named.File = named.File.Refusers()
	}
	return s.change(ctx, named, false)
}

// Unsuppress takes people off the list, whatever put them there until now. Those whom a test has left out stay out of it.
// Of a file that has both kinds, it leaves out those who are not subscribed.
func (s *Service) Unsuppress(ctx context.Context, named Naming) (*Change, error) {
	if named.File != nil {
		named.File = named.File.Subscribers()
	}
	return s.change(ctx, named, true)
}

func (s *Service) change(ctx context.Context, named Naming, removing bool) (change *Change, err error) {
	err = s.db.Derive(ctx, func(ctx context.Context) error {
		r, err := s.register(ctx)
		if err != nil {
			return err
		}
		e := r.newEdit(s.db.Now(), removing)
		e.take(r.ReadTyped(named.Typed, !removing), &e.typed)
		if named.File != nil {
			e.take(named.File, &e.filed)
			e.Report = &named.File.Report
		}
		change = &e.Change
		return s.db.Write(ctx, func(ctx context.Context) error { return s.storeEdit(ctx, e) })
	})
	if err != nil {
		return nil, err
	}
	change.Count, err = s.Count(ctx)
	return change, err
}

// List is refusals that came together, and can be taken back together.
type List struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Origin  Origin    `json:"origin" doc:"upload, removal, outcomes or deleted_dataset."`
	At      time.Time `json:"stored_at"`
	Entries int       `json:"entries"`
}

// Lists returns those that can be taken back, newest first.
func (s *Service) Lists(ctx context.Context) ([]List, error) {
	stored, err := s.db.RefusalLists(ctx)
	lists := []List{}
	for _, list := range slices.Backward(stored) {
		isRepeats := Origin(list.Origin) == FromUpload && list.Subject != ""
		if !isRepeats && slices.Contains([]Origin{FromUpload, FromRemoval, FromOutcomes, FromDeletedDataset}, Origin(list.Origin)) {
			lists = append(lists, List{list.ID, list.Name, Origin(list.Origin), list.At, list.Entries})
		}
	}
	return lists, err
}

// TakeBack withdraws a list, such as the wrong file. Whoever has another refusal stays suppressed.
func (s *Service) TakeBack(ctx context.Context, listID string) error {
	return s.db.Write(ctx, func(ctx context.Context) error {
		lists, err := s.Lists(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(lists, func(list List) bool { return list.ID == listID })
		if i < 0 {
			return problem.NotFound.Errorf("there is no list with the id %q", listID)
		}
		if err := s.db.DeleteRefusalList(ctx, listID); err != nil {
			return err
		}
		return s.db.Audit(ctx, "suppression.take_back", listID, lists[i].Name+", "+human.Quantity(lists[i].Entries, "row"))
	})
}
