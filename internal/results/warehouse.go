package results

import (
	"context"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/internal/experiments"
	"seglift/internal/intake"
	"seglift/internal/jobs"
	"seglift/internal/segments"
	"seglift/internal/snapshot"
	"seglift/internal/warehouse"
	"seglift/storage"
	"seglift/table/tablefile"
)

// Count says where a test's outcomes come from, and how the latest request to count them in a warehouse stands.
type Count struct {
	Status  segments.Status `json:"status" enum:"none,running,ready,failed"`
	Failure string          `json:"failure,omitempty"`
	Counted *Counted        `json:"counted" doc:"What the test is read from now; null for the event log."`
	// TooSoon is the refusal that closing would meet, if these outcomes are from before the window's end.
	TooSoon string `json:"-"`
}

// StatusNone is that of a [Count] for a test that is read from the event log.
const StatusNone segments.Status = "none"

// Counted tells of outcomes that were counted elsewhere, and are read in place of the event log.
type Counted struct {
	Source    string    `json:"source"`
	At        time.Time `json:"at"`
	MatchRate *float64  `json:"match_rate,omitempty" doc:"Absent for the outcomes that an imported test brought."`
	Revision  int       `json:"revision,omitempty" doc:"In the reply to an upload, the revision that it made of a closed test's readout."`
}

// Count returns how a registered test's counting stands.
func (s *Service) Count(ctx context.Context, id string) (*Count, error) {
	r, err := s.experiments.Registered(ctx, id)
	if err != nil {
		return nil, err
	}
	count := &Count{Status: StatusNone, TooSoon: countedTooSoon(r, s.db.Now())}
	if r.Supplied != nil {
		count.Status, count.Counted = segments.StatusReady, countedView(*r.Supplied)
	}
	if r.IsCounting() {
		count.Status = segments.StatusRunning
	} else if r.Count != nil {
		count.Status, count.Failure = segments.StatusFailed, r.Count.Failure
	}
	return count, nil
}

func countedView(supplied storage.SuppliedOutcome) *Counted {
	return &Counted{Source: supplied.Source, At: supplied.At, MatchRate: supplied.MatchRate}
}

func (s *Service) warehouseTest(ctx context.Context, r *experiments.Record) (warehouse.Test, error) {
	if err := r.Require(experiments.Registered, experiments.Closed); err != nil {
		return warehouse.Test{}, err
	}
	rules, err := s.rules(ctx, r.ID)
	return warehouse.Test{Protocol: r.Protocol, Rules: rules, Now: s.db.Now()}, err
}

var timeKinds = map[string]event.TimeKind{"": event.Instant, "zoned": event.Instant, "local": event.Local, "date": event.Date}

// WarehouseSQL returns the SQL that counts a test's outcomes, for a person to run in any warehouse.
// times is the type of their events' times: zoned (the default), local or date.
func (s *Service) WarehouseSQL(ctx context.Context, id, times, dialect string) (string, error) {
	kind, known := timeKinds[times]
	if !known {
		return "", problem.Fieldf("times", "%.20q is not a type of time; choose zoned, local or date", times)
	}
	r, err := s.experiments.Record(ctx, id)
	if err != nil {
		return "", err
	}
	test, err := s.warehouseTest(ctx, r)
	if err != nil {
		return "", err
	}
	written, err := warehouse.ParseDialect(dialect)
	if err != nil {
		return "", err
	}
	return test.SQL(warehouse.ExampleEvents(kind, written))
}

const countJob = "count-in-warehouse"

func (s *Service) countingJob() jobs.Kind {
	return jobs.Kind{
		Name: countJob,
		Work: func(ctx context.Context, id string) error {
			err := s.runCount(ctx, id)
			// A conflict is not retried: the user hears of a failing warehouse at once, and decides when to ask it again.
			if problem.KindOf(err) == problem.Unavailable {
				return problem.Conflict.Errorf("%v", err)
			}
			return err
		},
		Failed: func(ctx context.Context, id string, cause error) error {
			return s.db.FailWarehouseCount(ctx, id, snapshot.FailureText(cause))
		},
	}
}

// StartCount has a source count a test's outcomes in the background, in place of any count that is
// running. Once it is ready, the test is read from those.
func (s *Service) StartCount(ctx context.Context, id, sourceID string) (*Count, error) {
	source, err := s.events.Source(ctx, sourceID)
	if err != nil {
		return nil, err
	}
	if err := source.RequireEvents(); err != nil {
		return nil, err
	}
	err = s.experiments.Change(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if err := r.Require(experiments.Registered, experiments.Closed); err != nil {
			return err
		}
		return s.experiments.Commit(ctx, r, "experiment.count", r.Plan.Name+", in "+source.Label(), func(ctx context.Context) error {
			if err := s.cancelCount(ctx, r); err != nil {
				return err
			}
			count := storage.WarehouseCount{ID: storage.NewID("count"), ExperimentID: r.ID, SourceID: source.ID, Actor: storage.Actor(ctx)}
			if err := s.db.AddWarehouseCount(ctx, count); err != nil {
				return err
			}
			return s.store.Jobs.Enqueue(ctx, countJob, count.ID)
		})
	})
	if err != nil {
		return nil, err
	}
	return s.Count(ctx, id)
}

