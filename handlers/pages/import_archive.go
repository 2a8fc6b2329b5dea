package pages

import (
	"cmp"
	"strings"

	"seglift/analysis/datafile"
	"seglift/design"
)

func (p *Pages) archiveImport(r testRequest) error {
	if _, err := p.app.Experiments.Archive(r.Request.Context(), r.experiment.ID); err != nil {
		return err
	}
	return redirect(r.Context, "/", "The import is archived. You can still find it at the foot of this page.")
}

func (p *Pages) restoreImport(r testRequest) error {
	if _, err := p.app.Experiments.Restore(r.Request.Context(), r.experiment.ID); err != nil {
		return err
	}
	return redirect(r.Context, "/experiments/"+r.experiment.ID, "The import is restored.")
}

// sourceFact is one line about how an import's file was read.
type sourceFact struct{ Name, Value, Note string }

// SourceFacts are nil for a test that was not imported, or was imported before they were kept.
func (e experimentRow) SourceFacts() []sourceFact {
	if e.Source == nil {
		return nil
	}
	facts := columnFacts(*e.Source)
	for _, group := range e.Source.Groups {
		facts = append(facts, sourceFact{Name: strings.Join(group.Names, ", "), Value: whatWasSent(group)})
	}
	return facts
}

func columnFacts(source datafile.Source) []sourceFact {
	facts := []sourceFact{
		{Name: "File", Value: source.File},
		{Name: "Customer ids", Value: cmp.Or(source.IDColumn, "Row numbers")},
		{Name: "Outcome column", Value: cmp.Or(source.OutcomeColumn, "None: the test is read from the events that you add")},
	}
	if source.ValueColumn != "" {
		facts = append(facts, sourceFact{Name: "Value column", Value: source.ValueColumn})
	}
	if source.SegmentColumn != "" {
		facts = append(facts, sourceFact{Name: "Segment column", Value: source.SegmentColumn})
	}
	return append(facts, sourceFact{Name: "Column of groups", Value: source.ArmColumn})
}

func whatWasSent(group datafile.Group) string {
	usual := map[design.Action]string{
		"": "Left out", design.Tailored: "The tailored campaign", design.Generic: "The generic campaign",
		design.Holdout: "Nothing (holdout)", design.Mismatched: "Another segment’s campaign",
	}
	return cmp.Or(usual[group.Arm], "The offer "+string(group.Arm))
}
