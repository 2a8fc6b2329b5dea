// Package holdout keeps the global holdout: one standing share of people who get nothing from any slot.
//
// Membership is a hash of the person, so no member is stored, and a newcomer needs no draw. Each [Period] has a seed of
// its own, which makes its members independent of all that came before. A test that was registered before a period
// began keeps its arms, members and all: whoever measures the period leaves that test's customers out, on both sides.
package holdout

import (
	"context"
	"strings"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/people"
	"seglift/internal/people/directory"
	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/storage"
)

// The shares that a holdout may have.
const (
	MinShare = 0.01
	MaxShare = 0.5
)

// Service holds the package's use cases.
type Service struct {
	db     *storage.DB
	store  *snapshot.Store
	people *people.Service
}

// New returns the service of a store.
func New(store *snapshot.Store, people *people.Service) *Service {
	return &Service{db: store.DB, store: store, people: people}
}

// Period is a time in which the holdout had one share and one set of members. The zero value has none.
type Period struct {
	Number int        `json:"number"`
	Share  float64    `json:"share"`
	From   time.Time  `json:"from"`
	To     *time.Time `json:"to,omitempty" doc:"Absent while it lasts."`
	By     string     `json:"by"`
	Seed   string     `json:"seed"`
}

func (p Period) draw() randomize.Share { return randomize.Share{Seed: p.Seed, Fraction: p.Share} }

// Periods returns every period, oldest first.
func (s *Service) Periods(ctx context.Context) ([]Period, error) {
	changes, err := s.db.HoldoutChanges(ctx)
	periods := []Period{}
	for i, change := range changes {
		period := Period{Number: len(periods) + 1, Share: change.Share, From: change.At, By: change.Actor, Seed: change.Seed}
		if i+1 < len(changes) {
			period.To = &changes[i+1].At
		}
		if period.Share > 0 {
			periods = append(periods, period)
		}
	}
	return periods, err
}

// Current returns the period that lasts, or the zero value if there is no holdout.
func (s *Service) Current(ctx context.Context) (Period, error) {
	periods, err := s.Periods(ctx)
	if len(periods) == 0 || periods[len(periods)-1].To != nil {
		return Period{}, err
	}
	return periods[len(periods)-1], err
}

// Set begins a new period with other members, or with a share of 0 ends the holdout. Asking for the present share changes nothing.
func (s *Service) Set(ctx context.Context, share float64) error {
	if share != 0 && !(share >= MinShare && share <= MaxShare) {
		return problem.Fieldf("share", "must be from %s to %s, or 0 to end the holdout", human.Percent(MinShare), human.Percent(MaxShare))
	}
	// Under this lock, a test is registered either before the period or without its members.
	return s.db.WriteLocked(ctx, storage.RegistrationLock, func(ctx context.Context) error {
		changes, err := s.db.HoldoutChanges(ctx)
		if err != nil {
			return err
		}
		var last storage.HoldoutChange
		if len(changes) > 0 {
			last = changes[len(changes)-1]
		}
		if last.Share == share {
			return nil
		}
		next := storage.HoldoutChange{Number: last.Number + 1, At: s.db.Now(), Actor: storage.Actor(ctx), Share: share, Seed: randomize.NewSeed()}
		if err := s.db.AddHoldoutChange(ctx, next); err != nil {
			return err
		}
		return s.db.Audit(ctx, "holdout.set", "", "from "+human.Percent(last.Share)+" to "+human.Percent(share))
	})
}

// CheckDeleting refuses to delete datasets whose ids the running holdout goes by, since that would draw its members again.
func (s *Service) CheckDeleting(ctx context.Context, datasetIDs ...string) error {
	const few = 0.01
	period, err := s.Current(ctx)
	if err != nil || period.Share == 0 {
		return err
	}
	rekeyed, err := s.people.Rekeyed(ctx, datasetIDs...)
	if err != nil || rekeyed <= few {
		return err
	}
	return problem.Conflict.Errorf("the global holdout knows %s of your customers by their ids in this file, so deleting it would "+
		"draw them again and send to those who are held out; download the Impact reports and end the holdout first", human.Percent(rekeyed))
}

type membersKey struct{ seed, files string }

var membersMemo = snapshot.NewMemo[membersKey, people.Version](func(members []bool) int { return len(members) })

// Members marks a period's members among the rows of some files of people, such as datasets, one file after another.
// It is nil for the zero period. The marks are shared: copy them before changing any.
func (s *Service) Members(ctx context.Context, period Period, fileIDs ...string) ([]bool, error) {
	if period.Share == 0 {
		return nil, nil
	}
	version, err := s.people.Version(ctx)
	if err != nil {
		return nil, err
	}
	key := membersKey{period.Seed, strings.Join(fileIDs, " ")}
	return membersMemo.Get(ctx, s.store, key, version.OfFiles(), func(ctx context.Context) ([]bool, error) {
		keys, err := s.people.Keys(ctx, fileIDs...)
		if err != nil {
			return nil, err
		}
		return period.draw().Mark(ctx, keys.OfRows(fileIDs...))
	})
}

var keysMemo = snapshot.NewMemo[snapshot.Fixed, people.Version](func(directory.Keys) int { return 0 })

// Membership returns a function that tells a period's members by any id or address, also those who are in no file.
// It asks nothing more of the database, and is safe for concurrent use.
func (s *Service) Membership(ctx context.Context, period Period) (func(id string) bool, error) {
	if period.Share == 0 {
		return func(string) bool { return false }, nil
	}
	version, err := s.people.Version(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := keysMemo.Get(ctx, s.store, snapshot.Fixed{}, version.OfFiles(), func(ctx context.Context) (directory.Keys, error) {
		return s.people.Keys(ctx)
	})
	return func(id string) bool { return period.draw().Has(keys.Of(id)) }, err
}
