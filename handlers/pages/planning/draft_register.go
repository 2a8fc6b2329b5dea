package planning

import (
	"net/http"

	"seglift/base/problem"
	"seglift/handlers/pages/site"
	"seglift/handlers/pages/tracking"
	"seglift/internal/customers"
	"seglift/internal/experiments"
	"seglift/internal/report"
	"seglift/internal/segments"
	"seglift/web"
)

type reviewView struct {
	site.Frame
	Experiment   *experiments.Experiment
	Segmentation *segments.Segmentation
	Dataset      *customers.DatasetDetail
	Plan         report.Plan
	Forecast     forecastView
	// Seen identifies the plan on the page, so that what gets locked is what was read.
	Seen string
}

func (p Pages) ReviewDraft(r Request) error {
	return p.renderReview(r, http.StatusOK, web.Form{})
}

func (p Pages) renderReview(r Request, status int, form web.Form) error {
	dataset, err := p.App.Customers.Dataset(r.Request.Context(), r.segmentation.DatasetID)
	if err != nil {
		return err
	}
	plan := r.experiment.Plan
	view := reviewView{
		Frame:      site.NewFrame(r.Context, site.Home, "Review and register").With(form),
		Dataset:    dataset,
		Experiment: r.experiment, Segmentation: r.segmentation, Forecast: p.forecast(r.Context, r.asStored()), Seen: plan.Fingerprint(""),
	}
	if view.Plan.BuildsOn, err = tracking.TestNames(r.Request.Context(), p.App, plan.BuildsOn); err != nil {
		return err
	}
	if preview := view.Forecast.Preview; preview != nil {
		eligible := make([]int, len(preview.Segments))
		for i, segment := range preview.Segments {
			if segment.Available != nil {
				eligible[i] = *segment.Available
			}
		}
		view.Plan.Plan = plan.WithSizes(eligible)
	}
	return p.Render(r.Context, status, "draft-review", view)
}

func (p Pages) RegisterDraft(r Request) error {
	form := site.Posted(r.Context)
	err := problem.Conflict.Errorf("the draft has changed since you opened this page; read it again before you register it")
	if form.Get("seen") == r.experiment.Plan.Fingerprint("") {
		_, err = p.App.Drafts.Register(r.Request.Context(), r.experiment.ID)
	}
	if err != nil {
		return p.renderReview(r, site.Refuse(r.Context, &form, err), form)
	}
	return site.Redirect(r.Context, site.ExperimentPath(r.experiment, "run"), "The test is registered, and every customer has been assigned.")
}
