package pages

import (
	"context"
	"errors"
	"maps"
	"net/http"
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
	Outline       outline
	Symbol        string
	Segmentations []web.Option
}

func (p *Pages) newImport(c *gin.Context) error {
	return p.renderImport(c, http.StatusOK, web.Form{}, nil)
}

func (p *Pages) renderImport(c *gin.Context, status int, form web.Form, columns outline) error {
	frozen, err := p.frozenSegmentations(c.Request.Context())
	if err != nil {
		return err
	}
	if columns != nil && !form.Values.Has("source") { // the plan is asked for only now
		plan := design.Defaults()
		plan.Window = design.Span{Days: 14}
		maps.Copy(form.Values, termsForm(&plan, termBindings(&plan)).Values)
	}
	return p.render(c, status, "experiment-import", importView{
		formView{newFrame(c, homeSection, "Import a test"), form}, columns, human.CurrencySymbol(form.Get("currency")), options(frozen, segmentationOption),
	})
}

// importExperiment answers a newly chosen file with its columns, and the finished form with the test.
func (p *Pages) importExperiment(c *gin.Context) error {
	ctx := c.Request.Context()
	var columns outline
	var experiment *experiments.Experiment
	form, err := receive(c, func(files *upload.Form, form web.Form) error {
		file, err := files.File("file")
		if err != nil {
			return err
		}
		if columns, err = p.app.Outline(ctx, file, files.Options()); err != nil {
			return err
		}
		if !form.Checked("submitted") || !form.Values.Has("arm") {
			columns.suggest(form)
			return nil
		}
		request, err := p.readImport(ctx, files, form, columns)
		if err == nil {
			experiment, err = p.app.ImportExperiment(ctx, request)
		}
		return err
	})
	switch {
	case err != nil:
		return p.renderImport(c, refuse(c, &form, err), form, columns)
	case experiment == nil:
		return p.renderImport(c, http.StatusOK, form, columns)
	case experiment.State == experiments.Closed:
		return redirect(c, experimentPath(experiment, "readout"), "The test is imported and read out."+setAside(experiment))
	}
	return redirect(c, experimentPath(experiment, "run"), "The test is imported. Add its orders to read it out."+setAside(experiment))
}

// setAside is a further sentence, if an import left out some of its file's rows.
func setAside(imported *experiments.Experiment) string {
	if len(imported.Rows.SetAside) == 0 {
		return ""
	}
	return " " + imported.Rows.String() + "."
}

func (p *Pages) readImport(ctx context.Context, files *upload.Form, form web.Form, columns outline) (request experiments.Import, err error) {
	armColumn, arms, armsErr := columns.readArms(form)
	if form.Get("source") == "file" {
		request, err = files.Import()
	} else {
		plan := design.Defaults()
		err = errors.Join(p.listSegments(ctx, form, columns, &plan), termBindings(&plan).read(form), readSplit(form, arms, &plan), unansweredCosts(form))
		if err == nil {
			request, err = files.ImportWith(&plan)
		}
	}
	request.Columns.Arm, request.Columns.ArmNames = armColumn, arms
	return request, errors.Join(armsErr, err)
}

// readSplit has no default, since a test that departs from its planned split is stored as invalid.
func readSplit(form web.Form, arms map[string]design.Action, plan *design.Plan) error {
	switch form.Get("split") {
	case "":
		return problem.Fieldf("split", "say how the customers were meant to be split")
	case "equal":
		groups := map[design.Action]float64{}
		for _, arm := range arms {
			groups[arm]++
		}
		plan.Arms = design.Shares{
			Tailored: groups[design.Tailored], Generic: groups[design.Generic], Holdout: groups[design.Holdout], Mismatched: groups[design.Mismatched],
		}
	}
	return nil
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
