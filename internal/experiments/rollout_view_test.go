package experiments

import (
	"slices"
	"strings"
	"testing"

	"seglift/design"
	"seglift/randomize"
	"seglift/storage"
)

func TestARevisionCanOverturnARollout(t *testing.T) {
	r := &Record{Experiment: &storage.Experiment{
		Plan:     new(design.Defaults()),
		Readouts: []storage.Readout{{Winners: []string{"a", "b"}}, {Winners: []string{"b", "c"}}},
		Rollout:  &storage.Rollout{Revision: 1, Rule: randomize.Rollout{Winners: []string{"a", "b", "overruled"}}},
	}}
	if view := r.rolloutView(); !slices.Equal(view.Overturned, []string{"a"}) || !strings.Contains(view.next().Text, "was revised") {
		t.Errorf("got %q, and %q", view.Overturned, view.next().Text)
	}
}
