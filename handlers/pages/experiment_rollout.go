package pages

import (
	"net/http"

	"seglift/internal/experiments"
	"seglift/internal/report"
	"seglift/web"
)

type rolloutView struct {
	testView
	Delivery delivery
	Datasets []web.Option
	Upload   eventUpload
	Period   web.Form
	// Readout is the latest, whose cautions belong beside the decision to roll out.
	Readout report.Readout
	// Choices has a row for each tested segment, and Standing one for each that has customers now.
	Choices  []actionChoice
	Standing []experiments.StandingSegment
	// Successors are the other roll-outs that could supersede this one.
	Successors []web.Option
	// Placed is the outcome of the placing that was just done.
	Placed *experiments.Placed
}

func (p *Pages) showRollout(r testRequest) error {
	return p.renderRollout(r, http.StatusOK, web.Form{}, rolloutView{})
}

func (p *Pages) renderRollout(r testRequest, status int, form web.Form, view rolloutView) error {
	ctx, experiment := r.Request.Context(), r.experiment
	if experiment.Latest() == nil {
		return r.goTo("readout", "")
	}
	view.Choices = actionChoices(experiment.Experiment)
	form = withRolloutDefaults(form, view.Choices)
	view.testView = r.view("rollout", form)
	if experiment.Rollout == nil {
		readout, err := p.app.Results.Readout(ctx, experiment.ID, 0)
		if err != nil {
			return err
		}
		view.Readout = report.NewReadout(readout)
		return p.render(r.Context, status, "experiment-rollout", view)
	}
	datasets, err := p.app.Customers.Datasets(ctx)
	if err != nil {
		return err
	}
	if view.Delivery, err = p.newDelivery(r, true); err != nil {
		return err
	}
	if view.Standing, err = p.app.Experiments.Standing(ctx, experiment.ID); err != nil {
		return err
	}
	if view.Successors, err = p.successors(ctx, experiment.ID); err != nil {
		return err
	}
	view.Datasets, view.Period = datasetOptions(datasets), latestWindow(experiment)
	view.Upload.Path, view.Upload.Zone = experimentPath(experiment.Experiment, "rollout/events"), experiment.Plan.TimeZone
	if view.Upload.EventNames, err = p.eventNames(ctx); err != nil {
		return err
	}
	view.Upload.Campaigns = options(experiment.Campaigns(), named)
	return p.render(r.Context, status, "experiment-rollout", view)
}

func (p *Pages) uploadRolloutEvents(r testRequest) error {
	status, received := p.receiveEvents(r, experiments.RolloutID(r.experiment.ID))
	return p.renderRollout(r, status, web.Form{}, rolloutView{Upload: received})
}

// placeCustomers answers with the page itself: nobody is ever placed twice.
func (p *Pages) placeCustomers(r testRequest) error {
	form := posted(r.Context)
	placed, err := p.app.Experiments.PlaceCustomers(r.Request.Context(), r.experiment.ID, form.Get("dataset_id"))
	if err != nil {
		return p.renderRollout(r, refuse(r.Context, &form, err), form, rolloutView{})
	}
	if r.experiment.Experiment, err = p.app.Experiments.Get(r.Request.Context(), r.experiment.ID); err != nil {
		return err
	}
	return p.renderRollout(r, http.StatusOK, form, rolloutView{Placed: placed})
}

// Changes words what people have decided about the standing roll-out.
func (v rolloutView) Changes() []report.Figure {
	return report.RolloutChanges(v.Experiment.Rollout.Changes, v.Experiment.Plan.Location())
}
