package app

import (
	"context"

	"seglift/internal/experiments"
	"seglift/internal/results"
)

// ImportExperiment stores a test run elsewhere, labelled retrospective. One that brings its outcomes
// is closed at once, if its window has ended.
func (a *App) ImportExperiment(ctx context.Context, request experiments.Import) (*experiments.Experiment, error) {
	mapping, err := a.Events.Mapping(ctx)
	if err != nil {
		return nil, err
	}
	request.Columns.Rates = mapping.Rates
	id, rows, err := a.Experiments.Import(ctx, request)
	if err != nil {
		return nil, err
	}
	imported, err := a.Experiments.Changed(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if r.Supplied == nil || r.State() != experiments.Registered || a.Now().Before(r.Current.Period().End) {
			return nil
		}
		return a.Results.CloseRecord(ctx, r, results.Closing{})
	})
	if err == nil {
		imported.Rows = &rows
	}
	return imported, err
}
