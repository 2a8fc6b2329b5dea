package tracking

import (
	"net/http"
	"net/url"
	"strconv"
	"time"

	"seglift/analysis"
	"seglift/handlers/api"
	"seglift/handlers/pages/site"
	"seglift/internal/report"
	"seglift/internal/results"
	"seglift/web"
)

type remeasuredView struct {
	Form      web.Form
	Readout   *report.Readout
	Downloads site.Downloads
}

// latestWindow suggests a period to measure again: as long as the test's, and after the roll-out.
func latestWindow(e Row) web.Form {
	now := e.Now.In(e.Plan.Location())
	first := e.Rollout.At.In(now.Location()).Format(time.DateOnly)
	from := now.AddDate(0, 0, -max(e.Plan.Window.Days, 1)).Format(time.DateOnly)
	second := e.Rollout.At.In(now.Location()).AddDate(0, 0, 1).Format(time.DateOnly)
	return web.Form{Values: url.Values{"from": {max(first, from)}, "to": {max(second, now.Format(time.DateOnly))}}}
}

// Remeasure shows a stored measurement, or measures a period. One that was posted is stored.
func (p Pages) Remeasure(r Request) error {
	ctx, id := r.Request.Context(), r.Experiment.ID
	view := remeasuredView{Form: web.Form{Values: r.Request.URL.Query()}}
	measure := p.App.Results.Remeasure
	if r.Request.Method == http.MethodPost {
		view.Form, measure = site.Posted(r.Context), p.App.Results.StoreMeasurement
	}
	form := view.Form
	sends, _ := strconv.Atoi(form.Get("sends"))
	request := results.Remeasurement{
		From: form.Get("from"), To: form.Get("to"), Sends: sends, ConfirmComplete: form.Checked("confirm_complete"),
	}
	query := url.Values{
		"from": {request.From}, "to": {request.To}, "sends": {form.Get("sends")},
		"confirm_complete": {strconv.FormatBool(request.ConfirmComplete)},
	}

	var readout *analysis.Readout
	number, err := strconv.Atoi(form.Get("measurement"))
	if err == nil {
		readout, err = p.App.Results.Measurement(ctx, id, number)
		query = url.Values{"measurement": {strconv.Itoa(number)}}
	} else {
		readout, err = measure(ctx, id, request)
	}
	if err != nil {
		site.Refuse(r.Context, &view.Form, err)
	} else {
		view.Readout = new(report.NewReadout(readout))
		view.Downloads = site.Downloads{Path: api.Prefix + r.path("rollout/readout"), Query: "?" + query.Encode()}
	}
	return p.RenderPart(r.Context, "experiment-rollout", "remeasured", view)
}
