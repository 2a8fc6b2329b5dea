package randomize

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"seglift/design"
	"seglift/table"
)

func planOf(segments ...string) *design.Plan {
	p := design.Defaults()
	p.Name, p.Margin = "test", 40
	p.SendAt, p.Window = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC), design.Span{Days: 14}
	for _, name := range segments {
		p.Segments = append(p.Segments, design.Segment{Name: name})
	}
	return &p
}

// withVariants gives a plan variants v1, v2 and so on, and a generic arm and a holdout, all of one size.
func withVariants(p *design.Plan, variants int) {
	p.Arms = design.Shares{Generic: 1, Holdout: 1}
	for i := range variants {
		p.Variants = append(p.Variants, design.Offer{Name: design.Action(fmt.Sprint("v", i+1))})
		p.Arms.Set(p.Variants[i].Name, 1)
	}
}

func numbered(prefix string, n int, number func(row int) int) *table.Strings {
	ids := &table.Strings{}
	for row := range n {
		ids.Append(fmt.Sprint(prefix, number(row)))
	}
	return ids
}

// customersOf deals n customers to the named segments in turn.
func customersOf(n int, names ...string) Customers {
	c := Customers{IDs: numbered("c", n, func(row int) int { return row }), Labels: make([]int32, n), Names: names}
	for row := range c.Labels {
		c.Labels[row] = int32(row % len(names))
	}
	return c
}

func mustSplit(t rapid.TB, p *design.Plan, c Customers, seed string) *Assignments {
	t.Helper()
	a, err := Split(context.Background(), p.Protocol(), c, seed)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// byThePublishedRule is the split as the manual states it, with maps and a full sort.
func byThePublishedRule(t rapid.TB, p *design.Plan, c Customers, seed string) []Placement {
	want := make([]Placement, len(c.Labels))
	households := map[string][]int{}
	for row := range want {
		households[c.unit(row)] = append(households[c.unit(row)], row)
	}
	units, customers := map[string][]string{}, map[string]int{}
	for id, rows := range households {
		standing := notSampled
		if slices.ContainsFunc(rows, func(row int) bool { return c.Suppressed[row] }) {
			standing = suppressed
		}
		for _, row := range rows {
			want[row] = standing
		}
		rows = slices.DeleteFunc(rows, func(row int) bool { return standing == suppressed || c.Names[c.Labels[row]] == "noise" })
		households[id] = rows
		for _, row := range rows {
			customers[c.Names[c.Labels[row]]]++
		}
		if len(rows) > 0 {
			lead := slices.MinFunc(rows, func(a, b int) int { return strings.Compare(c.IDs.At(a), c.IDs.At(b)) })
			units[c.Names[c.Labels[lead]]] = append(units[c.Names[c.Labels[lead]]], id)
		}
	}
	for segment, s := range p.Segments {
		byDigest := map[string]string{}
		for _, id := range units[s.Name] {
			byDigest[fmt.Sprintf("%x", sha256.Sum256([]byte(seed+":"+id)))] = id
		}
		order := slices.Sorted(maps.Keys(byDigest))
		lengths, err := p.Protocol().RunLengths(segment, len(order), customers[s.Name])
		if err != nil {
			t.Fatal(err)
		}
		for arm, length := range lengths {
			for wave := range p.Waves.Count {
				for range (length + p.Waves.Count - 1 - wave) / p.Waves.Count {
					for _, row := range households[byDigest[order[0]]] {
						want[row] = Place(arm, wave)
					}
					order = order[1:]
				}
			}
		}
	}
	return want
}

func anyTest(t *rapid.T) (*design.Plan, Customers, string) {
	n := rapid.IntRange(2000, 4000).Draw(t, "customers")
	p, c := planOf("b", "a"), customersOf(n, "a", "b", "noise")
	p.Arms.Mismatched = float64(rapid.SampledFrom([]int{0, 20}).Draw(t, "mismatched"))
	if variants := rapid.SampledFrom([]int{0, 2, design.MaxVariants}).Draw(t, "variants"); variants > 0 {
		withVariants(p, variants)
	}
	p.Waves.Count = rapid.IntRange(1, 4).Draw(t, "waves")
	p.Segments[0].PerArm = rapid.SampledFrom([]int{0, 50}).Draw(t, "per arm")
	if rapid.Bool().Draw(t, "households") {
		c.Households = &table.Strings{}
		for row := range n {
			c.Households.Append([]string{fmt.Sprint("h", row%(n/3+1)), ""}[row%7/6])
		}
	}
	c.Suppressed = make([]bool, n)
	for _, row := range rapid.SliceOfN(rapid.IntRange(0, n-1), 0, 20).Draw(t, "suppressed") {
		c.Suppressed[row] = true
	}
	return p, c, rapid.StringN(1, 300, -1).Draw(t, "seed")
}

func TestSplitFollowsThePublishedRule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, c, seed := anyTest(t)
		if !slices.Equal(mustSplit(t, p, c, seed).Placements, byThePublishedRule(t, p, c, seed)) {
			t.Fatal("the splits differ")
		}
	})
}

