package report

import (
	"cmp"
	"slices"
	"strings"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/design"
)

// SourceFacts say how an import's file was read: its columns, and what each of its groups got. A nil source has none.
func SourceFacts(source *analysis.Source) []Figure {
	if source == nil {
		return nil
	}
	facts := ColumnFacts(*source)
	for _, group := range source.Groups {
		facts = append(facts, GroupFact(group))
	}
	return facts
}

// ColumnFacts name the file, and the columns that were read.
func ColumnFacts(source analysis.Source) []Figure {
	return slices.DeleteFunc([]Figure{
		{Name: "File", Value: source.File},
		{Name: "Customer ids", Value: cmp.Or(source.IDColumn, "Row numbers")},
		{Name: "Outcome column", Value: cmp.Or(source.OutcomeColumn, "None: the test is read from the events that you add")},
		{Name: "Value column", Value: source.ValueColumn},
		{Name: "Segment column", Value: source.SegmentColumn},
		{Name: "Column of groups", Value: source.ArmColumn},
	}, func(fact Figure) bool { return fact.Value == "" })
}

// GroupFact says what a group of the file was sent.
func GroupFact(group analysis.Group) Figure {
	usual := map[design.Action]string{
		"": "Left out", design.Tailored: "The tailored campaign", design.Generic: "The generic campaign",
		design.Holdout: "Nothing (holdout)", design.Mismatched: "Another segment’s campaign",
	}
	return Figure{Name: strings.Join(group.Names, ", "), Value: cmp.Or(usual[group.Arm], "The offer "+string(group.Arm))}
}

// SourceFacts say how the test's file was read, if it was imported.
func (r Readout) SourceFacts() []Figure { return SourceFacts(r.Source) }

var sourceHeader = []string{"arm_column", "arm_group", "against_group", "outcome_column"}

// sourceCells name a comparison's arms and outcome as the imported file does.
func (c comparison) sourceCells(source *analysis.Source) []cell {
	groupOf := func(arm design.Action) cell {
		for _, group := range source.Groups {
			if group.Arm == arm {
				return text(strings.Join(group.Names, ", "))
			}
		}
		return cell{}
	}
	outcome := human.If(c.kind == "guardrail", "", source.OutcomeColumn)
	return []cell{text(source.ArmColumn), groupOf(c.arm), groupOf(c.against), text(outcome)}
}
