package policy_test

import (
	"math"
	"strings"
	"testing"

	"seglift/cluster/feature"
	"seglift/cluster/policy"
)

func TestRulesInWords(t *testing.T) {
	number := policy.Axis{Edges: []float64{10, 70, 130}, Blank: true}
	ranked := feature.Feature{Role: feature.Ordered, Levels: []string{"low", "mid", "high"}}
	for _, c := range []struct {
		feature feature.Feature
		axis    policy.Axis
		bins    policy.BinSet
		yes, no string
	}{
		{feature.Feature{Role: feature.Number}, number, 0b00111, "up to 70 (or blank)", "over 70"},
		{feature.Feature{Role: feature.Number}, number, 0b00001, "is blank", "is filled in"},
		{feature.Feature{Role: feature.Date}, number, 0b00010, "up to 10 days ago", "over 10 days ago (or blank)"},
		{feature.Feature{Role: feature.Flag}, policy.Axis{Edges: []float64{0}}, 0b10, "is yes", "is no"},
		{ranked, policy.Axis{Edges: []float64{0, 1}}, 0b1, "is low", "is mid or high"},
		{feature.Feature{Role: feature.Category, Levels: []string{"a", "b", "c", ""}}, policy.Axis{Levels: 4}, 0b10, "is b", "is not b"},
	} {
		c.feature.Column = "x"
		p := policy.Policy{Axes: []policy.Axis{c.axis}, Rules: &policy.Rule{Bins: c.bins, Yes: &policy.Rule{Part: 0}, No: &policy.Rule{Part: 1}}}
		for part, want := range []string{c.yes, c.no} {
			if got := p.Words(int32(part), []feature.Feature{c.feature}, strings.ToUpper); got != "X "+want {
				t.Errorf("got %q, want %q", got, "X "+want)
			}
		}
	}
}

func TestAnEdgeBelongsToTheBinBelowIt(t *testing.T) {
	values, bins := []float64{math.NaN(), -5, 10, 10.5, 70, 1e300}, make([]uint8, 6)
	for want, axis := range map[[6]uint8]*policy.Axis{
		{0, 1, 1, 2, 2, 3}: {Edges: []float64{10, 70}, Blank: true},
		{1, 0, 0, 1, 1, 2}: {Edges: []float64{10, 70}, Fill: 40},
	} {
		axis.Cut(values, bins)
		if [6]uint8(bins) != want {
			t.Errorf("%+v: got %v, want %v", axis, bins, want)
		}
	}
}
