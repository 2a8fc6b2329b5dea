package segmentation_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/cluster/quality"
	"seglift/table"
)

func TestResultDescribesAndJudges(t *testing.T) {
	customers, kinds := shop(1200, 1)
	s := fit(t, customers, cluster.Config{})
	r, checks := s.Result, s.Result.Checks
	if r.K != 3 || r.KReason == "" || r.Structure != quality.Natural || quality.ARI(kinds, s.Labels) < 0.95 {
		t.Fatalf("got %d %s segments: %s", r.K, r.Structure, r.KReason)
	}
	for label, words := range []string{"ordered recently", "last ordered long ago", "mostly Pro, very high spend"} {
		if segment := r.Segments[label]; !strings.Contains(segment.Description, words) || segment.Trust != quality.Stable {
			t.Errorf("want a stable segment with %q, got %+v", words, segment)
		}
	}

	spend, total := customers.Column("spend").Numbers, 0.0
	for row, label := range s.Labels {
		if label == 2 {
			total += spend[row]
		}
	}
	near(t, "mean spend of s3", *r.Profile[0].Values[2], total/float64(r.Segments[2].Size), 1e-9)
	near(t, "inertia at k = 3", checks.ByK[2].Inertia, *r.Objective, 1e-3**r.Objective)
	near(t, "silhouette at k = 3", *checks.ByK[2].Silhouette, *r.Silhouette, 1e-3)
	near(t, "agreement across seeds", *checks.SeedAgreement, 1, 0.01)
	flowed := 0.0
	for _, flow := range checks.Flow {
		flowed += flow.Share
	}
	near(t, "customers followed to k+1", flowed, 3, 0.03)
	if len(checks.Flow) < 4 || checks.ByK[0].Silhouette != nil || checks.CategoryWeight.Half < 0.9 || checks.Null.Silhouette > *r.Silhouette {
		t.Errorf("got %+v", checks)
	}
	if p := r.Projection; len(p.Points) != 1200-r.Outliers.Count || p.Explained < 0.6 || p.Explained > 1 {
		t.Errorf("the projection has %d points and explains %v", len(p.Points), p.Explained)
	}
}

func TestResultDoesNotGrowWithTheTable(t *testing.T) {
	customers, _ := shop(30_000, 1)
	encoded, err := json.Marshal(fit(t, customers, cluster.Config{K: 3, Restarts: 1}).Result)
	if err != nil || len(encoded) > 150_000 {
		t.Errorf("the result takes %d bytes (%v)", len(encoded), err)
	}
}

func TestSlicesOfAContinuumAreNotNatural(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	line := numbers(draw(2000, func() []float64 { z := random.NormFloat64(); return []float64{z, z + random.NormFloat64()/4} }))
	if got := fit(t, line, cluster.Config{K: 3}).Result.Structure; got != quality.Reproducible {
		t.Errorf("slices of a line are %s", got)
	}
	r := fit(t, numbers(blob(random, 400, 1, make([]float64, 12)...)), cluster.Config{K: 5}).Result
	if r.Structure != quality.Constructed || warning(r.Warnings, "unstable_segment") == "" {
		t.Errorf("slices of a ball are %s, with %v", r.Structure, r.Warnings)
	}
}

func TestAHandfulOfCustomersProvesNothing(t *testing.T) {
	if r := fit(t, reference(t, "eight").Table, cluster.Config{K: 3}).Result; r.Structure != quality.Constructed || !strings.Contains(r.Judgement, "too few") || r.Segments[0].Trust != "" {
		t.Errorf("got %s: %s", r.Structure, r.Judgement)
	}
}

func TestDescriptionsUseAMarketersWords(t *testing.T) {
	for header, want := range map[string]string{
		"days_since_order": "ordered recently", "Days since login": "recent login", "NumWebPurchases": "few web purchases", "orders": "few orders",
		"Annual Income (k$)": "low annual income", "tenure_days": "newer customers", "Age": "younger", "Year_Birth": "older",
	} {
		r := fit(t, csv(t, "id,"+header, "a,2", "b,3", "c,4", "d,40", "e,41"), cluster.Config{K: 2, NoChecks: true}).Result
		if got := r.Segments[0].Description; got != want {
			t.Errorf("%s: got %q, want %q", header, got, want)
		}
	}
}

func TestDescriptionsOfWhatASegmentLacks(t *testing.T) {
	for header, want := range map[string]string{"Partner": "no partner", "has_children": "no children", "IsMember": "not member", "clicked_ad": "not clicked ad"} {
		r := fit(t, csv(t, "id,"+header, "a,no", "b,no", "c,no", "d,yes"), cluster.Config{K: 2, NoChecks: true}).Result
		if got := r.Segments[0].Description; got != want {
			t.Errorf("%s: got %q, want %q", header, got, want)
		}
	}
}

func TestDescriptionsSayEachThingOnceAndAgreeWithTheMeans(t *testing.T) {
	services := csv(t, "team,internet,backup", "a,No,No internet", "a,No,No internet", "b,DSL,weekly", "b,cable,cloud")
	if got := fit(t, services, cluster.Config{SegmentColumn: "team"}).Result.Segments[0].Description; got != "no internet" {
		t.Errorf("got %q", got)
	}
	// In logs a spends more than b, but one large order lifts b's mean far above.
	spend := csv(t, "team,spend", "a,50", "a,60", "a,70", "a,55", "b,1", "b,2", "b,1", "b,5000")
	if got := fit(t, spend, cluster.Config{SegmentColumn: "team"}).Result.Segments[0].Description; strings.Contains(got, "high") {
		t.Errorf("got %q", got)
	}
}

