package datafile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/tablefile"
)

// nameKey is the form in which the names of arms and segments compare. A spreadsheet's 1.0 is 1.
func nameKey(name string) string { return table.ID(table.Fold(name)) }

const errUnknownArm = problem.Code("unknown_arm")

// controlNames are what other tools call the group that gets the usual treatment.
var controlNames = []string{"control", "control group", "ctrl", "baseline", "original", "default", "a", "0", "false", "no"}

// mostGroups is how many of a column's different names a message lists.
const mostGroups = 12

func (pl *placer) plannedArms() string {
	var names []string
	for _, arm := range pl.protocol.ArmsInUse() {
		names = append(names, pl.protocol.Actions[arm].String())
	}
	return human.List(names, "and")
}

// advise completes the refusal of an unknown arm with all the file's unknown arms, so that one more try is enough.
func (pl *placer) advise(ctx context.Context, refusal error) error {
	if !errors.Is(refusal, errUnknownArm) {
		return refusal
	}
	unknown, named, err := pl.unknownArms(ctx)
	if err != nil {
		return err
	}
	if len(unknown) > mostGroups {
		return problem.Invalid.Errorf("%v, and this column has over %d other values; choose the %s",
			refusal, mostGroups, problem.Setting("arm_column"))
	}
	return problem.Invalid.Errorf("%v. Say what %s stand for in the %s, as in %q. With =none, a group is left out",
		refusal, quoted(unknown), problem.Setting("arm_names"), pl.suggestArms(unknown, named))
}

// unknownArms returns the names that mean no arm, as they first appear, and stops at one more than a message lists.
// named holds the arms that the file does name.
func (pl *placer) unknownArms(ctx context.Context) (unknown []string, named map[int]bool, err error) {
	named = map[int]bool{}
	read := func(b *tablefile.Block, names **table.Strings) error {
		*names = b.Codes(pl.arm, make([]int32, b.Len()))
		return nil
	}
	err = tablefile.Gather(ctx, pl.file, []*tablefile.Field{pl.arm}, read, func(names **table.Strings, _ float64) error {
		for i := 0; i < (*names).Len() && len(unknown) <= mostGroups; i++ {
			name := (*names).At(i)
			arm, known := pl.armNames[nameKey(name)]
			named[arm] = named[arm] || known
			listed := slices.ContainsFunc(unknown, func(other string) bool { return nameKey(other) == nameKey(name) })
			if name != "" && !known && !listed {
				unknown = append(unknown, name)
			}
		}
		return nil
	})
	return unknown, named, err
}

// suggestArms deals out the deciding arms that a file does not name. A name like "control" gets the control,
// the others get those that are left in order, and then none.
func (pl *placer) suggestArms(names []string, named map[int]bool) string {
	control := slices.IndexFunc(names, func(name string) bool { return slices.Contains(controlNames, nameKey(name)) })
	var free []string
	for _, contrast := range pl.protocol.Contrasts {
		if contrast.Decides && !named[contrast.Arm] {
			free = append(free, pl.protocol.Actions[contrast.Arm].String())
		}
	}
	controlArm := pl.protocol.Actions[pl.protocol.Control].String()
	if control < 0 && !named[pl.protocol.Control] {
		free = append(free, controlArm)
	}
	var pairs []string
	for i, name := range names {
		arm := "none"
		switch {
		case i == control:
			arm = controlArm
		case len(free) > 0 && !strings.HasPrefix(name, "$"): // analytics tools mark their own groups so, as in $multiple
			arm, free = free[0], free[1:]
		}
		pairs = append(pairs, fmt.Sprintf("%.60s=%s", name, arm))
	}
	return strings.Join(pairs, ",")
}

func quoted(texts []string) string {
	var all []string
	for _, text := range texts {
		all = append(all, fmt.Sprintf("%.60q", text))
	}
	return human.List(all, "and")
}
