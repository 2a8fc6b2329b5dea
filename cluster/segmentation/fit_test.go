package segmentation_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/cluster/quality"
	"seglift/cluster/segmentation"
	"seglift/table"
)

// The expected figures are scikit-learn's and SciPy's on the same tables.
func TestPlainGivesTheTextbookResult(t *testing.T) {
	mixed := strings.Fields("mixed-0 mixed-1 mixed-2 mixed-3 mixed-4 mixed-5 mixed-6 mixed-7 mixed-8 mixed-9")
	for _, c := range []struct {
		tables         []string
		config         cluster.Config
		ari, tolerance float64
	}{
		{[]string{"three-blobs"}, cluster.Config{Method: "complete", Scale: feature.Unscaled}, 0.990, 0.001},
		{[]string{"crescents"}, cluster.Config{Method: "single", Scale: feature.Unscaled}, 1, 0},
		{[]string{"crescents"}, cluster.Config{Method: "average", Scale: feature.Unscaled}, 0.425, 0.001},
		{[]string{"round"}, cluster.Config{}, 0.794, 0.005},
		{[]string{"outliers-clumped"}, cluster.Config{}, 0, 0.005},
		{[]string{"unequal"}, cluster.Config{Method: "gmm"}, 0.967, 0.01},
		{[]string{"moons"}, cluster.Config{Method: "dbscan", Eps: 0.2, MinSamples: 5}, 1, 0.001},
		{[]string{"units"}, cluster.Config{Scale: feature.Unscaled}, -0.005, 0.021},
		{[]string{"units"}, cluster.Config{Scale: feature.Standard}, 0.98, 0.021},
		{[]string{"units"}, cluster.Config{Scale: feature.MinMax}, 0.98, 0.021},
		{[]string{"units"}, cluster.Config{Scale: feature.Robust, Restarts: 50}, -0.005, 0.021},
		{mixed, cluster.Config{}, 0.534, 0.02},
		{mixed, cluster.Config{Features: []string{"spend", "tenure"}}, 0.356, 0.02},
		{mixed, cluster.Config{CategoryWeight: new(0.7071)}, 0.438, 0.02},
		{mixed, cluster.Config{Method: "average", Distance: "gower"}, 0.287, 0.001},
	} {
		mean := 0.0
		for _, name := range c.tables {
			p := reference(t, name)
			c.config.K, c.config.Plain, c.config.NoChecks = p.k, true, true
			mean += p.ari(fit(t, p.Table, c.config).Labels) / float64(len(c.tables))
		}
		near(t, fmt.Sprintf("ARI on %s with %+v", c.tables[0], c.config), mean, c.ari, c.tolerance)
	}
}

func TestEveryMethodRepeatsSavesAndScoresItsOwn(t *testing.T) {
	customers, _ := shop(100, 1)
	customers.Columns = customers.Columns[:5]
	customers.Column("visits").Numbers[7] = 1e6
	for _, method := range cluster.Methods() {
		t.Run(method.Name, func(t *testing.T) {
			config := cluster.Config{Method: method.Name, K: 3, Seed: 5, Restarts: 1}
			s := fit(t, customers, config)
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			again := fit(t, customers, config)
			again.Result.FitSeconds = s.Result.FitSeconds
			first, err := json.Marshal(s.Result)
			if second, _ := json.Marshal(again.Result); err != nil || string(first) != string(second) || !slices.Equal(s.Labels, again.Labels) {
				t.Errorf("one thread gives another result (%v)", err)
			}
			if !slices.Equal(score(t, reload(t, s.Model), customers).Labels, s.Labels) {
				t.Error("the saved model scores its own customers differently")
			}
			if !slices.IsSortedFunc(s.Result.Segments[:s.Result.K], func(a, b segmentation.Segment) int { return b.Size - a.Size }) {
				t.Errorf("segments are not in order of size: %+v", s.Result.Segments)
			}
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			if _, err := segmentation.Fit(ctx, customers, config); !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled fit returned %v", err)
			}
		})
	}
}

