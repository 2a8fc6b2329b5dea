package segmenting

import (
	"errors"
	"net/http"
	"slices"

	"seglift/base/human"
	"seglift/cluster"
	"seglift/handlers/pages/input"
	"seglift/handlers/pages/site"
	"seglift/handlers/pages/tracking"
	"seglift/internal/app"
	"seglift/internal/customers"
	"seglift/internal/segments"
	"seglift/web"
)

type learnView struct {
	tracking.View
	// Dataset is nil if the test cannot be learnt from as things stand.
	Dataset  *customers.DatasetDetail
	Features []featureRow
	// Lists are those from before the send, for a test that has no customers of its own.
	Lists   []web.Option
	Earlier []Row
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

func (f *learnForm) bindings() input.Bindings {
	all := input.Bindings{
		input.Bind("name", &f.request.Name, input.String),
		input.Bind("budget", &f.request.Budget, limit(input.Number)),
		input.Bind("max_contacts", &f.request.MaxContacts, limit(input.Whole[int]())),
	}
	for i := range f.features {
		all = append(all, input.Bind(f.features[i].Field+"use", &f.features[i].use, input.Checkbox))
	}
	return all
}

// limit refuses a typed 0, which the request would take for no limit at all.
func limit[T int | float64](as input.Notation[T]) input.Notation[T] {
	return input.BlankIfZero(input.Notation[T]{Format: as.Format, Parse: func(typed string) (T, error) {
		value, err := as.Parse(typed)
		if err == nil && value <= 0 {
			err = errors.New("must be above 0, or blank for no limit")
		}
		return value, err
	}})
}

func (f *learnForm) read(form web.Form) (app.SegmentationRequest, error) {
	unread := f.bindings().Read(form)
	features, err := tickedFeatures(f.features, "learn from")
	f.request.Features = features
	return f.request, errors.Join(unread, err)
}

// learningDataset returns the customers that a test would be learnt on: its own, or those that ?dataset_id= names.
func (p Pages) learningDataset(r tracking.Request) (*customers.DatasetDetail, error) {
	material, err := p.App.LearningMaterial(r.Request.Context(), r.Experiment.ID, r.Query("dataset_id"))
	if err != nil {
		return nil, err
	}
	return p.App.Customers.Dataset(r.Request.Context(), material.DatasetID)
}

// NewLearning starts from the defaults, or from the options of the segmentation that ?like= names.
func (p Pages) NewLearning(r tracking.Request) error {
	dataset, err := p.learningDataset(r)
	if err != nil {
		return p.refuseLearning(r, err)
	}
	f := newLearnForm(r.Experiment.ID, dataset, cluster.Config{})
	if like := r.Query("like"); like != "" {
		earlier, err := p.App.Segments.Get(r.Request.Context(), like)
		if err != nil {
			return err
		}
		f = newLearnForm(r.Experiment.ID, dataset, earlier.Config)
		if lesson := earlier.LearntFrom; lesson != nil {
			f.request.Budget, f.request.MaxContacts = lesson.Budget, lesson.MaxContacts
		}
	}
	return p.renderLearning(r, http.StatusOK, dataset, f.bindings().Form())
}

func (p Pages) StartLearning(r tracking.Request) error {
	dataset, err := p.learningDataset(r)
	if err != nil {
		return p.refuseLearning(r, err)
	}
	form := site.Posted(r.Context)
	var started *segments.Segmentation
	request, err := newLearnForm(r.Experiment.ID, dataset, cluster.Config{}).read(form)
	if err == nil {
		started, err = p.App.StartSegmentation(r.Request.Context(), request)
	}
	if err != nil {
		return p.renderLearning(r, site.Refuse(r.Context, &form, err), dataset, form)
	}
	return site.Redirect(r.Context, "/segments/"+started.ID, "")
}

func (p Pages) renderLearning(r tracking.Request, status int, dataset *customers.DatasetDetail, form web.Form) error {
	all, err := p.App.Segments.List(r.Request.Context(), "")
	if err != nil {
		return err
	}
	earlier := slices.DeleteFunc(all, func(s segments.Segmentation) bool {
		return s.Status != segments.StatusReady || s.LearntFrom == nil || s.LearntFrom.ExperimentID != r.Experiment.ID
	})
	return p.Render(r.Context, status, "segmentation-learn", learnView{
		View: r.View("", form), Dataset: dataset, Features: newSegmentationForm(dataset, cluster.Config{}).Features,
		Earlier: Rows(earlier), Symbol: human.CurrencySymbol(r.Experiment.Plan.Currency),
	})
}

// refuseLearning says why a test cannot be learnt from. If all that it lacks is customers, it offers the lists that could supply them.
func (p Pages) refuseLearning(r tracking.Request, cause error) error {
	view := learnView{View: r.View("", web.Form{})}
	status := site.Refuse(r.Context, &view.Form, cause)
	if errors.Is(cause, app.ErrNoFeatures) || r.Query("dataset_id") != "" {
		lists, err := p.App.Customers.Datasets(r.Request.Context())
		if err != nil {
			return err
		}
		isTooLate := func(d customers.Dataset) bool { return d.AsOf.After(*r.Experiment.WindowStart) }
		view.Lists = site.DatasetOptions(slices.DeleteFunc(lists, isTooLate))
	}
	return p.Render(r.Context, status, "segmentation-learn", view)
}

// ConfirmSegments takes the names too, since it freezes segments that are not yet frozen.
func (p Pages) ConfirmSegments(e Edit) error {
	if err := p.saveNames(e); err != nil {
		return err
	}
	draft, err := p.App.ConfirmSegments(e.Request.Context(), e.segmentation.ID)
	if err != nil {
		return err
	}
	return site.Redirect(e.Context, site.ExperimentPath(draft, "edit"),
		"The baselines and offers are the learnt ones, and the lifts are cautious. Check the send time and the costs.")
}
