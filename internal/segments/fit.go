package segments

import (
	"cmp"
	"context"
	"errors"

	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster/segmentation"
	"seglift/internal/jobs"
	"seglift/internal/snapshot"
	"seglift/storage"
)

const segmentJob = "segment"

// Jobs returns the package's background work.
func (s *Service) Jobs() []jobs.Kind {
	return []jobs.Kind{{
		Name: segmentJob, Heavy: true, Failed: s.failSegmentation,
		Work: func(ctx context.Context, id string) error {
			return s.db.Derive(ctx, func(ctx context.Context) error { return s.runSegmentation(ctx, id) })
		},
	}}
}

func (s *Service) runSegmentation(ctx context.Context, id string) error {
	seg, err := s.db.Segmentation(ctx, id)
	if err != nil || seg.Status != StatusRunning {
		return err
	}
	fitted, err := s.follow(ctx, seg.Recipe, seg.DatasetID)
	if err != nil {
		return err
	}
	progress.Report(ctx, "Storing the segments", 0)
	return s.saveFitted(ctx, seg, fitted, "segmentation.finish")
}

// follow makes the segmentation that a recipe describes.
func (s *Service) follow(ctx context.Context, recipe storage.Recipe, datasetID string) (*segmentation.Segmentation, error) {
	progress.Report(ctx, "Reading the customers", 0)
	customers, err := s.customers.Table(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	if recipe.From == "" && recipe.Lesson != nil {
		return s.learner(ctx, *recipe.Lesson, customers, learningConfig(recipe))
	}
	if recipe.From == "" {
		return segmentation.Fit(ctx, customers, recipe.Config)
	}
	parent, err := s.readySegmentation(ctx, recipe.From)
	if err != nil {
		return nil, err
	}
	fitted, err := s.fitted(ctx, parent)
	if err != nil {
		return nil, err
	}
	if len(recipe.Merge) > 0 {
		return fitted.Merge(ctx, customers, recipe.Merge, recipe.Into)
	}
	return fitted.Cut(ctx, customers, recipe.Config.K, recipe.Config.Height)
}

func (s *Service) failSegmentation(ctx context.Context, id string, cause error) error {
	seg, err := s.db.Segmentation(ctx, id)
	if problem.KindOf(err) == problem.NotFound {
		return nil
	}
	if err != nil || seg.Status != StatusRunning {
		return err
	}
	failed := *seg
	failed.Status, failed.Failure = StatusFailed, snapshot.FailureText(cause)
	return s.updateSegmentation(ctx, seg, &failed, "segmentation.fail")
}

// saveFitted makes fitted the result of s, in place of any that it had.
func (s *Service) saveFitted(ctx context.Context, seg *storage.Segmentation, fitted *segmentation.Segmentation, action string) error {
	blob, err := s.db.PutBlob(ctx, func(w *storage.BlobWriter) error {
		return errors.Join(
			resultPart.Put(ctx, w, fitted.Result),
			modelPart.Put(ctx, w, fitted.Model),
			labelsPart.Put(ctx, w, fitted.Labels),
		)
	})
	if err != nil {
		return err
	}
	defer s.db.Discard(ctx, blob)
	ready := *seg
	ready.Status, ready.BlobID = StatusReady, blob
	ready.Method, ready.K, ready.Structure = fitted.Result.Method, fitted.Result.K, string(fitted.Result.Structure)
	return s.updateSegmentation(ctx, seg, &ready, action)
}

// fitted reads back all that saveFitted stored.
func (s *Service) fitted(ctx context.Context, seg *storage.Segmentation) (*segmentation.Segmentation, error) {
	result, resultErr := s.result(ctx, seg)
	model, modelErr := modelPart.Get(ctx, s.db, seg.BlobID)
	labels, labelsErr := labelsPart.Get(ctx, s.db, seg.BlobID)
	return &segmentation.Segmentation{Result: result, Model: model, Labels: labels}, cmp.Or(resultErr, modelErr, labelsErr)
}

func (s *Service) result(ctx context.Context, seg *storage.Segmentation) (*segmentation.Result, error) {
	return resultPart.Get(ctx, s.db, seg.BlobID)
}
