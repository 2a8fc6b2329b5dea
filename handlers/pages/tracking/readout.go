package tracking

import (
	"fmt"
	"net/http"
	"strconv"

	"seglift/analysis"
	"seglift/handlers/api"
	"seglift/handlers/pages/site"
	"seglift/internal/report"
	"seglift/internal/results"
	"seglift/web"
)

type readoutView struct {
	View
	// Readout is nil until a live one has loaded.
	Readout *report.Readout
	count   *results.Count // beside a live readout
	Changes results.Changes
}

func (v readoutView) Downloads() site.Downloads {
	d := site.Downloads{Path: api.Prefix + v.Path() + "/readout"}
	if v.Readout != nil && v.Readout.Revision > 0 {
		d.Query = fmt.Sprint("?revision=", v.Readout.Revision)
	}
	return d
}

func (v readoutView) CanClose() bool {
	return v.CanManage() && v.Experiment.Open() && v.Readout != nil && !v.Readout.Waiting()
}

// Obstacle says what must be mended before the test can be closed, if confirming would not do.
func (v readoutView) Obstacle() string {
	if check := v.Readout.Check(analysis.OutcomesCheck); check.Status == analysis.Fail && !check.Confirmable() {
		return check.Message
	}
	return ""
}

// Unconfirmed says why closing needs the user's word that no orders are missing, if it does.
func (v readoutView) Unconfirmed() string {
	if check := v.Readout.Check(analysis.OutcomesCheck); check.Confirmable() {
		return check.Message
	}
	return v.count.TooSoon
}

func (p Pages) ShowReadout(r Request) error {
	return p.renderReadout(r, http.StatusOK, web.Form{})
}

// renderReadout includes a stored readout. A live one reads every event, so the page asks for it after it has loaded.
func (p Pages) renderReadout(r Request, status int, form web.Form) error {
	view := readoutView{View: r.View("readout", form)}
	if r.Experiment.Latest() != nil {
		revision, _ := strconv.Atoi(r.Query("revision")) // anything else means the latest
		readout, err := p.App.Results.Readout(r.Request.Context(), r.Experiment.ID, revision)
		if err != nil {
			return err
		}
		view.Readout = new(report.NewReadout(readout))
	}
	return p.Render(r.Context, status, "experiment-readout", view)
}

// ShowLive answers with a part of a page that is made from the readout as it stands now.
func (p Pages) ShowLive(page, part string) func(Request) error {
	return func(r Request) error {
		count, err := p.App.Results.Count(r.Request.Context(), r.Experiment.ID)
		if err != nil {
			return err
		}
		view := readoutView{View: r.View("readout", web.Form{}), count: count}
		if readout, err := p.App.Results.Readout(r.Request.Context(), r.Experiment.ID, 0); err != nil {
			site.Refuse(r.Context, &view.Form, err)
		} else {
			view.Readout = new(report.NewReadout(readout))
		}
		return p.RenderPart(r.Context, page, part, view)
	}
}

func (p Pages) ShowLateEvents(r Request) error {
	changes, err := p.App.Results.Changes(r.Request.Context(), r.Experiment.ID)
	if err != nil || !changes.Any() {
		r.Status(http.StatusOK)
		return err
	}
	return p.RenderPart(r.Context, "experiment-readout", "late-events", readoutView{View: r.View("readout", web.Form{}), Changes: changes})
}

func (p Pages) CloseExperiment(r Request) error {
	form := site.Posted(r.Context)
	closing := results.Closing{ConfirmComplete: form.Checked("confirm_complete"), StopEarly: form.Checked("stop_early")}
	if _, err := p.App.Results.Close(r.Request.Context(), r.Experiment.ID, closing); err != nil {
		return p.renderReadout(r, site.Refuse(r.Context, &form, err), form)
	}
	return r.goTo("readout", "The test is closed, and its readout is stored for good.")
}

func (p Pages) ReviseReadout(r Request) error {
	if _, err := p.App.Results.Revise(r.Request.Context(), r.Experiment.ID); err != nil {
		var form web.Form
		return p.renderReadout(r, site.Refuse(r.Context, &form, err), form)
	}
	return r.goTo("readout", "The revision is stored beside the original.")
}
