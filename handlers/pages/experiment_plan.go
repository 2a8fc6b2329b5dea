package pages

import (
	"errors"
	"net/http"

	"seglift/internal/app"
	"seglift/internal/report"
	"seglift/web"
)

type planView struct {
	testView
	Plan report.Plan
	// Refused names the change whose dialog opens at once, to show its problems.
	Refused string
}

func (p *Pages) showPlan(r testRequest) error {
	plan := r.experiment.Plan
	return p.renderPlan(r, http.StatusOK, bindings{bind("send_at", &plan.SendAt, asTime(plan.Location))}.form(), "")
}

func (p *Pages) renderPlan(r testRequest, status int, form web.Form, refused string) error {
	e := r.experiment
	plan := report.Plan{Plan: e.Plan, Fingerprint: e.Fingerprint, Retrospective: e.Retrospective != "", Amendments: e.Amendments, Predecessors: e.Predecessors}
	var err error
	if plan.BuildsOn, err = p.testNames(r.Request.Context(), e.Plan.BuildsOn); err != nil {
		return err
	}
	return p.render(r.Context, status, "experiment-plan", planView{r.view("plan", form), plan, refused})
}

func (p *Pages) amendExperiment(r testRequest) error {
	form := posted(r.Context)
	amend := p.app.AmendUnlessRetrospective
	if form.Checked("retrospective") && form.Get("asked_about") == form.Get("send_at") {
		amend = p.app.AmendExperiment
	}
	_, err := amend(r.Request.Context(), r.experiment.ID, form.Get("send_at"), form.Get("reason"))
	if errors.Is(err, app.ErrWouldBeRetrospective) {
		form.Values.Set("asked_about", form.Get("send_at"))
		form.Values.Del("retrospective")
	}
	if err != nil {
		return p.renderPlan(r, refuse(r.Context, &form, err), form, "amend")
	}
	return r.goTo("plan", "The send is moved, and the change is on record.")
}

func (p *Pages) cancelExperiment(r testRequest) error {
	form := posted(r.Context)
	if _, err := p.app.CancelExperiment(r.Request.Context(), r.experiment.ID, form.Get("why")); err != nil {
		return p.renderPlan(r, refuse(r.Context, &form, err), form, "cancel")
	}
	return r.goTo("plan", "The test is cancelled. Stop any send that your campaign tool has already scheduled.")
}
