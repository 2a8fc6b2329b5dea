package report

import (
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/design"
	"seglift/web"
)

type forestRow struct {
	Name string `json:"name"`
	// Variant is empty in a plan that names none.
	Variant   string   `json:"variant"`
	Verdict   string   `json:"verdict"`
	Tone      web.Tone `json:"tone"`
	Pooled    bool     `json:"pooled"`
	Summary   string   `json:"summary"`
	Estimate  *float64 `json:"estimate"`
	Low       *float64 `json:"low"`
	High      *float64 `json:"high"`
	BreakEven float64  `json:"breakEven"`
}

type forestValues struct {
	Rows   []forestRow `json:"rows"`
	Label  string      `json:"label"`
	Prefix string      `json:"prefix"`
	Suffix string      `json:"suffix"`
}

// Forest plots each variant's interval against break-even. The results table is its table.
//
// Profit decides the verdict. Lift against break-even is the same test only with one margin and
// no coupon; otherwise the plot is of profit, so that it never seems to contradict a verdict.
// Variants are plotted by profit too, so that the one furthest right is the one that earned most.
func (r Readout) Forest() Chart {
	named := r.hasVariants()
	ofProfit := r.inMoney() || named || r.Pooled.Margin == nil || hasOffer(r.Plan)
	difference := strings.ToLower(r.VariantTitle()) + " minus " + r.Against()
	values := forestValues{Label: "Lift in conversion, " + difference, Suffix: " pt"}
	if ofProfit {
		values = forestValues{Label: "Profit per customer, " + difference, Prefix: human.CurrencySymbol(r.Plan.Currency)}
	}
	for _, row := range byVariant(r.distinctRows()) {
		verdict := r.finalBadge(row)
		mark := forestRow{
			Name: row.Name, Variant: human.If(named, row.Leader().String(), ""),
			Verdict: verdict.Text, Tone: verdict.Tone, Pooled: row.Pooled, Summary: row.Reason,
		}
		switch {
		case row.Profit == nil || row.Verdict == design.Invalid: // nothing that may be drawn
		case ofProfit:
			mark.Estimate, mark.Low, mark.High = &row.Profit.Estimate, &row.Profit.Low, &row.Profit.High
		default:
			mark.Estimate, mark.Low, mark.High = new(100**row.Lift), new(100**row.Low), new(100**row.High)
			mark.BreakEven = 100 * row.BreakEvenLift
		}
		values.Rows = append(values.Rows, mark)
	}
	return Chart{
		Kind: "forest", Title: human.If(named, "Which variants clear break-even?", "Does tailoring clear break-even?"), Values: values,
		Caption: "Each bar is the range that the true effect very likely lies in. " +
			human.If(named, "A variant", "Tailoring") + " is proven to pay where the whole bar is right of the dashed line.",
	}
}

// Plottable reports whether the forest plot would show any interval.
func (r Readout) Plottable() bool {
	return slices.ContainsFunc(r.Rows(), func(row Row) bool { return row.Profit != nil && row.Verdict != design.Invalid })
}
