package feature_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"seglift/cluster/feature"
	"seglift/cluster/space"
	"seglift/table"
)

func tableOf(columns ...*table.Column) *table.Table {
	return &table.Table{Name: "customers", IDs: table.RowNumbers(columns[0].Len()), Columns: columns}
}

func numbers(name string, values ...float64) *table.Column { return table.NumberColumn(name, values) }
func texts(name string, values ...string) *table.Column    { return table.TextColumn(name, values) }

func generate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func encode(t *testing.T, o feature.Options, columns ...*table.Column) (*feature.Fitted, *space.Matrix) {
	t.Helper()
	if o.Layout == "" {
		o.Layout = feature.OneHot
	}
	o.CategoryWeight = 1
	rows := space.AllRows(columns[0].Len())
	fitted, err := feature.Fit(t.Context(), tableOf(columns...), rows, o)
	if err != nil {
		t.Fatal(err)
	}
	if err := fitted.Validate(); err != nil {
		t.Fatal(err)
	}
	x, err := fitted.Encode(t.Context(), rows)
	if err != nil {
		t.Fatal(err)
	}
	return fitted, x
}

func column(x *space.Matrix, j int) []float64 {
	return generate(x.Len(), func(i int) float64 { return float64(x.At(i, j)) })
}

func near(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-5)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// The blank takes the median, 3. The mean is then 4 and the deviation sqrt(10); the quartiles of the others are 1.75 and 5.5.
func TestScales(t *testing.T) {
	for scale, want := range map[feature.Scale][]float64{
		feature.Standard: {-0.94868330, -0.63245553, -0.31622777, 0, 1.8973666},
		feature.MinMax:   {0, 1.0 / 9, 2.0 / 9, 3.0 / 9, 1},
		feature.Robust:   {-2 / 3.75, -1 / 3.75, 0, 1 / 3.75, 7 / 3.75},
		feature.Unscaled: {-3, -2, -1, 0, 6},
	} {
		fitted, x := encode(t, feature.Options{Scale: scale, Plain: true}, numbers("x", 1, 2, math.NaN(), 4, 10))
		near(t, string(scale), column(x, 0), want...)
		if fitted.Summaries[0].Missing != 1 {
			t.Errorf("%s: counted %d missing", scale, fitted.Summaries[0].Missing)
		}
	}
}

func TestLargeNumbersKeepTheirDifferences(t *testing.T) {
	_, x := encode(t, feature.Options{Scale: feature.Unscaled, Plain: true}, numbers("x", 1e12+1, 1e12+2, 1e12+3))
	near(t, "centred values", column(x, 0), -1, 0, 1)
}

func TestGowerIgnoresAConstant(t *testing.T) {
	fitted, x := encode(t, feature.Options{Layout: feature.Gower, Plain: true, Features: []string{"x", "same"}},
		numbers("x", -20, -15.3, -45.4, -0.5, -45), numbers("same", 14.62, 14.62, 14.62, 14.62, 14.62))
	near(t, "distance", []float64{x.Between(x.Row(0, nil), x.Row(1, nil))}, 0.104677)
	if len(fitted.Ignored) != 1 || fitted.Ignored[0].Reason != "is the same in every row" {
		t.Errorf("ignored %+v", fitted.Ignored)
	}
}

func TestRoundingErrorsAreNoFeature(t *testing.T) {
	fitted, _ := encode(t, feature.Options{}, numbers("x", 1, 2, 3), numbers("fee", 0.3, 0.30000000000000004, 0.3))
	if len(fitted.Ignored) != 1 || fitted.Ignored[0].Reason != "is the same in every row" {
		t.Errorf("ignored %+v", fitted.Ignored)
	}
}

func TestABlankCategoryIsItsOwnLevel(t *testing.T) {
	fitted, x := encode(t, feature.Options{}, texts("plan", "pro", "", "pro", "basic", "", "pro"))
	near(t, "the blank level", column(x, 1), 0, 1, 0, 0, 1, 0)
	if f := fitted.Features[0]; f.LevelName(1) != "(blank)" || fitted.Summaries[0].Missing != 2 {
		t.Errorf("got %+v", f)
	}
}

func TestFlagsAndRanks(t *testing.T) {
	_, x := encode(t, feature.Options{Scale: feature.MinMax},
		numbers("app", 0, 1, 1, math.NaN()), numbers("ticked", 1, math.NaN(), 1, math.NaN()), texts("tier", "Gold", "Bronze", "silver", ""))
	near(t, "a flag", column(x, 0), 0, 1, 1, 1)
	near(t, "a tick box", column(x, 1), 1, 0, 1, 0)
	near(t, "ranks", column(x, 2), 1, 0, 0.5, 0.5)
}

