package history_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/history"
	"seglift/design"
	"seglift/table"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

var end = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// shop has 20,000 customers. Half ordered three times long ago, and now buy with a chance of 60%; the rest once, and 10%.
// A buyer spends 20 or, one time in ten, 320: a mean of 50, and a deviation of 90.
func shop(t *testing.T) history.Rehearsal {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString("customer_id,order_id,timestamp,value\n")
	order := func(customer, daysAgo, value int) {
		fmt.Fprintf(&text, "c%d,o%[1]d-%d,%s,%d\n", customer, daysAgo, end.AddDate(0, 0, -daysAgo).Format(time.RFC3339), value)
	}
	for customer := range 20000 {
		keen := customer % 2
		for n := range 1 + 2*keen {
			order(customer, 100+n, 10+random.IntN(50))
		}
		if random.Float64() < 0.1+0.5*float64(keen) {
			order(customer, 1+random.IntN(13), 20+300*(random.IntN(10)/9))
		}
	}
	path := filepath.Join(t.TempDir(), "orders.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := tablefile.Open(path, tablefile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	log, err := orders.Read(t.Context(), file, orders.Columns{})
	if err != nil {
		t.Fatal(err)
	}
	return history.Rehearsal{
		Log: log, Window: design.Span{Days: 14}, End: end,
		Customers: func(asOf time.Time) (*table.Table, error) { return log.Features(asOf, nil), nil },
	}
}

func TestFiguresAreThoseOfTheShop(t *testing.T) {
	past := shop(t)
	past.Covariates = []string{"orders", "not in the log"}
	figures, err := past.Measure(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ got, want, within float64 }{
		"baseline": {figures.Baselines[""], 0.35, 0.01}, "spend": {figures.SpendPerBuyer, 50, 3}, "spread": {figures.SpendSpread, 1.8, 0.05},
		"gain": {figures.AdjustGain, 0.25 * 0.25 / (0.35 * 0.65), 0.02}, // the variance between the two kinds, over the whole
	} {
		if math.Abs(c.got-c.want) > c.within {
			t.Errorf("the %s is %g, want %g", name, c.got, c.want)
		}
	}

	// Only what was known before the window may count: an earlier order's size predicts nothing here.
	past.Covariates = []string{"average_order"}
	if figures, err = past.Measure(t.Context()); err != nil || figures.AdjustGain > 0.002 {
		t.Errorf("a useless covariate gains %g, %v", figures.AdjustGain, err)
	}
}

func plan(t *testing.T, terms string) *design.Plan {
	t.Helper()
	plan, err := design.Parse([]byte("name: p\nsend_at: 2026-03-02\nwindow: 14d\nmargin: 40\nextra_cost: 0.1\n" + terms))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestSuggestionsFillThePlan(t *testing.T) {
	p := plan(t, "metric: profit\nmargin_rate: 0.5\nadjust: true\nsegments: [{name: a, baseline: 0.2}, {name: b}]")
	figures := history.Figures{
		Baselines: map[string]float64{"a": 0.1, "b": 0.05}, Spend: map[string]float64{"b": 30}, SpendPerBuyer: 50, SpendSpread: 23, AdjustGain: 0.279,
	}
	for _, suggestion := range figures.Suggest(p) {
		if !suggestion.Stated {
			suggestion.Apply()
		}
	}
	got := fmt.Sprint(p.Segments[0].Baseline, p.Segments[1].Baseline, p.Margin, *p.Segments[1].Margin, p.SpendSpread, p.AdjustGain, p.Validate())
	if want := "0.2 0.05 40 15 10 0.27 <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLuckySegmentDoesNotSetItsOwnLift(t *testing.T) {
	p := plan(t, "segments: [{name: a}, {name: b}, {name: c}, {name: d}, {name: new}]")
	earlier := &analysis.Readout{Plan: p}
	for i, buyers := range []int{600, 610, 590, 50} {
		size := []int{10000, 10000, 10000, 500}[i]
		earlier.Segments = append(earlier.Segments, analysis.Segment{Name: p.Segments[i].Name, Arms: map[design.Action]analysis.Arm{
			design.Tailored: {Assigned: size, Converted: &buyers}, design.Generic: {Assigned: size, Converted: new(size / 20)},
		}})
	}
	for _, suggestion := range history.EarlierLifts(p.Protocol(), []*analysis.Readout{earlier}).Suggest(p) {
		suggestion.Apply()
	}
	// The small segment measured 5 pt.
	if a, d := p.Segments[0].ExpectedLift, p.Segments[3].ExpectedLift; math.Abs(a-0.01) > 0.001 || d < 0.01 || d > 0.025 {
		t.Errorf("the lifts are %g and %g", a, d)
	}
	if lift := p.Segments[4].ExpectedLift; lift != 0 {
		t.Errorf("a segment that was never tested expects %g", lift)
	}
}