func TestAwkwardTablesAreSegmentedOrRefused(t *testing.T) {
	cell := rapid.SampledFrom([]string{"0", "1", "1", "2", "2.5", "-3", "1000000", ""})
	level := rapid.SampledFrom([]string{"a", "a", "b", "c", ""})
	rapid.Check(t, func(r *rapid.T) {
		lines := []string{"customer_id,x,y,plan"}
		for i := range rapid.IntRange(1, 30).Draw(r, "rows") {
			lines = append(lines, fmt.Sprintf("c%d,%s,%s,%s", i, cell.Draw(r, "x"), cell.Draw(r, "y"), level.Draw(r, "plan")))
		}
		method := rapid.SampledFrom(cluster.Methods()).Draw(r, "method")
		config := cluster.Config{
			Method: method.Name, K: rapid.IntRange(0, 5).Draw(r, "k"), Restarts: 1, Plain: rapid.Bool().Draw(r, "plain"),
			Scale: rapid.SampledFrom(feature.Scales).Draw(r, "scale"),
		}
		if method.Gower && rapid.Bool().Draw(r, "gower") {
			config.Distance = "gower"
		}
		customers := csv(t, lines...)
		s, err := segmentation.Fit(t.Context(), customers, config)
		if err != nil {
			refusals := problem.All(err)
			if len(refusals) == 0 || !slices.Contains([]string{"k", "features", "eps"}, refusals[0].Field) {
				r.Fatal(err)
			}
			return
		}
		if _, err := json.Marshal(s.Result); err != nil {
			r.Fatal(err)
		}
		if !slices.Equal(score(t, reload(t, s.Model), customers).Labels, s.Labels) {
			r.Fatal("the saved model scores its own customers differently")
		}
		if method.TakesK && s.Result.K < config.K && warning(s.Result.Warnings, "fewer_segments") == "" {
			r.Fatalf("%d segments, and no warning", s.Result.K)
		}
	})
}

func TestFewerDistinctCustomersThanSegments(t *testing.T) {
	r := fit(t, csv(t, "id,x", "a,1", "b,1", "c,1", "d,5", "e,5", "f,9"), cluster.Config{K: 4}).Result
	if r.K != 3 || warning(r.Warnings, "fewer_segments") == "" {
		t.Errorf("got %d segments and %v", r.K, r.Warnings)
	}
}

func TestAskingForKGivesKEvenIfThatTakesTheExtremes(t *testing.T) {
	rows := slices.Concat(slices.Repeat([][]float64{{1}, {2}}, 100), [][]float64{{500}})
	if r := fit(t, numbers(rows), cluster.Config{K: 3, NoChecks: true}).Result; r.K != 3 {
		t.Errorf("got %d segments", r.K)
	}
}

func TestPrototypesCost(t *testing.T) {
	customers := csv(t, "x,level", "1,a", "2,a", "10,a", "11,a", "20,b", "21,b")
	near(t, "cost", *fit(t, customers, cluster.Config{Method: "kprototypes", K: 3, Scale: feature.Unscaled, Plain: true}).Result.Objective, 1.5, 1e-6)
}

func TestInertiaDoesNotDrift(t *testing.T) {
	const n = 2_000_000
	customers := &table.Table{IDs: table.RowNumbers(n), Columns: []*table.Column{table.NumberColumn("x", slices.Repeat([]float64{0.3, -0.3}, n/2))}}
	r := fit(t, customers, cluster.Config{K: 1, Scale: feature.Unscaled, Plain: true, NoChecks: true}).Result
	near(t, "inertia", *r.Objective, 0.09*n, 0.1)
}

func TestNoSegmentIsSpentOnStrays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	middle := make([]float64, 40)
	strays := blob(random, 20, 0.3, slices.Repeat([]float64{3.5}, 40)...) // in no single feature extreme
	s := fit(t, numbers(append(blob(random, 2000, 1, middle...), strays...)), cluster.Config{K: 4, NoChecks: true})
	if smallest := s.Result.Segments[3]; smallest.Share < 0.02 || !slices.Contains(s.Model.ExtremeRows(), 2010) {
		t.Errorf("the smallest segment is %+v", smallest)
	}
}

func TestANicheIsReportedOrGetsASpareSegment(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	customers := numbers(slices.Concat(blob(random, 300, 1, 0, 0), blob(random, 300, 1, 8, 0), blob(random, 30, 0.5, 40, 40)))
	r := fit(t, customers, cluster.Config{K: 2}).Result
	if o := r.Outliers; o.Count != 30 || len(o.Niches) != 1 || o.Niches[0].Size != 30 || o.Farthest[0].Row < 600 || warning(r.Warnings, "niche") == "" {
		t.Errorf("got %+v and %v", o, r.Warnings)
	}
	near(t, "ARI at k = 3", quality.ARI(fit(t, customers, cluster.Config{K: 3, NoChecks: true}).Labels, runs(300, 300, 30)), 1, 0.01)

	tail := numbers(draw(3000, func() []float64 { return []float64{math.Exp(random.NormFloat64()) - 5, random.NormFloat64()} }))
	if o := fit(t, tail, cluster.Config{K: 2}).Result.Outliers; o.Count == 0 || len(o.Niches) > 0 {
		t.Errorf("a long tail gave %d extreme rows and the niches %v", o.Count, o.Niches)
	}
}

