package design

import (
	"math"
	"slices"
	"strings"
	"testing"

	"seglift/design/internal/numeric"

	"pgregory.net/rapid"
)

func TestApportion(t *testing.T) {
	for _, c := range []struct {
		total  int
		shares []float64
		want   []int
	}{
		{1001, []float64{45, 45, 10}, []int{451, 450, 100}},
		{5, []float64{0.7, 0.1, 0.1, 0.1}, []int{4, 1, 0, 0}},
		{15, []float64{0.1, 0.7, 0.2}, []int{2, 10, 3}},
		{3, []float64{1, 1, 0, 1}, []int{1, 1, 0, 1}},
	} {
		if got := Apportion(c.total, c.shares); !slices.Equal(got, c.want) {
			t.Errorf("%d by %v: %v, want %v", c.total, c.shares, got, c.want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 20_000_000).Draw(t, "total")
		shares := []float64{1, rapid.Float64Range(0.01, 100).Draw(t, "generic"), float64(rapid.IntRange(0, 3).Draw(t, "holdout")), 0}
		parts := Apportion(n, shares)
		for arm, part := range parts {
			if numeric.Sum(parts) != n || math.Abs(float64(part)-float64(n)*shares[arm]/numeric.Sum(shares)) >= 1 {
				t.Fatalf("%v", parts)
			}
		}
	})
}

func TestRunLengths(t *testing.T) {
	p := mustParse(t, head+"segments: [{name: whole}, {name: sampled, per_arm: 17340}]")
	for _, c := range []struct {
		segment, units, customers int
		want                      []int
		refusal                   string
	}{
		{0, 200, 200, []int{90, 90, 20, 0}, ""},
		{1, 50_000, 50_000, []int{17340, 17340, 3853, 0}, ""},
		{1, 25_000, 50_000, []int{8670, 8670, 1927, 0}, ""},
		{1, 38_532, 38_532, nil, `"sampled" has 38,532 eligible customers, and 17,340 per arm needs 38,533`},
		{0, 4, 4, nil, `"whole" has 4 eligible customers, too few to fill its holdout arm`},
		{1, 0, 0, nil, `"sampled" has 0 eligible customers`},
	} {
		got, err := p.Protocol().RunLengths(c.segment, c.units, c.customers)
		if c.refusal == "" && (err != nil || !slices.Equal(got, c.want)) || c.refusal != "" &&
			(err == nil || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%+v: %v, %v", c, got, err)
		}
	}
}

func TestTheMismatchedArmGetsTheNextCampaignByDefault(t *testing.T) {
	p := mustParse(t, head+`arms: {tailored: 2, generic: 2, mismatched: 1}
segments: [{name: a, campaign: x}, {name: b, campaign: x}, {name: c, mismatched: b}, {name: d}]`)
	for segment, want := range []string{"c", "c", "x", "x"} {
		if got := p.Protocol().Campaign(segment, 3); got != want {
			t.Errorf("segment %d gets %q, want %q", segment, got, want)
		}
	}
}
