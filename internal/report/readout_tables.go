package report

import (
	"fmt"
	"slices"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/design"
	"seglift/web"
)

// GuardrailResult is one guardrail in one segment, or pooled, in words.
type GuardrailResult struct {
	Event, Segment                             string
	Status                                     web.Status
	Variant, Control, Change, Worst, Tolerance string
}

// GuardrailTable is some guardrail results, under the titles of their two arms.
type GuardrailTable struct {
	Control, Variant string
	Rows             []GuardrailResult
}

// Guardrails lists each guardrail pooled, and in each segment where it did not pass.
func (r Readout) Guardrails() GuardrailTable {
	return r.guardrails(func(row Row, status analysis.CheckStatus) bool {
		return row.Pooled || status == analysis.Fail || status == analysis.Warn
	})
}

// PassedGuardrails lists each guardrail in each segment where it passed.
func (r Readout) PassedGuardrails() GuardrailTable {
	return r.guardrails(func(row Row, status analysis.CheckStatus) bool { return !row.Pooled && status == analysis.Pass })
}

func (r Readout) guardrails(wanted func(Row, analysis.CheckStatus) bool) GuardrailTable {
	var results []GuardrailResult
	rows := byVariant(r.Rows())
	for _, planned := range r.Plan.Guardrails {
		for _, row := range rows {
			for _, guardrail := range row.Guardrails {
				if guardrail.Event == planned.Event && wanted(row, guardrail.Status) {
					results = append(results, guardrailResult(row.label(), guardrail))
				}
			}
		}
	}
	return GuardrailTable{r.ControlTitle(), r.VariantTitle(), results}
}

func guardrailResult(segment string, guardrail analysis.Guardrail) GuardrailResult {
	status := checkStatuses[guardrail.Status]
	if guardrail.Status == analysis.Fail {
		status.Text = "Breached"
	}
	return GuardrailResult{
		Event: guardrail.Event, Segment: segment, Status: status,
		Variant: Optional(guardrail.Treated, percent), Control: Optional(guardrail.Control, percent),
		Change: Optional(guardrail.Lift, human.Points), Worst: Optional(guardrail.High, human.Points),
		Tolerance: human.Points(guardrail.Tolerance),
	}
}

// ArmTitle is an arm as people read it. A variant keeps the name that it was given.
func ArmTitle(arm design.Action) string {
	if _, usual := design.ParseAction(string(arm)); !usual {
		return string(arm)
	}
	return human.Capitalized(string(arm))
}

// arms lists the arms that any segment has.
func (r Readout) arms() []design.Action {
	return slices.DeleteFunc(r.Plan.Protocol().Actions, func(arm design.Action) bool {
		return !slices.ContainsFunc(r.Segments, func(s analysis.Segment) bool { return hasArm(s, arm) })
	})
}

func hasArm(s analysis.Segment, arm design.Action) bool {
	_, has := s.Arms[arm]
	return has
}

// A Contrast is one comparison that informs and does not decide, by segment.
type Contrast struct {
	Question string
	Table    Table
}

// Contrasts returns the comparisons with the holdout and the mismatched arm.
func (r Readout) Contrasts() []Contrast {
	var contrasts []Contrast
	in := r.deciding()
	for _, kind := range r.Pooled.Others {
		table := NewTable("Segment", "Answer", ArmTitle(kind.Arm), ArmTitle(kind.Against), "Difference", "Range")
		for _, row := range r.distinctRows() {
			for _, other := range row.Others {
				if other.Arm == kind.Arm && other.Against == kind.Against {
					table.Add(row.Name, r.answer(row, other.Difference),
						Optional(other.Treated, in.mean), Optional(other.Control, in.mean),
						Optional(other.Lift, in.lift), span(other.Difference, in.lift))
				}
			}
		}
		question := fmt.Sprintf("Does the %s campaign beat sending nothing?", kind.Arm)
		if kind.Against == design.Mismatched {
			question = "Does a segment’s own campaign beat another segment’s?"
		}
		contrasts = append(contrasts, Contrast{question, table})
	}
	return contrasts
}

// answer says whether the first arm of a contrast beat the second. Spend is too skewed to tell from few buyers.
func (r Readout) answer(row Row, d analysis.Difference) string {
	switch {
	case row.Verdict == design.Invalid:
		return "Invalid"
	case d.Low == nil || r.inMoney() && r.fewBuyers(row):
	case *d.Low > 0:
		return "Yes"
	case *d.High < 0:
		return "No, worse"
	}
	return "Unclear"
}

func (r Readout) fewBuyers(row Row) bool {
	return slices.ContainsFunc(r.arms(), func(arm design.Action) bool {
		buyers := 0
		for _, segment := range r.Segments {
			if converted := segment.Arms[arm].Converted; converted != nil && (row.Pooled || segment.Name == row.Name) {
				buyers += *converted
			}
		}
		return buyers < design.SmallCount
	})
}

// Statistics has the figures from which an analyst can check each interval.
func (r Readout) Statistics() Table {
	in := r.deciding()
	table := NewTable("Segment", "Lift", "Relative", "Standard error", "Confidence", "p",
		"Adjusted p", "Profit per customer", "Per arm to settle")
	add := func(name string, d analysis.Difference, rest ...string) {
		table.Add(append([]string{name, Optional(d.Lift, in.lift), Optional(d.RelativeLift, human.Percent), Optional(d.SE, in.spread),
			fmt.Sprintf("%.4g%%", 100*(1-d.Level)), Optional(d.P, pValue)}, rest...)...)
	}
	for _, row := range byVariant(r.Rows()) {
		add(row.label()+human.If(row.SmallCount, " (small counts)", ""), row.Difference, Optional(row.PAdjusted, pValue),
			Optional(row.Profit, func(p analysis.Interval) string { return r.gain(p.Estimate) }), Optional(row.PerArmToSettle, human.Count))
		if row.Unadjusted != nil {
			add(row.label()+", unadjusted", *row.Unadjusted, undefined, undefined, undefined)
		}
	}
	return table.withoutEmptyColumns()
}

// Looks lists how each segment stood after each wave. It has no rows without waves.
func (r Readout) Looks() Table {
	in := r.deciding()
	table := NewTable("Segment", "Wave", "Read on", "Lift", "Range", "Verdict")
	for _, row := range byVariant(r.Rows()) {
		for _, look := range row.Looks {
			table.Add(row.title(), human.Count(look.Wave), r.when(look.At), Optional(look.Lift, in.lift),
				span(look.Difference, in.lift), r.badge(look.Verdict, row.Pooled).Text)
		}
	}
	return table
}

// ArmSizes counts the customers assigned to each arm of each segment. It is safe to show while waiting.
func (r Readout) ArmSizes() Table {
	arms := r.arms()
	table := NewTable("Segment")
	for _, arm := range arms {
		table.Header = append(table.Header, ArmTitle(arm))
	}
	for _, segment := range r.Segments {
		cells := []string{segment.Name}
		for _, arm := range arms {
			cells = append(cells, human.Count(segment.Arms[arm].Assigned))
		}
		table.Add(cells...)
	}
	return table
}

// Registration returns the plan as registered, with its record.
func (r Readout) Registration() Plan {
	plan := Plan{
		Plan: r.Plan, Fingerprint: r.Fingerprint, Retrospective: r.Retrospective != "",
		Amendments: r.Amendments, Predecessors: r.Predecessors,
	}
	for _, earlier := range r.BuildsOn {
		plan.BuildsOn = append(plan.BuildsOn, earlier.Name)
	}
	return plan
}
