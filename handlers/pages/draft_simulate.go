package pages

import (
	"seglift/analysis/simulation"
	"seglift/internal/report"
	"seglift/web"
)

type simulationView struct {
	Form   web.Form
	Result *simulation.Result
	Table  report.Table
}

func (p *Pages) simulateDraft(r draftRequest) error {
	var view simulationView
	if result, err := p.app.Experiments.Simulate(r.Request.Context(), r.stored(), simulation.Truth(r.Query("truth"))); err != nil {
		refuse(r.Context, &view.Form, err)
	} else {
		view = simulationView{Result: result, Table: report.Simulation(result)}
	}
	return p.renderPart(r.Context, "draft-review", "simulation", view)
}
