package pages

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
	"seglift/handlers/upload"
	"seglift/internal/experiments"
	"seglift/internal/intake"
	"seglift/web"
)

type importView struct {
	formView
	Outline outline
	// Preview is nil unless it was asked for, and Replaces unless the import corrects another.
	Preview       *importPreview
	Replaces      *experiments.Experiment
	Symbol        string
	Segmentations []web.Option
}

func (p *Pages) newImport(c *gin.Context) error {
	return p.renderImport(c, http.StatusOK, web.Form{Values: url.Values{"replaces": {c.Query("replaces")}}}, importView{})
}

func (p *Pages) renderImport(c *gin.Context, status int, form web.Form, view importView) error {
	ctx := c.Request.Context()
	frozen, err := p.frozenSegmentations(ctx)
	if err != nil {
		return err
	}
	if id := form.Get("replaces"); id != "" {
		if view.Replaces, err = p.app.Experiments.Get(ctx, id); err != nil {
			return err
		}
	}
	if view.Outline != nil && !form.Values.Has("source") { // the plan is asked for only now
		view.suggestPlan(form)
	}
	view.formView = formView{newFrame(c, homeSection, "Import a test"), form}
	view.Symbol, view.Segmentations = human.CurrencySymbol(form.Get("currency")), options(frozen, segmentationOption)
	return p.render(c, status, "experiment-import", view)
}

// suggestPlan fills the form with the defaults, or with what the import that it corrects was told.
func (v importView) suggestPlan(form web.Form) {
	plan := design.Defaults()
	plan.Window = design.Span{Days: 14}
	if v.Replaces != nil {
		plan = *v.Replaces.Plan.Clone()
	}
	maps.Copy(form.Values, termsForm(&plan, importBindings(&plan)).Values)
	if v.Replaces != nil && v.Replaces.Source != nil {
		v.Outline.recall(form, v.Replaces)
	}
}

func importBindings(plan *design.Plan) bindings {
	return append(termBindings(plan), bind("rule", &plan.Rule, asText[design.Rule]()))
}

// importExperiment answers a newly chosen file with its columns, and the finished form with a preview or with the test.
func (p *Pages) importExperiment(c *gin.Context) error {
	ctx := c.Request.Context()
	var view importView
	var experiment *experiments.Experiment
	form, err := receive(c, func(files *upload.Form, form web.Form) error {
		file, err := files.File("file")
		if err != nil {
			return err
		}
		if view.Outline, err = p.app.Outline(ctx, file, files.Options()); err != nil {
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
			experiment, err = p.app.ImportExperiment(ctx, request)
			return err
		}
		preview, err := p.app.PreviewImport(ctx, request)
		if err == nil {
			view.Preview = &importPreview{preview}
		}
		return err
	})
	switch {
	case err != nil:
		return p.renderImport(c, refuse(c, &form, err), form, view)
	case experiment == nil:
		return p.renderImport(c, http.StatusOK, form, view)
	case experiment.State == experiments.Closed:
		return redirect(c, experimentPath(experiment, "readout"), "The test is imported and read out."+setAside(experiment))
	case experiment.Source.OutcomeColumn != "":
		return redirect(c, experimentPath(experiment, "run"), "The test is imported, but its window has not ended."+setAside(experiment))
	}
	return redirect(c, experimentPath(experiment, "run"), "The test is imported. Add its orders to read it out."+setAside(experiment))
}

// setAside is further sentences, if an import left out some of its file's rows or columns.
func setAside(imported *experiments.Experiment) (more string) {
	if len(imported.Rows.SetAside) > 0 {
		more = " " + imported.Rows.String() + "."
	}
	for _, warning := range imported.Rows.Warnings {
		if warning.Code == experiments.ColumnsNotKept {
			more += " " + web.Sentence(warning.Message)
		}
	}
	return more
}

func (p *Pages) readImport(ctx context.Context, files *upload.Form, form web.Form, columns outline) (request experiments.Import, err error) {
	armColumn, groups, groupsErr := columns.readGroups(form)
	if form.Get("source") == "file" {
		request, err = files.Import()
	} else {
		plan := design.Defaults()
		err = errors.Join(p.listSegments(ctx, form, columns, &plan), importBindings(&plan).read(form),
			readArms(form, groups, &plan), unansweredCosts(form))
		if err == nil {
			request, err = files.ImportWith(&plan)
		}
	}
	request.Columns.Arm, request.Columns.ArmNames = armColumn, armNames(groups)
	return request, errors.Join(groupsErr, err)
}

// listSegments gives the plan the frozen segmentation's segments, or else those of the chosen column.
func (p *Pages) listSegments(ctx context.Context, form web.Form, columns outline, plan *design.Plan) error {
	if id := form.Get("segmentation_id"); id != "" {
		draft, err := p.app.Experiments.NewDraft(ctx, id)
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
