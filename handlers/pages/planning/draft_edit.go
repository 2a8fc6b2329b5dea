// Package planning has the pages of a draft, from the form that writes its plan to the review that registers it.
package planning

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/design"
	"seglift/handlers/pages/site"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/internal/report/segmentreport"
	"seglift/internal/segments"
	"seglift/web"
)

// Pages has this package's actions.
type Pages struct{ *site.Site }

// Request is a request about a draft, with the segments that it tests.
type Request struct {
	*gin.Context
	experiment   *experiments.Experiment
	segmentation *segments.Segmentation
}

func (p Pages) WithDraft(do func(Request) error) site.Action {
	return site.With(p.App.Experiments.Get, func(c *gin.Context, experiment *experiments.Experiment) error {
		if experiment.RegisteredAt != nil {
			return site.Redirect(c, site.ExperimentPath(experiment, "run"), "This test is registered, and its plan is locked.")
		}
		segmentation, err := p.App.Segments.Get(c.Request.Context(), experiment.SegmentationID)
		if err != nil {
			return err
		}
		return do(Request{c, experiment, segmentation})
	})
}

func (r Request) stored() drafts.Draft {
	return drafts.Draft{
		SegmentationID: r.experiment.SegmentationID, Plan: r.experiment.Plan.Clone(), ExcludeRollouts: r.experiment.ExcludeRollouts,
	}
}

func (r Request) planForm(guardrailRows, variantRows int) *planForm {
	var rows []planSegment
	for _, card := range segmentreport.New(r.segmentation.Result, "").Cards() {
		rows = append(rows, planSegment{
			Segment: design.Segment{Name: card.Name}, Customers: card.Size, Description: card.Description, Series: card.Series,
		})
	}
	return newPlanForm(r.stored(), rows, guardrailRows, variantRows)
}

// typed is the registration form as it stands in the browser.
type typed struct {
	fields *planForm
	form   web.Form
	draft  drafts.Draft
}

func (r Request) asStored() *typed {
	fields := r.planForm(len(r.experiment.Plan.Guardrails)+1, len(variantRowsOf(r.experiment.Plan))+design.MaxVariants)
	return &typed{fields, fields.form(), r.stored()}
}

// asPosted also lets the form replace a save of its own whose answer it never got.
func (r Request) asPosted() *typed {
	t := r.read(site.Posted(r.Context))
	earlier, _ := url.ParseQuery(t.form.Get("unanswered"))
	if stored := r.stored().Version(); len(earlier) > 0 && r.read(web.Form{Values: earlier}).draft.Version() == stored {
		t.draft.Replaces = stored
	}
	return t
}

// read puts what cannot be read among the form's problems.
func (r Request) read(form web.Form) *typed {
	t := &typed{fields: r.planForm(postedRows(form, "guardrails[%d].event"), postedRows(form, "variants[%d].name")), form: form}
	var err error
	t.draft, err = t.fields.read(form)
	t.draft.Replaces = form.Get("seen")
	t.form.Refuse(err)
	return t
}

// requireAnswers refuses the blanks that a plan would take for zeros.
func (t *typed) requireAnswers() {
	t.form.Refuse(errors.Join(UnansweredCosts(t.form), t.fields.unansweredRates(t.form)))
}

// preview sizes the typed plan, or else returns nil and adds to the form's problems.
func (p Pages) preview(c *gin.Context, t *typed) *drafts.Preview {
	preview, err := p.App.Drafts.Preview(c.Request.Context(), t.draft)
	var found web.Form
	if err != nil {
		site.Refuse(c, &found, err)
		t.fields.place(&found)
	}
	for _, fault := range found.Problems {
		if fault.Field == "" || t.form.Field(fault.Field, "").Error == "" {
			t.form.Problems = append(t.form.Problems, fault)
		}
	}
	if len(t.form.Problems) > 0 {
		t.fields.bindings().Sort(t.form.Problems)
		return nil
	}
	return preview
}

// save stores the draft if all of it could be read, and reports whether it did.
func (p Pages) save(r Request, t *typed) bool {
	if len(t.form.Problems) > 0 {
		return false
	}
	saved, err := p.App.Drafts.Save(r.Request.Context(), r.experiment.ID, t.draft)
	if err != nil {
		site.Refuse(r.Context, &t.form, err)
		t.fields.place(&t.form)
		return false
	}
	t.draft.Replaces = drafts.Draft{Plan: saved.Plan, ExcludeRollouts: saved.ExcludeRollouts}.Version()
	return true
}

// SubmitDraft saves the form, and goes where the pressed button says.
func (p Pages) SubmitDraft(r Request) error {
	t := r.asPosted()
	next, flash := t.form.Get("next"), "The draft is saved."
	if (next == "suggest" || next == "covariates") && len(t.form.Problems) == 0 {
		var err error
		if flash, err = p.fillIn(r, t.draft, next == "covariates"); err != nil {
			site.Refuse(r.Context, &t.form, err)
		}
	}
	if p.save(r, t) && next != "review" {
		return site.Redirect(r.Context, site.ExperimentPath(r.experiment, "edit"), flash)
	}
	t.requireAnswers()
	forecast := p.forecast(r.Context, t)
	if len(t.form.Problems) > 0 {
		return p.renderDraft(r, http.StatusUnprocessableEntity, t, forecast)
	}
	return site.Redirect(r.Context, site.ExperimentPath(r.experiment, "review"), "")
}

func (p Pages) ForecastDraft(r Request) error {
	return p.RenderPart(r.Context, "draft", "live-forecast", p.liveForecast(r.Context, r.asPosted()))
}

// autosaved tells the page's script the version that is now stored, or else why nothing was.
type autosaved struct {
	Seen    string `json:"seen,omitempty"`
	Refusal string `json:"refusal,omitempty"`
}

func (p Pages) AutosaveDraft(r Request) error {
	t := r.asPosted()
	if p.save(r, t) {
		r.JSON(http.StatusOK, autosaved{Seen: t.draft.Replaces})
		return nil
	}
	switch fault := t.form.Problems[0]; {
	case fault.Kind == problem.Unavailable: // the script tries again
		return fault
	case fault.Field != "":
		r.JSON(http.StatusOK, autosaved{Refusal: "One field cannot be read."})
	default:
		r.JSON(http.StatusOK, autosaved{Refusal: web.Sentence(fault.Message)})
	}
	return nil
}
