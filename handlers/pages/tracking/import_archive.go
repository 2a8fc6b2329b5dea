package tracking

import (
	"cmp"
	"strings"

	"seglift/analysis/datafile"
	"seglift/design"
	"seglift/handlers/pages/site"
)

func (p Pages) ArchiveImport(r Request) error {
	if _, err := p.App.Imports.Archive(r.Request.Context(), r.Experiment.ID); err != nil {
		return err
	}
	return site.Redirect(r.Context, "/", "The import is archived. You can still find it at the foot of this page.")
}

func (p Pages) RestoreImport(r Request) error {
	if _, err := p.App.Imports.Restore(r.Request.Context(), r.Experiment.ID); err != nil {
		return err
	}
	return site.Redirect(r.Context, "/experiments/"+r.Experiment.ID, "The import is restored.")
}

// SourceFact is one line about how an import's file was read.
type SourceFact struct{ Name, Value, Note string }

// SourceFacts are nil for a test that was not imported, or was imported before they were kept.
func (e Row) SourceFacts() []SourceFact {
	if e.Source == nil {
		return nil
	}
	facts := ColumnFacts(*e.Source)
	for _, group := range e.Source.Groups {
		facts = append(facts, SourceFact{Name: strings.Join(group.Names, ", "), Value: WhatWasSent(group)})
	}
	return facts
}

func ColumnFacts(source datafile.Source) []SourceFact {
	facts := []SourceFact{
		{Name: "File", Value: source.File},
		{Name: "Customer ids", Value: cmp.Or(source.IDColumn, "Row numbers")},
		{Name: "Outcome column", Value: cmp.Or(source.OutcomeColumn, "None: the test is read from the events that you add")},
	}
	if source.ValueColumn != "" {
		facts = append(facts, SourceFact{Name: "Value column", Value: source.ValueColumn})
	}
	if source.SegmentColumn != "" {
		facts = append(facts, SourceFact{Name: "Segment column", Value: source.SegmentColumn})
	}
	return append(facts, SourceFact{Name: "Column of groups", Value: source.ArmColumn})
}

func WhatWasSent(group datafile.Group) string {
	usual := map[design.Action]string{
		"": "Left out", design.Tailored: "The tailored campaign", design.Generic: "The generic campaign",
		design.Holdout: "Nothing (holdout)", design.Mismatched: "Another segment’s campaign",
	}
	return cmp.Or(usual[group.Arm], "The offer "+string(group.Arm))
}
