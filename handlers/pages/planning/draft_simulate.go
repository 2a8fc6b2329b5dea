package planning

import (
	"seglift/analysis/simulation"
	"seglift/handlers/pages/site"
	"seglift/internal/report"
	"seglift/web"
)

type simulationView struct {
	Form   web.Form
	Result *simulation.Result
	Table  report.Table
}

func (p Pages) SimulateDraft(r Request) error {
	var view simulationView
	if result, err := p.App.Drafts.Simulate(r.Request.Context(), r.stored(), simulation.Truth(r.Query("truth"))); err != nil {
		site.Refuse(r.Context, &view.Form, err)
	} else {
		view = simulationView{Result: result, Table: report.Simulation(result)}
	}
	return p.RenderPart(r.Context, "draft-review", "simulation", view)
}
