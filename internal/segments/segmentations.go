package segments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/segmentation"
	"seglift/internal/intake"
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
	LearntFrom  *Lesson        `json:"learnt_from,omitempty" doc:"The test that it was learnt from."`
	Version     int            `json:"version" doc:"Of its list of customers."`
	RefreshOf   *string        `json:"refresh_of,omitempty" doc:"The segmentation whose frozen model made it, from a new version of the list."`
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
	// LeftBehind is set by [Service.Get] alone.
	LeftBehind bool `json:"left_behind,omitempty" doc:"Its model no longer scores new versions of the list. Left out of lists."`
}

func segmentationView(s *storage.Segmentation, progress map[string]jobs.Progress) Segmentation {
	view := Segmentation{
		ID: s.ID, Name: s.Name, DatasetID: s.DatasetID, DatasetName: s.DatasetName, From: s.Recipe.From,
		CreatedAt: s.CreatedAt, Customers: s.Customers, Config: s.Recipe.Config, Status: s.Status, Failure: s.Failure,
		Method: s.Method, K: s.K, Structure: s.Structure, AsOf: s.AsOf, FrozenAt: s.FrozenAt, Digest: s.Digest,
		Version: s.Version, RefreshOf: s.RefreshOf, LearntFrom: s.Recipe.Lesson,
	}
	if s.Status == StatusRunning {
		view.Progress = new(cmp.Or(progress[s.ID], jobs.Progress{Stage: "Finishing"}))
	}
	return view
}

