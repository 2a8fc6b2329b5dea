package outcome

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/testnames"
)

// Columns names a file's columns, and its arms, where they are not the usual ones.
type Columns struct {
	ID      string `json:"id,omitempty"`
	Segment string `json:"segment,omitempty"`
	Arm     string `json:"arm,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	Value   string `json:"value,omitempty"`
	// ArmNames maps the file's names for arms to ours. Those mapped to [design.NoArm] are left out.
	ArmNames map[string]design.Arm `json:"arm_names,omitempty"`
}

// ParseArmNames reads a list such as "Promo=tailored,Control=generic". The arm "none" leaves a group out.
func ParseArmNames(text string) (map[string]design.Arm, error) {
	names := map[string]design.Arm{}
	for rest := strings.TrimSpace(text); rest != ""; {
		// A name ends at the equals sign, so it may hold commas.
		theirs, after, paired := strings.Cut(rest, "=")
		ours, after, _ := strings.Cut(after, ",")
		theirs, ours = strings.TrimSpace(theirs), strings.TrimSpace(ours)
		arm, known := design.ParseArm(ours)
		if !paired || !known && !strings.EqualFold(ours, "none") {
			return nil, problem.Fieldf("arm_names", "%.60q does not pair a name with tailored, generic, holdout, mismatched or none; "+
				"write it as Promo=tailored,Control=generic", rest)
		}
		if earlier, seen := names[theirs]; seen && earlier != arm {
			return nil, problem.Fieldf("arm_names", "%.60q is given two arms; keep one", theirs)
		}
		names[theirs], rest = arm, strings.TrimSpace(after)
	}
	return names, nil
}

// Placer reads the segment, arm and wave of a file's rows, and refuses those that the plan lacks.
type Placer struct {
	plan               *design.Plan
	segment, arm, wave *tablefile.Field
	armNames           map[string]design.Arm // by folded name
}

// NewPlacer finds the columns. Without withSegments, the rows' segments come from elsewhere.
func NewPlacer(f *tablefile.File, p *design.Plan, c Columns, withSegments bool) (*Placer, error) {
	pl := &Placer{plan: p, wave: f.Find("wave"), armNames: map[string]design.Arm{"": design.NoArm}}
	for arm := range design.NoArm {
		pl.armNames[arm.String()] = arm
	}
	for name, arm := range c.ArmNames {
		pl.armNames[table.Fold(name)] = arm
	}
	var err error
	if pl.arm, err = f.Choose("arm_column", c.Arm, testnames.Arm...); err != nil {
		return nil, err
	}
	if withSegments {
		if pl.segment, err = f.Choose("segment_column", c.Segment, "segment"); err != nil {
			return nil, err
		}
		if pl.segment == pl.arm {
			return nil, problem.Invalid.Errorf("%s: column %q cannot hold both arms and segments; name the segments' column, or give them in a file of their own", f.Name, pl.arm.Name)
		}
	}
	if p.Waves.Count > 1 && pl.wave == nil {
		return nil, problem.Invalid.Errorf("%s has no column \"wave\", and the plan has %d waves; add one, counting from 1", f.Name, p.Waves.Count)
	}
	return pl, nil
}

// Fields returns what a scan must load.
func (pl *Placer) Fields() []*tablefile.Field { return []*tablefile.Field{pl.segment, pl.arm, pl.wave} }

// Placed is a block's rows, as a [Roster] has them.
type Placed struct {
	Segments   []int32
	Placements []randomize.Placement
}

// Place reads a block. A row with no arm, or in a segment that the plan leaves out, is not enrolled.
func (pl *Placer) Place(b *tablefile.Block, to *Placed) error {
	codes, placements := slices.Grow(to.Segments[:0], b.Len())[:b.Len()], slices.Grow(to.Placements[:0], b.Len())[:b.Len()]
	*to = Placed{codes, placements}
	if err := decode(b, pl.arm, codes, placements, pl.placementOf); err != nil {
		return err
	}
	if pl.segment == nil {
		clear(to.Segments)
	} else if err := decode(b, pl.segment, codes, to.Segments, pl.segmentOf); err != nil {
		return err
	}
	for row, segment := range to.Segments {
		if segment < 0 {
			placements[row] = notSampled
		} else if pl.wave != nil && placements[row].Enrolled() {
			wave, err := pl.waveOf(b, row)
			if err != nil {
				return err
			}
			placements[row] = randomize.Place(placements[row].Arm(), wave)
		}
	}
	return nil
}

var notSampled = randomize.LeftOut(randomize.NotSampled)

// RequireArms refuses a block in which an arm is blank.
func (pl *Placer) RequireArms(b *tablefile.Block) error {
	for row := range b.Len() {
		if len(b.Bytes(pl.arm, row)) == 0 {
			return b.Errorf(pl.arm, row, "the arm is blank; fill it in or remove the row")
		}
	}
	return nil
}

// decode fills values with the meanings of a column's cells, asking for that of each different cell once. It overwrites codes.
func decode[T any](b *tablefile.Block, field *tablefile.Field, codes []int32, values []T, meaningOf func(b *tablefile.Block, row int) (T, error)) error {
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

func (pl *Placer) placementOf(b *tablefile.Block, row int) (randomize.Placement, error) {
	name := string(b.Bytes(pl.arm, row))
	arm, known := pl.armNames[table.Fold(name)]
	planned := func() string { return human.List(mapped(pl.plan.ArmsInUse(), design.Arm.String), "and") }
	switch {
	case !known:
		return notSampled, b.Errorf(pl.arm, row, "%.60q is not an arm; the plan has %s. Say which it is in the arm names, as in %q (--arm-names)",
			name, planned(), fmt.Sprintf("%.60s=tailored", name))
	case arm == design.NoArm:
		return notSampled, nil
	case pl.plan.Arms.Of(arm) == 0:
		return notSampled, b.Errorf(pl.arm, row, "the plan has no %s arm, only %s; give it its share under arms in the plan", arm, planned())
	}
	return randomize.Place(arm, 0), nil
}

func (pl *Placer) segmentOf(b *tablefile.Block, row int) (int32, error) {
	name := string(b.Bytes(pl.segment, row))
	if segment := pl.plan.SegmentIndex(name); segment >= 0 || pl.plan.LeavesOut(name) {
		return int32(segment), nil
	}
	alike := func(planned string) bool { return table.Fold(planned) == table.Fold(name) }
	names := mapped(pl.plan.Segments, func(s design.Segment) string { return s.Name })
	if segment := slices.IndexFunc(names, alike); segment >= 0 || slices.ContainsFunc(pl.plan.Untested, alike) {
		return int32(segment), nil
	}
	if name == "" {
		return 0, b.Errorf(pl.segment, row, "the segment is blank; fill it in or remove the row")
	}
	return 0, b.Errorf(pl.segment, row, "the plan has no segment %.60q, only such as %s; add it to segments in the plan, or to untested to leave it out",
		name, quoted(names[:min(len(names), 6)]))
}

func (pl *Placer) waveOf(b *tablefile.Block, row int) (int, error) {
	wave, err := b.Number(pl.wave, row)
	if count := pl.plan.Waves.Count; err == nil && (wave != math.Trunc(wave) || wave < 1 || wave > float64(count)) {
		err = b.Errorf(pl.wave, row, "%.20q is not one of the plan's waves; number them from 1 to %d, or set waves.count in the plan", b.Bytes(pl.wave, row), count)
	}
	return int(wave) - 1, err
}
