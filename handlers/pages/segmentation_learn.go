package pages

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster"
	"seglift/internal/app"
	"seglift/internal/customers"
	"seglift/internal/experiments"
	"seglift/internal/segments"
	"seglift/web"
)

type learnView struct {
	testView
	// Dataset is nil if the test cannot be learnt from as things stand.
	Dataset  *customers.DatasetDetail
	Features []featureRow
	// Lists are those from before the send, for a test that has no customers of its own.
	Lists   []web.Option
	Earlier []segmentationRow
	Symbol  string
}

// learnForm is a request to learn. It shares its rows of features with the form that segments a dataset.
type learnForm struct {
	request  app.SegmentationRequest
	features []featureRow
}

func newLearnForm(experimentID string, dataset *customers.DatasetDetail, config cluster.Config) *learnForm {
	f := &learnForm{features: newSegmentationForm(dataset, config).Features}
	f.request.ExperimentID, f.request.DatasetID = experimentID, dataset.ID
	return f
}

func (f *learnForm) bindings() bindings {
	all := bindings{
		bind("name", &f.request.Name, asString),
		bind("budget", &f.request.Budget, limit(asNumber)),
		bind("max_contacts", &f.request.MaxContacts, limit(asWhole[int]())),
	}
	for i := range f.features {
		all = append(all, bind(f.features[i].Field+"use", &f.features[i].use, asCheckbox))
	}
	return all
}

// limit refuses a typed 0, which the request would take for no limit at all.
func limit[T int | float64](as notation[T]) notation[T] {
	return blankIfZero(notation[T]{as.format, func(typed string) (T, error) {
		value, err := as.parse(typed)
		if err == nil && value <= 0 {
			err = errors.New("must be above 0, or blank for no limit")
		}
		return value, err
	}})
}

func (f *learnForm) read(form web.Form) (app.SegmentationRequest, error) {
	err := f.bindings().read(form)
	request := f.request
	for _, row := range f.features {
		if row.use {
			request.Features = append(request.Features, row.Column)
		}
	}
	switch len(request.Features) {
	case len(f.features):
		request.Features = nil // the dataset's roles decide
	case 0:
		err = errors.Join(err, problem.Invalid.Errorf("tick at least one column to learn from"))
	}
	return request, err
}

// learningDataset returns the customers that a test would be learnt on: its own, or those that ?dataset_id= names.
func (p *Pages) learningDataset(r testRequest) (*customers.DatasetDetail, error) {
	material, err := p.app.LearningMaterial(r.Request.Context(), r.experiment.ID, r.Query("dataset_id"))
	if err != nil {
		return nil, err
	}
	return p.app.Customers.Dataset(r.Request.Context(), material.DatasetID)
}

// newLearning starts from the defaults, or from the options of the segmentation that ?like= names.
func (p *Pages) newLearning(r testRequest) error {
	dataset, err := p.learningDataset(r)
	if err != nil {
		return p.refuseLearning(r, err)
	}
	f := newLearnForm(r.experiment.ID, dataset, cluster.Config{})
	if like := r.Query("like"); like != "" {
		earlier, err := p.app.Segments.Get(r.Request.Context(), like)
		if err != nil {
			return err
		}
		f = newLearnForm(r.experiment.ID, dataset, earlier.Config)
		if lesson := earlier.LearntFrom; lesson != nil {
			f.request.Budget, f.request.MaxContacts = lesson.Budget, lesson.MaxContacts
		}
	}
	return p.renderLearning(r, http.StatusOK, dataset, f.bindings().form())
}

func (p *Pages) startLearning(r testRequest) error {
	dataset, err := p.learningDataset(r)
	if err != nil {
		return p.refuseLearning(r, err)
	}
	form := posted(r.Context)
	var started *segments.Segmentation
	request, err := newLearnForm(r.experiment.ID, dataset, cluster.Config{}).read(form)
	if err == nil {
		started, err = p.app.StartSegmentation(r.Request.Context(), request)
	}
	if err != nil {
		return p.renderLearning(r, refuse(r.Context, &form, err), dataset, form)
	}
	return redirect(r.Context, "/segments/"+started.ID, "")
}

func (p *Pages) renderLearning(r testRequest, status int, dataset *customers.DatasetDetail, form web.Form) error {
	all, err := p.app.Segments.List(r.Request.Context(), "")
	if err != nil {
		return err
	}
	earlier := slices.DeleteFunc(all, func(s segments.Segmentation) bool {
		return s.Status != segments.StatusReady || s.LearntFrom == nil || s.LearntFrom.ExperimentID != r.experiment.ID
	})
	return p.render(r.Context, status, "segmentation-learn", learnView{
		testView: r.view("", form), Dataset: dataset, Features: newSegmentationForm(dataset, cluster.Config{}).Features,
		Earlier: segmentationRows(earlier), Symbol: human.CurrencySymbol(r.experiment.Plan.Currency),
	})
}

// refuseLearning says why a test cannot be learnt from. If all that it lacks is customers, it offers the lists that could supply them.
func (p *Pages) refuseLearning(r testRequest, cause error) error {
	view := learnView{testView: r.view("", web.Form{})}
	status := refuse(r.Context, &view.Form, cause)
	if errors.Is(cause, app.ErrNoFeatures) || r.Query("dataset_id") != "" {
		lists, err := p.app.Customers.Datasets(r.Request.Context())
		if err != nil {
			return err
		}
		view.Lists = datasetOptions(slices.DeleteFunc(lists, func(d customers.Dataset) bool { return d.AsOf.After(*r.experiment.WindowStart) }))
	}
	return p.render(r.Context, status, "segmentation-learn", view)
}

// confirmSegments takes the names too, since it freezes segments that are not yet frozen.
func (p *Pages) confirmSegments(c *gin.Context, segmentation *segments.Segmentation) error {
	if segmentation.Result == nil {
		return problem.Conflict.Errorf("this segmentation has no segments to confirm")
	}
	form := posted(c)
	draft, err := p.draftConfirmation(c.Request.Context(), segmentation, form)
	if err != nil {
		return p.renderSegmentation(c, refuse(c, &form, err), segmentation, form, "freeze")
	}
	return redirect(c, experimentPath(draft, "edit"),
		"The baselines and offers are the learnt ones, and the lifts are cautious. Check the send time and the costs.")
}

func (p *Pages) draftConfirmation(ctx context.Context, learnt *segments.Segmentation, form web.Form) (*experiments.Experiment, error) {
	if _, _, err := p.renameSegments(ctx, learnt, form); err != nil {
		return nil, err
	}
	return p.app.ConfirmSegments(ctx, learnt.ID)
}

// OptionsPath leads to the form that made a segmentation, with its options filled in.
func (s segmentationRow) OptionsPath() string {
	if s.LearntFrom != nil {
		return "/experiments/" + s.LearntFrom.ExperimentID + "/learn?like=" + s.ID + "&dataset_id=" + s.LearntFrom.DatasetID
	}
	return "/customers/" + s.DatasetID + "/segment?like=" + s.ID
}

// CanConfirm reports whether the segments were learnt, and give anyone an offer.
func (s segmentationRow) CanConfirm() bool {
	return s.LearntFrom != nil && s.Result != nil && s.Result.Learning != nil && s.Result.OfferShare > 0
}

// CanTeach reports whether a test has a valid stored readout to learn from.
func (e experimentRow) CanTeach() bool {
	return e.Latest() != nil && e.Latest().Status != analysis.Invalid && e.Archival == nil
}
