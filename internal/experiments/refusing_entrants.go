package experiments

import (
	"cmp"
	"context"
	"errors"
	"time"

	"seglift/analysis/outcome"
	"seglift/internal/jobs"
	"seglift/internal/people"
	"seglift/internal/snapshot"
)

// Jobs returns the package's background work.
func (s *Service) Jobs() []jobs.Kind {
	link := func(ctx context.Context, _ string) error { return s.LinkRefusingEntrants(ctx) }
	return []jobs.Kind{{Name: "link-refusing-entrants", Every: time.Minute, Work: link}}
}

type linkedVersion struct {
	entrants EntrantsVersion
	people   people.Version
}

// linkedMemo marks that a flow's newcomers have been looked through. It is keyed by the test's id.
var linkedMemo = snapshot.NewMemo[string, linkedVersion](func(struct{}) int { return 0 })

// LinkRefusingEntrants makes a refusal by address reach the id under which a newcomer entered a flow.
// Only their trigger says that the two are one person, and a lookup reads no events.
func (s *Service) LinkRefusingEntrants(ctx context.Context) error {
	records, err := s.Records(ctx)
	for _, r := range records {
		if r.State() != Drafted && r.Protocol.IsTriggered() && r.Protocol.TakesNewcomers() {
			err = errors.Join(err, s.linkRefusers(ctx, r))
		}
	}
	return err
}

func (s *Service) linkRefusers(ctx context.Context, r *Record) error {
	ofEntrants, entrantsErr := s.EntrantsVersion(ctx, r)
	ofPeople, peopleErr := s.people.Version(ctx)
	if err := cmp.Or(entrantsErr, peopleErr); err != nil {
		return err
	}
	_, err := linkedMemo.Get(ctx, s.store, r.ID, linkedVersion{ofEntrants, ofPeople}, func(ctx context.Context) (struct{}, error) {
		links, err := s.newcomersLinks(ctx, r)
		if err != nil {
			return struct{}{}, err
		}
		return struct{}{}, s.people.LinkRefusers(ctx, links)
	})
	return err
}

// newcomersLinks returns the id and the address of each newcomer whose trigger had both.
func (s *Service) newcomersLinks(ctx context.Context, r *Record) (links []people.Link, err error) {
	var entrants []outcome.Entrant
	if r.rosterIsWhole() {
		entrants, err = s.Entrants(ctx, r)
	} else {
		entrants, err = s.triggered(ctx, r, nil)
	}
	for _, e := range entrants {
		if e.Row == outcome.NoRow && e.ID != "" && e.Address != "" {
			links = append(links, people.Link{CustomerID: e.ID, Address: e.Address})
		}
	}
	return links, err
}
