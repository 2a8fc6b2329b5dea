package importing

import (
	"strings"

	"seglift/base/human"
	"seglift/handlers/pages/tracking"
	"seglift/internal/imports"
)

// importPreview is what an import would store, for a last look.
type importPreview struct{ *imports.Preview }

func (p importPreview) Facts() []tracking.SourceFact {
	facts := tracking.ColumnFacts(p.Source)
	for _, arm := range p.Arms {
		note := human.Quantity(arm.Customers, "customer")
		if p.Source.OutcomeColumn != "" && arm.Customers > 0 {
			note += ", of whom " + human.Percent(float64(arm.Conversions)/float64(arm.Customers)) + " converted"
		}
		facts = append(facts, tracking.SourceFact{Name: strings.Join(arm.Names, ", "), Value: tracking.WhatWasSent(arm.Group) + ".", Note: note})
	}
	return facts
}
