package experiments

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/internal/eventlog"
	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table"
)

// EntrantsVersion changes whenever a test's entrants may. It is the same on every replica, and zero for a test that is not triggered.
type EntrantsVersion struct {
	record  [sha256.Size]byte
	serving int64
	people  people.Version
	events  eventlog.Stamp
}

// EntrantsVersion reads no events. Take it before the entrants that it stands for.
func (s *Service) EntrantsVersion(ctx context.Context, r *Record) (v EntrantsVersion, err error) {
	p := r.Protocol
	if !p.IsTriggered() {
		return v, nil
	}
	v.record = sha256.Sum256([]byte(r.Version()))
	if r.rosterIsWhole() {
		return v, nil
	}
	var epochErr, peopleErr error
	v.serving, epochErr = s.db.Epoch(ctx, storage.ServingEpoch)
	v.people, peopleErr = s.people.Version(ctx)
	rules, err := s.entryRules(ctx, r)
	if err = cmp.Or(epochErr, peopleErr, err); err != nil {
		return v, err
	}
	v.events, err = s.events.Log.Stamp(ctx, eventlog.Interest{
		Experiment: r.ID, Horizon: outcome.Horizon(p, s.db.Now()), Span: outcome.EntryReach(p), Concerns: outcome.Triggers(p, rules),
	})
	return v, err
}

func (s *Service) entryRules(ctx context.Context, r *Record) (outcome.Rules, error) {
	mapping, err := s.events.Mapping(ctx)
	return outcome.Rules{Mapping: mapping, Experiment: r.ID}, err
}

var entrantsMemo = snapshot.NewMemo[string, EntrantsVersion](func(entrants []outcome.Entrant) int { return 96 * len(entrants) })

// Entrants returns who has entered a triggered test. They follow the event log until the test is closed,
// or its outcomes are counted elsewhere. They are shared: copy them before changing any.
func (s *Service) Entrants(ctx context.Context, r *Record) ([]outcome.Entrant, error) {
	version, err := s.EntrantsVersion(ctx, r)
	if err != nil {
		return nil, err
	}
	return entrantsMemo.Get(ctx, s.store, r.ID, version, func(ctx context.Context) ([]outcome.Entrant, error) {
		if r.rosterIsWhole() {
			return s.readRoster(ctx, r)
		}
		return s.findEntrants(ctx, r, nil)
	})
}

// triggered returns those with an arm who have a trigger in the event log or in any more events, whether or not they had said no.
func (s *Service) triggered(ctx context.Context, r *Record, more []*event.Batch) ([]outcome.Entrant, error) {
	frozen, frozenErr := s.Enrolment(ctx, r.Run())
	door, doorErr := s.Door(ctx, r)
	rules, rulesErr := s.entryRules(ctx, r)
	if err := cmp.Or(frozenErr, doorErr, rulesErr); err != nil {
		return nil, err
	}
	assigned := frozen.For(r.Protocol)
	assigned.Aliases = door.Aliases
	gate := outcome.NewGate(r.Protocol, assigned, rules)
	if err := s.events.Log.Scan(ctx, r.ID, outcome.Horizon(r.Protocol, s.db.Now()), gate); err != nil {
		return nil, err
	}
	for _, batch := range more {
		gate.Add(batch)
	}
	return gate.Entrants(door.Place), nil
}

// findEntrants reads the event log and any more events. It adds the erased, whose triggers are gone.
func (s *Service) findEntrants(ctx context.Context, r *Record, more []*event.Batch) ([]outcome.Entrant, error) {
	frozen, frozenErr := s.Enrolment(ctx, r.Run())
	group, groupErr := s.Group(ctx, r.Run())
	stored, storedErr := s.readRoster(ctx, r)
	entrants, entrantsErr := s.triggered(ctx, r, more)
	if err := cmp.Or(frozenErr, groupErr, storedErr, entrantsErr); err != nil {
		return nil, err
	}
	if err := s.fillAddresses(ctx, entrants); err != nil {
		return nil, err
	}
	// Whoever had said no before their trigger was sent nothing in any arm. A later refusal may be the campaign's doing, and stays in.
	entrants = slices.DeleteFunc(entrants, func(e outcome.Entrant) bool {
		return group.RefusedBefore(frozen.idOf(e), e.At) || group.RefusedBefore(e.Address, e.At)
	})
	for _, e := range stored {
		if frozen.idOf(e) == "" && r.Protocol.Entries().Contains(time.UnixMicro(e.At)) {
			entrants = append(entrants, e)
		}
	}
	return entrants, nil
}

// idOf returns the id of an entrant of the test whose frozen customers these are. It is blank if they were erased.
func (e Enrolment) idOf(entrant outcome.Entrant) string {
	if entrant.Row == outcome.NoRow {
		return entrant.ID
	}
	return e.IDs.At(int(entrant.Row))
}

// fillAddresses gives the newcomers whose triggers had no address the one that is known from elsewhere.
func (s *Service) fillAddresses(ctx context.Context, entrants []outcome.Entrant) error {
	var ids table.Strings
	for _, e := range entrants {
		ids.Append(e.ID)
	}
	known, err := s.people.Directory(ctx)
	if err != nil {
		return err
	}
	addresses := known.AddressesOf(&ids)
	for i := range entrants {
		entrants[i].Address = cmp.Or(entrants[i].Address, addresses.At(i))
	}
	return nil
}

// EnrolmentAfter is [Service.EnrolmentFor] for a test that is counted in a warehouse, given the events that it returned.
// The triggers among them let customers enter an open, triggered test, as those in the event log do.
func (s *Service) EnrolmentAfter(ctx context.Context, r *Record, events []*event.Batch) (*outcome.Enrolment, error) {
	if !r.Protocol.IsTriggered() || r.State() == Closed {
		return s.EnrolmentFor(ctx, r.Run(), r.Protocol)
	}
	assigned, err := s.assignedFor(ctx, r.Run(), r.Protocol)
	if err != nil {
		return nil, err
	}
	entrants, err := s.findEntrants(ctx, r, events)
	return assigned.Admit(r.Protocol, entrants), err
}

// Entered counts a triggered test's entrants by segment and arm. The tallies of its registration count those who could enter.
func (s *Service) Entered(ctx context.Context, id string) ([]randomize.Tally, error) {
	r, err := s.Registered(ctx, id)
	if err != nil {
		return nil, err
	}
	entered, err := s.EnrolmentFor(ctx, r.Run(), r.Protocol)
	if err != nil {
		return nil, err
	}
	tallies := randomize.Given(r.Protocol, entered.Segments, entered.Placements, nil).Segments
	for i, tally := range tallies { // those whom the plan expected and who never came were not left over
		tallies[i].Eligible, tallies[i].NotSampled = tally.Eligible-tally.NotSampled, 0
	}
	return tallies, nil
}
