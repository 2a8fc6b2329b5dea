package report

import (
	"io"
	"slices"

	"seglift/analysis"
	"seglift/base/human"
)

// ReadoutExcel writes a readout as a workbook whose figures are numbers, not text.
func ReadoutExcel(w io.Writer, readout *analysis.Readout) error {
	r := NewReadout(readout)
	book := newWorkbook()
	book.add("Decision", r.decisionSheet())
	if !r.Waiting() {
		book.add("Results", r.resultsSheet())
	}
	if actions := r.actionsSheet(); actions.rows != nil {
		book.add("Actions", actions)
	}
	book.add("Arms", r.armsSheet())
	book.add("Checks", r.checksSheet())
	if !r.Waiting() {
		book.add("All comparisons", r.tidy())
	}
	if !r.Remeasured { // a period's own dates, sends and groups were never registered
		book.add("Plan", r.planSheet())
		book.add("Plan by segment", r.planSegmentsSheet())
	}
	return book.write(w)
}

func (r Readout) decisionSheet() sheet {
	s := sheet{header: []string{"Experiment", r.Plan.Name}}
	add := func(name, value string) {
		if value != "" {
			s.rows = append(s.rows, []cell{text(name), text(value)})
		}
	}
	add("Decision", r.Headline().String())
	add("Segments", r.Elsewhere())
	add("Best bet", r.Wager())
	if r.Choices() != nil {
		add("Rule", r.RuleInWords())
	}
	for _, caution := range r.Cautions() {
		add("Caution", caution)
	}
	for _, warning := range r.OtherWarnings() {
		add("Warning", warning.Message)
	}
	add("Counting", r.Counting())
	for _, change := range r.Changes() {
		add("Roll-out, "+change.Name, change.Value)
	}
	add("Status", string(r.Status))
	add(human.If(r.Remeasured, "Period of the roll-out", "Window"), r.Subtitle())
	add("Sends", human.If(r.Sends > 0, human.Count(r.Sends), ""))
	add("Standing", r.Standing())
	for _, fact := range r.SourceFacts() {
		add("Imported: "+fact.Name, fact.Value)
	}
	return s
}

func (r Readout) resultsSheet() sheet {
	in, currency := r.deciding().unit, " ("+r.Plan.Currency+")"
	s := sheet{header: []string{
		"Segment", "Verdict", "Customers", r.ControlTitle(), r.VariantTitle(),
		"Lift", "Lift, low", "Lift, high", "Break-even lift", "p", "Adjusted p",
		"Profit per " + r.Per() + currency, "Profit, low" + currency, "Profit, high" + currency, "Why",
	}}
	for _, row := range byVariant(r.Rows()) {
		cells := []cell{text(row.title()), text(r.finalBadge(row).Text), count(row.Customers)}
		for _, value := range []*float64{row.Control, row.Treated, row.Lift, row.Low, row.High, &row.BreakEvenLift} {
			cells = append(cells, cell{number: value, unit: in})
		}
		cells = append(cells, cell{number: row.P}, cell{number: row.PAdjusted})
		s.rows = append(s.rows, append(append(cells, amounts(row.TotalProfit, whole)...), text(r.reason(row))))
	}
	return s
}

func (r Readout) actionsSheet() sheet {
	s := sheet{header: []string{
		"Segment", "Send", "Footing", "Action", "Expected profit per customer, over " + r.Against() + " (" + r.Plan.Currency + ")",
		"Chance of being best", "Remark",
	}}
	for _, choice := range r.Choices() {
		chosen := []cell{text(choice.Segment), text(choice.Send), text(choice.Footing.Text)}
		if choice.Bets == nil {
			s.rows = append(s.rows, append(chosen, make([]cell, 4)...))
		}
		for _, bet := range choice.Bets {
			s.rows = append(s.rows, slices.Concat(chosen, []cell{
				text(bet.Title), {number: &bet.Profit}, {number: &bet.ChanceBest, unit: rate}, text(bet.Remark),
			}))
		}
	}
	return s
}

func (r Readout) armsSheet() sheet {
	s := sheet{header: []string{"Segment", "Arm", "Assigned", "Sent", "Converted", "Rate", "Revenue (" + r.Plan.Currency + ")"}}
	for _, segment := range r.Segments {
		for _, arm := range r.arms() {
			counts, used := segment.Arms[arm]
			if !used {
				continue
			}
			s.rows = append(s.rows, []cell{
				text(segment.Name), text(ArmTitle(arm)), count(counts.Assigned), optionalCount(counts.Sent),
				optionalCount(counts.Converted),
				{number: counts.Rate, unit: rate}, {number: counts.Revenue, unit: amount},
			})
		}
	}
	return s
}

func (r Readout) checksSheet() sheet {
	s := sheet{header: []string{"Check", "Status", "p", "Finding"}}
	for i, check := range r.HealthChecks() {
		s.rows = append(s.rows, []cell{text(check.Title), text(check.Status.Text), {number: r.Checks[i].P}, text(check.Message)})
	}
	return s
}

func (r Readout) planSheet() sheet {
	s := sheet{header: []string{"Term", "As registered"}}
	plan := r.Registration()
	for _, term := range append(plan.Terms(), plan.Record()...) {
		s.rows = append(s.rows, []cell{text(term.Name), text(term.String())})
	}
	return s
}

func (r Readout) planSegmentsSheet() sheet {
	s := sheet{header: []string{
		"Segment", "Campaign", "Exploratory", "Baseline", "Expected lift", "Margin", "Margin rate", "Extra cost", "Discount",
	}}
	for _, v := range plannedVariants(r.Plan) {
		segment, economics := v.segment, v.economics
		s.rows = append(s.rows, []cell{
			text(v.title), text(v.Campaign), text(human.If(segment.Exploratory, "yes", "no")),
			{number: &segment.Baseline, unit: rate}, {number: &v.ExpectedLift, unit: rate},
			{number: &economics.Margin, unit: amount}, {number: &economics.MarginRate, unit: rate},
			{number: &economics.ExtraCost, unit: amount}, {number: &economics.OfferCost, unit: amount},
		})
	}
	return s
}
