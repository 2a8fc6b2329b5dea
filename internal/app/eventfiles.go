package app

import (
	"cmp"
	"context"
	"strings"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/events"
	"seglift/internal/experiments"
	"seglift/internal/intake"
	"seglift/storage"
	"seglift/table"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

// EventUpload is a file of events or orders.
type EventUpload struct {
	File    intake.File
	Options tablefile.Options
	Columns orders.Columns
	// ExperimentID may name the test that the file is for. Its ids are then matched against that
	// test's, and its sent events belong to it. Its other events still serve every test.
	// A roll-out goes by its [experiments.RolloutID].
	ExperimentID string
	// Event names the rows that have no name. The default is that test's conversion event.
	Event string
	// SentAt dates a roll-out's list of recipients, in the plan's zone, so that it counts in its own period.
	SentAt string
}

// EventLoad reports an upload.
type EventLoad struct {
	events.File
	table.Report
	// The rest is known only for an upload that names a test.
	ForTest   *table.Report `json:"for_test,omitempty" doc:"How many of the events count in the test, and why the others do not."`
	MatchRate *float64      `json:"match_rate,omitempty" doc:"The share of the events around the test's window whose customer is in the test."`
	Revision  int           `json:"revision,omitempty" doc:"The revision that these events made of a closed test's readout."`
}

// UploadEvents stores a log of events or of orders, whole or not at all. Loading it again changes no count.
func (a *App) UploadEvents(ctx context.Context, upload EventUpload) (*EventLoad, error) {
	return a.loadEvents(ctx, upload, "", event.Read)
}

// eventReader is [event.Read], or another function like it.
type eventReader func(context.Context, *tablefile.File, event.Source, func(*event.Batch) error) (table.Report, error)

func (a *App) loadEvents(ctx context.Context, upload EventUpload, sendLogOf string, read eventReader) (load *EventLoad, err error) {
	err = upload.File.Read(ctx, a.store, upload.Options, func(ctx context.Context, file *tablefile.File) error {
		in, err := a.newFileCheck(ctx, upload)
		if err != nil {
			return err
		}
		load = &EventLoad{}
		stored := &storage.EventLoad{File: file.Name, SendLogOf: sendLogOf}
		source := event.Source{Columns: upload.Columns, Load: a.Events.Log.NewLoads(1), Now: a.Now(), Name: strings.TrimSpace(upload.Event), Experiment: upload.ExperimentID}
		err = a.Events.Log.Store(ctx, stored, func(add func(*event.Batch) error) (err error) {
			load.Report, err = read(ctx, file, source, func(batch *event.Batch) error { return in.take(ctx, batch, add) })
			if err != nil {
				return err
			}
			return in.match(ctx, load)
		}, func(ctx context.Context) error {
			return a.db.Audit(ctx, "events.upload", stored.ID, stored.File+", "+human.Quantity(stored.Events, "event"))
		})
		load.File = events.FileOf(*stored)
		return err
	})
	if err != nil {
		return nil, err
	}
	if upload.ExperimentID != "" {
		// The events are stored whatever comes of this, and the background job will try again.
		if load.Revision, err = a.Results.FollowEvents(ctx, experiments.TestID(upload.ExperimentID)); err != nil {
			load.Warnings = append(load.Warnings, problem.Warningf("not_counted_yet", "The events are stored, but the readout could not be brought up to date; open it to see why."))
		} else if changes, err := a.Results.Changes(ctx, experiments.TestID(upload.ExperimentID)); err == nil {
			load.Warnings = append(load.Warnings, changes.Warnings()...)
		}
	}
	return load, nil
}

// fileCheck is one file's events on their way into the log.
type fileCheck struct {
	sends *sendCheck
	// The rest are set when the file is for a test.
	conversion string
	readFrom   *storage.SuppliedOutcome
	roster     *outcome.Roster
	collector  *outcome.Collector
}

func (a *App) newFileCheck(ctx context.Context, upload EventUpload) (*fileCheck, error) {
	sends, err := a.newSendCheck(ctx)
	if err != nil || upload.ExperimentID == "" {
		return &fileCheck{sends: sends}, err
	}
	run, err := a.Experiments.Run(ctx, upload.ExperimentID)
	if err != nil {
		return nil, err
	}
	r := run.Test
	plan, readFrom := r.Current, r.Supplied
	if run.IsRollout() {
		plan = r.Rollout.Rule.Remeasure(plan, design.Period{Start: r.Rollout.At, End: a.Now().AddDate(0, 0, 1)})
		if readFrom != nil && readFrom.SourceID == "" { // a file of outcomes stands in for the test's events alone
			readFrom = nil
		}
	}
	in := &fileCheck{sends: sends, conversion: plan.Event, readFrom: readFrom}
	if in.roster, err = a.Experiments.Roster(ctx, run, plan); err != nil {
		return nil, err
	}
	in.collector, err = a.Results.NewCollector(ctx, plan, in.roster, run.ID)
	return in, err
}

// take passes on a copy of a batch, in which nameless events are named: left so, they would be every other test's conversions too.
func (in *fileCheck) take(ctx context.Context, batch *event.Batch, add func(*event.Batch) error) error {
	labels, _ := batch.Labels()
	for _, label := range labels {
		if err := in.sends.check(ctx, label); err != nil {
			return err
		}
	}
	named := &event.Batch{}
	for i := range batch.Len() {
		e := batch.At(i)
		e.Name = cmp.Or(e.Name, in.conversion)
		named.Append(e)
	}
	if in.collector != nil {
		in.collector.Add(named)
	}
	return add(named)
}

// match reports how the file fits its test, and refuses one whose ids match nobody.
func (in *fileCheck) match(ctx context.Context, load *EventLoad) error {
	if in.collector == nil {
		return nil
	}
	outcomes, err := in.collector.Outcomes(ctx)
	if err != nil {
		return err
	}
	if in.readFrom != nil {
		load.Warnings = append(load.Warnings, problem.Warningf("read_from_elsewhere",
			"This test is read from %s, so these events do not count in it. Add them there, or go back to the event log.", in.readFrom.Source))
	}
	log := outcomes.Log
	if load.ForTest = &log.Report; log.Matched+log.Unmatched > 0 {
		load.MatchRate = new(log.MatchRate())
	}
	if err := log.RequireMatch(in.roster, load.Report.File); err != nil {
		return ErrNoMatch.Mark(err)
	}
	return nil
}

// ErrNoMatch matches the refusal of a file whose ids match nobody, which quotes some of the test's.
const ErrNoMatch problem.Code = "no_match"
