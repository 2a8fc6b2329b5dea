package people

import (
	"context"
	"errors"
	"slices"

	"seglift/internal/people/directory"
	"seglift/storage"
)

// Version names the state of all that the package knows. It is the same on every replica.
type Version struct {
	basis
	// additions counts the refusals and links that have been added since.
	additions int64
}

// basis is the part of a version that cannot be caught up with: it changes with the files, and whenever something is withdrawn.
type basis struct{ erasures, changes int64 }

// OfFiles returns the part of a version that [Service.Keys] depend on. It stays as it is when someone says no or is identified.
func (v Version) OfFiles() Version { return Version{basis: v.basis} }

// Number rises with every version.
func (v Version) Number() int64 { return v.erasures + v.changes + v.additions }

// Version is cheap enough to ask with every lookup.
func (s *Service) Version(ctx context.Context) (Version, error) {
	epochs, err := s.db.Epochs(ctx)
	return Version{basis{epochs[storage.ErasureEpoch], epochs[storage.PeopleEpoch]}, epochs[storage.RefusalEpoch]}, err
}

// loaded says how much of the database a register has taken in.
type loaded struct {
	version           Version
	lastRow, lastLink int64
	lists             map[string]bool
	// Links that came after the directory was made wait here, for as long as nobody whom they touch refuses.
	waitingKeys    map[string]bool
	waitingPersons map[int32]bool
}

// register returns who must not be contacted now. It never runs inside a transaction.
func (s *Service) register(ctx context.Context, needed ...string) (*register, error) {
	version, err := s.Version(ctx)
	if err != nil {
		return nil, err
	}
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	r := s.latest
	holds := r != nil && r.version.erasures >= version.erasures && r.version.changes >= version.changes && r.HasFiles(needed)
	if holds && version.additions > r.version.additions {
		holds, err = s.catchUp(ctx, r, version)
	}
	if holds || err != nil && !errors.Is(err, storage.ErrBlobGone) {
		return r, err
	}
	s.latest = nil
	d, lastLink, err := s.current(ctx, needed...)
	if err != nil {
		return nil, err
	}
	if r, err = s.readRegister(ctx, d); err != nil {
		return nil, err
	}
	r.version, r.lastLink, s.latest = version, lastLink, r
	return r, nil
}

// readRegister makes the register of a directory, with every stored refusal and any more that are given.
func (s *Service) readRegister(ctx context.Context, d *directory.Directory, more ...*batch) (r *register, err error) {
	err = whileDeleting(func() error {
		from := loaded{lists: map[string]bool{}, waitingKeys: map[string]bool{}, waitingPersons: map[int32]bool{}}
		batches, err := s.readBatches(ctx, &from)
		if err != nil {
			return err
		}
		key, err := s.db.DigestKey(ctx)
		if err == nil {
			r = newRegister(d, key, append(batches, more...))
			r.loaded = from
		}
		return err
	})
	return r, err
}

// readBatches reads what has been stored since, and moves on past it unless it fails.
func (s *Service) readBatches(ctx context.Context, since *loaded) ([]*batch, error) {
	lists, rows, err := s.db.Refusals(ctx, since.lastRow)
	if err != nil {
		return nil, err
	}
	lists = slices.DeleteFunc(lists, func(list storage.RefusalList) bool { return list.Dormant || since.lists[list.ID] })
	var batches []*batch
	for _, list := range lists {
		for _, hidden := range []bool{false, true} {
			refusals, err := s.readList(ctx, list, hidden)
			if err != nil {
				return nil, err
			}
			if refusals.Len() > 0 {
				batches = append(batches, &batch{Refusals: refusals, origin: Origin(list.Origin), name: list.Name})
			}
		}
	}
	for _, list := range lists {
		since.lists[list.ID] = true
	}
	if len(rows) > 0 {
		since.lastRow = rows[len(rows)-1].ID
	}
	return append(batches, batchesOf(rows)...), nil
}

// catchUp adds to a register what has been stored since, in a time that does not depend on its size.
// It reports false if a new link bears on a refusal, which takes a new directory.
func (s *Service) catchUp(ctx context.Context, r *register, version Version) (bool, error) {
	links, err := s.db.AddressLinks(ctx, r.lastLink)
	if err != nil {
		return false, err
	}
	batches, err := s.readBatches(ctx, &r.loaded)
	if err != nil {
		return false, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, l := range links {
		if !r.letWait(l) {
			return false, nil
		}
		r.lastLink = l.ID
	}
	if slices.ContainsFunc(batches, r.touchesWaiting) {
		return false, nil
	}
	r.addBatches(batches)
	r.version.additions = version.additions
	return true, nil
}

// letWait reports whether a new link can be left out of the directory for now, because nobody whom it touches refuses.
// It remembers those people, so that a later refusal by one of them has the directory made again.
func (r *register) letWait(l storage.AddressLink) bool {
	if r.HolderAmong(r.Find(l.CustomerID), r.Find(l.Address)) != directory.None {
		return true
	}
	for _, key := range []string{l.CustomerID, l.Address} {
		if r.stranger(key, false) != 0 {
			return false
		}
		r.waitingKeys[key] = true
		for n := range r.Namesakes(r.Find(key)) {
			person := r.PersonOf[n]
			if r.standingOf[person] != 0 || len(r.SharedBy[person]) > 0 {
				return false
			}
			r.waitingPersons[person] = true
		}
	}
	return true
}

func (r *register) touchesWaiting(b *batch) bool {
	var nodes []int32
	for row := 0; row < b.Len() && len(r.waitingKeys) > 0; row++ {
		nodes = r.appendNodes(nodes[:0], b, row)
		isWaiting := func(n int32) bool { return r.waitingPersons[r.PersonOf[n]] }
		if r.waitingKeys[b.ids.At(row)] || r.waitingKeys[b.addresses.At(row)] || slices.ContainsFunc(nodes, isWaiting) {
			return true
		}
	}
	return false
}
