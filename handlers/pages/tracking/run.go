package tracking

import (
	"net/http"

	"seglift/handlers/pages/receiving"
	"seglift/handlers/pages/site"
	"seglift/handlers/upload"
	"seglift/internal/app"
	"seglift/internal/report"
	"seglift/internal/results"
	"seglift/web"
)

type runView struct {
	View
	Arms         report.Table
	Delivery     Delivery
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
func (p Pages) receiveEvents(r Request, runID string) (status int, received eventUpload) {
	form, err := site.Receive(r.Context, func(files *upload.Form, _ web.Form) (err error) {
		received.Load, err = receiving.LoadEvents(r.Request.Context(), p.App, files, runID)
		return err
	})
	if err != nil {
		status = site.Refuse(r.Context, &form, err)
		return status, eventUpload{Form: form}
	}
	r.Header("HX-Trigger", "events-added")
	return http.StatusOK, received
}

func (p Pages) ShowRun(r Request) error {
	return p.renderRun(r, http.StatusOK, eventUpload{})
}

func (p Pages) UploadOutcomes(r Request) error {
	status, received := p.receiveEvents(r, r.Experiment.ID)
	return p.renderRun(r, status, received)
}

func (p Pages) renderRun(r Request, status int, events eventUpload) (err error) {
	experiment := r.Experiment
	events.Path, events.Campaigns = r.path("events"), site.Options(experiment.Campaigns(), site.Named)
	if events.EventNames, err = receiving.EventNames(r.Request.Context(), p.App); err != nil {
		return err
	}
	view := runView{View: r.View("run", web.Form{}), Arms: report.Assignments(experiment.Plan, experiment.Segments), Upload: events}
	if view.Delivery, err = p.newDelivery(r, false); err != nil {
		return err
	}
	if experiment.Plan.Trigger != nil {
		entered, err := p.App.Experiments.Entered(r.Request.Context(), experiment.ID)
		if err != nil {
			return err
		}
		view.Arms = report.Assignments(experiment.Plan, entered)
	}
	if view.Latest, err = p.App.Results.Count(r.Request.Context(), experiment.ID); err != nil {
		return err
	}
	view.EventSnippet = receiving.EventSnippet(view.Delivery.Origin, experiment.Plan.Event)
	return p.Render(r.Context, status, "experiment-run", view)
}