func TestCrowdedBuckets(t *testing.T) {
	p, c := planOf("a"), customersOf(100_000, "a")
	p.Waves.Count, c.Suppressed = 10, make([]bool, 100_000)
	if !slices.Equal(mustSplit(t, p, c, "k7").Placements, byThePublishedRule(t, p, c, "k7")) {
		t.Error("the splits differ")
	}
}

func erased(ids *table.Strings, rows []int) *table.Strings {
	if ids == nil {
		return nil
	}
	rest := &table.Strings{}
	for row := range ids.Len() {
		if slices.Contains(rows, row) {
			rest.Append("")
		} else {
			rest.Append(ids.At(row))
		}
	}
	return rest
}

func TestResplitAfterErasures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, c, seed := anyTest(t)
		recorded := mustSplit(t, p, c, seed)
		rows := rapid.SliceOfN(rapid.IntRange(0, len(c.Labels)-1), 0, 60).Draw(t, "erased")
		c.IDs, c.Households = erased(c.IDs, rows), erased(c.Households, rows)
		for row, placement := range recorded.Placements {
			c.Suppressed[row] = placement.Reason() == Suppressed
		}
		again, err := Resplit(t.Context(), p.Protocol(), c, seed, recorded)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(again.Placements, recorded.Placements) || !slices.Equal(again.Households, recorded.Households) {
			t.Fatal("the splits differ")
		}
	})
}

func TestTwoTestsAreIndependent(t *testing.T) {
	p, c := planOf("a"), customersOf(10_000, "a")
	p.Arms.Holdout = 0
	first, second := mustSplit(t, p, c, "spring"), mustSplit(t, p, c, "summer")
	same := 0.0
	for row, placement := range first.Placements {
		if placement == second.Placements[row] {
			same++
		}
	}
	if math.Abs(same-5000) > 150 {
		t.Errorf("%g of 10,000 share an arm", same)
	}
}

func TestHouseholdsAreLeftOutWholeAndCounted(t *testing.T) {
	p := planOf("a", "b")
	p.Arms.Holdout = 0
	c := Customers{
		IDs:        table.StringsOf("a1", "a2", "b3", "a4", "b5", "b6", "b7", "a8", "b9", "a10", "b11", ""),
		Households: table.StringsOf("h1", "h1", "h1", "", "", "h2", "h2", "h3", "h3", "h4", "h4", ""),
		Labels:     []int32{0, 0, 1, 0, 1, 1, 1, 0, 1, 0, 1, 0},
		Names:      []string{"a", "b"},
		Suppressed: []bool{7: true, 11: false},
		OtherTest:  []bool{10: true, 11: false},
	}
	headcounts, err := Count(p.Protocol(), c)
	if err != nil {
		t.Fatal(err)
	}
	want := []design.Headcount{
		{Customers: 3, Households: 2, Crowding: 5.0 / 3},
		{Customers: 4, Households: 2, Crowding: 6.0 / 4, DrawnIn: map[int]int{0: 1, 1: 3}},
	}
	if diff := cmp.Diff(want, headcounts); diff != "" {
		t.Error(diff)
	}
	a := mustSplit(t, p, c, "seed")
	for _, tally := range a.Segments {
		if tally.Suppressed != 1 || tally.OtherTest != 1 || !maps.Equal(tally.Planned, ArmCounts{"tailored": 1, "generic": 1}) ||
			tally.Arms["tailored"]+tally.Arms["generic"] != tally.Eligible {
			t.Errorf("%+v", tally)
		}
	}
	if a.Placements[11] != Absent {
		t.Error("an erased customer was placed")
	}
}

