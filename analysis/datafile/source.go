package datafile

import (
	"maps"
	"slices"

	"seglift/analysis"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/table/tablefile"
)

// Describe finds what [ReadResults] or [ReadAssignments] reads of a file. Without withSegments, the rows' segments come from elsewhere.
func Describe(f *tablefile.File, p *design.Protocol, c Columns, withSegments bool) (analysis.Source, error) {
	pl, err := newPlacer(f, p, c, withSegments)
	if err != nil {
		return analysis.Source{}, err
	}
	id, err := f.IDField(c.ID)
	if err != nil {
		return analysis.Source{}, err
	}
	source := analysis.Source{File: f.Name, IDColumn: headerOf(id), SegmentColumn: headerOf(pl.segment), ArmColumn: pl.arm.Name}
	for _, arm := range append(p.ArmsInUse(), design.NoArm) {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.ArmNames)), func(name string) bool { return pl.armNames[nameKey(name)] != arm })
		switch {
		case arm != design.NoArm && len(names) == 0:
			source.Groups = append(source.Groups, analysis.Group{Arm: p.Actions[arm], Names: []string{p.Actions[arm].String()}})
		case arm != design.NoArm:
			source.Groups = append(source.Groups, analysis.Group{Arm: p.Actions[arm], Names: names})
		case len(names) > 0:
			source.Groups = append(source.Groups, analysis.Group{Names: names})
		}
	}
	if !HasResults(f, c) {
		return source, nil
	}
	outcomes, err := resultColumns(f, p, c)
	if err != nil {
		return analysis.Source{}, err
	}
	source.OutcomeColumn = outcomes[0].field.Name
	if len(outcomes) > 1 && outcomes[1].header == outcome.RevenueHeader {
		source.ValueColumn = outcomes[1].field.Name
	}
	return source, nil
}

func headerOf(field *tablefile.Field) string {
	if field == nil {
		return ""
	}
	return field.Name
}