func TestSuggestedKSuitsATableWithoutGroups(t *testing.T) {
	if r := fit(t, &table.Table{IDs: table.RowNumbers(300), Columns: []*table.Column{randomPlans(rand.New(rand.NewPCG(1, 1)), 300)}}, cluster.Config{}).Result; r.K != 3 {
		t.Errorf("three plans gave %d segments: %s", r.K, r.KReason)
	}
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 5))
		square := draw(1000, func() []float64 { return []float64{random.Float64(), random.Float64()} })
		if r := fit(t, numbers(square), cluster.Config{}).Result; r.Structure != quality.Reproducible {
			t.Errorf("a square divides stably in four, but got %d %s segments", r.K, r.Structure)
		}
		if r := fit(t, numbers(square[:12]), cluster.Config{}).Result; r.K > 3 {
			t.Errorf("12 customers gave %d segments", r.K)
		}
	}
}

func TestSuggestedKDoesNotSliceRealGroups(t *testing.T) {
	for _, name := range []string{"outliers-clumped", "outliers-scattered"} {
		if r := fit(t, reference(t, name).Table, cluster.Config{NoChecks: true}).Result; r.K != 2 {
			t.Errorf("%s: got %d segments, want 2", name, r.K)
		}
	}
}

func TestACloudOfAnOddShapeIsNotNatural(t *testing.T) {
	// Recency, orders and spend of one kind of customer, whose rate of ordering varies smoothly.
	for seed := range uint64(*draws) {
		random := rand.New(rand.NewPCG(seed, 6))
		customers := numbers(draw(3000, func() []float64 {
			orders := math.Ceil(4 * random.ExpFloat64())
			return []float64{365 * (1 - math.Pow(random.Float64(), 1/orders)), orders, orders * math.Exp(3+random.NormFloat64()/2)}
		}))
		for _, method := range []string{"kmeans", "auto"} {
			if r := fit(t, customers, cluster.Config{Method: method}).Result; r.Structure == quality.Natural || strings.Contains(r.KReason, "clear space") {
				t.Errorf("%s, seed %d: %s. %s", method, seed, r.Structure, r.KReason)
			}
		}
	}
}

func TestUncheckedResultSaysSo(t *testing.T) {
	encoded, _ := json.Marshal(fit(t, reference(t, "eight").Table, cluster.Config{K: 3, NoChecks: true}).Result)
	for _, want := range []string{`"structure":null`, `"stability":null`, `"warnings":[]`} {
		if !strings.Contains(string(encoded), want) {
			t.Errorf("%s is not in %s", want, encoded)
		}
	}
}

func TestWarnsOfFeaturesAndSegmentsThatMislead(t *testing.T) {
	units := fit(t, reference(t, "units").Table, cluster.Config{K: 2, Scale: feature.Unscaled, Plain: true, NoChecks: true}).Result
	if !strings.Contains(warning(units.Warnings, "dominant_feature"), `"spend" makes up 100%`) {
		t.Errorf("got %v", units.Warnings)
	}
	mixed := fit(t, reference(t, "mixed-0").Table, cluster.Config{Method: "gmm", K: 2, NoChecks: true}).Result
	if warning(mixed.Warnings, "mixture_on_categories") == "" {
		t.Errorf("got %v", mixed.Warnings)
	}
	alike := fit(t, csv(t, "x,team", "1,a", "9,a", "1,b", "9,b"), cluster.Config{SegmentColumn: "team"}).Result
	if !strings.Contains(warning(alike.Warnings, "similar_segments"), "a from b") {
		t.Errorf("got %v", alike.Warnings)
	}
}

func TestTreeIsReadyToDraw(t *testing.T) {
	s := fit(t, reference(t, "eight").Table, cluster.Config{Method: "ward", K: 3, Scale: feature.Unscaled, Plain: true})
	tree := s.Result.Tree
	root := tree.Nodes[len(tree.Nodes)-1]
	near(t, "the root's height", root.Height, 17.84, 0.005)
	near(t, "the gap at k = 3", tree.Cuts[1].Gap, 8.62-0.73, 0.01)
	sizes := make([]int, 3)
	for _, node := range tree.Nodes {
		if node.Left < 0 {
			sizes[node.Segment] += node.Size
		}
		if (node.Segment < 0) != (node.Height > tree.Height) {
			t.Errorf("%+v is on the wrong side of the cut at %v", node, tree.Height)
		}
	}
	if !tree.Exact || root.Size != 8 || !slices.Equal(sizes, []int{3, 3, 2}) {
		t.Errorf("got %+v", tree)
	}
}

func TestDensityComesWithItsCurveAndNoise(t *testing.T) {
	s := fit(t, reference(t, "outliers-scattered").Table, cluster.Config{Method: "dbscan", Eps: 0.25, MinSamples: 8})
	r := s.Result
	if noise := r.Segments[len(r.Segments)-1]; r.K != 2 || !noise.Noise || noise.Name != "noise" || noise.Size < 25 || r.Structure != quality.Natural {
		t.Errorf("got %s segments %+v", r.Structure, r.Segments)
	}
	if curve := r.Density.KDistances; len(curve) < 100 || !slices.IsSorted(curve) {
		t.Errorf("the curve is %v", curve)
	}
}

func TestDescriptionsQuoteAHeaderThatIsNoPhrase(t *testing.T) {
	for _, header := range []string{"MntMeatProducts", "NumCmpAcc", "days_since_lgn", "ONEOFF_PURCHASES", "avg_ord_val", "Umsatz"} {
		r := fit(t, csv(t, "id,"+header, "a,2", "b,3", "c,4", "d,40", "e,41"), cluster.Config{K: 2, NoChecks: true}).Result
		if got, want := r.Segments[0].Description, "low “"+header+"”"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
