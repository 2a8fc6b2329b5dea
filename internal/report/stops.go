package report

import (
	"fmt"
	"strings"
	"time"

	"seglift/base/human"
	"seglift/design"
)

// Stops says which segments get no more waves, given how many each stopped one gets. It returns "" if there are none.
func Stops(plan *design.Plan, stopped map[string]int, now time.Time) string {
	var sentences []string
	for waves := 1; waves < plan.Waves.Count; waves++ {
		var names []string
		for _, segment := range plan.Segments {
			if stopped[segment.Name] == waves {
				names = append(names, segment.Name)
			}
		}
		if names == nil {
			continue
		}
		settled := fmt.Sprintf("The look after wave %d settled %s, so later waves are not sent there.", waves, some(names))
		sentences = append(sentences, settled)
		if next := plan.Schedule().WindowOf(waves).Start; now.Before(next) {
			sentences = append(sentences, fmt.Sprintf("Until %s, correcting the events can undo that.", human.Time(next)))
		}
	}
	return strings.Join(sentences, " ")
}
