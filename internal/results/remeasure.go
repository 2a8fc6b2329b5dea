package results

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seglift/analysis"
	"seglift/analysis/estimate"
	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/events"
	"seglift/internal/experiments"
	"seglift/internal/snapshot"
	"seglift/internal/warehouse"
	"seglift/table/tablefile"
)

// Remeasurement asks for a later period of a roll-out. Its times are read in the plan's zone.
type Remeasurement struct {
	From string `json:"from" doc:"The period's start: a date or a time, in the plan's zone."`
	To   string `json:"to" doc:"Its end, which is not part of it."`
	// Sends is how many times the campaigns went out in the period, each at the plan's cost.
	// It may be left out, for one, unless the period is longer than the test's window.
	Sends           int  `json:"sends,omitempty"`
	ConfirmComplete bool `json:"confirm_complete,omitempty"`
}

// Remeasure reads out a roll-out's tailored group against its comparison group over a period, among
// the customers who were placed before it. Nothing is stored.
func (s *Service) Remeasure(ctx context.Context, id string, request Remeasurement) (*analysis.Readout, error) {
	run, err := s.experiments.Run(ctx, experiments.RolloutID(id))
	if err != nil {
		return nil, err
	}
	r := run.Test
	period, err := laterPeriod(r, request.From, request.To)
	if err != nil {
		return nil, err
	}
	if request.Sends < 1 && period.End.After(r.Protocol.Window.After(period.Start).AddDate(0, 0, 1)) {
		return nil, problem.Fieldf("sends", "is required for a period longer than the test's window: "+
			"say how many times the campaigns were sent in it, since each send has its cost")
	}
	steady := r.Rollout.Rule.Throughout(period, r.RolloutChanges(), r.Plan.Control())
	if len(steady.Winners) == 0 {
		return nil, problem.Fieldf("from", "no segment was served one action for the whole of this period; "+
			"measure before or after the roll-out changed")
	}
	run.Protocol = steady.Protocol(r.Protocol)
	p := run.Protocol.Over(period, request.Sends)
	var measured *remeasured
	if r.Supplied != nil && r.Supplied.SourceID != "" {
		measured, err = s.remeasureInSource(ctx, run, p, request.ConfirmComplete)
	} else {
		measured, err = s.remeasureInLog(ctx, run, p)
	}
	if err != nil {
		return nil, err
	}
	conditions := analysis.Conditions{Now: s.db.Now(), ConfirmComplete: request.ConfirmComplete}
	return worded(analysis.NewReadout(measured.protocol, measured.summary, conditions))
}

// remeasured is a later period's outcomes, summed up.
type remeasured struct {
	protocol *design.Protocol
	summary  *estimate.Summary
	at       time.Time
}

func (s *Service) remeasureInLog(ctx context.Context, run *experiments.Run, p *design.Protocol) (*remeasured, error) {
	return s.sumUpPeriod(ctx, run, p, func(ctx context.Context, enrolment *outcome.Enrolment) (*outcome.Outcomes, error) {
		return s.collect(ctx, p, enrolment, run.ID)
	})
}

// sourceAnswerLife is how long a warehouse's answer is used again. The downloads that follow it then
// need no query, and a request that a proxy has cut off finds it when it is repeated.
const sourceAnswerLife = 5 * time.Minute

type periodKey struct {
	runID      string
	start, end int64 // in microseconds
}

// answerVersion is what a warehouse's answer for a period depends on.
type answerVersion struct {
	source           events.Source
	rules            string
	sends            int
	ended, confirmed bool
}

var answerMemo = snapshot.NewMemo[periodKey, answerVersion](func(m *remeasured) int { return 1024 * len(m.protocol.Segments) })

