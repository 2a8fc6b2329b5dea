package app

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/events"
	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/storage"
)

// TestCount is what one file, taken alone, counts for in a test or its roll-out.
type TestCount struct {
	ExperimentID string `json:"experiment_id" doc:"Followed by /rollout for a roll-out."`
	Name         string `json:"name"`
	Event        string `json:"event" doc:"The event that the test counts as a conversion."`
	Events       int    `json:"events" doc:"How many it uses, those of the window before the send included."`
	Converted    int    `json:"converted" doc:"The customers who convert by these events."`
}

// ErrNoMatch matches the refusal of a file whose ids match nobody, which quotes some of the test's.
const ErrNoMatch problem.Code = "no_match"

// fileCounter counts a file, on its way into the log, for the tests that will read it.
type fileCounter []*runCounter

// runCounter does so for one test or roll-out. Its customers are read only once the file reaches its time.
type runCounter struct {
	TestCount
	// chosen marks the run that the file was uploaded for, which is told of every row.
	chosen   bool
	readFrom *storage.SuppliedOutcome
	reach    event.Span
	reached  atomic.Bool
	open     func() (collecting, error)
}

type collecting struct {
	*outcome.Collector
	enrolment *outcome.Enrolment
}

// newFileCounter counts for the chosen run, if there is one, and if asked also for every other that follows new events.
func (a *App) newFileCounter(ctx context.Context, chosen string, others bool) (counter fileCounter, err error) {
	if chosen != "" {
		run, err := a.Experiments.Run(ctx, chosen)
		if err != nil {
			return nil, err
		}
		counter = append(counter, a.newRunCounter(ctx, run, true))
	}
	if !others {
		return counter, nil
	}
	records, err := a.Experiments.Records(ctx)
	if err != nil {
		return nil, err
	}
	for _, r := range records {
		for _, id := range currentRuns(r, a.Now()) {
			if id == chosen || r.Archival != nil {
				continue
			}
			run, err := a.Experiments.Run(ctx, id)
			if err != nil {
				return nil, err
			}
			if other := a.newRunCounter(ctx, run, false); other.readFrom == nil {
				counter = append(counter, other)
			}
		}
	}
	return counter, nil
}

// currentRuns returns the ids of a record's runs whose results follow new events.
func currentRuns(r *experiments.Record, now time.Time) (ids []string) {
	if r.State() == experiments.Registered || r.State() == experiments.Closed && now.Sub(r.Readouts[0].At) < results.FollowClosedFor {
		ids = append(ids, r.ID)
	}
	if r.State() == experiments.Closed && r.Rollout != nil {
		ids = append(ids, experiments.RolloutID(r.ID))
	}
	return ids
}

func (a *App) newRunCounter(ctx context.Context, run *experiments.Run, chosen bool) *runCounter {
	r := run.Test
	plan, name, readFrom := r.Protocol, r.Plan.Name, r.Supplied
	if run.IsRollout() {
		plan, name = run.Protocol.Over(design.Period{Start: r.Rollout.At, End: a.Now().AddDate(0, 0, 1)}, 1), name+", rolled out"
		if readFrom != nil && readFrom.SourceID == "" { // a file of outcomes stands in for the test's events alone
			readFrom = nil
		}
	}
	open := func() (collecting, error) {
		enrolment, err := a.Experiments.EnrolmentFor(ctx, run, plan)
		if err != nil {
			return collecting{}, err
		}
		collector, err := a.Results.NewCollector(ctx, plan, enrolment, run.ID)
		return collecting{collector, enrolment}, err
	}
	return &runCounter{
		TestCount: TestCount{ExperimentID: run.ID, Name: name, Event: plan.Event},
		chosen:    chosen, readFrom: readFrom, reach: outcome.Reach(plan), open: sync.OnceValues(open),
	}
}

// add is safe for concurrent use.
func (f fileCounter) add(batch *event.Batch) error {
	span := batch.Span()
	for _, run := range f {
		if !run.chosen && !span.Overlaps(run.reach) {
			continue
		}
		collector, err := run.open()
		if err != nil {
			return err
		}
		run.reached.Store(true)
		collector.Add(batch)
	}
	return nil
}

// report says what the file counts for, and refuses one whose ids match nobody in the chosen run.
func (f fileCounter) report(ctx context.Context, load *EventLoad) error {
	load.Tests = []TestCount{}
	for _, run := range f {
		if !run.reached.Load() {
			continue
		}
		if err := run.report(ctx, load); err != nil {
			return err
		}
	}
	return nil
}

func (c *runCounter) report(ctx context.Context, load *EventLoad) error {
	collector, err := c.open()
	if err != nil {
		return err
	}
	outcomes, err := collector.Outcomes(ctx)
	if err != nil {
		return err
	}
	log, count := outcomes.Log, c.TestCount
	if c.readFrom != nil {
		load.warnf("read_from_elsewhere",
			"This test is read from %s, so these events do not count in it. Add them there, or go back to the event log.",
			c.readFrom.Source)
	} else {
		count.Events = log.Report.Used
		for _, converted := range outcomes.Converted {
			if converted {
				count.Converted++
			}
		}
	}
	load.Tests = append(load.Tests, count)
	if !c.chosen {
		return nil
	}
	load.ForTest = &log.Report
	if log.Matched+log.Unmatched > 0 {
		load.MatchRate = new(log.MatchRate())
	}
	return ErrNoMatch.Mark(log.RequireMatch(collector.enrolment, load.Report.File))
}

const idleCode = "counts_for_nothing"

// Idle reports whether the file counts for nothing in the test that it was uploaded for or, if there was none, in any.
func (l *EventLoad) Idle() bool {
	return slices.ContainsFunc(l.Warnings, func(w problem.Warning) bool { return w.Code == idleCode })
}

func (l *EventLoad) warnIfIdle(chosen string) {
	counts := func(test TestCount) bool { return test.Events > 0 && (chosen == "" || test.ExperimentID == chosen) }
	refuses := func(name events.Name) bool { return name.Means == "unsubscribe" || name.Means == "complaint" }
	if slices.ContainsFunc(l.Tests, counts) || slices.ContainsFunc(l.Names, refuses) {
		return
	}
	where := "any current test"
	if i := slices.IndexFunc(l.Tests, func(test TestCount) bool { return test.ExperimentID == chosen }); i >= 0 {
		where = fmt.Sprintf("this test, whose conversion is %q", l.Tests[i].Event)
	}
	l.warnf(idleCode, "Nothing in the file counts in %s. Check its dates and its ids. "+
		"If its rows are another event, take it back and upload it under that name.", where)
}
