package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/segmentation"
	"seglift/internal/jobs"
	"seglift/storage"
)

// Status is how far a segmentation has come.
type Status = storage.Status

const (
	StatusRunning   = storage.StatusRunning
	StatusReady     = storage.StatusReady
	StatusFailed    = storage.StatusFailed
	StatusCancelled = storage.StatusCancelled
)

// Segmentation divides a dataset's customers into segments.
type Segmentation struct {
	ID          string         `json:"id"`
	Name        string         `json:"name"`
	DatasetID   string         `json:"dataset_id"`
	DatasetName string         `json:"dataset_name"`
	From        string         `json:"from,omitempty" doc:"The segmentation that it was merged or cut from."`
	CreatedAt   time.Time      `json:"created_at"`
	Customers   int            `json:"customers"`
	Config      cluster.Config `json:"config"`

	Status   Status         `json:"status" enum:"running,ready,failed,cancelled"`
	Progress *jobs.Progress `json:"progress,omitempty"`
	Failure  string         `json:"failure,omitempty"`

	Method    string               `json:"method,omitempty"`
	K         int                  `json:"k,omitempty"`
	Structure string               `json:"structure,omitempty"`
	Result    *segmentation.Result `json:"result,omitempty" doc:"Once ready; left out of lists."`

	AsOf     time.Time  `json:"as_of"`
	FrozenAt *time.Time `json:"frozen_at"`
	Digest   string     `json:"digest,omitempty" doc:"Of the frozen membership. A plan's fingerprint covers it."`
}

func segmentationView(s *storage.Segmentation, progress map[string]jobs.Progress) Segmentation {
	view := Segmentation{
		ID: s.ID, Name: s.Name, DatasetID: s.DatasetID, DatasetName: s.DatasetName, From: s.Recipe.From,
		CreatedAt: s.CreatedAt, Customers: s.Customers, Config: s.Recipe.Config, Status: s.Status, Failure: s.Failure,
		Method: s.Method, K: s.K, Structure: s.Structure, AsOf: s.AsOf, FrozenAt: s.FrozenAt, Digest: s.Digest,
	}
	if s.Status == StatusRunning {
		view.Progress = new(cmp.Or(progress[s.ID], jobs.Progress{Stage: "Finishing"}))
	}
	return view
}

