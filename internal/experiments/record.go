package experiments

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/storage"
)

// Record is an experiment as it was stored at one instant.
type Record struct {
	*storage.Experiment
	// Protocol is the plan compiled, under the test's method. It has the latest send time, where Plan has the registered one.
	Protocol *design.Protocol
	// Moves are the changes of the send time, oldest first.
	Moves []design.Amendment
}

func newRecord(e *storage.Experiment) *Record {
	r := &Record{Experiment: e, Moves: []design.Amendment{}}
	for _, stored := range e.Amendments {
		r.Moves = append(r.Moves, stored.Amendment)
	}
	r.Protocol = r.SentAt(r.Moves)
	return r
}

// SentAt returns the test's protocol as it is after some changes of the send time.
func (r *Record) SentAt(moves []design.Amendment) *design.Protocol {
	protocol := r.Plan.Amended(moves).Protocol().WithMethod(r.Method())
	if r.Imported {
		protocol.Assigner = design.Given
	}
	return protocol
}

// Record returns one experiment as it is stored now.
func (s *Service) Record(ctx context.Context, id string) (*Record, error) {
	e, err := s.db.Experiment(ctx, id)
	if err != nil {
		return nil, err
	}
	return newRecord(e), nil
}

// Records returns every experiment, newest first.
func (s *Service) Records(ctx context.Context) ([]*Record, error) {
	stored, err := s.db.Experiments(ctx)
	records := make([]*Record, len(stored))
	for i, e := range stored {
		records[i] = newRecord(e)
	}
	return records, err
}

// Registered returns an experiment that has assignments.
func (s *Service) Registered(ctx context.Context, id string) (*Record, error) {
	r, err := s.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	return r, r.Require(Registered, Closed, Cancelled)
}

// State says what has been done to the experiment.
func (r *Record) State() State {
	switch {
	case r.RegisteredAt == nil:
		return Drafted
	case r.Cancellation != nil:
		return Cancelled
	case len(r.Readouts) > 0:
		return Closed
	default:
		return Registered
	}
}

var stateRefusals = map[State]string{
	Drafted:    "%q is still a draft; register it first",
	Registered: "%q is registered and still open: its plan is locked, and it has no stored readout until you close it",
	Closed:     "%q is closed, and its plan and readout stand for good; register a new test",
	Cancelled:  "%q was cancelled; register a new test",
}

// Require refuses an experiment that is in none of the given states.
func (r *Record) Require(states ...State) error {
	if slices.Contains(states, r.State()) {
		return nil
	}
	return problem.Conflict.Errorf(stateRefusals[r.State()], r.Plan.Name)
}

// RequireUnarchived refuses to act on a test that was put away.
func (r *Record) RequireUnarchived() error {
	if r.Archival == nil {
		return nil
	}
	return problem.Conflict.Errorf("%q was archived as a mistaken import; use the test that corrects it, or restore it first", r.Plan.Name)
}

// LatestReadout returns a closed test's latest revision.
func (r *Record) LatestReadout() storage.Readout { return r.Readouts[len(r.Readouts)-1] }

// Method is the one by which the test was closed, or else the latest.
func (r *Record) Method() design.Method {
	if len(r.Readouts) == 0 {
		return design.LatestMethod
	}
	return r.Readouts[0].Method
}

// Stopped returns, for each segment that a look settled early, how many waves it gets.
func (r *Record) Stopped() map[string]int {
	stopped := map[string]int{}
	for _, stop := range r.Stops {
		stopped[stop.Segment] = stop.Waves
	}
	return stopped
}

// WavesOf returns how many of the waves that are due a segment gets, and whether a look has made that its last.
func (r *Record) WavesOf(segment string, due int) (waves int, isStopped bool) {
	if last, isSettled := r.Stopped()[segment]; isSettled && last <= due {
		return last, true
	}
	return due, false
}

func (r *Record) retrospective() string {
	return r.Plan.Retrospective(*r.RegisteredAt, r.Imported, r.Moves)
}

// Conditions returns what a readout must know of the experiment's history.
func (s *Service) Conditions(r *Record) analysis.Conditions {
	return analysis.Conditions{
		Now: s.db.Now(), Stopped: r.Stopped(), Fingerprint: r.Fingerprint, BuildsOn: r.BuildsOn,
		Retrospective: r.retrospective(), Amendments: r.Moves, Predecessors: r.Predecessors,
	}
}

// Version differs between two records of an experiment if anything happened in between.
func (r *Record) Version() string {
	version, err := json.Marshal(r.Experiment)
	if err != nil {
		panic(fmt.Sprint("a stored experiment is not JSON: ", err))
	}
	return string(version)
}

// ErrStale makes [Service.Change] start over.
var ErrStale = problem.Unavailable.Errorf("the test kept changing while this was being prepared; try again")

// Change runs work on an experiment's record. work prepares whatever takes time, and
// then calls [Service.Commit]; if someone else has changed the experiment meanwhile, it starts over.
func (s *Service) Change(ctx context.Context, id string, work func(ctx context.Context, r *Record) error) error {
	const attempts = 20
	return s.store.Bulk(ctx, func(ctx context.Context) error {
		for attempt := 1; ; attempt++ {
			r, err := s.Record(ctx, id)
			if err == nil {
				err = work(ctx, r)
			}
			if !errors.Is(err, ErrStale) || attempt == attempts {
				return err
			}
		}
	})
}

// Commit stores a change to an experiment that is still as r has it, under the one lock that
// covers all such changes. It audits the change, and has every replica's lookups notice it.
func (s *Service) Commit(ctx context.Context, r *Record, action, detail string, change func(ctx context.Context) error) error {
	return s.db.WriteLocked(ctx, storage.RegistrationLock, func(ctx context.Context) error {
		present, err := s.Record(ctx, r.ID)
		if err != nil {
			return err
		}
		if present.Version() != r.Version() {
			return ErrStale
		}
		if err := change(ctx); err != nil {
			return err
		}
		if err := s.db.Raise(ctx, storage.ServingEpoch); err != nil {
			return err
		}
		return s.db.Audit(ctx, action, r.ID, detail)
	})
}

// IsCounting reports whether a warehouse is counting the test's outcomes.
func (r *Record) IsCounting() bool { return r.Count != nil && r.Count.Failure == "" }

// Revision returns a stored readout by its number, or with 0 the latest.
func (r *Record) Revision(number int) (storage.Readout, error) {
	switch err := r.Require(Closed); {
	case err != nil:
		return storage.Readout{}, err
	case number == 0:
		return r.LatestReadout(), nil
	case number < 0 || number > len(r.Readouts):
		return storage.Readout{}, problem.NotFound.Errorf("%q has no revision %d; its latest is %d", r.Plan.Name, number, len(r.Readouts))
	default:
		return r.Readouts[number-1], nil
	}
}

// AwaitsLook reports whether a look could still keep some wave from going out, or from counting.
func (r *Record) AwaitsLook(now time.Time) bool {
	if r.State() != Registered || len(r.Stops) == len(r.Protocol.Segments) {
		return false
	}
	looks := r.Protocol.LooksDone(now)
	return 0 < looks && looks < r.Protocol.Waves.Count
}

// CheckReason refuses a missing or overlong reason for a decision. The refusal says what to explain, and where that will be shown.
func CheckReason(reason, decision, whereShown string) error {
	const mostCharacters = 2000
	if reason == "" || utf8.RuneCountInString(reason) > mostCharacters {
		return problem.Fieldf("reason", "say why %s, in up to %s characters; %s", decision, human.Count(mostCharacters), whereShown)
	}
	return nil
}
