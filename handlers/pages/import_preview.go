package pages

import (
	"strings"

	"seglift/base/human"
	"seglift/internal/experiments"
)

// importPreview is what an import would store, for a last look.
type importPreview struct{ *experiments.ImportPreview }

func (p importPreview) Facts() []sourceFact {
	facts := columnFacts(p.Source)
	for _, arm := range p.Arms {
		note := human.Quantity(arm.Customers, "customer")
		if p.Source.OutcomeColumn != "" && arm.Customers > 0 {
			note += ", of whom " + human.Percent(float64(arm.Conversions)/float64(arm.Customers)) + " converted"
		}
		facts = append(facts, sourceFact{Name: strings.Join(arm.Names, ", "), Value: whatWasSent(arm.Group) + ".", Note: note})
	}
	return facts
}
