package terminal

import (
	"io"

	"seglift/analysis"
	"seglift/internal/report"
)

// Readout writes the decision, each segment's result and the checks. Warnings are the caller's to show.
func Readout(w io.Writer, readout *analysis.Readout) error {
	view := report.NewReadout(readout)
	var p page
	p.line("%s, %s", view.Title(), view.Subtitle())
	p.line("")
	p.line("%s", view.Headline())
	for _, sentence := range []string{view.Elsewhere(), view.Wager(), view.Counting()} {
		if sentence != "" {
			p.line("%s", sentence)
		}
	}
	for _, caution := range view.Cautions() {
		p.line("Note: %s", caution)
	}
	for _, change := range view.Changes() {
		p.line("Roll-out, %s: %s", change.Name, change.Value)
	}
	if view.Waiting() {
		p.reportTable(view.ArmSizes())
	} else {
		p.actions(view)
		p.results(view)
	}
	p.line("")
	for _, check := range view.HealthChecks() {
		p.line("%-14s %-12s %s", check.Title, check.Status.Text, check.Message)
	}
	return p.writeTo(w)
}

func (p *page) reportTable(table report.Table) {
	p.table(append([][]string{table.Header}, table.Rows...))
}

func (p *page) results(view report.Readout) {
	control, variant := view.ControlTitle(), view.VariantTitle()
	rows := [][]string{{"Segment", control, variant, "Lift", "Range", "Break-even", "p", "Profit per " + view.Per(), "Verdict"}}
	for _, r := range view.Results() {
		rows = append(rows, []string{r.Name, r.Control.Value, r.Variant.Value, r.Lift, r.Range, r.BreakEven, r.P, r.Profit, r.Verdict.Text})
	}
	p.table(rows)

	rows = [][]string{{"Guardrail", "Segment", control, variant, "At worst", "Allowed", "Status"}}
	for _, g := range view.Guardrails().Rows {
		rows = append(rows, []string{g.Event, g.Segment, g.Control, g.Variant, g.Worst, g.Tolerance, g.Status.Text})
	}
	if len(rows) > 1 {
		p.table(rows)
	}
	for _, contrast := range view.Contrasts() {
		p.line("")
		p.line("%s", contrast.Question)
		p.reportTable(contrast.Table)
	}
	for _, metric := range view.OtherMetrics() {
		p.line("")
		p.line("%s, which does not decide:", metric.Question)
		p.reportTable(metric.Table)
	}
}
