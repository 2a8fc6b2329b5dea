package people

import (
	"math"
	"slices"

	"seglift/internal/people/directory"
)

// standing is where one person stands. They refuse while their last refusal is no older than their last removal.
type standing struct {
	refusedAt, removedAt int64
	// person is none for a stranger: someone who is on the list, but in no file.
	person int32
	hidden bool
	cause  cause
	// listing is the last entry that a request or an uploaded list made for them, if its time is not 0.
	listing cause
}

// cause is the first refusal that still holds: a row of a batch, or of one of the directory's files.
type cause struct {
	at          int64
	source, row int32
	inFile      bool
}

const never = math.MinInt64

func (s *standing) refuses() bool { return s.refusedAt != never && s.refusedAt >= s.removedAt }

func (r *register) standingOfPerson(person int32) int32 {
	if r.standingOf[person] == 0 {
		r.standingOf[person] = r.newStanding(person, false)
	}
	return r.standingOf[person]
}

func (r *register) newStanding(person int32, hidden bool) int32 {
	r.standings = append(r.standings, standing{refusedAt: never, removedAt: never, person: person, hidden: hidden})
	return int32(len(r.standings) - 1)
}

func (r *register) apply(place int32, reason Reason, c cause) {
	s := &r.standings[place]
	switch {
	case reason == removedByHand:
		refused := s.refuses()
		s.removedAt, r.latest = max(s.removedAt, c.at), max(r.latest, c.at)
		if refused && !s.refuses() {
			r.tally(s, -1)
		}
	case reason == NoConsentYet && s.person != directory.None && r.saidYesAfter(s.person, c.at):
	default:
		r.refuse(place, c)
		if b := r.batches[c.source]; reason != NoConsentYet && !b.hidden && b.origin.isListing() {
			s.listing = c
		}
	}
}

func (r *register) saidYesAfter(person int32, at int64) bool {
	return r.givenIn[person] != directory.None && r.Files[r.givenIn[person]].AsOf.UnixMicro() > at
}

func (r *register) refuse(place int32, c cause) {
	s := &r.standings[place]
	if c.at < s.removedAt {
		return
	}
	if !s.refuses() || c.at < s.cause.at {
		s.cause = c
	}
	if !s.refuses() {
		r.tally(s, 1)
	}
	s.refusedAt, r.latest = max(s.refusedAt, c.at), max(r.latest, c.at)
}

// tally counts someone onto the list, or with -1 off it.
func (r *register) tally(s *standing, change int) {
	r.count.Customers += change
	switch {
	case s.person != directory.None:
		for _, address := range r.SharedBy[s.person] {
			r.barring[address] += change
		}
	case s.hidden:
		r.count.Erased += change
	default:
		r.count.Unmatched += change
	}
}

// bars reports whether a node's person refuses, or shares an address with someone who does.
func (r *register) bars(n int32) bool {
	person := r.PersonOf[n]
	if place := r.standingOf[person]; place != 0 && r.standings[place].refuses() {
		return true
	}
	return len(r.barring) > 0 && slices.ContainsFunc(r.SharedBy[person], func(address int32) bool { return r.barring[address] > 0 })
}

// barsRow is [register.bars] for a row of a file. One with neither id nor address has only its own answer.
func (r *register) barsRow(f *directory.Filed, row int) bool {
	for n := range r.Meant(f, row) {
		if r.bars(n) {
			return true
		}
	}
	return f.Nodes[row] == directory.None && f.Consent != nil && f.Consent[row].Forbids()
}
