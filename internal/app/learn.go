package app

import (
	"context"
	"errors"
	"reflect"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster"
	"seglift/cluster/segmentation"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/internal/segments"
	"seglift/storage"
	"seglift/table"
	"seglift/targeting"
	"seglift/targeting/learn"
)

// SegmentationRequest asks for a dataset to be segmented or, with ExperimentID, for segments to be learnt from a test.
type SegmentationRequest struct {
	segments.Request
	ExperimentID string  `json:"experiment_id,omitempty" doc:"A closed test, to learn from it who responds."`
	Budget       float64 `json:"budget,omitempty" doc:"In learning, the most that one send may cost beyond the control."`
	MaxContacts  int     `json:"max_contacts,omitempty" doc:"In learning, the most customers who may get an offer."`
}

// StartSegmentation checks a request, and leaves the work to a background job.
func (a *App) StartSegmentation(ctx context.Context, request SegmentationRequest) (*segments.Segmentation, error) {
	switch {
	case request.ExperimentID != "":
		return a.startLearning(ctx, request)
	case request.Budget != 0 || request.MaxContacts != 0:
		return nil, problem.Fieldf("experiment_id", "is required with a budget or a cap on contacts, since only a test shows who responds")
	case request.DatasetID == "":
		return nil, problem.Fieldf("dataset_id", "is required, or else experiment_id to learn from a test")
	}
	return a.Segments.Start(ctx, request.Request)
}

func (a *App) startLearning(ctx context.Context, request SegmentationRequest) (*segments.Segmentation, error) {
	others := request.Config
	others.Features, others.Columns, others.Seed = nil, nil, 0
	if !reflect.DeepEqual(others, cluster.Config{}) {
		return nil, problem.Invalid.Errorf("learning from a test takes features, columns, seed, budget and max_contacts, " +
			"and finds the segments and their number itself; leave out the settings of clustering")
	}
	material, err := a.LearningMaterial(ctx, request.ExperimentID, request.DatasetID)
	if err != nil {
		return nil, err
	}
	request.DatasetID, request.AsOf = material.DatasetID, material.asOf
	material.lesson.Budget, material.lesson.MaxContacts = request.Budget, request.MaxContacts
	return a.Segments.StartLearning(ctx, request.Request, material.lesson)
}

// Material is what segments would be learnt from.
type Material struct {
	// DatasetID holds what was known of the test's customers before the send.
	DatasetID string
	asOf      time.Time
	lesson    segments.Lesson
}

// ErrNoFeatures matches the refusal to learn from a test of whose customers nothing else is known.
const ErrNoFeatures problem.Code = "no_features"

// LearningMaterial refuses a test that cannot be learnt from, as far as that shows at once. An empty datasetID means the test's own.
func (a *App) LearningMaterial(ctx context.Context, experimentID, datasetID string) (Material, error) {
	r, err := a.Experiments.Record(ctx, experimentID)
	if err != nil {
		return Material{}, err
	}
	if r.State() == experiments.Registered {
		return Material{}, problem.Conflict.Errorf("%q is still open, and learning from it would be a look at its results; "+
			"close it once its window has ended, on %s", r.Plan.Name, human.Time(r.Protocol.Period().End))
	}
	if err := errors.Join(r.Require(experiments.Closed), r.RequireUnarchived()); err != nil {
		return Material{}, err
	}
	readout, err := a.Results.Readout(ctx, r.ID, 0)
	if err != nil {
		return Material{}, err
	}
	if err := learn.Check(r.Protocol, readout); err != nil {
		return Material{}, err
	}
	material, err := a.ownMaterial(ctx, r)
	if datasetID != "" && datasetID != material.DatasetID {
		material, err = a.otherMaterial(ctx, r, datasetID)
	}
	material.lesson = segments.Lesson{ExperimentID: r.ID, Name: r.Plan.Name, Revision: readout.Revision, Until: readout.WindowEnd}
	return material, err
}

