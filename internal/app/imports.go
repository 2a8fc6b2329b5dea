package app

import (
	"context"

	"seglift/internal/experiments"
	"seglift/internal/imports"
	"seglift/internal/results"
)

// ImportExperiment stores a test run elsewhere, labelled retrospective. One that brings its outcomes
// is closed at once, if its window has ended.
func (a *App) ImportExperiment(ctx context.Context, request imports.Request) (*experiments.Experiment, error) {
	if err := a.addRates(ctx, &request); err != nil {
		return nil, err
	}
	id, rows, err := a.Imports.Import(ctx, request)
	if err != nil {
		return nil, err
	}
	if request.Replaces != "" {
		if err := a.dropUnusedColumns(ctx, request.Replaces); err != nil {
			a.store.Log.WarnContext(ctx, "the customers of a corrected import were not deleted", "error", err)
		}
	}
	imported, err := a.Experiments.Changed(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if r.Supplied == nil || r.State() != experiments.Registered || a.Now().Before(r.Protocol.Period().End) {
			return nil
		}
		return a.Results.CloseRecord(ctx, r, results.Closing{})
	})
	if err == nil {
		imported.Rows = &rows
	}
	return imported, err
}

// PreviewImport says what [App.ImportExperiment] would store.
func (a *App) PreviewImport(ctx context.Context, request imports.Request) (*imports.Preview, error) {
	if err := a.addRates(ctx, &request); err != nil {
		return nil, err
	}
	return a.Imports.Preview(ctx, request)
}

func (a *App) addRates(ctx context.Context, request *imports.Request) error {
	mapping, err := a.Events.Mapping(ctx)
	if err == nil {
		request.Columns.Rates = mapping.Rates
	}
	return err
}

// dropUnusedColumns deletes the dataset that a corrected import brought, unless someone has done something with it.
// The correction brings its own, under the same name.
func (a *App) dropUnusedColumns(ctx context.Context, id string) error {
	r, err := a.Experiments.Record(ctx, id)
	if err != nil || r.Import == nil || r.Import.DatasetID == "" {
		return err
	}
	versions, err := a.db.Versions(ctx, r.Import.DatasetID)
	if err != nil || len(versions) != 1 || versions[0].ID != r.Import.DatasetID || versions[0].Segmentations > 0 {
		return err
	}
	return a.Customers.Delete(ctx, r.Import.DatasetID)
}
