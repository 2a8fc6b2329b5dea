package people

import (
	"cmp"
	"context"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/storage"
	"seglift/table/contactfile"
)

// edit works out what a request changes, and what must be stored of it.
type edit struct {
	Change
	register     *register
	removing     bool
	at           time.Time
	typed, filed Refusals
	// repeats holds the file's entries that are listed already, as most of a nightly export's are.
	// They count only once an earlier file is taken back.
	repeats Refusals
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

func (e *edit) take(contacts *contactfile.List, kept *Refusals) {
	r := e.register
	named := &batch{Refusals: &Refusals{ids: *contacts.IDs, addresses: *contacts.Addresses}}
	named.foreignIDs = r.Disagrees(contacts.IDs, contacts.Addresses)
	var nodes []int32
	for row := range contacts.Len() {
		id, address, reason := contacts.IDs.At(row), contacts.Addresses.At(row), Listed
		if e.removing {
			reason = removedByHand
		} else if contacts.Consent != nil {
			reason = reasonFor(contacts.Consent[row])
		}
		nodes = r.appendNodes(nodes[:0], named, row)
		s, listedBy := e.count(nodes, id, address)
		switch isStranger := len(nodes) == 0; {
		case isStranger && e.removing && !s.refuses():
		case isStranger && s.hidden:
			e.erased.Add(id, address, reason, e.at)
		case e.removing || listedBy == "" || listedBy == FromUpload && kept == &e.typed:
			kept.Add(id, address, reason, e.at)
		case listedBy == FromUpload:
			e.repeats.Add(id, address, reason, e.at)
		}
	}
}

// count counts the people whom an entry names. It returns where the first stands, and how the very same entry
// has been listed before, if that still holds.
func (e *edit) count(nodes []int32, id, address string) (s standing, listedBy Origin) {
	r := e.register
	r.mu.RLock()
	defer r.mu.RUnlock()
	if len(nodes) == 0 {
		s = r.standings[max(r.stranger(id, false), r.stranger(address, false))]
		e.countStranger(cmp.Or(id, address), s)
	}
	for _, n := range slices.Backward(nodes) {
		s = r.standings[r.standingOf[r.PersonOf[n]]]
		if s.refuses() == e.removing && !e.persons[r.PersonOf[n]] {
			e.persons[r.PersonOf[n]] = true
			e.Changed++
		}
	}
	if s.listing.at == 0 || s.listing.at < s.removedAt {
		return s, ""
	}
	b, row := r.batches[s.listing.source], int(s.listing.row)
	if b.ids.At(row) != id || b.addresses.At(row) != address {
		return s, ""
	}
	return s, b.origin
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

func (s *Service) storeEdit(ctx context.Context, e *edit) error {
	action, list := "suppression.add", storage.RefusalList{ID: storage.NewID("list"), Origin: string(FromUpload)}
	if e.removing {
		action, list.Origin = "suppression.remove", string(FromRemoval)
	}
	if e.Report != nil {
		list.Name, list.Entries = e.Report.File, e.Report.Used
	}
	if err := s.add(ctx, &e.typed, FromRequest); err != nil {
		return err
	}
	if err := s.add(ctx, e.erased.hide(e.register.digestKey), FromRequest); err != nil {
		return err
	}
	if err := s.addList(ctx, &e.filed, list); err != nil {
		return err
	}
	repeats := storage.RefusalList{Origin: list.Origin, Subject: list.ID, Name: list.Name, Dormant: true}
	if err := s.addList(ctx, &e.repeats, repeats); err != nil || e.Changed == 0 {
		return err
	}
	return s.db.Audit(ctx, action, "", human.Quantity(e.Changed, "customer"))
}
