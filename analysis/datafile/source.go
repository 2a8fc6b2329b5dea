package datafile

import (
	"maps"
	"slices"

	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/table/tablefile"
)

// Source says which of a file's columns and groups a test was read from, so that a reader can tell whether those were the right ones.
type Source struct {
	File          string  `json:"file"`
	IDColumn      string  `json:"id_column,omitempty"`
	SegmentColumn string  `json:"segment_column,omitempty"`
	ArmColumn     string  `json:"arm_column"`
	OutcomeColumn string  `json:"outcome_column,omitempty" doc:"Absent if the test is read from the event log."`
	ValueColumn   string  `json:"value_column,omitempty"`
	Groups        []Group `json:"groups"`
}

// Group is one arm, under the names that a file has for it.
type Group struct {
	Arm   design.Action `json:"arm" doc:"Empty for the groups that were left out."`
	Names []string      `json:"names"`
}

// Describe finds what [ReadResults] or [ReadAssignments] reads of a file. Without withSegments, the rows' segments come from elsewhere.
func Describe(f *tablefile.File, p *design.Protocol, c Columns, withSegments bool) (Source, error) {
	pl, err := newPlacer(f, p, c, withSegments)
	if err != nil {
		return Source{}, err
	}
	id, err := f.IDField(c.ID)
	if err != nil {
		return Source{}, err
	}
	source := Source{File: f.Name, IDColumn: headerOf(id), SegmentColumn: headerOf(pl.segment), ArmColumn: pl.arm.Name}
	for _, arm := range append(p.ArmsInUse(), design.NoArm) {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.ArmNames)), func(name string) bool { return pl.armNames[nameKey(name)] != arm })
		switch {
		case arm != design.NoArm && len(names) == 0:
			source.Groups = append(source.Groups, Group{p.Actions[arm], []string{p.Actions[arm].String()}})
		case arm != design.NoArm:
			source.Groups = append(source.Groups, Group{p.Actions[arm], names})
		case len(names) > 0:
			source.Groups = append(source.Groups, Group{Names: names})
		}
	}
	if !HasResults(f, c) {
		return source, nil
	}
	outcomes, err := resultColumns(f, p, c)
	if err != nil {
		return Source{}, err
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
