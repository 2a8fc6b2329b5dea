package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster"
	"seglift/cluster/segmentation"
	"seglift/internal/jobs"
	"seglift/storage"
)

const segmentJob = "segment"

// The parts of a segmentation's blob.
const (
	resultPart = "result"
	modelPart  = "model"
	labelsPart = "labels"
)

func (a *App) segmentationJobs() []jobs.Kind {
	return []jobs.Kind{{
		Name: segmentJob, Heavy: true, Failed: a.failSegmentation,
		Work: func(ctx context.Context, id string) error {
			return a.db.Derive(ctx, func(ctx context.Context) error { return a.runSegmentation(ctx, id) })
		},
	}}
}

func (a *App) runSegmentation(ctx context.Context, id string) error {
	s, err := a.db.Segmentation(ctx, id)
	if err != nil || s.Status != StatusRunning {
		return err
	}
	fitted, err := a.follow(ctx, s.Recipe, s.DatasetID)
	if err != nil {
		return err
	}
	progress.Report(ctx, "Storing the segments", 0)
	return a.saveFitted(ctx, s, fitted, "segmentation.finish")
}

// follow makes the segmentation that a recipe describes.
func (a *App) follow(ctx context.Context, recipe storage.Recipe, datasetID string) (*segmentation.Segmentation, error) {
	progress.Report(ctx, "Reading the customers", 0)
	customers, err := a.customers(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	if recipe.From == "" {
		return segmentation.Fit(ctx, customers, recipe.Config)
	}
	parent, err := a.readySegmentation(ctx, recipe.From)
	if err != nil {
		return nil, err
	}
	fitted, err := a.fitted(ctx, parent)
	if err != nil {
		return nil, err
	}
	if len(recipe.Merge) > 0 {
		return fitted.Merge(ctx, customers, recipe.Merge, recipe.Into)
	}
	return fitted.Cut(ctx, customers, recipe.Config.K, recipe.Config.Height)
}

func (a *App) failSegmentation(ctx context.Context, id string, cause error) error {
	s, err := a.db.Segmentation(ctx, id)
	if problem.KindOf(err) == problem.NotFound {
		return nil
	}
	if err != nil || s.Status != StatusRunning {
		return err
	}
	failed := *s
	failed.Status, failed.Failure = StatusFailed, failureText(cause)
	return a.updateSegmentation(ctx, s, &failed, "segmentation.fail")
}

// saveFitted makes fitted the result of s, in place of any that it had.
func (a *App) saveFitted(ctx context.Context, s *storage.Segmentation, fitted *segmentation.Segmentation, action string) error {
	var model bytes.Buffer
	if err := fitted.Model.Save(&model); err != nil {
		return err
	}
	blob, err := a.db.PutBlob(ctx, func(w *storage.BlobWriter) error {
		return errors.Join(
			storage.AddJSON(ctx, w, resultPart, fitted.Result),
			w.AddBytes(ctx, modelPart, model.Bytes()),
			storage.AddNumbers(ctx, w, labelsPart, fitted.Labels),
		)
	})
	if err != nil {
		return err
	}
	defer a.db.Discard(ctx, blob)
	ready := *s
	ready.Status, ready.BlobID = StatusReady, blob
	ready.Method, ready.K, ready.Structure = fitted.Result.Method, fitted.Result.K, string(fitted.Result.Structure)
	return a.updateSegmentation(ctx, s, &ready, action)
}

// fitted reads back all that saveFitted stored.
func (a *App) fitted(ctx context.Context, s *storage.Segmentation) (*segmentation.Segmentation, error) {
	result, resultErr := a.result(ctx, s)
	model, modelErr := a.readModel(ctx, s)
	labels, labelsErr := storage.ReadNumbers[int32](ctx, a.db, s.BlobID, labelsPart)
	return &segmentation.Segmentation{Result: result, Model: model, Labels: labels}, cmp.Or(resultErr, modelErr, labelsErr)
}

func (a *App) result(ctx context.Context, s *storage.Segmentation) (*segmentation.Result, error) {
	return storage.ReadJSON[*segmentation.Result](ctx, a.db, s.BlobID, resultPart)
}

func (a *App) readModel(ctx context.Context, s *storage.Segmentation) (*cluster.Model, error) {
	saved, err := a.db.Bytes(ctx, s.BlobID, modelPart)
	if err != nil {
		return nil, err
	}
	return cluster.Load(bytes.NewReader(saved))
}
