package people

import (
	"context"
	"math"
	"slices"
	"time"

	"seglift/internal/people/directory"
	"seglift/storage"
	"seglift/table"
)

// Link says that an id and an address are one person's, as an identify call does.
type Link = storage.AddressLink

// Identify stores what identify calls say: links, and who has unsubscribed.
func (s *Service) Identify(ctx context.Context, links []Link, unsubscribed *Refusals) error {
	if len(links)+unsubscribed.Len() == 0 {
		return nil
	}
	return s.db.Write(ctx, func(ctx context.Context) error {
		if err := s.db.AddAddressLinks(ctx, links); err != nil {
			return err
		}
		return s.add(ctx, unsubscribed, FromIdentify)
	})
}

// LinkRefusers stores those links by which a refusal would reach an id that has no address yet. The rest are not kept.
func (s *Service) LinkRefusers(ctx context.Context, links []Link) error {
	r, err := s.register(ctx)
	if err != nil {
		return err
	}
	var needed []Link
	var ids table.Strings
	r.mu.RLock()
	for _, l := range links {
		if r.barsKey(l.Address) && !r.barsKey(l.CustomerID) {
			needed = append(needed, l)
			ids.Append(l.CustomerID)
		}
	}
	r.mu.RUnlock()
	if needed == nil {
		return nil
	}
	known, unaddressed := r.AddressesOf(&ids), needed[:0]
	for i, l := range needed {
		if known.At(i) == "" {
			unaddressed = append(unaddressed, l)
		}
	}
	return s.db.AddAddressLinks(ctx, unaddressed)
}

// AddEvents stores the refusals among events that came through the API.
func (s *Service) AddEvents(ctx context.Context, refusals *Refusals) error {
	return s.add(ctx, refusals, FromEvents)
}

// AddEventFile stores the refusals among a file's events. Call it in the transaction that stores those.
func (s *Service) AddEventFile(ctx context.Context, loadID, name string, refusals *Refusals) error {
	return s.addList(ctx, refusals, storage.RefusalList{Origin: string(FromEvents), Subject: loadID, Name: name})
}

// DropEventFile withdraws the refusals of a file that is taken back.
func (s *Service) DropEventFile(ctx context.Context, loadID string) error {
	return s.db.DeleteRefusalListsOf(ctx, string(FromEvents), loadID)
}

// EventsSoFar returns a mark for [Service.DropEvents]. Take it before reading the log again.
func (s *Service) EventsSoFar(ctx context.Context) (storage.RefusalMark, error) {
	return s.db.MarkRefusals(ctx, string(FromEvents))
}

// DropEvents withdraws the events' refusals up to a mark. Call it in the transaction that stores them again.
func (s *Service) DropEvents(ctx context.Context, mark storage.RefusalMark) error {
	return s.db.DeleteRefusalsTo(ctx, mark)
}

// ReplaceOutcomes stores the refusals among a test's outcomes that were counted elsewhere, in place of the last count's.
func (s *Service) ReplaceOutcomes(ctx context.Context, experimentID, name string, refusals *Refusals) error {
	return s.db.Write(ctx, func(ctx context.Context) error {
		if err := s.db.DeleteRefusalListsOf(ctx, string(FromOutcomes), experimentID); err != nil {
			return err
		}
		return s.addList(ctx, refusals, storage.RefusalList{Origin: string(FromOutcomes), Subject: experimentID, Name: name})
	})
}

// TestsWithRefusals returns the ids of the tests for which [Service.ReplaceOutcomes] has stored any.
func (s *Service) TestsWithRefusals(ctx context.Context) (map[string]bool, error) {
	const afterEveryRow = math.MaxInt32
	lists, _, err := s.db.Refusals(ctx, afterEveryRow)
	tests := map[string]bool{}
	for _, list := range lists {
		if Origin(list.Origin) == FromOutcomes {
			tests[list.Subject] = true
		}
	}
	return tests, err
}

// Bequest is what must outlive a dataset, so that deleting it lets nobody be contacted.
type Bequest struct {
	name     string
	refusals *Refusals
}

