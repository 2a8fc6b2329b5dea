package pages

import (
	"fmt"
	"net/http"

	"seglift/handlers/upload"
	"seglift/internal/results"
	"seglift/web"
)

// countingView has two forms: Count picks a source, and the page's own uploads a result.
type countingView struct {
	testView
	Count   web.Form
	Sources []web.Option
	Latest  *results.Count
}

func (p *Pages) showCounting(r testRequest) error {
	return p.renderCounting(r, http.StatusOK, web.Form{}, web.Form{})
}

func (p *Pages) renderCounting(r testRequest, status int, count, result web.Form) error {
	view := countingView{testView: r.view("run", result), Count: count}
	sources, err := p.app.Events.Sources(r.Request.Context())
	if err != nil {
		return err
	}
	for _, source := range sources {
		if source.EventsQuery != "" {
			view.Sources = append(view.Sources, web.Option{Value: source.ID, Label: source.Name})
		}
	}
	if view.Latest, err = p.app.Results.Count(r.Request.Context(), r.experiment.ID); err != nil {
		return err
	}
	return p.render(r.Context, status, "experiment-warehouse", view)
}

func (p *Pages) countInWarehouse(r testRequest) error {
	form := posted(r.Context)
	if _, err := p.app.Results.StartCount(r.Request.Context(), r.experiment.ID, form.Get("source")); err != nil {
		return p.renderCounting(r, refuse(r.Context, &form, err), form, web.Form{})
	}
	return r.goTo("warehouse", "")
}

func (p *Pages) importWarehouseResult(r testRequest) error {
	var counted *results.Counted
	form, err := receive(r.Context, func(files *upload.Form, _ web.Form) error {
		file, err := files.File("file")
		if err == nil {
			counted, err = p.app.Results.ImportWarehouseResult(r.Request.Context(), r.experiment.ID, file, files.Options())
		}
		return err
	})
	if err != nil {
		return p.renderCounting(r, refuse(r.Context, &form, err), web.Form{}, form)
	}
	return r.goTo("warehouse", describeCount(counted))
}

func describeCount(counted *results.Counted) string {
	if counted.Revision > 0 {
		return fmt.Sprintf("The outcomes are in. They changed the readout, which now has a revision %d.", counted.Revision)
	}
	return "The outcomes are in."
}

func (p *Pages) useEventLog(r testRequest) error {
	if err := p.app.Results.UseEventLog(r.Request.Context(), r.experiment.ID); err != nil {
		return err
	}
	return r.goTo("run", "The test is read from uploaded events again.")
}
