package outcome

import (
	"seglift/analysis/event"
	"seglift/design"
)

// Concerns returns a test of whether events of a name, as their source wrote it, can count in a plan's outcomes.
func Concerns(p *design.Protocol, rules Rules) func(name string) bool {
	c := newCasting(p, rules)
	// A sender's own name for a send means one only together with a mapped campaign, and any of those will do.
	var campaign string
	for campaign = range rules.Mapping.Campaigns {
		break
	}
	return func(name string) bool {
		label := event.Label{Name: name, Campaign: campaign, Experiment: rules.Experiment}
		return c.roleOf(label).use != unused || c.Translate(label).Name == event.Sent
	}
}
