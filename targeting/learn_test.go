package targeting_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster"
	"seglift/cluster/policy"
	"seglift/cluster/quality"
	"seglift/cluster/segmentation"
	"seglift/cluster/space"
	"seglift/table"
	"seglift/targeting"

	"github.com/google/go-cmp/cmp"
)

func TestARuleIsFoundAndPutInWords(t *testing.T) {
	w := oneOffer("lapsed", bells(5, 0.3), func(x []float64) float64 { return when(x[3] > 0.5 && x[4] <= 0, 0.15) })
	customers, test := w.trial(1)
	customers.Columns[3].Name, customers.Columns[4].Name = "recency", "spend"
	r := learn(t, customers, test, targeting.Config{}).Result
	offered := slices.DeleteFunc(slices.Clone(r.Segments), func(s segmentation.Segment) bool { return s.Action != "offer1" })
	if len(offered) != 1 || offered[0].Description != "recency over 0.5 and spend up to 0" {
		t.Fatalf("got %+v", r.Segments)
	}
	near(t, "the expected profit", *offered[0].ExpectedProfit, 0.15*margin-extraCost, 0.8)
	near(t, "the baseline", *offered[0].Baseline, 0.05, 0.015)
	if r.Finding != policy.Pays || r.Importance[0].Share+r.Importance[1].Share < 0.95 || r.Importance[0].Column != "recency" {
		t.Errorf("got %s and %+v", r.Finding, r.Importance)
	}
	peak := slices.MaxFunc(r.Curve, func(a, b policy.CurvePoint) int { return int(1e6 * (a.Gain.Estimate - b.Gain.Estimate)) })
	if peak.Share != 0.2 || r.Curve[0].Gain != (policy.Estimate{}) {
		t.Errorf("the gain curve peaks at %+v", peak)
	}
}

func TestBlanksAndLevelsCanBeWhatMatters(t *testing.T) {
	w := oneOffer("app", bells(5, 0), func(x []float64) float64 { return when(x[3] > 0 && x[4] > 0, 0.15) })
	customers, test := w.trial(1)
	channels := make([]string, customers.Len())
	for row := range channels {
		channels[row] = []string{"web", "store", "phone"}[row%3]
		if customers.Columns[3].Numbers[row] > 0 {
			channels[row] = "app"
		}
		if income := customers.Columns[4].Numbers; income[row] > 0 {
			income[row] = math.NaN()
		} else {
			income[row] = float64(row % 100)
		}
	}
	customers.Columns[3], customers.Columns[4].Name = table.TextColumn("channel", channels), "income"
	segments := learn(t, customers, test, targeting.Config{}).Result.Segments
	offered := segments[slices.IndexFunc(segments, func(s segmentation.Segment) bool { return s.Action == "offer1" })]
	if !strings.Contains(offered.Description, "channel is app") || !strings.Contains(offered.Description, "income is blank") {
		t.Errorf("got %+v", segments)
	}
}

func TestOneLiftForAllGivesOneSegment(t *testing.T) {
	everybody := oneOffer("everybody", bells(10, 0.4), func([]float64) float64 { return 0.02 })
	for action, w := range map[string]world{"generic": nobody, "offer1": everybody} {
		customers, test := w.trial(1)
		r := learn(t, customers, test, targeting.Config{}).Result
		if r.K != 1 || r.Segments[0].Action != action || r.Finding != policy.AddsNothing || r.GainOverBestForAll != (policy.Estimate{}) {
			t.Errorf("%s: got %+v and %+v", w.name, r.Segments, r.Learning)
		}
	}
}

// With the same lift for all, a coupon pays only where few would have bought anyway.
func TestACouponIsKeptFromThoseWhoBuyAnyway(t *testing.T) {
	w := oneOffer("coupon", bells(5, 0), func([]float64) float64 { return 0.035 })
	w.offerCost = 15
	customers, test := w.trial(1)
	if p := w.price(t, learn(t, customers, test, targeting.Config{})); p.learnt-p.bestForAll < 0.6*(p.perfect-p.bestForAll) {
		t.Errorf("got %+v", p)
	}
}

