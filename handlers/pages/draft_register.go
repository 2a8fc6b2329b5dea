package pages

import (
	"context"
	"net/http"
	"slices"

	"seglift/base/problem"
	"seglift/internal/customers"
	"seglift/internal/experiments"
	"seglift/internal/report"
	"seglift/internal/segments"
	"seglift/web"
)

type reviewView struct {
	formView
	Experiment   *experiments.Experiment
	Segmentation *segments.Segmentation
	Dataset      *customers.DatasetDetail
	Plan         report.Plan
	Forecast     forecastView
	// Seen identifies the plan on the page, so that what gets locked is what was read.
	Seen string
}

func (p *Pages) reviewDraft(r draftRequest) error {
	return p.renderReview(r, http.StatusOK, web.Form{})
}

func (p *Pages) renderReview(r draftRequest, status int, form web.Form) error {
	dataset, err := p.app.Customers.Dataset(r.Request.Context(), r.segmentation.DatasetID)
	if err != nil {
		return err
	}
	plan := r.experiment.Plan
	view := reviewView{
		formView:   formView{newFrame(r.Context, homeSection, "Review and register"), form},
		Dataset:    dataset,
		Experiment: r.experiment, Segmentation: r.segmentation, Forecast: p.forecast(r.Context, r.asStored()), Seen: plan.Fingerprint(""),
	}
	if view.Plan.BuildsOn, err = p.testNames(r.Request.Context(), plan.BuildsOn); err != nil {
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
	return p.render(r.Context, status, "draft-review", view)
}

// testNames names the tests that a plan builds on. An unknown id, which only a draft can have, stands for itself.
func (p *Pages) testNames(ctx context.Context, ids []string) ([]string, error) {
	names := slices.Clone(ids)
	for i, id := range ids {
		record, err := p.app.Experiments.Record(ctx, id)
		if err == nil {
			names[i] = record.Plan.Name
		} else if problem.KindOf(err) != problem.NotFound {
			return nil, err
		}
	}
	return names, nil
}

func (p *Pages) registerDraft(r draftRequest) error {
	form := posted(r.Context)
	err := problem.Conflict.Errorf("the draft has changed since you opened this page; read it again before you register it")
	if form.Get("seen") == r.experiment.Plan.Fingerprint("") {
		_, err = p.app.Experiments.Register(r.Request.Context(), r.experiment.ID)
	}
	if err != nil {
		return p.renderReview(r, refuse(r.Context, &form, err), form)
	}
	return redirect(r.Context, experimentPath(r.experiment, "run"), "The test is registered, and every customer has been assigned.")
}