func TestSplitRefusals(t *testing.T) {
	lumped := customersOf(900, "a", "b")
	lumped.Households = numbered("", 900, func(row int) int { return max(row-99, 0) })
	for want, c := range map[string]Customers{
		`100 customers share the household id "0"`:  lumped,
		`segment "b" has 4 eligible customers`:      customersOf(9, "a", "b"),
		`the plan lacks the customers' segment "c"`: customersOf(900, "a", "b", "c"),
		`the customers have no segment "b"`:         customersOf(900, "a"),
	} {
		if _, err := Split(t.Context(), planOf("a", "b").Protocol(), c, "seed"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestInstruct(t *testing.T) {
	p := planOf("a", "b")
	p.Arms.Mismatched = 10
	p.Segments[0].Mismatched, p.Segments[1].Campaign = "b", "win-back"
	for _, c := range []struct {
		placement Placement
		stored    uint8
		stage     Stage
		want      Instruction
	}{
		{Place(0, 0), 0x80, Stage{}, Instruction{"tailored", "a", true, Enrolled}},
		{Place(1, 1), 0x91, Stage{OpenWaves: 2}, Instruction{"generic", "generic", true, Enrolled}},
		{Place(1, 9), 0x99, Stage{OpenWaves: 9}, Instruction{"generic", "", false, LaterWave}},
		{Place(2, 1), 0xa1, Stage{}, Instruction{"holdout", "", false, Holdout}},
		{Place(3, 0), 0xb0, Stage{}, Instruction{"mismatched", "win-back", true, Enrolled}},
		{Place(0, 0), 0x80, Stage{Cancelled: true}, Instruction{"tailored", "", false, Cancelled}},
		{Place(0, 0), 0x80, Stage{Suppressed: true}, Instruction{"tailored", "", false, Suppressed}},
		{LeftOut(NotSampled), 1, Stage{}, Instruction{"", "generic", true, NotSampled}},
		{LeftOut(NotSampled), 1, Stage{Cancelled: true}, Instruction{"", "", false, Cancelled}},
		{LeftOut(Suppressed), 2, Stage{}, Instruction{"", "", false, Suppressed}},
		{LeftOut(OtherTest), 3, Stage{}, Instruction{"", "", false, OtherTest}},
		{Absent, 0, Stage{Cancelled: true}, Instruction{"", "", false, Unknown}},
	} {
		if got := Instruct(p.Protocol(), 0, c.placement, c.stage); got != c.want || uint8(c.placement) != c.stored {
			t.Errorf("%#x: %+v, want %#x: %+v", c.placement, got, c.stored, c.want)
		}
	}
}

func TestEveryArmAndWaveHasItsOwnPlacement(t *testing.T) {
	for arm := range design.MaxArms {
		for wave := range design.MaxWaves {
			if p := Place(arm, wave); !p.Enrolled() || p.Arm() != arm || p.Wave() != wave {
				t.Errorf("arm %d and wave %d are stored as %#x, which is arm %d and wave %d", arm, wave, p, p.Arm(), p.Wave())
			}
		}
	}
}

func TestASegmentGetsOnlyItsOwnVariants(t *testing.T) {
	p := planOf("a", "b")
	withVariants(p, 2)
	p.Segments[1].Variants = []design.Offer{{Name: "gift"}}
	p.Arms.Set("gift", 2)
	tallies := mustSplit(t, p, customersOf(800, "a", "b"), "seed").Segments
	want := []ArmCounts{{"v1": 100, "v2": 100, "generic": 100, "holdout": 100}, {"gift": 200, "generic": 100, "holdout": 100}}
	if diff := cmp.Diff(want, []ArmCounts{tallies[0].Arms, tallies[1].Arms}); diff != "" {
		t.Error(diff)
	}
}

func TestWithNoGenericArmThoseLeftOverAreSentNothing(t *testing.T) {
	p := planOf("a")
	p.Arms.Generic = 0
	if got := Instruct(p.Protocol(), 0, LeftOut(NotSampled), Stage{}); got != (Instruction{Reason: NotSampled}) {
		t.Errorf("%+v", got)
	}
}

// A failure here means that stored fingerprints would stop verifying.
func TestSealNeverChanges(t *testing.T) {
	c := customersOf(2500, "a", "b")
	seal, err := NewSeal(t.Context(), c)
	if want := "6c8b8448d89ca17a54099df7f07d2978c5549de47ee81c22e475e98ddc22e18b"; err != nil || seal.Digest() != want {
		t.Errorf("digest %s, want %s (%v)", seal.Digest(), want, err)
	}
}

func BenchmarkSplit(b *testing.B) {
	for _, n := range []int{1000, 1_000_000, 10_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			p, c := planOf("a", "b", "c", "d"), customersOf(n, "a", "b", "c", "d")
			b.Run("customers", func(b *testing.B) {
				for b.Loop() {
					mustSplit(b, p, c, "a seed of the usual length")
				}
			})
			b.Run("households", func(b *testing.B) {
				c.Households = numbered("h", n, func(row int) int { return row % (n/2 + 1) })
				for b.Loop() {
					mustSplit(b, p, c, "a seed of the usual length")
				}
			})
		})
	}
}