// Segmentations returns a dataset's segmentations, or with an empty id all of them, newest first.
func (a *App) Segmentations(ctx context.Context, datasetID string) ([]Segmentation, error) {
	rows, err := a.db.Segmentations(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	progress, err := a.jobs.Progress(ctx, segmentJob)
	views := make([]Segmentation, len(rows))
	for i := range rows {
		views[i] = segmentationView(&rows[i], progress)
	}
	return views, err
}

// Segmentation returns one segmentation, with its progress or its result.
func (a *App) Segmentation(ctx context.Context, id string) (*Segmentation, error) {
	s, err := a.db.Segmentation(ctx, id)
	if err != nil {
		return nil, err
	}
	progress, err := a.jobs.Progress(ctx, segmentJob)
	view := segmentationView(s, progress)
	if err == nil && s.Status == StatusReady {
		view.Result, err = a.result(ctx, s)
	}
	return &view, err
}

// SegmentationRequest asks for a dataset to be segmented. Only DatasetID is required.
type SegmentationRequest struct {
	DatasetID string `json:"dataset_id"`
	Name      string `json:"name,omitempty"`
	cluster.Config
}

// StartSegmentation checks a request, and leaves the fit to a background job.
func (a *App) StartSegmentation(ctx context.Context, request SegmentationRequest) (*Segmentation, error) {
	dataset, err := a.db.Dataset(ctx, request.DatasetID)
	if err != nil {
		return nil, err
	}
	config := request.Config
	config.Columns = overrideChoices(choicesAmong(dataset.Choices, config.Features), config.Columns)
	if config.AsOf, err = a.settleAsOf(config.AsOf, dataset.AsOf); err != nil {
		return nil, err
	}
	if dataset.Orders > 0 && !config.AsOf.Equal(dataset.AsOf) {
		return nil, errAsOfFromOrders
	}
	if err := a.checkConfig(ctx, config, dataset); err != nil {
		return nil, err
	}
	name := cmp.Or(cleanName(request.Name), fmt.Sprintf("%s, segmentation %d", dataset.Name, dataset.Segmentations+1))
	return a.queueSegmentation(ctx, dataset.ID, name, storage.Recipe{Config: config})
}

var errAsOfFromOrders = problem.Fieldf("as_of", "these features were counted from an order log up to the dataset's as-of time; for another time, upload the log again with it")

// checkConfig refuses an impossible request at once. For a table too large to read in an instant, the job does.
func (a *App) checkConfig(ctx context.Context, config cluster.Config, dataset *storage.Dataset) error {
	if err := config.Validate(); err != nil || dataset.Customers > storage.ChunkRows {
		return err
	}
	customers, err := a.customers(ctx, dataset.ID)
	if err != nil {
		return err
	}
	return config.Check(customers)
}

func (a *App) queueSegmentation(ctx context.Context, datasetID, name string, recipe storage.Recipe) (*Segmentation, error) {
	s := &storage.Segmentation{
		ID: storage.NewID("seg"), DatasetID: datasetID, Name: name, CreatedAt: a.Now(),
		Recipe: recipe, Status: StatusRunning, AsOf: recipe.Config.AsOf,
	}
	err := a.db.Write(ctx, func(ctx context.Context) error {
		if err := a.db.CreateSegmentation(ctx, s); err != nil {
			return err
		}
		if err := a.jobs.Enqueue(ctx, segmentJob, s.ID); err != nil {
			return err
		}
		return a.db.Audit(ctx, "segmentation.start", s.ID, name)
	})
	if err != nil {
		return nil, err
	}
	return a.Segmentation(ctx, s.ID)
}

// CancelSegmentation stops a fit. One that has already ended stays as it is.
func (a *App) CancelSegmentation(ctx context.Context, id string) (*Segmentation, error) {
	err := a.db.Write(ctx, func(ctx context.Context) error {
		s, err := a.db.Segmentation(ctx, id)
		if err != nil || s.Status != StatusRunning {
			return err
		}
		cancelled := *s
		cancelled.Status = StatusCancelled
		if err := a.updateSegmentation(ctx, s, &cancelled, "segmentation.cancel"); err != nil {
			return err
		}
		return a.jobs.Cancel(ctx, segmentJob, id)
	})
	if err != nil && !errors.Is(err, storage.ErrChanged) {
		return nil, err
	}
	return a.Segmentation(ctx, id)
}

func (a *App) updateSegmentation(ctx context.Context, old, next *storage.Segmentation, action string) error {
	return a.db.Write(ctx, func(ctx context.Context) error {
		if err := a.db.UpdateSegmentation(ctx, old, next); err != nil {
			return err
		}
		return a.db.Audit(ctx, action, next.ID, next.Name)
	})
}

// DeleteSegmentation deletes a segmentation that is not frozen.
func (a *App) DeleteSegmentation(ctx context.Context, id string) error {
	return a.db.Write(ctx, func(ctx context.Context) error {
		s, err := a.db.Segmentation(ctx, id)
		if err != nil {
			return err
		}
		if s.FrozenAt != nil {
			return problem.Conflict.Errorf("%s is frozen, so it can be deleted only with its dataset", s.Name)
		}
		if err := a.db.DeleteSegmentation(ctx, s); err != nil {
			return err
		}
		return a.db.Audit(ctx, "segmentation.delete", id, s.Name)
	})
}

// readySegmentation returns a segmentation that has a result, or says why it has none.
func (a *App) readySegmentation(ctx context.Context, id string) (*storage.Segmentation, error) {
	s, err := a.db.Segmentation(ctx, id)
	if err != nil {
		return nil, err
	}
	switch s.Status {
	case StatusRunning:
		return nil, problem.Conflict.Errorf("%s is still running; wait until it is ready", s.Name)
	case StatusFailed:
		return nil, problem.Conflict.Errorf("%s failed: %s", s.Name, s.Failure)
	case StatusCancelled:
		return nil, problem.Conflict.Errorf("%s was cancelled; start a new segmentation", s.Name)
	}
	return s, nil
}