// A segment that buys more, and is mostly treated, would pass for a responsive one if the chances were ignored.
func TestChancesMayDifferBySegment(t *testing.T) {
	customers, test := nobody.trial(1)
	random := rand.New(rand.NewPCG(1, 3))
	test.Segments = append(test.Segments, targeting.Segment{Margin: margin, Arms: []targeting.Arm{{Chance: 1}, {Chance: 9, Cost: extraCost}}})
	for row, x := range customers.Columns[5].Numbers {
		if x+random.NormFloat64() > 0.5 {
			test.Segment[row], test.Arm[row], test.Converted[row] = 1, int8(min(random.IntN(10), 1)), random.Float64() < 0.15
		}
	}
	if r := learn(t, customers, test, targeting.Config{}).Result; r.Gain.Low > 0 || r.OfferShare > 0.35 {
		t.Errorf("got %+v", r.Learning)
	}
}

func TestLargerBasketsCountUnderTheProfitMetric(t *testing.T) {
	customers, test := nobody.trial(1)
	random := rand.New(rand.NewPCG(1, 3))
	test.Segments[0].Arms[1].Cost = 1
	test.Segments[0].Margin, test.Segments[0].MarginRate, test.Revenue = 0, 0.4, make([]float64, customers.Len())
	for row, converted := range test.Converted {
		growth := 1 + when(test.Arm[row] == 1 && customers.Columns[6].Numbers[row] > 0, 1)
		test.Revenue[row] = when(converted, 80*math.Exp(0.7*random.NormFloat64())*growth)
	}
	r := learn(t, customers, test, targeting.Config{}).Result
	near(t, "the share with an offer", r.OfferShare, 0.5, 0.15)
	if r.Importance[0].Column != "x6" || r.Gain.Low <= 0 {
		t.Errorf("got %+v", r.Learning)
	}
}

// repeated makes a household of each customer, whose members are alike in everything.
func repeated(customers *table.Table, test *targeting.Test, members int) (*table.Table, *targeting.Test) {
	rows := slices.Repeat(space.AllRows(customers.Len()), members)
	customers, test = reordered(customers, test, rows)
	test.Household = rows
	return customers, test
}

func reordered(customers *table.Table, test *targeting.Test, rows []int32) (*table.Table, *targeting.Test) {
	taken, changed := customers.Take(rows), *test
	taken.IDs = table.RowNumbers(len(rows))
	changed.Segment, changed.Arm = quality.Pick(test.Segment, rows), quality.Pick(test.Arm, rows)
	changed.Converted = quality.Pick(test.Converted, rows)
	if test.Household != nil {
		changed.Household = quality.Pick(test.Household, rows)
	}
	return taken, &changed
}

func TestCopiesOfACustomerAreNoMoreEvidence(t *testing.T) {
	w := breakEven
	w.size = 6000
	customers, test := w.trial(1)
	alone := learn(t, customers, test, targeting.Config{}).Result
	customers, test = repeated(customers, test, 5)
	together := learn(t, customers, test, targeting.Config{}).Result
	width := func(r *segmentation.Result) float64 { return r.Curve[10].Gain.High - r.Curve[10].Gain.Low }
	near(t, "the ratio of the intervals", width(together)/width(alone), 1, 0.1)
	if together.Finding == policy.Pays {
		t.Errorf("got %+v", together.Learning)
	}
}

