package importing

import (
	"seglift/base/human"
	"seglift/internal/imports"
	"seglift/internal/report"
)

// importPreview is what an import would store, for a last look.
type importPreview struct{ *imports.Preview }

func (p importPreview) Facts() []report.Figure {
	facts := report.ColumnFacts(p.Source)
	for _, arm := range p.Arms {
		note := human.Quantity(arm.Customers, "customer")
		if p.Source.OutcomeColumn != "" && arm.Customers > 0 {
			note += ", of whom " + human.Percent(float64(arm.Conversions)/float64(arm.Customers)) + " converted"
		}
		group := report.GroupFact(arm.Group)
		facts = append(facts, report.Figure{Name: group.Name, Value: group.Value + ".", Note: note})
	}
	return facts
}
