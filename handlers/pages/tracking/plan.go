package tracking

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"seglift/base/problem"
	"seglift/handlers/pages/input"
	"seglift/handlers/pages/site"
	"seglift/internal/app"
	"seglift/internal/report"
	"seglift/web"
)

type planView struct {
	View
	Plan report.Plan
	// Refused names the change whose dialog opens at once, to show its problems.
	Refused string
}

func (p Pages) ShowPlan(r Request) error {
	plan := r.Experiment.Plan
	return p.renderPlan(r, http.StatusOK, input.Bindings{input.Bind("send_at", &plan.SendAt, input.Time(plan.Location))}.Form(), "")
}

func (p Pages) renderPlan(r Request, status int, form web.Form, refused string) error {
	e := r.Experiment
	plan := report.Plan{
		Plan: e.Plan, Fingerprint: e.Fingerprint, Retrospective: e.Retrospective != "",
		Amendments: e.Amendments, Predecessors: e.Predecessors,
	}
	var err error
	if plan.BuildsOn, err = TestNames(r.Request.Context(), p.App, e.Plan.BuildsOn); err != nil {
		return err
	}
	return p.Render(r.Context, status, "experiment-plan", planView{r.View("plan", form), plan, refused})
}

func (p Pages) AmendExperiment(r Request) error {
	form := site.Posted(r.Context)
	amend := p.App.AmendUnlessRetrospective
	if form.Checked("retrospective") && form.Get("asked_about") == form.Get("send_at") {
		amend = p.App.AmendExperiment
	}
	_, err := amend(r.Request.Context(), r.Experiment.ID, form.Get("send_at"), form.Get("reason"))
	if errors.Is(err, app.ErrWouldBeRetrospective) {
		form.Values.Set("asked_about", form.Get("send_at"))
		form.Values.Del("retrospective")
	}
	if err != nil {
		return p.renderPlan(r, site.Refuse(r.Context, &form, err), form, "amend")
	}
	return r.goTo("plan", "The send is moved, and the change is on record.")
}

func (p Pages) CancelExperiment(r Request) error {
	form := site.Posted(r.Context)
	if _, err := p.App.CancelExperiment(r.Request.Context(), r.Experiment.ID, form.Get("why")); err != nil {
		return p.renderPlan(r, site.Refuse(r.Context, &form, err), form, "cancel")
	}
	return r.goTo("plan", "The test is cancelled. Stop any send that your campaign tool has already scheduled.")
}

// TestNames names the tests that a plan builds on. An unknown id, which only a draft can have, stands for itself.
func TestNames(ctx context.Context, a *app.App, ids []string) ([]string, error) {
	names := slices.Clone(ids)
	for i, id := range ids {
		record, err := a.Experiments.Record(ctx, id)
		if err == nil {
			names[i] = record.Plan.Name
		} else if problem.KindOf(err) != problem.NotFound {
			return nil, err
		}
	}
	return names, nil
}
