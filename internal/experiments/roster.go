package experiments

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"seglift/analysis/outcome"
	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table"
)

// A roster stores entrants. Stored outcomes go by row, so a test that has any keeps all of its entrants there.
// Until then its roster holds only those who were erased, whose triggers are gone from the log.
var (
	rosterRows = &snapshot.Layout{}

	entrantRowsPart       = snapshot.AnonymousNumbers[int32](rosterRows, "rows")
	entrantTimesPart      = snapshot.AnonymousNumbers[int64](rosterRows, "times")
	entrantPlacementsPart = snapshot.AnonymousDocument(rosterRows, "placements", snapshot.Codes[randomize.Placement]())
	entrantIDsPart        = snapshot.Strings(rosterRows, "ids")
	entrantAddressesPart  = snapshot.Strings(rosterRows, "addresses")
)

// rosterIsWhole reports whether a test has stored outcomes, and so has all of its entrants in its roster.
func (r *Record) rosterIsWhole() bool { return r.Supplied != nil || r.State() == Closed }

func (s *Service) readRoster(ctx context.Context, r *Record) ([]outcome.Entrant, error) {
	if r.Roster == nil {
		return nil, nil
	}
	blob := r.Roster.BlobID
	rows, rowsErr := entrantRowsPart.Get(ctx, s.db, blob)
	times, timesErr := entrantTimesPart.Get(ctx, s.db, blob)
	placements, placementsErr := entrantPlacementsPart.Get(ctx, s.db, blob)
	ids, idsErr := entrantIDsPart.Get(ctx, s.db, blob)
	addresses, addressesErr := entrantAddressesPart.Get(ctx, s.db, blob)
	if err := cmp.Or(rowsErr, timesErr, placementsErr, idsErr, addressesErr); err != nil {
		return nil, err
	}
	entrants := make([]outcome.Entrant, len(rows))
	for i, row := range rows {
		entrants[i] = outcome.Entrant{Row: row, ID: ids.At(i), Address: addresses.At(i), Placement: placements[i], At: times[i]}
	}
	return entrants, nil
}

func putRoster(ctx context.Context, w *storage.BlobWriter, entrants []outcome.Entrant) error {
	rows, times, placements := make([]int32, len(entrants)), make([]int64, len(entrants)), make([]randomize.Placement, len(entrants))
	var ids, addresses table.Strings
	for i, e := range entrants {
		rows[i], times[i], placements[i] = e.Row, e.At, e.Placement
		ids.Append(e.ID)
		addresses.Append(e.Address)
	}
	return errors.Join(
		entrantRowsPart.Put(ctx, w, rows), entrantTimesPart.Put(ctx, w, times), entrantPlacementsPart.Put(ctx, w, placements),
		entrantIDsPart.Put(ctx, w, &ids), entrantAddressesPart.Put(ctx, w, &addresses),
	)
}

// CommitWithEntrants is [Service.Commit] for a change that stores outcomes. An open, triggered test stores with them
// the entrants whose rows they follow.
func (s *Service) CommitWithEntrants(
	ctx context.Context, r *Record, entrants []outcome.Entrant, action, detail string, change func(ctx context.Context) error,
) error {
	if !r.Protocol.IsTriggered() || r.State() == Closed {
		return s.Commit(ctx, r, action, detail, change)
	}
	blob, err := s.db.PutBlob(ctx, func(w *storage.BlobWriter) error { return putRoster(ctx, w, entrants) })
	if err != nil {
		return err
	}
	defer s.db.Discard(ctx, blob)
	return s.Commit(ctx, r, action, detail, func(ctx context.Context) error {
		if err := s.db.ReplaceRoster(ctx, storage.Roster{ExperimentID: r.ID, BlobID: blob}); err != nil {
			return err
		}
		return change(ctx)
	})
}

// KeepPlaces stores the entries of people who are about to be erased, so that the arms of open, triggered tests keep their sizes.
// Call it before the erasure, which then blanks their ids.
func (s *Service) KeepPlaces(ctx context.Context, who *people.Match) error {
	follows := func(r *Record) bool { return r.State() == Registered && r.Protocol.IsTriggered() && !r.rosterIsWhole() }
	records, err := s.Records(ctx)
	for _, r := range records {
		if err == nil && follows(r) {
			err = s.Change(ctx, r.ID, func(ctx context.Context, r *Record) error {
				if !follows(r) {
					return nil
				}
				return s.keepPlaces(ctx, r, who)
			})
		}
	}
	return err
}

func (s *Service) keepPlaces(ctx context.Context, r *Record, who *people.Match) error {
	frozen, frozenErr := s.Enrolment(ctx, r.Run())
	datasetID, datasetErr := s.datasetOf(ctx, r.origin())
	entrants, entrantsErr := s.Entrants(ctx, r)
	if err := cmp.Or(frozenErr, datasetErr, entrantsErr); err != nil {
		return err
	}
	theirRows, err := who.Rows(datasetID)
	if err != nil {
		return err
	}
	leaves := func(e outcome.Entrant) bool {
		_, isFrozen := slices.BinarySearch(theirRows, int(e.Row))
		return isFrozen || who.HasEvent(e.ID, e.Address)
	}
	if !slices.ContainsFunc(entrants, leaves) {
		return nil
	}
	kept := slices.DeleteFunc(slices.Clone(entrants), func(e outcome.Entrant) bool { return frozen.idOf(e) != "" && !leaves(e) })
	return s.CommitWithEntrants(ctx, r, kept, "experiment.keep_places", r.Plan.Name, func(context.Context) error { return nil })
}

// eraseEntrants blanks the newcomers among some people in every roster, and returns how many a whole one had.
func (s *Service) eraseEntrants(ctx context.Context, records []*Record, who *people.Match) (erased int, _ error) {
	for _, r := range records {
		entrants, err := s.readRoster(ctx, r)
		if err != nil {
			return 0, err
		}
		var rows []int
		for row, e := range entrants {
			if who.HasEvent(e.ID, e.Address) {
				rows = append(rows, row)
			}
		}
		if rows == nil {
			continue
		}
		if err := rosterRows.Erase(ctx, s.db, r.Roster.BlobID, snapshot.Erasure{Rows: rows}); err != nil {
			return 0, err
		}
		if r.rosterIsWhole() {
			erased += len(rows)
		}
	}
	return erased, nil
}