func TestOnlySkewedAmountsTakeLogs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	spend := generate(1000, func(int) float64 { return math.Exp(4 + random.NormFloat64()) })
	refunded := append([]float64{-40}, spend[1:]...)
	columns := []*table.Column{
		numbers("spend", spend...), numbers("refunded", refunded...),
		numbers("age", generate(1000, func(int) float64 { return 40 + 9*random.NormFloat64() })...),
		numbers("balance", generate(1000, func(i int) float64 { return spend[i] - 60 })...),
	}
	for _, c := range []struct {
		options feature.Options
		want    []bool // by the columns' names
	}{
		{feature.Options{}, []bool{false, false, true, true}},
		{feature.Options{Plain: true}, []bool{false, false, false, false}},
		{feature.Options{Choices: []feature.Choice{{Column: "spend", Log: new(false)}, {Column: "age", Log: new(true)}}}, []bool{true, false, true, false}},
	} {
		fitted, _ := encode(t, c.options, columns...)
		if got := generate(4, func(i int) bool { return fitted.Summaries[i].Log }); !slices.Equal(got, c.want) {
			t.Errorf("%+v: logs are %v", c.options, got)
		}
	}
}

func TestNoColumnDominatesByItsLevelsOrItsExceptions(t *testing.T) {
	complaints := make([]float64, 1000)
	copy(complaints, []float64{3, 3, 3, 3, 3, 3, 3, 3, 3, 3})
	columns := []*table.Column{
		texts("city", generate(1000, func(i int) string { return fmt.Sprint("city ", i%50) })...), numbers("complaints", complaints...),
	}
	fitted, x := encode(t, feature.Options{}, columns...)
	if x.Columns() != 14 || fitted.Summaries[0].Merged != 38 || x.At(0, 13) > 2.5 || !fitted.Summaries[1].Damped || len(fitted.Extreme) > 0 {
		t.Errorf("%d columns, an exception at %v, and %+v", x.Columns(), x.At(0, 13), fitted.Summaries)
	}
	if _, x = encode(t, feature.Options{Plain: true}, columns...); x.Columns() != 51 || x.At(0, 50) < 9.9 {
		t.Errorf("plain gives %d columns, and an exception at %v", x.Columns(), x.At(0, 50))
	}

	later, err := fitted.Bind(tableOf(texts("city", "City 49", "Atlantis"), numbers("complaints", 0, 0)), time.Time{}, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	if notices := later.Notices([]int32{0, 1}); len(notices) != 1 || !strings.Contains(notices[0].Message, `"Atlantis" for 1 customer,`) {
		t.Errorf("a rare level and an unseen one gave %v", notices)
	}
}

func TestExtremeRowsDoNotSetTheScale(t *testing.T) {
	values := generate(200, func(i int) float64 { return float64(i%21 - 10) })
	values[5], values[9] = 4000, -900
	fitted, _ := encode(t, feature.Options{}, numbers("x", values...))
	if !slices.Equal(slices.Sorted(slices.Values(fitted.Extreme)), []int32{5, 9}) || len(fitted.Ordinary) != 198 || fitted.Features[0].Scale > 7 {
		t.Errorf("extreme rows %v, scale %v", fitted.Extreme, fitted.Features[0].Scale)
	}
}

func TestSharesAreThoseOfTheDistance(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	const n = 150
	columns := []*table.Column{
		numbers("x", generate(n, func(int) float64 { return random.NormFloat64() })...),
		numbers("flag", generate(n, func(int) float64 { return float64(random.IntN(3) / 2) })...),
		texts("plan", generate(n, func(int) string { return []string{"a", "b", "b", "c"}[random.IntN(4)] })...),
	}
	for _, layout := range []feature.Layout{feature.OneHot, feature.Mixed, feature.Modes, feature.Gower} {
		fitted, x := encode(t, feature.Options{Layout: layout, Choices: []feature.Choice{{Column: "plan", Weight: new(1.5)}}}, columns...)
		_, spans := fitted.Space()
		costs, total := make([]float64, len(spans)), 0.0
		for pair := range n * n {
			a, b := x.Row(pair/n, nil), x.Row(pair%n, nil)
			for i, span := range spans {
				moved := slices.Clone(a)
				copy(moved[span.First:][:span.Width], b[span.First:])
				cost := float64(x.ToCost(x.Between(a, moved)))
				costs[i], total = costs[i]+cost, total+cost
			}
		}
		near(t, string(layout), generate(3, func(i int) float64 { return fitted.Summaries[i].Share }), costs[0]/total, costs[1]/total, costs[2]/total)
	}
}

func TestRefusals(t *testing.T) {
	wide := tableOf(texts("town", generate(6000, func(i int) string { return fmt.Sprint("town ", i%2500) })...))
	for words, o := range map[string]feature.Options{
		"turning plain off":    {Plain: true},
		"cannot be guessed":    {Choices: []feature.Choice{{Column: "town", Role: feature.Ordered}}},
		`lacks the level "tow`: {Choices: []feature.Choice{{Column: "town", Levels: []string{"town 1", "town 2"}}}},
	} {
		o.Layout, o.CategoryWeight = feature.OneHot, 1
		if _, err := feature.Fit(t.Context(), wide, space.AllRows(6000), o); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