// ownMaterial is the dataset that a test was drawn from, or the one that its file brought.
func (a *App) ownMaterial(ctx context.Context, r *experiments.Record) (Material, error) {
	if r.SegmentationID != nil {
		frozen, err := a.Segments.FrozenSegmentation(ctx, *r.SegmentationID)
		if err != nil {
			return Material{}, err
		}
		return Material{DatasetID: frozen.DatasetID, asOf: frozen.AsOf}, nil
	}
	if r.Import != nil && r.Import.DatasetID != "" {
		dataset, err := a.db.Dataset(ctx, r.Import.DatasetID)
		if err == nil {
			return Material{DatasetID: dataset.ID, asOf: dataset.AsOf}, nil
		}
		if problem.KindOf(err) != problem.NotFound {
			return Material{}, err
		}
	}
	return Material{}, ErrNoFeatures.Mark(problem.Invalid.Errorf("nothing is stored of the customers of %q but their arms and outcomes; "+
		"import it again with more columns, or name a list of them from before the send", r.Plan.Name))
}

func (a *App) otherMaterial(ctx context.Context, r *experiments.Record, datasetID string) (Material, error) {
	dataset, err := a.Customers.Dataset(ctx, datasetID)
	if err != nil {
		return Material{}, err
	}
	group, err := a.Experiments.Group(ctx, r.Run())
	if err != nil {
		return Material{}, err
	}
	switch sendAt := r.Protocol.Period().Start; {
	case dataset.IDColumn == "" || group.IsNumbered():
		return Material{}, problem.Fieldf("dataset_id", "%s and the test must both have customer ids, to tell who is who", dataset.Name)
	case dataset.AsOf.After(sendAt):
		return Material{}, problem.Fieldf("dataset_id", "%s is as of %s, after the send on %s, so the test itself may have shaped it; "+
			"upload an export from before the send, with that as-of time", dataset.Name, human.Time(dataset.AsOf), human.Time(sendAt))
	}
	return Material{DatasetID: dataset.ID, asOf: dataset.AsOf}, nil
}

// learnFrom is the [segments.Learner].
func (a *App) learnFrom(
	ctx context.Context, lesson storage.Lesson, customers *table.Table, c targeting.Config,
) (*segmentation.Segmentation, error) {
	progress.Report(ctx, "Reading the test", 0)
	test, err := a.Results.Finished(ctx, lesson.ExperimentID, lesson.Revision)
	if err != nil {
		return nil, err
	}
	return learn.From(ctx, test, customers, c)
}

// ConfirmSegments freezes learnt segments, if that is yet to be done, and drafts the test that would prove them.
// It is drawn from the latest version of their list, and sent in a week at the earlier test's time of day.
func (a *App) ConfirmSegments(ctx context.Context, id string) (*experiments.Experiment, error) {
	learnt, err := a.Segments.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	if learnt.LearntFrom == nil {
		return nil, problem.Conflict.Errorf("%s was not learnt from a test, so it has no actions to confirm; plan a test instead", learnt.Name)
	}
	earlier, err := a.Experiments.Record(ctx, learnt.LearntFrom.ExperimentID)
	if err != nil {
		return nil, err
	}
	zone := earlier.Protocol.Location()
	year, month, day := a.Now().In(zone).Date()
	hour, minute, _ := earlier.Protocol.Plan.SendAt.In(zone).Clock()
	sendAt := time.Date(year, month, day+7, hour, minute, 0, 0, zone)
	if learnt.Result != nil { // freezing cannot be undone, so first make sure that there is something to confirm
		if _, err := learn.Confirm(earlier.Protocol, learnt.Result, sendAt); err != nil {
			return nil, err
		}
	}
	if _, err := a.Segments.Freeze(ctx, id, time.Time{}); err != nil {
		return nil, err
	}
	latest, err := a.Segments.Latest(ctx, id)
	if err != nil {
		return nil, err
	}
	if learnt, err = a.Segments.Get(ctx, latest.SegmentationID); err != nil {
		return nil, err
	}
	plan, err := learn.Confirm(earlier.Protocol, learnt.Result, sendAt)
	if err != nil {
		return nil, err
	}
	return a.Drafts.Save(ctx, "", drafts.Draft{SegmentationID: learnt.ID, Plan: plan})
}
