package randomize

import (
	"maps"
	"math"
	"testing"

	"seglift/base/problem"
	"seglift/design"
	"seglift/table"
)

func TestRolloutKeepsAComparisonGroup(t *testing.T) {
	const n = 40_000
	p, c := Rollout{Winners: []string{"a"}, ComparisonShare: 0.05}.Protocol(planOf("a", "b").Protocol()), customersOf(n, "a", "b")
	c.Households = numbered("h", n, func(row int) int { return row / 4 })
	a, err := Hash(t.Context(), p, c, "fresh")
	if err != nil {
		t.Fatal(err)
	}
	generic := 0.0
	for row, placement := range a.Placements {
		if placement.Enrolled() != (row%2 == 0) || placement != a.Placements[a.Households[row]] {
			t.Fatalf("row %d is placed %#x", row, placement)
		}
		if placement.Arm() != p.Control {
			continue
		}
		generic++
		newcomer := Customers{
			IDs: table.StringsOf("new"), Labels: []int32{0}, Names: c.Names, Households: table.StringsOf(c.Households.At(row)),
		}
		if late, err := Hash(t.Context(), p, newcomer, "fresh"); err != nil || late.Placements[0] != placement {
			t.Fatal("a newcomer did not join their household's group: ", err)
		}
	}
	if math.Abs(generic/(n/2)-0.05) > 0.007 {
		t.Errorf("%g of %d are kept on generic", generic, n/2)
	}
}

func TestRolloutRefusals(t *testing.T) {
	r := Rollout{Winners: []string{"a", "b", "c"}, Actions: map[string]design.Action{"a": "gift", "b": design.Generic}, ComparisonShare: 5}
	if faults := problem.All(r.Validate(planOf("a", "b").Protocol())); len(faults) != 4 {
		t.Error(faults)
	}
}

func TestRolloutServesEachSegmentItsAction(t *testing.T) {
	tested := planOf("a", "b", "c")
	withVariants(tested, 2)
	r := Rollout{Winners: []string{"a", "b"}, Actions: map[string]design.Action{"a": "v2", "b": design.Holdout}, ComparisonShare: 0.1}
	if err := r.Validate(tested.Protocol()); err != nil {
		t.Fatal(err)
	}
	p, c := r.Protocol(tested.Protocol()), customersOf(3000, "a", "b", "c")
	a, err := Hash(t.Context(), p, c, "fresh")
	if err != nil {
		t.Fatal(err)
	}
	sent, campaignOf := map[string]float64{}, Campaigns(p, c, a.Placements, func(int) Stage { return Stage{} }, 0)
	for row, label := range c.Labels {
		sent[c.Names[label]+" "+campaignOf(row)]++
	}
	want := map[string]float64{"a v2": 900, "a generic": 100, "b ": 900, "b generic": 100, "c generic": 1000}
	if !maps.EqualFunc(sent, want, func(got, want float64) bool { return math.Abs(got-want) < 30 }) {
		t.Error(sent)
	}
}

func TestARolloutIsMeasuredOverAnyPeriod(t *testing.T) {
	tested, err := design.Load("../design/testdata/every-field.yaml")
	if err != nil {
		t.Fatal(err)
	}
	start := tested.Period().Start
	for _, period := range []design.Period{{Start: start, End: start.AddDate(0, 0, 30)}, {Start: start, End: start.Add(90e9)}} {
		p := Rollout{Winners: []string{"loyal"}, ComparisonShare: 0.1}.Protocol(tested.Protocol()).Over(period, 3)
		if err := p.CheckSegments([]string{"loyal", "lapsed", "staff"}); err != nil || !p.Period().End.Equal(period.End) {
			t.Error(p.Period(), err)
		}
		if got, once := p.Economics(0, 0, 100).ExtraCost, p.Parent.Economics(0, 0, 100).ExtraCost; math.Abs(got-3*once) > 1e-12 ||
			once == 0 {
			t.Errorf("three sends cost %g, and one %g", got, once)
		}
	}
}
