// Package importing has the page that imports a test which was run elsewhere.
package importing

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/handlers/pages/input"
	"seglift/handlers/pages/planning"
	"seglift/handlers/pages/segmenting"
	"seglift/handlers/pages/site"
	"seglift/handlers/upload"
	"seglift/internal/experiments"
	"seglift/internal/imports"
	"seglift/internal/intake"
	"seglift/web"
)

// Pages has this package's actions.
type Pages struct{ *site.Site }

type importView struct {
	site.Frame
	Outline outline
	// Preview is nil unless it was asked for, and Replaces unless the import corrects another.
	Preview       *importPreview
	Replaces      *experiments.Experiment
	Symbol        string
	Segmentations []web.Option
}

func (p Pages) NewImport(c *gin.Context) error {
	return p.renderImport(c, http.StatusOK, web.Form{Values: url.Values{"replaces": {c.Query("replaces")}}}, importView{})
}

func (p Pages) renderImport(c *gin.Context, status int, form web.Form, view importView) error {
	ctx := c.Request.Context()
	frozen, err := segmenting.Frozen(ctx, p.App)
	if err != nil {
		return err
	}
	if id := form.Get("replaces"); id != "" {
		if view.Replaces, err = p.App.Experiments.Get(ctx, id); err != nil {
			return err
		}
	}
	if view.Outline != nil && !form.Values.Has("source") { // the plan is asked for only now
		view.suggestPlan(form)
	}
	view.Frame = site.NewFrame(c, site.Home, "Import a test").With(form)
	view.Symbol, view.Segmentations = human.CurrencySymbol(form.Get("currency")), site.Options(frozen, site.SegmentationOption)
	return p.Render(c, status, "experiment-import", view)
}

// suggestPlan fills the form with the defaults, or with what the import that it corrects was told.
func (v importView) suggestPlan(form web.Form) {
	plan := design.Defaults()
	plan.Window = design.Span{Days: 14}
	if v.Replaces != nil {
		plan = *v.Replaces.Plan.Clone()
	}
	maps.Copy(form.Values, planning.TermsForm(&plan, importBindings(&plan)).Values)
	if v.Replaces != nil && v.Replaces.Source != nil {
		v.Outline.recall(form, v.Replaces)
	}
}

func importBindings(plan *design.Plan) input.Bindings {
	return append(planning.TermBindings(plan), input.Bind("rule", &plan.Rule, input.Text[design.Rule]()))
}

// ImportExperiment answers a newly chosen file with its columns, and the finished form with a preview or with the test.
func (p Pages) ImportExperiment(c *gin.Context) error {
	ctx := c.Request.Context()
	var view importView
	var experiment *experiments.Experiment
	form, err := site.Receive(c, func(files *upload.Form, form web.Form) error {
		file, err := files.File("file")
		if err != nil {
			return err
		}
		if view.Outline, err = p.App.Outline(ctx, file, files.Options()); err != nil {
			return err
		}
		if !form.Checked("submitted") || !form.Values.Has("arm") {
			view.Outline.suggest(form)
			return nil
		}
		request, err := p.readImport(ctx, files, form, view.Outline)
		if err != nil {
			return err
		}
		if form.Get("submitted") != "preview" {
			experiment, err = p.App.ImportExperiment(ctx, request)
			return err
		}
		preview, err := p.App.PreviewImport(ctx, request)
		if err == nil {
			view.Preview = &importPreview{preview}
		}
		return err
	})
	switch {
	case err != nil:
		return p.renderImport(c, site.Refuse(c, &form, err), form, view)
	case experiment == nil:
		return p.renderImport(c, http.StatusOK, form, view)
	case experiment.State == experiments.Closed:
		return site.Redirect(c, site.ExperimentPath(experiment, "readout"), "The test is imported and read out."+setAside(experiment))
	case experiment.Source.OutcomeColumn != "":
		return site.Redirect(c, site.ExperimentPath(experiment, "run"),
			"The test is imported, but its window has not ended."+setAside(experiment))
	}
	return site.Redirect(c, site.ExperimentPath(experiment, "run"),
		"The test is imported. Add its orders to read it out."+setAside(experiment))
}

// setAside is further sentences, if an import left out some of its file's rows or columns.
func setAside(imported *experiments.Experiment) (more string) {
	if len(imported.Rows.SetAside) > 0 {
		more = " " + imported.Rows.String() + "."
	}
	for _, warning := range imported.Rows.Warnings {
		if warning.Code == imports.ColumnsNotKept {
			more += " " + web.Sentence(warning.Message)
		}
	}
	return more
}

func (p Pages) readImport(ctx context.Context, files *upload.Form, form web.Form, columns outline) (request imports.Request, err error) {
	armColumn, groups, groupsErr := columns.readGroups(form)
	if form.Get("source") == "file" {
		request, err = files.Import()
	} else {
		plan := design.Defaults()
		err = errors.Join(p.listSegments(ctx, form, columns, &plan), importBindings(&plan).Read(form),
			readArms(form, groups, &plan), planning.UnansweredCosts(form))
		if err == nil {
			request, err = files.ImportWith(&plan)
		}
	}
	request.Columns.Arm, request.Columns.ArmNames = armColumn, armNames(groups)
	return request, errors.Join(groupsErr, err)
}

// listSegments gives the plan the frozen segmentation's segments, or else those of the chosen column.
func (p Pages) listSegments(ctx context.Context, form web.Form, columns outline, plan *design.Plan) error {
	if id := form.Get("segmentation_id"); id != "" {
		draft, err := p.App.Drafts.Defaults(ctx, id)
		if err == nil {
			plan.Segments, plan.Untested = draft.Plan.Segments, draft.Plan.Untested
		}
		return err
	}
	if form.Get("segment_column") == "" { // a plain A/B test
		plan.Segments = []design.Segment{{Name: "all"}}
		return nil
	}
	i := slices.IndexFunc(columns, func(column intake.OutlineColumn) bool { return column.Name == form.Get("segment_column") })
	if i < 0 {
		return problem.Fieldf("segment_column", "choose the column that holds each customer’s segment")
	}
	for _, group := range columns[i].Groups {
		plan.Segments = append(plan.Segments, design.Segment{Name: group.Name})
	}
	return nil
}