// List returns a dataset's segmentations, or with an empty id the latest of every family, newest first.
func (s *Service) List(ctx context.Context, datasetID string) ([]Segmentation, error) {
	rows, err := s.db.Segmentations(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	progress, err := s.store.Jobs.Progress(ctx, segmentJob)
	rows = latestOfEach(rows)
	views := make([]Segmentation, len(rows))
	for i := range rows {
		views[i] = segmentationView(&rows[i], progress)
	}
	return views, err
}

// Get returns one segmentation, with its progress or its result.
func (s *Service) Get(ctx context.Context, id string) (*Segmentation, error) {
	seg, err := s.db.Segmentation(ctx, id)
	if err != nil {
		return nil, err
	}
	progress, err := s.store.Jobs.Progress(ctx, segmentJob)
	view := segmentationView(seg, progress)
	if err != nil || seg.Status != StatusReady {
		return &view, err
	}
	original, err := s.original(ctx, id)
	if err != nil {
		return nil, err
	}
	view.LeftBehind = original.LeftBehind
	view.Result, err = s.result(ctx, seg)
	return &view, err
}

// Request asks for a dataset to be segmented. Only DatasetID is required.
type Request struct {
	DatasetID string `json:"dataset_id,omitempty" doc:"Required, unless the segments are learnt from a test's own customers."`
	Name      string `json:"name,omitempty"`
	cluster.Config
}

// Start checks a request, and leaves the fit to a background job.
func (s *Service) Start(ctx context.Context, request Request) (*Segmentation, error) {
	dataset, err := s.db.Dataset(ctx, request.DatasetID)
	if err != nil {
		return nil, err
	}
	choices, err := s.customers.Choices(ctx, dataset)
	if err != nil {
		return nil, err
	}
	config := request.Config
	config.Columns = startingFrom(choices, config)
	if config.AsOf, err = s.customers.SettleAsOf(config.AsOf, dataset.AsOf); err != nil {
		return nil, err
	}
	if dataset.Orders > 0 && !config.AsOf.Equal(dataset.AsOf) {
		return nil, errAsOfFromOrders
	}
	if err := s.checkConfig(ctx, config, dataset); err != nil {
		return nil, err
	}
	name := cmp.Or(intake.CleanName(request.Name), fmt.Sprintf("%s, segmentation %d", dataset.Name, dataset.Segmentations+1))
	return s.queueSegmentation(ctx, dataset.ID, name, storage.Recipe{Config: config})
}

var errAsOfFromOrders = problem.Fieldf("as_of", "these features were counted from an order log up to the dataset's as-of time; "+
	"for another time, upload the log again with it")

// checkConfig refuses an impossible request at once. For a table too large to read in an instant, the job does,
// unless it has dates after the as-of time: segments that used them could not be frozen.
func (s *Service) checkConfig(ctx context.Context, config cluster.Config, dataset *storage.Dataset) error {
	if err := config.Validate(); err != nil {
		return err
	}
	hasLaterDates, err := s.hasDatesAfter(ctx, dataset.ID, config.AsOf)
	if err != nil || !hasLaterDates && dataset.Customers > storage.ChunkRows {
		return err
	}
	customers, err := s.customers.Table(ctx, dataset.ID)
	if err != nil {
		return err
	}
	if err := config.Check(customers); err != nil || !hasLaterDates {
		return err
	}
	latest, err := config.LatestActivity(customers)
	if err == nil && latest.Time.After(config.AsOf) {
		return errLaterDate(latest, config.AsOf)
	}
	return err
}

func (s *Service) queueSegmentation(ctx context.Context, datasetID, name string, recipe storage.Recipe) (*Segmentation, error) {
	seg := &storage.Segmentation{
		ID: storage.NewID("seg"), DatasetID: datasetID, Name: name, CreatedAt: s.db.Now(),
		Recipe: recipe, Status: StatusRunning, AsOf: recipe.Config.AsOf,
	}
	err := s.db.Write(ctx, func(ctx context.Context) error {
		if err := s.db.CreateSegmentation(ctx, seg); err != nil {
			return err
		}
		if err := s.store.Jobs.Enqueue(ctx, segmentJob, seg.ID); err != nil {
			return err
		}
		return s.db.Audit(ctx, "segmentation.start", seg.ID, name)
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, seg.ID)
}

// Cancel stops a fit. One that has already ended stays as it is.
func (s *Service) Cancel(ctx context.Context, id string) (*Segmentation, error) {
	err := s.db.Write(ctx, func(ctx context.Context) error {
		seg, err := s.db.Segmentation(ctx, id)
		if err != nil || seg.Status != StatusRunning {
			return err
		}
		cancelled := *seg
		cancelled.Status = StatusCancelled
		if err := s.updateSegmentation(ctx, seg, &cancelled, "segmentation.cancel"); err != nil {
			return err
		}
		return s.store.Jobs.Cancel(ctx, segmentJob, id)
	})
	if err != nil && !errors.Is(err, storage.ErrChanged) {
		return nil, err
	}
	return s.Get(ctx, id)
}

func (s *Service) updateSegmentation(ctx context.Context, old, next *storage.Segmentation, action string) error {
	return s.db.Write(ctx, func(ctx context.Context) error {
		if err := s.db.UpdateSegmentation(ctx, old, next); err != nil {
			return err
		}
		return s.db.Audit(ctx, action, next.ID, next.Name)
	})
}

// Delete deletes a segmentation that is not frozen.
func (s *Service) Delete(ctx context.Context, id string) error {
	return s.db.Write(ctx, func(ctx context.Context) error {
		seg, err := s.db.Segmentation(ctx, id)
		if err != nil {
			return err
		}
		if seg.FrozenAt != nil {
			return problem.Conflict.Errorf("%s is frozen, so it can be deleted only with its dataset", seg.Name)
		}
		if err := s.db.DeleteSegmentation(ctx, seg); err != nil {
			return err
		}
		return s.db.Audit(ctx, "segmentation.delete", id, seg.Name)
	})
}

// readySegmentation returns a segmentation that has a result, or says why it has none.
func (s *Service) readySegmentation(ctx context.Context, id string) (*storage.Segmentation, error) {
	seg, err := s.db.Segmentation(ctx, id)
	if err != nil {
		return nil, err
	}
	switch seg.Status {
	case StatusRunning:
		return nil, problem.Conflict.Errorf("%s is still running; wait until it is ready", seg.Name)
	case StatusFailed:
		return nil, problem.Conflict.Errorf("%s failed: %s", seg.Name, seg.Failure)
	case StatusCancelled:
		return nil, problem.Conflict.Errorf("%s was cancelled; start a new segmentation", seg.Name)
	}
	return seg, nil
}