func (s *Service) remeasureInSource(ctx context.Context, run *experiments.Run, p *design.Protocol, confirmed bool) (*remeasured, error) {
	r := run.Test
	source, err := s.events.Source(ctx, r.Supplied.SourceID)
	if problem.KindOf(err) == problem.NotFound {
		return nil, problem.Conflict.Errorf("%q was counted in %s, which has been deleted; count the test in another source first",
			r.Plan.Name, r.Supplied.Source)
	}
	if err != nil {
		return nil, err
	}
	rules, err := s.rules(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	ask := func(ctx context.Context) (measured *remeasured, err error) {
		test := warehouse.Test{Protocol: p, Rules: rules, Now: s.db.Now()}
		err = source.Count(ctx, test, func(result *tablefile.File) (err error) {
			measured, err = s.sumUpPeriod(ctx, run, p, func(ctx context.Context, enrolment *outcome.Enrolment) (*outcome.Outcomes, error) {
				return test.Outcomes(ctx, result, enrolment)
			})
			return err
		})
		return measured, err
	}
	// An answer from before the period ended, or before the user vouched for its orders, may lack some.
	ended := !s.db.Now().Before(p.Period().End)
	key := periodKey{run.ID, p.Period().Start.UnixMicro(), p.Period().End.UnixMicro()}
	version := answerVersion{*source, fmt.Sprint(rules), p.Sends, ended, confirmed}
	measured, err := answerMemo.Get(ctx, s.store, key, version, ask)
	if err != nil || s.db.Now().Sub(measured.at) < sourceAnswerLife {
		return measured, err
	}
	answerMemo.Drop(s.store, key)
	return answerMemo.Get(ctx, s.store, key, version, ask)
}

// counter counts the outcomes of an enrolment, in the event log or in a warehouse.
type counter func(context.Context, *outcome.Enrolment) (*outcome.Outcomes, error)

func (s *Service) sumUpPeriod(ctx context.Context, run *experiments.Run, p *design.Protocol, count counter) (*remeasured, error) {
	measured := &remeasured{protocol: p}
	return measured, s.store.Bulk(ctx, func(ctx context.Context) error {
		placed, err := s.experiments.Measured(ctx, run, p.SendAt)
		if err != nil {
			return err
		}
		if err := s.experiments.LeaveOutUnserved(ctx, run, p.Period(), placed.Placements); err != nil {
			return err
		}
		enrolment := placed.For(p)
		if p.Metric().Traits().NeedsEqualArms {
			measured.protocol = p.WithSizes(enrolledBySegment(p, enrolment))
			run.Test.Rollout.Rule.Even(p, placed.Assignments())
			enrolment = placed.For(p)
		}
		if err := s.experiments.AddAliases(ctx, run, enrolment); err != nil {
			return err
		}
		outcomes, err := count(ctx, enrolment)
		if err != nil {
			return err
		}
		if outcomes.Orders != nil {
			measured.protocol = measured.protocol.CountingEveryOrder()
		}
		measured.summary, err = estimate.Summarize(ctx, measured.protocol, enrolment, outcomes)
		measured.at = s.db.Now()
		return err
	})
}

func enrolledBySegment(p *design.Protocol, enrolment *outcome.Enrolment) []int {
	enrolled := make([]int, len(p.Segments))
	for row, placement := range enrolment.Placements {
		if placement.Enrolled() {
			enrolled[enrolment.Segments[row]]++
		}
	}
	return enrolled
}

// longestPeriod is far above any use, and keeps a mistyped year from overflowing a duration.
const longestPeriod = 10 * 366 * 24 * time.Hour

func laterPeriod(r *experiments.Record, from, to string) (design.Period, error) {
	zone := r.Protocol.Location()
	start, startErr := design.ParseTime(from, zone)
	end, endErr := design.ParseTime(to, zone)
	var faults []error
	if startErr != nil {
		faults = append(faults, problem.Fieldf("from", "%v", startErr))
	} else if !start.In(zone).AddDate(0, 0, 1).After(r.Rollout.At) {
		faults = append(faults, problem.Fieldf("from", "must be the day on which the roll-out began, %s, or later",
			human.Time(r.Rollout.At.In(zone))))
	}
	if start.Before(r.Rollout.At) { // its first day counts from the moment that it began
		start = r.Rollout.At
	}
	if endErr != nil {
		faults = append(faults, problem.Fieldf("to", "%v", endErr))
	} else if startErr == nil && (!end.After(start) || end.Sub(start) > longestPeriod) {
		faults = append(faults, problem.Fieldf("to", "must be after the period's start, by at most ten years"))
	}
	return design.Period{Start: start.In(zone), End: end.In(zone)}, errors.Join(faults...)
}
