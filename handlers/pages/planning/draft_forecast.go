package planning

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/drafts"
	"seglift/internal/report"
	"seglift/web"
)

// forecastView is what a plan can be expected to find, or else what it still lacks.
type forecastView struct {
	*drafts.Preview
	Report report.Forecast
	// BreakEven is known as soon as the money is, which helps with choosing the lifts.
	BreakEven string
	Blank     []string
	Faults    web.Form
}

func (p Pages) forecast(c *gin.Context, t *typed) forecastView {
	plan := t.draft.Plan
	view := forecastView{Preview: p.preview(c, t)}
	if plan.Margin > 0 && t.form.Get("extra_cost") != "" && t.form.Get("discount") == "" && len(variantRowsOf(plan)) == 0 {
		view.BreakEven = human.Points(design.Economics{Margin: plan.Margin, ExtraCost: plan.ExtraCost * float64(max(plan.Sends, 1))}.BreakEven(0))
	}
	if view.Preview != nil {
		row := func(name string) int {
			return slices.IndexFunc(t.fields.Segments, func(s planSegment) bool { return s.Name == name })
		}
		view.Report = report.NewForecast(plan, view.Forecast, func(name string) int { return t.fields.Segments[row(name)].Series })
		slices.SortFunc(view.Report.Segments, func(a, b report.SegmentForecast) int { return row(a.Name) - row(b.Name) })
	}
	for _, fault := range t.form.Problems {
		if !t.form.Values.Has(fault.Field) || t.form.Get(fault.Field) != "" {
			view.Faults.Problems = append(view.Faults.Problems, fault)
		} else if what := blankName(fault.Field); !slices.Contains(view.Blank, what) {
			view.Blank = append(view.Blank, what)
		}
	}
	return view
}

// liveForecast does not wait for a name, on which no figure depends.
func (p Pages) liveForecast(c *gin.Context, t *typed) forecastView {
	t.draft.Plan.Name = cmp.Or(t.draft.Plan.Name, "Untitled")
	t.requireAnswers()
	return p.forecast(c, t)
}

// Takes says how long a triggered test takes, or nothing of another.
func (v forecastView) Takes() string {
	if v.Duration == nil {
		return ""
	}
	return report.Duration(v.Duration)
}

// Cautions are the warnings that no segment's own figures show.
func (v forecastView) Cautions() []problem.Warning {
	var cautions []problem.Warning
	for _, warning := range v.Warnings {
		if warning.Code != "underpowered" && warning.Code != "large_lift" {
			cautions = append(cautions, warning)
		}
	}
	return cautions
}

// LiftQuestions ask about each lift that was typed in points, and was probably meant as a share of the baseline.
func (v forecastView) LiftQuestions() (questions []string) {
	howToChoose := func(problem.Setting) string { return "choose “% more” beside the lift" }
	for _, warning := range v.Warnings {
		if warning.Code == "large_lift" {
			questions = append(questions, problem.Annotate(warning.Message, warning.Mentions, howToChoose))
		}
	}
	return questions
}

func blankName(field string) string {
	words := strings.NewReplacer("send_at", "send time", "offer_cost", "discount", "until", "end of the entries", "_", " ")
	name := words.Replace(field[strings.LastIndex(field, ".")+1:])
	if strings.HasPrefix(field, "variants") {
		return "each variant’s " + name
	}
	if strings.HasPrefix(field, "segments") {
		return "each segment’s " + name
	}
	return "the " + name
}
