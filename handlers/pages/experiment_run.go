package pages

import (
	"net/http"

	"seglift/handlers/upload"
	"seglift/internal/app"
	"seglift/internal/report"
	"seglift/internal/results"
	"seglift/web"
)

type runView struct {
	testView
	Arms         report.Table
	Delivery     delivery
	Upload       eventUpload
	EventSnippet web.Snippet
	Latest       *results.Count
}

// eventUpload is the form that takes the orders and the send log of a test, or of its roll-out.
type eventUpload struct {
	Path      string
	Form      web.Form
	Campaigns []web.Option
	// EventNames are what a file's rows can be said to be.
	EventNames []web.Option
	// Zone is set where a list of recipients must say when it was sent.
	Zone string
	// Load is the upload that was just made.
	Load *app.EventLoad
}

// receiveEvents stores an upload. Its answer is the page itself, since loading the same events twice changes nothing.
func (p *Pages) receiveEvents(r testRequest, runID string) (status int, received eventUpload) {
	form, err := receive(r.Context, func(files *upload.Form, _ web.Form) (err error) {
		received.Load, err = p.loadEvents(r.Request.Context(), files, runID)
		return err
	})
	if err != nil {
		status = refuse(r.Context, &form, err)
		return status, eventUpload{Form: form}
	}
	r.Header("HX-Trigger", "events-added")
	return http.StatusOK, received
}

func (p *Pages) showRun(r testRequest) error {
	return p.renderRun(r, http.StatusOK, eventUpload{})
}

func (p *Pages) uploadOutcomes(r testRequest) error {
	status, received := p.receiveEvents(r, r.experiment.ID)
	return p.renderRun(r, status, received)
}

func (p *Pages) renderRun(r testRequest, status int, events eventUpload) (err error) {
	experiment := r.experiment
	events.Path, events.Campaigns = experimentPath(experiment.Experiment, "events"), options(experiment.Campaigns(), named)
	if events.EventNames, err = p.eventNames(r.Request.Context()); err != nil {
		return err
	}
	view := runView{testView: r.view("run", web.Form{}), Arms: report.Assignments(experiment.Plan, experiment.Segments), Upload: events}
	if view.Delivery, err = p.newDelivery(r, false); err != nil {
		return err
	}
	if experiment.Plan.Trigger != nil {
		entered, err := p.app.Experiments.Entered(r.Request.Context(), experiment.ID)
		if err != nil {
			return err
		}
		view.Arms = report.Assignments(experiment.Plan, entered)
	}
	if view.Latest, err = p.app.Results.Count(r.Request.Context(), experiment.ID); err != nil {
		return err
	}
	view.EventSnippet = eventSnippet(view.Delivery.Origin, experiment.Plan.Event)
	return p.render(r.Context, status, "experiment-run", view)
}
