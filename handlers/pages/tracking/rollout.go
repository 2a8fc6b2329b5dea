package tracking

import (
	"net/http"

	"seglift/handlers/pages/receiving"
	"seglift/handlers/pages/site"
	"seglift/internal/experiments"
	"seglift/internal/report"
	"seglift/internal/rollouts"
	"seglift/web"
)

type rolloutView struct {
	View
	Delivery Delivery
	Datasets []web.Option
	Upload   eventUpload
	Period   web.Form
	// Readout is the latest, whose cautions belong beside the decision to roll out.
	Readout report.Readout
	// Choices has a row for each tested segment, and Standing one for each that has customers now.
	Choices  []actionChoice
	Standing []rollouts.StandingSegment
	// Successors are the other roll-outs that could supersede this one.
	Successors []web.Option
	// Placed is the outcome of the placing that was just done.
	Placed *rollouts.Placed
}

func (p Pages) ShowRollout(r Request) error {
	return p.renderRollout(r, http.StatusOK, web.Form{}, rolloutView{})
}

func (p Pages) renderRollout(r Request, status int, form web.Form, view rolloutView) error {
	ctx, experiment := r.Request.Context(), r.Experiment
	if experiment.Latest() == nil {
		return r.goTo("readout", "")
	}
	view.Choices = actionChoices(experiment.Experiment)
	form = withRolloutDefaults(form, view.Choices)
	view.View = r.View("rollout", form)
	if experiment.Rollout == nil {
		readout, err := p.App.Results.Readout(ctx, experiment.ID, 0)
		if err != nil {
			return err
		}
		view.Readout = report.NewReadout(readout)
		return p.Render(r.Context, status, "experiment-rollout", view)
	}
	datasets, err := p.App.Customers.Datasets(ctx)
	if err != nil {
		return err
	}
	if view.Delivery, err = p.newDelivery(r, true); err != nil {
		return err
	}
	if view.Standing, err = p.App.Rollouts.Standing(ctx, experiment.ID); err != nil {
		return err
	}
	if view.Successors, err = p.successors(ctx, experiment.ID); err != nil {
		return err
	}
	view.Datasets, view.Period = site.DatasetOptions(datasets), latestWindow(experiment)
	view.Upload.Path, view.Upload.Zone = r.path("rollout/events"), experiment.Plan.TimeZone
	if view.Upload.EventNames, err = receiving.EventNames(ctx, p.App); err != nil {
		return err
	}
	view.Upload.Campaigns = site.Options(experiment.Campaigns(), site.Named)
	return p.Render(r.Context, status, "experiment-rollout", view)
}

func (p Pages) UploadRolloutEvents(r Request) error {
	status, received := p.receiveEvents(r, experiments.RolloutID(r.Experiment.ID))
	return p.renderRollout(r, status, web.Form{}, rolloutView{Upload: received})
}

// PlaceCustomers answers with the page itself: nobody is ever placed twice.
func (p Pages) PlaceCustomers(r Request) error {
	form := site.Posted(r.Context)
	placed, err := p.App.Rollouts.PlaceCustomers(r.Request.Context(), r.Experiment.ID, form.Get("dataset_id"))
	if err != nil {
		return p.renderRollout(r, site.Refuse(r.Context, &form, err), form, rolloutView{})
	}
	if r.Experiment.Experiment, err = p.App.Experiments.Get(r.Request.Context(), r.Experiment.ID); err != nil {
		return err
	}
	return p.renderRollout(r, http.StatusOK, form, rolloutView{Placed: placed})
}

// Changes words what people have decided about the standing roll-out.
func (v rolloutView) Changes() []report.Figure {
	return report.RolloutChanges(v.Experiment.Rollout.Changes, v.Experiment.Plan.Location())
}
