package pages

import (
	"fmt"
	"net/http"
	"strconv"

	"seglift/analysis"
	"seglift/handlers/api"
	"seglift/internal/report"
	"seglift/internal/results"
	"seglift/web"
)

type readoutView struct {
	testView
	// Readout is nil until a live one has loaded.
	Readout *report.Readout
	count   *results.Count // beside a live readout
	Changes results.Changes
}

// downloads are where a readout's files are: Path, then an extension, then Query.
type downloads struct{ Path, Query string }

func (d downloads) As(extension string) string { return d.Path + "." + extension + d.Query }

func (v readoutView) Downloads() downloads {
	d := downloads{Path: api.Prefix + v.Path() + "/readout"}
	if v.Readout != nil && v.Readout.Revision > 0 {
		d.Query = fmt.Sprint("?revision=", v.Readout.Revision)
	}
	return d
}

func (v readoutView) CanClose() bool {
	return v.CanManage() && v.Experiment.Open() && v.Readout != nil && !v.Readout.Waiting()
}

// Unconfirmed says why closing needs the user's word that no orders are missing, if it does.
func (v readoutView) Unconfirmed() string {
	if check := v.Readout.Check(analysis.OutcomesCheck); check.Status == analysis.Fail {
		return check.Message
	}
	return v.count.TooSoon
}

func (p *Pages) showReadout(r testRequest) error {
	return p.renderReadout(r, http.StatusOK, web.Form{})
}

// renderReadout includes a stored readout. A live one reads every event, so the page asks for it after it has loaded.
func (p *Pages) renderReadout(r testRequest, status int, form web.Form) error {
	view := readoutView{testView: r.view("readout", form)}
	if r.experiment.Latest() != nil {
		revision, _ := strconv.Atoi(r.Query("revision")) // anything else means the latest
		readout, err := p.app.Results.Readout(r.Request.Context(), r.experiment.ID, revision)
		if err != nil {
			return err
		}
		view.Readout = new(report.NewReadout(readout))
	}
	return p.render(r.Context, status, "experiment-readout", view)
}

// showLive answers with a part of a page that is made from the readout as it stands now.
func (p *Pages) showLive(page, part string) func(testRequest) error {
	return func(r testRequest) error {
		count, err := p.app.Results.Count(r.Request.Context(), r.experiment.ID)
		if err != nil {
			return err
		}
		view := readoutView{testView: r.view("readout", web.Form{}), count: count}
		if readout, err := p.app.Results.Readout(r.Request.Context(), r.experiment.ID, 0); err != nil {
			refuse(r.Context, &view.Form, err)
		} else {
			view.Readout = new(report.NewReadout(readout))
		}
		return p.renderPart(r.Context, page, part, view)
	}
}

func (p *Pages) showLateEvents(r testRequest) error {
	changes, err := p.app.Results.Changes(r.Request.Context(), r.experiment.ID)
	if err != nil || !changes.Any() {
		r.Status(http.StatusOK)
		return err
	}
	return p.renderPart(r.Context, "experiment-readout", "late-events", readoutView{testView: r.view("readout", web.Form{}), Changes: changes})
}

func (p *Pages) closeExperiment(r testRequest) error {
	form := posted(r.Context)
	closing := results.Closing{ConfirmComplete: form.Checked("confirm_complete"), StopEarly: form.Checked("stop_early")}
	if _, err := p.app.Results.Close(r.Request.Context(), r.experiment.ID, closing); err != nil {
		return p.renderReadout(r, refuse(r.Context, &form, err), form)
	}
	return r.goTo("readout", "The test is closed, and its readout is stored for good.")
}

func (p *Pages) reviseReadout(r testRequest) error {
	if _, err := p.app.Results.Revise(r.Request.Context(), r.experiment.ID); err != nil {
		var form web.Form
		return p.renderReadout(r, refuse(r.Context, &form, err), form)
	}
	return r.goTo("readout", "The revision is stored beside the original.")
}