// cancelCount ends a count that is running, and forgets one that failed.
func (s *Service) cancelCount(ctx context.Context, r *experiments.Record) error {
	if r.Count == nil {
		return nil
	}
	if err := s.store.Jobs.Cancel(ctx, countJob, r.Count.ID); err != nil {
		return err
	}
	return s.db.DeleteWarehouseCount(ctx, r.Count.ID)
}

func (s *Service) runCount(ctx context.Context, id string) error {
	count, err := s.db.WarehouseCount(ctx, id)
	if count == nil {
		return err
	}
	source, err := s.events.Source(ctx, count.SourceID)
	if err != nil {
		return err
	}
	r, err := s.experiments.Record(ctx, count.ExperimentID)
	if err != nil {
		return err
	}
	test, err := s.warehouseTest(ctx, r)
	if err != nil {
		return err
	}
	ctx = storage.WithActor(ctx, count.Actor)
	err = source.Count(ctx, test, func(result *tablefile.File) error {
		return s.experiments.Change(ctx, r.ID, func(ctx context.Context, r *experiments.Record) error {
			if r.Count == nil || r.Count.ID != id { // replaced or withdrawn meanwhile
				return nil
			}
			_, err := s.supplyResult(ctx, r, result, storage.SuppliedOutcome{At: test.Now, Source: source.Label(), SourceID: source.ID})
			return err
		})
	})
	if err != nil {
		return err
	}
	// The count is ready only once the readout has followed it.
	if _, err := s.FollowEvents(ctx, r.ID); err != nil {
		return err
	}
	return s.db.DeleteWarehouseCount(ctx, id)
}

// ImportWarehouseResult has a test read from the result of [Service.WarehouseSQL], as a file.
func (s *Service) ImportWarehouseResult(
	ctx context.Context, id string, upload intake.File, options tablefile.Options,
) (counted *Counted, err error) {
	err = upload.Read(ctx, s.store, options, func(ctx context.Context, result *tablefile.File) error {
		return s.experiments.Change(ctx, id, func(ctx context.Context, r *experiments.Record) (err error) {
			counted, err = s.supplyResult(ctx, r, result, storage.SuppliedOutcome{At: s.db.Now(), Source: result.Name})
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	counted.Revision, err = s.FollowEvents(ctx, id)
	return counted, err
}

// supplyResult has a test read from a warehouse's result, in place of the event log or of any supplied before.
func (s *Service) supplyResult(
	ctx context.Context, r *experiments.Record, result *tablefile.File, supplied storage.SuppliedOutcome,
) (*Counted, error) {
	test, err := s.warehouseTest(ctx, r)
	if err != nil {
		return nil, err
	}
	test.Now, supplied.ExperimentID = supplied.At, r.ID
	var enrolment *outcome.Enrolment
	outcomes, err := test.OutcomesAfter(ctx, result, func(events []*event.Batch) (_ *outcome.Enrolment, err error) {
		if enrolment, err = s.experiments.EnrolmentAfter(ctx, r, events); err != nil {
			return nil, err
		}
		enrolment.Past = nil // the warehouse counts the whole pre-period
		return enrolment, nil
	})
	if err != nil {
		return nil, err
	}
	storeRefusals, err := s.experiments.CountedRefusals(ctx, r, enrolment.IDs, outcomes, supplied.Source)
	if err != nil {
		return nil, err
	}
	supplied.MatchRate = new(outcomes.Log.MatchRate())
	if supplied.BlobID, err = s.experiments.PutOutcomes(ctx, r.Protocol, outcomes, nil); err != nil {
		return nil, err
	}
	defer s.db.Discard(ctx, supplied.BlobID)
	detail := r.Plan.Name + ", from " + supplied.Source
	err = s.experiments.CommitWithEntrants(ctx, r, enrolment.Entrants, "experiment.outcomes", detail, func(ctx context.Context) error {
		if supplied.SourceID == "" {
			if err := s.cancelCount(ctx, r); err != nil {
				return err
			}
		}
		if err := storeRefusals(ctx); err != nil {
			return err
		}
		return s.db.SupplyOutcomes(ctx, supplied)
	})
	return countedView(supplied), err
}

// UseEventLog has an open test read from the event log again, and ends any count that is running.
func (s *Service) UseEventLog(ctx context.Context, id string) error {
	return s.experiments.Change(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if err := r.Require(experiments.Registered); err != nil || r.Supplied == nil && r.Count == nil {
			return err
		}
		if r.Imported && r.Supplied != nil && r.Supplied.At.Equal(*r.RegisteredAt) {
			return problem.Conflict.Errorf("%q was imported with its outcomes; import it again to change them", r.Plan.Name)
		}
		return s.experiments.Commit(ctx, r, "experiment.outcomes", r.Plan.Name+", from the event log", func(ctx context.Context) error {
			if err := s.cancelCount(ctx, r); err != nil {
				return err
			}
			return s.db.WithdrawOutcomes(ctx, r.ID)
		})
	})
}
