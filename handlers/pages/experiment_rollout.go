package pages

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/handlers/api"
	"seglift/internal/experiments"
	"seglift/internal/report"
	"seglift/internal/results"
	"seglift/randomize"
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
	// Placed is the outcome of the placing that was just done.
	Placed *experiments.Placed
}

// Overturned returns the segments that were rolled out, and that a later revision no longer shows to pay.
func (v rolloutView) Overturned() []string {
	return slices.DeleteFunc(slices.Clone(v.Experiment.Rollout.Winners), func(name string) bool {
		return slices.Contains(v.Experiment.Latest().Winners, name)
	})
}

func (p *Pages) showRollout(r testRequest) error {
	form := web.Form{Values: url.Values{"comparison_share": {asPercent.format(randomize.DefaultComparisonShare)}}}
	return p.renderRollout(r, http.StatusOK, form, rolloutView{})
}

func (p *Pages) renderRollout(r testRequest, status int, form web.Form, view rolloutView) error {
	ctx, experiment := r.Request.Context(), r.experiment
	if experiment.Latest() == nil {
		return r.goTo("readout", "")
	}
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
	view.Datasets, view.Period = datasetOptions(datasets), latestWindow(experiment)
	view.Upload.Path, view.Upload.Zone = experimentPath(experiment.Experiment, "rollout/events"), experiment.Plan.TimeZone
	if view.Upload.EventNames, err = p.eventNames(ctx); err != nil {
		return err
	}
	view.Upload.Campaigns = options(experiment.Campaigns(), named)
	return p.render(r.Context, status, "experiment-rollout", view)
}

// latestWindow suggests a period to measure again: as long as the test's, and after the roll-out.
func latestWindow(e experimentRow) web.Form {
	now := e.now.In(e.Plan.Location())
	first := e.Rollout.At.In(now.Location()).AddDate(0, 0, 1).Format(time.DateOnly)
	from := now.AddDate(0, 0, -max(e.Plan.Window.Days, 1)).Format(time.DateOnly)
	return web.Form{Values: url.Values{"from": {max(first, from)}, "to": {max(first, now.Format(time.DateOnly))}}}
}

func (p *Pages) uploadRolloutEvents(r testRequest) error {
	status, received := p.receiveEvents(r, experiments.RolloutID(r.experiment.ID))
	return p.renderRollout(r, status, web.Form{}, rolloutView{Upload: received})
}

func (p *Pages) rollOut(r testRequest) error {
	form := posted(r.Context)
	var share float64
	var experiment *experiments.Experiment
	err := bindings{bind("comparison_share", &share, asPercent)}.read(form)
	if err == nil && (share < 0.01 || share > 0.5) {
		err = problem.Fieldf("comparison_share", "type from 1 to 50; without this group the lift could never be measured again")
	} else if err == nil {
		experiment, err = p.app.Experiments.RollOut(r.Request.Context(), r.experiment.ID, share)
	}
	if err != nil {
		return p.renderRollout(r, refuse(r.Context, &form, err), form, rolloutView{})
	}
	return r.goTo("rollout", "Tailoring is rolled out to "+human.List(experiment.Rollout.Winners, "and")+".")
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

type remeasuredView struct {
	Form      web.Form
	Readout   *report.Readout
	Downloads downloads
}

func (p *Pages) remeasure(r testRequest) error {
	view := remeasuredView{Form: web.Form{Values: r.Request.URL.Query()}}
	form := view.Form
	sends, _ := strconv.Atoi(form.Get("sends"))
	readout, err := p.app.Results.Remeasure(r.Request.Context(), r.experiment.ID,
		results.Remeasurement{From: form.Get("from"), To: form.Get("to"), Sends: sends, ConfirmComplete: form.Checked("confirm_complete")})
	if err != nil {
		refuse(r.Context, &view.Form, err)
	} else {
		period := url.Values{"from": {form.Get("from")}, "to": {form.Get("to")}, "sends": {form.Get("sends")}, "confirm_complete": {strconv.FormatBool(form.Checked("confirm_complete"))}}
		view.Readout = new(report.NewReadout(readout))
		view.Downloads = downloads{api.Prefix + experimentPath(r.experiment.Experiment, "rollout/readout"), "?" + period.Encode()}
	}
	return p.renderPart(r.Context, "experiment-rollout", "remeasured", view)
}