func TestThoseWhoNeverOrderedStandApart(t *testing.T) {
	customers := csv(t, "id,spend,never_ordered", "a,10,no", "b,11,no", "c,90,no", "d,92,no", "e,0,yes", "f,0,yes", "g,0,yes")
	s := fit(t, customers, cluster.Config{K: 2})
	if !slices.Equal(s.Labels, []int32{0, 0, 1, 1, 2, 2, 2}) || s.Result.K != 2 || s.Result.Segments[2].Name != "never_ordered" {
		t.Errorf("got %v in %+v", s.Labels, s.Result.Segments)
	}
	if !slices.Equal(score(t, reload(t, s.Model), customers).Labels, s.Labels) {
		t.Error("they are scored differently")
	}
}

func TestErasedCustomersDoNotFormASegment(t *testing.T) {
	customers := csv(t, "id,spend", "a,10", "b,11", "c,90", "d,92", "e,50", "f,50", "g,50", "h,200", "i,201")
	customers.Erase(4, 5, 6)
	s := fit(t, customers, cluster.Config{K: 3})
	if s.Labels[0] == s.Labels[2] || s.Labels[2] == s.Labels[7] || warning(s.Result.Warnings, "missing_values") != "" {
		t.Errorf("got %v and %v", s.Labels, s.Result.Warnings)
	}
}

func TestDatesCountBackFromTheDataOwnTime(t *testing.T) {
	march := csv(t, "id,last_order", "a,2026-03-01", "b,2026-02-27", "c,2025-09-01", "d,2025-09-03")
	s := fit(t, march, cluster.Config{K: 2, AsOf: time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)})
	r := s.Result
	if r.LatestActivity.Time.Format(time.DateOnly) != "2026-03-01" || *r.Profile[0].Values[0] != 2 || r.Segments[0].Description != "ordered recently" {
		t.Errorf("got %+v, %+v and %+v", r.LatestActivity, r.Profile, r.Segments)
	}
	september := time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)
	if later, err := s.Model.Score(t.Context(), march, september); err != nil || !slices.Equal(later.Labels, []int32{1, 1, 1, 1}) {
		t.Errorf("half a year on, got %v, %v", later, err)
	}
	if later := score(t, s.Model, csv(t, "id,last_order", "a,2026-03-01", "e,2026-09-01")); !slices.Equal(later.Labels, []int32{1, 0}) {
		t.Errorf("a later file gave %v", later.Labels)
	}
}

func TestImpossibleRequestsNameTheWayOut(t *testing.T) {
	customers := csv(t, "id,email,spend,plan", "a,a@example.com,1,x", "b,b@example.com,2,y", "c,c@example.com,4,x")
	for words, config := range map[string]cluster.Config{
		"k: 3 customers cannot form 4 segments; lower k to 3":        {K: 4},
		"distance: Ward linkage cannot use Gower distance; use the":  {Method: "ward", Distance: "gower"},
		`method: "kmean" is not a method; use kmeans`:                {Method: "kmean"},
		"height: only a tree":                                        {Height: 2},
		"category_weight: must be from 0":                            {CategoryWeight: new(math.NaN())},
		"columns[0].weight":                                          {Columns: []feature.Choice{{Column: "spend", Weight: new(-1.0)}}},
		`"plan" holds text, so it cannot have the role number`:       {Columns: []feature.Choice{{Column: "plan", Role: feature.Number}}},
		`has no column to segment on: "email" looks like contact`:    {Columns: []feature.Choice{{Column: "spend", Role: "ignored"}, {Column: "plan", Weight: new(0.0)}}},
		`features: customers.csv has no column "spent"`:              {Features: []string{"spent"}},
		"segment_column: the column decides how many segments there": {SegmentColumn: "plan", K: 2},
	} {
		refused(t, config.Check(customers), words)
		_, err := segmentation.Fit(t.Context(), customers, config)
		refused(t, err, words)
	}
	_, err := segmentation.Fit(t.Context(), customers, cluster.Config{Method: "dbscan", Eps: 0.01, MinSamples: 2})
	refused(t, err, "everybody is noise; raise eps")
}