func TestNeitherOrderNorThreadsChangeTheResult(t *testing.T) {
	w := dense
	w.size = 10_000
	for _, members := range []int{1, 2} {
		customers, test := w.trial(1)
		for _, column := range customers.Columns[3:] { // few values, so that rows tie
			for row, x := range column.Numbers {
				column.Numbers[row] = math.Round(x)
			}
		}
		if members > 1 {
			customers, test = repeated(customers, test, members)
		}
		first := learn(t, customers, test, targeting.Config{})
		order := space.AllRows(customers.Len())
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(order), reflect.Swapper(order))
		customers, test = reordered(customers, test, order)
		slices.Reverse(customers.Columns)
		threads := runtime.GOMAXPROCS(1)
		second := learn(t, customers, test, targeting.Config{})
		runtime.GOMAXPROCS(threads)
		if diff := cmp.Diff(first.Model.Policy, second.Model.Policy); diff != "" || !slices.Equal(quality.Pick(first.Labels, order), second.Labels) {
			t.Errorf("in households of %d, the results differ: %.2000s", members, diff)
		}
	}
}

func TestLimitsAreKeptAndSpentOnTheBestCustomers(t *testing.T) {
	w := oneOffer("gradient", bells(5, 0), func(x []float64) float64 { return 0.08 * logistic(2*x[3]) })
	w.offerCost = 4
	customers, test := w.trial(1)
	rows, _ := w.draw(customers.Len(), rand.New(rand.NewPCG(1, 1)))
	for _, c := range []targeting.Config{{MaxContacts: 4000}, {Budget: 3000}, {MaxContacts: 4000, Budget: 3000}} {
		s := learn(t, customers, test, c)
		var contacts, spend, lift float64
		for row, label := range s.Labels {
			if s.Result.Segments[label].Action == "offer1" {
				contacts, spend, lift = contacts+1, spend+extraCost+w.offerCost*w.rate(rows[row], 1), lift+w.lifts[0](rows[row])
			}
		}
		used := max(quality.OrZero(contacts/float64(c.MaxContacts)), quality.OrZero(spend/c.Budget/1.1)) // spend is a forecast
		if used > 1 || used < 0.8 || lift/contacts < 0.06 || !s.Result.Limited || s.Result.Finding != policy.Pays {
			t.Errorf("%+v: %v contacts cost %.0f and have a lift of %.3f; %s", c, contacts, spend, lift/contacts, s.Result.Finding)
		}
	}
}

func TestLearntSegmentsAreOrdinaryOnes(t *testing.T) {
	for _, w := range []world{corner, dense} { // rules and bands
		customers, test := w.trial(2)
		s := learn(t, customers, test, targeting.Config{})
		var file bytes.Buffer
		if err := s.Model.Save(&file); err != nil {
			t.Fatal(err)
		}
		loaded, err := cluster.Load(bytes.NewReader(file.Bytes()))
		if err != nil {
			t.Fatal(err)
		}
		again, err := segmentation.Describe(t.Context(), loaded, customers)
		if err != nil || !slices.Equal(again.Labels, s.Labels) || !cmp.Equal(again.Result, s.Result) {
			t.Errorf("%s: the saved model gives another result (%v)", w.name, err)
		}
		_, err = cluster.Load(strings.NewReader(strings.Replace(file.String(), `"action":1`, `"action":7`, 1)))
		if problem.KindOf(err) != problem.Invalid {
			t.Errorf("%s: a damaged model gave %v", w.name, err)
		}

		s.Erase([]int{0})
		renamed, err := s.Rename(map[string]string{"s1": "Most"})
		if err != nil || renamed.Result.Segments[0].Name != "Most" || renamed.Result.Gain != s.Result.Gain {
			t.Fatalf("%s: renaming gave %v", w.name, err)
		}
		merged, err := renamed.Merge(t.Context(), customers, renamed.Result.Names(), "All")
		if err != nil || merged.Result.K != 1 || merged.Result.Segments[0].Action == "" ||
			!slices.ContainsFunc(merged.Result.Warnings, func(w problem.Warning) bool { return w.Code == "merged_actions" }) {
			t.Errorf("%s: merging gave %+v, %v", w.name, merged, err)
		}
	}
}

func TestLearningStopsWithItsContext(t *testing.T) {
	customers, test := nobody.trial(1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx = progress.Listen(ctx, func(stage string, _ float64) {
		if stage == "Learning who responds" {
			cancel()
		}
	})
	if _, err := targeting.Learn(ctx, customers, test, targeting.Config{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}
