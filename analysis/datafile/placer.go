package datafile

import (
	"math"
	"slices"

	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table/tablefile"
	"seglift/table/testnames"
)

// placer reads the segment, arm and wave of a file's rows, and refuses those that the plan lacks.
type placer struct {
	protocol           *design.Protocol
	file               *tablefile.File
	segment, arm, wave *tablefile.Field
	armNames           map[string]int // the arms' numbers, by [nameKey]
}

// newPlacer finds the columns. Without withSegments, the rows' segments come from elsewhere.
func newPlacer(f *tablefile.File, p *design.Protocol, c Columns, withSegments bool) (*placer, error) {
	pl := &placer{protocol: p, file: f, wave: f.Find("wave"), armNames: map[string]int{}}
	for arm, action := range p.Actions {
		pl.armNames[nameKey(string(action))] = arm
	}
	for name, action := range c.ArmNames {
		arm := slices.IndexFunc(p.Actions, func(ours design.Action) bool { return nameKey(string(ours)) == nameKey(string(action)) })
		if arm == design.NoArm && action != "" {
			return nil, problem.Fieldf("arm_names", "%.60q is paired with %.60q, which is not an arm; use %s, or none",
				name, action, pl.plannedArms())
		}
		pl.armNames[nameKey(name)] = arm
	}
	var err error
	if pl.arm, err = f.Choose("arm_column", c.Arm, testnames.Arm...); err != nil {
		return nil, err
	}
	if withSegments {
		if err := pl.findSegments(c.Segment); err != nil {
			return nil, err
		}
	}
	if p.Waves.Count > 1 && pl.wave == nil {
		return nil, problem.Invalid.Errorf("%s has no column \"wave\", and the plan has %d waves; add one, counting from 1",
			f.Name, p.Waves.Count)
	}
	return pl, nil
}

// findSegments finds the column of segments. A plain A/B file has none, which does for a plan with one segment.
func (pl *placer) findSegments(chosen string) (err error) {
	usual := pl.file.Find("segment")
	if chosen == "" && (usual == nil || usual == pl.arm) && len(pl.protocol.Segments) == 1 && len(pl.protocol.Untested) == 0 {
		return nil
	}
	pl.segment, err = pl.file.Choose("segment_column", chosen, "segment")
	if err == nil && pl.segment == pl.arm {
		return problem.Invalid.Errorf("%s: column %q cannot hold both arms and segments; name the %s, "+
			"or give the segments in a file of their own",
			pl.file.Name, pl.arm.Name, problem.Setting("segment_column"))
	}
	return err
}

// fields returns what a scan must load.
func (pl *placer) fields() []*tablefile.Field { return []*tablefile.Field{pl.segment, pl.arm, pl.wave} }

// placed is a block's rows, as an [outcome.Enrolment] has them.
type placed struct {
	Segments   []int32
	Placements []randomize.Placement
}

// place reads a block. A row with no arm, or in a segment that the plan leaves out, is not enrolled.
func (pl *placer) place(b *tablefile.Block, to *placed) error {
	codes, placements := slices.Grow(to.Segments[:0], b.Len())[:b.Len()], slices.Grow(to.Placements[:0], b.Len())[:b.Len()]
	*to = placed{codes, placements}
	if err := decode(b, pl.arm, codes, placements, pl.placementOf); err != nil {
		return err
	}
	if pl.segment == nil {
		clear(to.Segments)
	} else if err := decode(b, pl.segment, codes, to.Segments, pl.segmentOf); err != nil {
		return err
	}
	for row, segment := range to.Segments {
		switch enrolled := placements[row].Enrolled(); {
		case segment == blankSegment && enrolled:
			return b.Errorf(pl.segment, row, "the segment is blank; fill it in or remove the row")
		case segment < 0 && enrolled:
			placements[row] = notSampled
		case segment < 0:
			to.Segments[row] = -1
		case pl.wave != nil && enrolled:
			wave, err := pl.waveOf(b, row)
			if err != nil {
				return err
			}
			placements[row] = randomize.Place(placements[row].Arm(), wave)
		}
	}
	return nil
}

// The placements of rows that are not enrolled: those of a group or a segment that is left out, and those with a blank arm.
var notSampled, noArm = randomize.LeftOut(randomize.NotSampled), randomize.Absent

const blankSegment = -2

// decode fills values with the meanings of a column's cells, asking for that of each different cell once. It overwrites codes.
func decode[T any](b *tablefile.Block, field *tablefile.Field, codes []int32, values []T,
	meaningOf func(b *tablefile.Block, row int) (T, error)) error {
	b.Codes(field, codes)
	var meanings []T
	for row, code := range codes {
		if int(code) == len(meanings) { // cells are numbered as they first appear
			meaning, err := meaningOf(b, row)
			if err != nil {
				return err
			}
			meanings = append(meanings, meaning)
		}
		values[row] = meanings[code]
	}
	return nil
}

func (pl *placer) placementOf(b *tablefile.Block, row int) (randomize.Placement, error) {
	name := string(b.Bytes(pl.arm, row))
	arm, known := pl.armNames[nameKey(name)]
	switch {
	case !known && name == "":
		return noArm, nil
	case !known:
		return noArm, errUnknownArm.Mark(b.Errorf(pl.arm, row, "%.60q is not an arm; the plan has %s", name, pl.plannedArms()))
	case arm == design.NoArm:
		return notSampled, nil
	case !pl.protocol.Uses(arm):
		return notSampled, b.Errorf(pl.arm, row, "the plan has no %s arm, only %s; give it its share under arms in the plan",
			pl.protocol.Actions[arm], pl.plannedArms())
	}
	return randomize.Place(arm, 0), nil
}

// strayArm refuses a row in a variant that only other segments have.
func strayArm(f *tablefile.File, row int, p *design.Protocol, segment int32, placement randomize.Placement) error {
	if s := &p.Segments[segment]; !s.Uses(placement.Arm()) {
		return f.Errorf(nil, row, "segment %q has no %s arm in the plan; correct the row, or add that variant to the segment",
			s.Name, p.Actions[placement.Arm()])
	}
	return nil
}

func (pl *placer) segmentOf(b *tablefile.Block, row int) (int32, error) {
	name := string(b.Bytes(pl.segment, row))
	if name == "" {
		return blankSegment, nil
	}
	if segment := pl.protocol.SegmentIndex(name); segment >= 0 || pl.protocol.LeavesOut(name) {
		return int32(segment), nil
	}
	alike := func(planned string) bool { return nameKey(planned) == nameKey(name) }
	var names []string
	for _, segment := range pl.protocol.Segments {
		names = append(names, segment.Name)
	}
	if segment := slices.IndexFunc(names, alike); segment >= 0 || slices.ContainsFunc(pl.protocol.Untested, alike) {
		return int32(segment), nil
	}
	return 0, b.Errorf(pl.segment, row, "the plan has no segment %.60q, only such as %s; add it to segments in the plan, "+
		"or to untested to leave it out",
		name, quoted(names[:min(len(names), 6)]))
}

func (pl *placer) waveOf(b *tablefile.Block, row int) (int, error) {
	wave, err := b.Number(pl.wave, row)
	if count := pl.protocol.Waves.Count; err == nil && (wave != math.Trunc(wave) || wave < 1 || wave > float64(count)) {
		err = b.Errorf(pl.wave, row, "%.20q is not one of the plan's waves; number them from 1 to %d, or set waves.count in the plan",
			b.Bytes(pl.wave, row), count)
	}
	return int(wave) - 1, err
}
