package people

import (
	"context"
	"maps"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/people/directory"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Named counts the distinct entries of the request.
func (m *Match) Named() int { return len(m.entries) }

// NotFound returns the entries under which nothing has been found. Ask once every eraser has run.
func (m *Match) NotFound() []string {
	missing := []string{}
	for _, e := range m.entries {
		switch {
		case e.found.Load():
		case e.id != "":
			missing = append(missing, e.id)
		default:
			missing = append(missing, e.address)
		}
	}
	return missing
}

// Person is someone who was found, as a preview shows them.
type Person struct{ IDs, Addresses []string }

// People returns who was found. Ask once every eraser has run.
func (m *Match) People() (found []Person) {
	d := m.register
	for _, person := range slices.Sorted(maps.Keys(m.nodes)) {
		var p Person
		for _, n := range m.nodes[person] {
			if d.IsAddress(n) {
				p.Addresses = append(p.Addresses, d.Key(n))
			} else if !slices.Contains(p.IDs, d.Key(n)) {
				p.IDs = append(p.IDs, d.Key(n))
			}
		}
		found = append(found, p)
	}
	for _, e := range m.strangers() {
		found = append(found, Person{nonBlank(e.id), nonBlank(e.address)})
	}
	return found
}

func nonBlank(key string) []string {
	if key == "" {
		return nil
	}
	return []string{key}
}

// strangers returns the entries that were found, but under a key that is no person's: only in events or on the list.
func (m *Match) strangers() (entries []*namedEntry) {
	d := m.register
	for _, e := range m.entries {
		if e.found.Load() && d.Find(e.id) == directory.None && d.Find(e.address) == directory.None {
			entries = append(entries, e)
		}
	}
	return entries
}

// Warnings say what an erasure leaves because it may be somebody else's.
func (m *Match) Warnings() []problem.Warning {
	if m.contested == 0 {
		return []problem.Warning{}
	}
	return []problem.Warning{problem.Warningf("contested_ids",
		"Unrelated datasets use %s of these customers for other people, so events, and files without addresses, are not searched for those. "+
			"To search them, name the id and its dataset.", human.Quantity(m.contested, "id"))}
}

// Erase takes people's links and entries off the list, inside [storage.DB.Erase], and returns how many there were.
// It leaves digests by which the people stay suppressed, so it runs after the other erasers, which may find more of them.
func (s *Service) Erase(ctx context.Context, m *Match) (records int, err error) {
	digests, now := &Refusals{}, m.register.after(s.db.Now())
	rows, links, err := s.db.RefusalsAndLinksOf(ctx, slices.Collect(maps.Keys(m.keys)))
	if err != nil {
		return 0, err
	}
	for _, row := range rows {
		m.hasEither(row.CustomerID, row.Address)
		keepRefusal(digests, row.CustomerID, row.Address, Reason(row.Reason), now)
	}
	if err := s.db.DeleteRefusalsAndLinks(ctx, rows, links); err != nil {
		return 0, err
	}
	records = len(rows) + len(links)
	lists, err := s.db.RefusalLists(ctx)
	if err != nil {
		return 0, err
	}
	for _, list := range lists {
		erased, err := storage.Rehearsed(ctx, string(list.BlobID), func(ctx context.Context) (*Refusals, error) {
			return s.eraseFromList(ctx, list, m)
		})
		if err != nil {
			return 0, err
		}
		records += erased.Len()
		for row, reason := range erased.reasons {
			keepRefusal(digests, erased.ids.At(row), erased.addresses.At(row), reason, now)
		}
	}
	m.addDigests(digests, now)
	return records, s.db.Write(ctx, func(ctx context.Context) error {
		key, err := s.db.EnsureDigestKey(ctx)
		if err != nil {
			return err
		}
		return s.add(ctx, digests.hide(key), FromErasure)
	})
}

func (m *Match) hasEither(id, address string) bool {
	hasID, hasAddress := m.Has(id), m.Has(address)
	return hasID || hasAddress
}

// keepRefusal keeps the digests of an erased entry's id and address. One of the two may be all that keeps somebody from being mailed.
func keepRefusal(digests *Refusals, id, address string, reason Reason, now time.Time) {
	if reason != removedByHand {
		digests.Add(id, address, Erased, now)
	}
}

// eraseFromList returns the entries that it has blanked.
func (s *Service) eraseFromList(ctx context.Context, list storage.RefusalList, m *Match) (*Refusals, error) {
	entries, err := s.readList(ctx, list, false)
	if err != nil {
		return nil, err
	}
	foreignIDs := Origin(list.Origin) == FromUpload && m.register.Disagrees(&entries.ids, &entries.addresses)
	var rows []int
	erased := &Refusals{}
	for row := range entries.Len() {
		id, address := entries.ids.At(row), entries.addresses.At(row)
		if foreignIDs {
			id = ""
		}
		if m.hasEither(id, address) {
			rows = append(rows, row)
			erased.Add(id, address, entries.reasons[row], entries.time(row))
		}
	}
	return erased, listRows.Erase(ctx, s.db, list.BlobID, snapshot.Erasure{Rows: rows})
}

// addDigests adds every key of those who were found, each beside their first, so that they count as one person.
func (m *Match) addDigests(digests *Refusals, at time.Time) {
	r := m.register
	r.mu.RLock()
	defer r.mu.RUnlock()
	for person, nodes := range m.nodes {
		if r.standings[r.standingOf[person]].refuses() { // the others at a shared address stay suppressed
			nodes = slices.Concat(nodes, r.SharedBy[person])
		}
		hasAddress := slices.ContainsFunc(nodes, r.IsAddress)
		first := ""
		for _, n := range nodes {
			if hasAddress && r.IsContested(n) {
				continue
			}
			digests.Add(r.Key(n), first, Erased, at)
			if first == "" {
				first = r.Key(n)
			}
		}
	}
	for _, e := range m.strangers() {
		digests.Add(e.id, e.address, Erased, at)
	}
	for _, id := range slices.Sorted(maps.Keys(m.eventIDs)) {
		digests.Add(id, m.eventIDs[id], Erased, at)
	}
}