// Bequeath works out the bequest of a list's datasets: their own refusals, and those that reach a customer only through their links.
func (s *Service) Bequeath(ctx context.Context, datasetIDs ...string) (*Bequest, error) {
	before, err := s.register(ctx, datasetIDs...)
	if err != nil {
		return nil, err
	}
	bequest := &Bequest{name: before.File(datasetIDs[0]).Name, refusals: &Refusals{}}
	for _, f := range before.Files {
		if slices.Contains(datasetIDs, f.DatasetID) {
			before.addOwnRefusals(f, bequest.refusals)
		}
	}
	if count, err := s.Count(ctx); err != nil || count.Customers == 0 {
		return bequest, err
	}
	remaining, err := without(ctx, before.Directory, datasetIDs)
	if err != nil {
		return nil, err
	}
	links, err := s.db.AddressLinks(ctx, 0)
	if err != nil {
		return nil, err
	}
	after, err := s.readRegister(ctx, remaining.WithLinks(linkColumns(links)), &batch{Refusals: bequest.refusals})
	if err != nil {
		return nil, err
	}
	before.addLost(after, s.db.Now(), bequest.refusals)
	return bequest, nil
}

// without returns the directory that another's files would give, if some datasets were deleted.
func without(ctx context.Context, d *directory.Directory, datasetIDs []string) (*directory.Directory, error) {
	var others []directory.File
	for _, f := range d.Files {
		if f.Read != nil && !slices.Contains(datasetIDs, f.DatasetID) {
			others = append(others, f.File)
		}
	}
	return directory.New().With(ctx, others)
}

// Rekeyed returns the share of the other files' rows whose [Service.Keys] would change, if some datasets were deleted.
func (s *Service) Rekeyed(ctx context.Context, datasetIDs ...string) (share float64, _ error) {
	present, err := s.Directory(ctx, datasetIDs...)
	if err != nil {
		return 0, err
	}
	remaining, err := without(ctx, present, datasetIDs)
	if err != nil {
		return 0, err
	}
	changed, rows := 0, 0
	for _, f := range remaining.Files {
		before, after := present.Keys().OfRows(f.ID), remaining.Keys().OfRows(f.ID)
		for row := range after.Len() {
			if before.At(row) != after.At(row) {
				changed++
			}
		}
		rows += after.Len()
	}
	return float64(changed) / float64(max(rows, 1)), nil
}

func (r *register) addOwnRefusals(f *directory.Filed, to *Refusals) {
	for row, consent := range f.Consent {
		if n := f.Nodes[row]; consent.Forbids() && n != directory.None {
			id, address := r.LastingKeys(n)
			to.Add(id, address, reasonFor(consent), f.AsOf)
		}
	}
}

// addLost adds those whom this register bars, and another of fewer files does not.
func (r *register) addLost(after *register, now time.Time, to *Refusals) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	added := make([]bool, after.Len())
	for _, f := range after.Files {
		i := slices.IndexFunc(r.Files, func(known *directory.Filed) bool { return f.Read != nil && known.ID == f.ID })
		for row, n := range f.Nodes {
			if i >= 0 && n != directory.None && !added[n] && r.barsRow(r.Files[i], row) && !after.barsRow(f, row) {
				id, address := after.LastingKeys(n)
				to.Add(id, address, Listed, now)
				added[n] = true
			}
		}
	}
}

// Keep stores a bequest as digests. Call it in the transaction that deletes the dataset.
func (s *Service) Keep(ctx context.Context, bequest *Bequest) error {
	if bequest.refusals.Len() > 0 {
		key, err := s.db.EnsureDigestKey(ctx)
		if err != nil {
			return err
		}
		list := storage.RefusalList{Origin: string(FromDeletedDataset), Name: bequest.name}
		if err := s.addList(ctx, bequest.refusals.hide(key), list); err != nil {
			return err
		}
	}
	return s.db.Raise(ctx, storage.PeopleEpoch)
}
