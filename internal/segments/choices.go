package segments

import (
	"cmp"
	"slices"

	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/table"
)

// startingFrom lays a request's choices over those saved with its dataset, setting by setting, so that giving
// a column a weight keeps its corrected role. The request's own list of features overrules a saved "ignored".
func startingFrom(saved []feature.Choice, request cluster.Config) []feature.Choice {
	choices := append([]feature.Choice{}, request.Columns...)
	for _, base := range saved {
		named := func(name string) bool { return table.Key(name) == table.Key(base.Column) }
		if len(request.Features) > 0 && (!slices.ContainsFunc(request.Features, named) || base.Role == feature.Ignored) {
			continue
		}
		at := slices.IndexFunc(choices, func(choice feature.Choice) bool { return named(choice.Column) })
		if at < 0 {
			choices = append(choices, base)
			continue
		}
		own := &choices[at]
		own.Weight = cmp.Or(own.Weight, base.Weight)
		own.Role = cmp.Or(own.Role, base.Role)
		if own.Role != base.Role { // the rest was chosen for another role
			continue
		}
		own.Log = cmp.Or(own.Log, base.Log)
		if len(own.Levels) == 0 {
			own.Levels = base.Levels
		}
	}
	return choices
}
