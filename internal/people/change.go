package people

import (
	"context"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/intake"
	"seglift/storage"
	"seglift/table"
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
	File  *tablefile.Contacts
}

// ReadList reads an uploaded list of people, by one column if that is named, and otherwise by id and by address.
func (s *Service) ReadList(ctx context.Context, upload intake.File, options tablefile.Options, column string) (*tablefile.Contacts, error) {
	var contacts *tablefile.Contacts
	err := upload.Read(ctx, s.store, options, func(ctx context.Context, file *tablefile.File) (err error) {
		contacts, err = file.ReadContacts(ctx, column)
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
		edit := r.newEdit(s.db.Now(), removing)
		typed, filed := edit.take(r.readTyped(named.Typed, !removing)), &Refusals{}
		list := storage.RefusalList{Origin: string(FromUpload)}
		if named.File != nil {
			filed, edit.Report, list.Name = edit.take(named.File), &named.File.Report, named.File.Report.File
		}
		change = &edit.Change
		action := "suppression.add"
		if removing {
			action, list.Origin = "suppression.remove", string(FromRemoval)
		}
		return s.db.Write(ctx, func(ctx context.Context) error {
			if err := s.add(ctx, typed, FromRequest); err != nil {
				return err
			}
			if err := s.add(ctx, edit.erased.hide(r.digestKey), FromRequest); err != nil {
				return err
			}
			if err := s.addList(ctx, filed, list); err != nil || change.Changed == 0 {
				return err
			}
			return s.db.Audit(ctx, action, "", human.Quantity(change.Changed, "customer"))
		})
	})
	if err != nil {
		return nil, err
	}
	change.Count, err = s.Count(ctx)
	return change, err
}

// edit works out what a request changes, and what must be stored of it.
type edit struct {
	Change
	register *register
	removing bool
	at       time.Time
	// erased holds the entries of whom nothing but a digest may be stored.
	erased Refusals
	// These are the people whom it has counted.
	persons   map[int32]bool
	strangers map[string]bool
}

func (r *register) newEdit(now time.Time, removing bool) *edit {
	return &edit{
		Change: Change{NotFound: []string{}}, register: r, removing: removing, at: r.after(now),
		persons: map[int32]bool{}, strangers: map[string]bool{},
	}
}

// after dates a request later than all that came before it, even if the replicas' clocks differ.
func (r *register) after(now time.Time) time.Time {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return time.UnixMicro(max(now.UnixMicro(), r.latest+1))
}

func (e *edit) take(contacts *tablefile.Contacts) *Refusals {
	r, kept := e.register, &Refusals{}
	named := &batch{Refusals: &Refusals{ids: *contacts.IDs, addresses: *contacts.Addresses}}
	named.foreignIDs = r.disagrees(contacts.IDs, contacts.Addresses)
	var nodes []int32
	for row := range contacts.Len() {
		id, address, reason := contacts.IDs.At(row), contacts.Addresses.At(row), Listed
		if e.removing {
			reason = removedByHand
		} else if contacts.Consent != nil {
			reason = reasonFor(contacts.Consent[row])
		}
		nodes = r.appendNodes(nodes[:0], named, row)
		r.mu.RLock()
		stranger := r.standings[max(r.stranger(id, false), r.stranger(address, false))]
		for _, n := range nodes {
			e.countPerson(r.personOf[n])
		}
		r.mu.RUnlock()
		if len(nodes) == 0 {
			e.countStranger(contacts.Key(row), stranger)
		}
		switch {
		case len(nodes) == 0 && stranger.hidden:
			e.erased.Add(id, address, reason, e.at)
		case len(nodes) > 0 || !e.removing || stranger.refuses():
			kept.Add(id, address, reason, e.at)
		}
	}
	return kept
}

func (e *edit) countPerson(person int32) {
	r := e.register
	if r.standings[r.standingOf[person]].refuses() == e.removing && !e.persons[person] {
		e.persons[person] = true
		e.Changed++
	}
}

func (e *edit) countStranger(key string, s standing) {
	if e.strangers[key] {
		return
	}
	e.strangers[key] = true
	if s.refuses() == e.removing {
		e.Changed++
	}
	if s.hidden {
		return
	}
	e.Strangers++
	if len(e.NotFound) < mostShown {
		e.NotFound = append(e.NotFound, key)
	}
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
		if slices.Contains([]Origin{FromUpload, FromRemoval, FromOutcomes, FromDeletedDataset}, Origin(list.Origin)) {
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
