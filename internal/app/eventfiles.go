package app

import (
	"context"
	"strings"

	"seglift/analysis/event"
	"seglift/analysis/event/eventfile"
	"seglift/base/human"
	"seglift/base/problem"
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
	// Event names the rows that have no name. Without it they must be orders: see [events.FileNamer].
	Event string
	// SentAt dates a roll-out's list of recipients, in the plan's zone, so that it counts in its own period.
	SentAt string
}

// EventLoad reports an upload.
type EventLoad struct {
	events.File
	table.Report
	Tests []TestCount `json:"tests" doc:"What the file counts for, in each current test or roll-out whose time it touches."`
	// The rest is known only for an upload that names a test.
	ForTest   *table.Report `json:"for_test,omitempty" doc:"How many of the events count in the test, and why the others do not."`
	MatchRate *float64      `json:"match_rate,omitempty" doc:"The share of the events around the test's window whose customer is in the test."`
	Revision  int           `json:"revision,omitempty" doc:"The revision that these events made of a closed test's readout."`

	lacksOrderIDs bool
}

// UploadEvents stores a log of events or of orders, whole or not at all. Loading it again changes no count.
func (a *App) UploadEvents(ctx context.Context, upload EventUpload) (*EventLoad, error) {
	return a.loadEvents(ctx, upload, "", eventfile.Read)
}

// eventReader is [eventfile.Read], or another function like it.
type eventReader func(context.Context, *tablefile.File, eventfile.Source, func(*event.Batch) error) (table.Report, error)

func (a *App) loadEvents(ctx context.Context, upload EventUpload, sendLogOf string, read eventReader) (load *EventLoad, err error) {
	err = upload.File.Read(ctx, a.store, upload.Options, func(ctx context.Context, file *tablefile.File) error {
		load, err = a.storeEvents(ctx, upload, file, sendLogOf, read)
		return err
	})
	if err == nil && load.lacksOrderIDs {
		a.warnOfMiscounts(ctx, load)
	}
	if err != nil || upload.ExperimentID == "" {
		return load, err
	}
	// The events are stored whatever comes of this, and the background job will try again.
	if err := a.followUpload(ctx, experiments.TestID(upload.ExperimentID), load); err != nil {
		load.warnf("not_counted_yet", "The events are stored, but the readout could not be brought up to date; open it to see why.")
	}
	return load, nil
}

// followUpload brings a test's result up to date, and reports what came of that.
func (a *App) followUpload(ctx context.Context, testID string, load *EventLoad) (err error) {
	load.Revision, err = a.Results.FollowEvents(ctx, testID)
	if err != nil {
		return err
	}
	changes, err := a.Results.Changes(ctx, testID)
	if err == nil {
		load.Warnings = append(load.Warnings, changes.Warnings()...)
	}
	return err
}

func (a *App) storeEvents(ctx context.Context, upload EventUpload, file *tablefile.File, sendLogOf string,
	read eventReader,
) (*EventLoad, error) {
	sends, err := a.newSendCheck(ctx)
	if err != nil {
		return nil, err
	}
	counter, err := a.newFileCounter(ctx, upload.ExperimentID, sendLogOf == "")
	if err != nil {
		return nil, err
	}
	refusals, err := a.Events.NewFileRefusals(ctx)
	if err != nil {
		return nil, err
	}
	namer, load := &events.FileNamer{Translator: sends.translator}, &EventLoad{}
	source := eventfile.Source{
		Columns: upload.Columns, Load: a.Events.Log.NewLoads(1), Now: a.Now(),
		Name: strings.TrimSpace(upload.Event), Experiment: upload.ExperimentID,
	}
	fill := func(add func(*event.Batch) error) (err error) {
		load.Report, err = read(ctx, file, source, func(batch *event.Batch) error {
			named := namer.Name(batch)
			if err := sends.checkBatch(ctx, named); err != nil {
				return err
			}
			if err := counter.add(named); err != nil {
				return err
			}
			refusals.Add(named)
			return add(named)
		})
		if err != nil {
			return err
		}
		if err := counter.report(ctx, load); err != nil {
			return err
		}
		return namer.Doubt(file.Name)
	}
	stored := &storage.EventLoad{File: file.Name, SendLogOf: sendLogOf}
	err = a.Events.Log.Store(ctx, stored, fill, func(ctx context.Context) error {
		if err := refusals.Store(ctx, stored); err != nil {
			return err
		}
		return a.db.Audit(ctx, "events.upload", stored.ID, stored.File+", "+human.Quantity(stored.Events, "event"))
	})
	if err != nil {
		return nil, err
	}
	load.File = events.FileOf(*stored, sends.translator)
	load.warnIfIdle(upload.ExperimentID)
	load.lacksOrderIDs = namer.LacksOrderIDs()
	return load, nil
}

// warnOfMiscounts says at once what leaves orders in doubt for a test in which a stored file counts.
func (a *App) warnOfMiscounts(ctx context.Context, load *EventLoad) {
	for _, test := range load.Tests {
		if test.Events == 0 {
			continue
		}
		// The file is stored by now, so a failure to look is no reason to report that it is not.
		if warnings, _ := a.Results.Miscounts(ctx, experiments.TestID(test.ExperimentID)); warnings != nil {
			load.Warnings = append(load.Warnings, warnings...)
			return
		}
	}
}

func (l *EventLoad) warnf(code, format string, args ...any) {
	l.Warnings = append(l.Warnings, problem.Warningf(code, format, args...))
}
