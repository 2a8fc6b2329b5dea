package tracking

import (
	"fmt"
	"net/http"

	"seglift/handlers/pages/site"
	"seglift/handlers/upload"
	"seglift/internal/results"
	"seglift/web"
)

// countingView has two forms: Count picks a source, and the page's own uploads a result.
type countingView struct {
	View
	Count   web.Form
	Sources []web.Option
	Latest  *results.Count
}

func (p Pages) ShowCounting(r Request) error {
	return p.renderCounting(r, http.StatusOK, web.Form{}, web.Form{})
}

func (p Pages) renderCounting(r Request, status int, count, result web.Form) error {
	view := countingView{View: r.View("run", result), Count: count}
	sources, err := p.App.Events.Sources(r.Request.Context())
	if err != nil {
		return err
	}
	for _, source := range sources {
		if source.EventsQuery != "" {
			view.Sources = append(view.Sources, web.Option{Value: source.ID, Label: source.Name})
		}
	}
	if view.Latest, err = p.App.Results.Count(r.Request.Context(), r.Experiment.ID); err != nil {
		return err
	}
	return p.Render(r.Context, status, "experiment-warehouse", view)
}

func (p Pages) CountInWarehouse(r Request) error {
	form := site.Posted(r.Context)
	if _, err := p.App.Results.StartCount(r.Request.Context(), r.Experiment.ID, form.Get("source")); err != nil {
		return p.renderCounting(r, site.Refuse(r.Context, &form, err), form, web.Form{})
	}
	return r.goTo("warehouse", "")
}

func (p Pages) ImportWarehouseResult(r Request) error {
	var counted *results.Counted
	form, err := site.Receive(r.Context, func(files *upload.Form, _ web.Form) error {
		file, err := files.File("file")
		if err == nil {
			counted, err = p.App.Results.ImportWarehouseResult(r.Request.Context(), r.Experiment.ID, file, files.Options())
		}
		return err
	})
	if err != nil {
		return p.renderCounting(r, site.Refuse(r.Context, &form, err), web.Form{}, form)
	}
	return r.goTo("warehouse", describeCount(counted))
}

func describeCount(counted *results.Counted) string {
	if counted.Revision > 0 {
		return fmt.Sprintf("The outcomes are in. They changed the readout, which now has a revision %d.", counted.Revision)
	}
	return "The outcomes are in."
}

func (p Pages) UseEventLog(r Request) error {
	if err := p.App.Results.UseEventLog(r.Request.Context(), r.Experiment.ID); err != nil {
		return err
	}
	return r.goTo("run", "The test is read from uploaded events again.")
}
