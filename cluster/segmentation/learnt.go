package segmentation

import (
	"strings"

	"seglift/cluster/profile"
)

// describeActions adds what was learnt from a test. Where short rules make a segment, they are its description.
// A band has no rule, and is described by its profile.
func (s *study) describeActions() {
	p, r := s.Policy, s.result
	r.Learning = new(p.Learning)
	changed := false
	for label, g := range s.Groups {
		segment, part := &r.Segments[label], p.Merged(g.Parts)
		segment.Action, segment.Baseline = p.Actions[part.Action], &part.Rate
		segment.ExpectedProfit, segment.ExpectedLift = &part.Profits[part.Action], &part.Lifts[part.Action]
		var rules []string
		for _, number := range g.Parts {
			changed = changed || p.Parts[number].Action != part.Action
			if p.Rules != nil {
				rules = append(rules, p.Words(number, s.Encoder.Features, profile.Called))
			}
		}
		if len(rules) > 0 {
			segment.Description = strings.Join(rules, "; or ")
		} else if len(g.Parts) == 1 {
			segment.Description = p.Bands.Words(g.Parts[0]) + ": " + segment.Description
		}
	}
	if changed {
		r.warn("merged_actions", "Segments with different actions were merged, and took the one that earns most from them together. "+
			"The gain, the spend and any limit are those of the segments as they were learnt.")
	}
}
