package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"seglift/base/human"
	"seglift/randomize"
)

var changeVerbs = map[randomize.ChangeKind]string{
	randomize.Overrule: "departed from the rule", randomize.ChangeActions: "changed it",
	randomize.Pause: "paused it", randomize.Resume: "resumed it", randomize.End: "ended it",
}

// RolloutChanges words what people decided about a roll-out, each under its time in a zone.
func RolloutChanges(changes []randomize.Change, zone *time.Location) (worded []Figure) {
	for _, change := range changes {
		var text strings.Builder
		text.WriteString(cmp.Or(change.By, "Someone") + " " + changeVerbs[change.Kind] +
			human.If(change.SupersededBy != "", " for another roll-out", ""))
		for _, segment := range slices.Sorted(maps.Keys(change.Actions)) {
			text.WriteString(", giving " + segment + " " + sent(change.Actions[segment]))
		}
		worded = append(worded, Figure{Name: human.Time(change.At.In(zone)), Value: text.String() + ": “" + change.Reason + "”"})
	}
	return worded
}

// Changes words what people have decided about the test's roll-out.
func (r Readout) Changes() []Figure { return RolloutChanges(r.RolloutChanges, r.Plan.Location()) }

// Counting says what a lift is, where that is not what the plan compares.
func (r Readout) Counting() string {
	return human.If(r.EveryOrder, "Every order counts here: a lift of 1 pt is one more order for each 100 customers.", "")
}
