package people

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"time"

	"seglift/internal/people/directory"
	"seglift/table"
)

// Entry is one person on the list, with the first refusal that still holds.
type Entry struct {
	CustomerID string    `json:"customer_id"`
	Address    string    `json:"email"`
	Reason     string    `json:"reason" doc:"listed, unsubscribed, complaint, no_consent, no_consent_yet or erased."`
	Since      time.Time `json:"since"`
	Origin     Origin    `json:"origin"`
	Source     string    `json:"source" doc:"The file that it came in, if any."`
	Matched    bool      `json:"matches_customer"`
}

// Overview is the list as a page shows it.
type Overview struct {
	Count
	// Entries are the newest, or those that a search found.
	Entries []Entry `json:"entries" doc:"The newest 100, or those that bar the customer who was searched for."`
	// Strangers are the newest of the entries that match no customer.
	Strangers []Entry `json:"unmatched_entries" doc:"The newest 100 that match no customer."`
}

// Overview shows the newest entries or, given an id or an address, those that keep that customer from being contacted.
func (s *Service) Overview(ctx context.Context, search string) (*Overview, error) {
	r, err := s.register(ctx)
	if err != nil {
		return nil, err
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	overview := &Overview{Count: r.count}
	overview.Strangers = r.newest(func(s *standing) bool { return s.person == directory.None && !s.hidden })
	if search == "" {
		overview.Entries = r.newest(func(s *standing) bool { return s.person != directory.None })
		return overview, nil
	}
	overview.Entries = []Entry{}
	for _, place := range r.placesBarring(search) {
		if s := &r.standings[place]; s.refuses() && len(overview.Entries) < mostShown {
			overview.Entries = append(overview.Entries, r.entry(s))
		}
	}
	return overview, nil
}

// placesBarring returns the standings of whomever a text names, and of those who share an address with them.
func (r *register) placesBarring(text string) (places []int32) {
	named := r.ReadTyped([]string{text}, true)
	for row := range named.Len() {
		places = append(places, r.stranger(named.Key(row), false))
		for _, n := range r.AppendNamed(nil, named.Key(row)) {
			places = append(places, r.standingOf[r.PersonOf[n]])
			for _, address := range r.SharedBy[r.PersonOf[n]] {
				places = append(places, r.standingOf[r.PersonOf[address]])
				for _, holder := range r.Holders[address] {
					places = append(places, r.standingOf[holder])
				}
			}
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

func (r *register) newest(wanted func(*standing) bool) []Entry {
	var kept []*standing // newest first
	for i := range r.standings {
		s := &r.standings[i]
		if !s.refuses() || !wanted(s) {
			continue
		}
		place, _ := slices.BinarySearchFunc(kept, s, func(a, b *standing) int { return cmp.Or(cmp.Compare(b.cause.at, a.cause.at), -1) })
		if place < mostShown {
			kept = slices.Insert(kept[:min(len(kept), mostShown-1)], place, s)
		}
	}
	entries := make([]Entry, len(kept))
	for i, s := range kept {
		entries[i] = r.entry(s)
	}
	return entries
}

func (r *register) entry(s *standing) Entry {
	e := Entry{Since: time.UnixMicro(s.cause.at).UTC(), Matched: s.person != directory.None}
	if s.cause.inFile {
		f := r.Files[s.cause.source]
		e.Reason, e.Origin, e.Source = reasonFor(f.Consent[s.cause.row]).String(), FromDataset, f.Name
	} else {
		b, row := r.batches[s.cause.source], int(s.cause.row)
		e.Reason, e.Origin, e.Source = b.reasons[row].String(), b.origin, b.name
		if !b.hidden && !e.Matched {
			e.CustomerID, e.Address = b.ids.At(row), b.addresses.At(row)
		}
	}
	if e.Matched {
		e.CustomerID, e.Address = r.Names(s.person)
	}
	return e
}

// WriteDetails writes the list as CSV, with a row for each person but the erased.
func (s *Service) WriteDetails(ctx context.Context, out io.Writer) error {
	r, err := s.register(ctx)
	if err != nil {
		return err
	}
	r.mu.RLock()
	standings := slices.Clone(r.standings)
	r.mu.RUnlock()
	w := table.NewWriter(out, "customer_id", "email", "reason", "since", "origin", "source", "matches_customer")
	for i := range standings {
		if !standings[i].refuses() || standings[i].hidden {
			continue
		}
		r.mu.RLock()
		e := r.entry(&standings[i])
		r.mu.RUnlock()
		for _, cell := range []string{e.CustomerID, e.Address, e.Reason, e.Since.Format(time.RFC3339), string(e.Origin), e.Source} {
			w.Text(cell)
		}
		w.Text(strconv.FormatBool(e.Matched))
		w.EndRow()
	}
	return w.Flush()
}

// WriteKeys writes, as one column of CSV, each id and address under which a refusal that still holds was given.
func (s *Service) WriteKeys(ctx context.Context, out io.Writer) error {
	r, err := s.register(ctx)
	if err != nil {
		return err
	}
	keys := new(table.Strings)
	r.mu.RLock()
	batches := r.batches
	r.mu.RUnlock()
	for _, b := range batches {
		for row := 0; row < b.Len() && !b.hidden; row++ {
			if r.stillHolds(b, row) {
				keys.Append(b.ids.At(row))
				keys.Append(b.addresses.At(row))
			}
		}
	}
	for _, f := range r.Files {
		for row, consent := range f.Consent {
			if n := f.Nodes[row]; consent.Forbids() && n != directory.None && r.refusesSince(r.PersonOf[n], f.AsOf.UnixMicro()) {
				keys.Append(r.Key(n))
			}
		}
	}
	_, distinct := table.Distinct(keys)
	return (&table.Table{IDs: distinct}).WriteCSV(out)
}

func (r *register) stillHolds(b *batch, row int) bool {
	if b.reasons[row] == removedByHand {
		return false
	}
	if nodes := r.appendNodes(nil, b, row); len(nodes) > 0 {
		return slices.ContainsFunc(nodes, func(n int32) bool { return r.refusesSince(r.PersonOf[n], b.times[row]) })
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	s := r.standings[max(r.stranger(b.ids.At(row), false), r.stranger(b.addresses.At(row), false))]
	return s.refuses() && b.times[row] >= s.removedAt
}

func (r *register) refusesSince(person int32, at int64) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	s := r.standings[r.standingOf[person]]
	return s.refuses() && at >= s.removedAt
}
