package segmentation_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/cluster/internal/shapes"
	"seglift/cluster/quality"
	"seglift/table"
)

// The tests in this file measure rates over seeded draws. docs/evidence/segments.md gives the figures and their draws.
var draws = flag.Int("draws", 1, "how many seeded draws the rate tests make of each case")

func (p planted) ari(labels []int32) float64 {
	var truth, found []int32
	for row, group := range p.truth {
		if !math.IsNaN(group) {
			truth, found = append(truth, int32(group)), append(found, labels[row])
		}
	}
	return quality.ARI(truth, found)
}

func TestRateOfGroupsFoundAmongOutliers(t *testing.T) {
	strays := map[string]func(*rand.Rand) [][]float64{
		"clumped":             func(r *rand.Rand) [][]float64 { return blob(r, 30, 0.5, 40, 40) },
		"clumped to the side": func(r *rand.Rand) [][]float64 { return blob(r, 30, 1, 4, -25) },
		"in two clumps":       func(r *rand.Rand) [][]float64 { return append(blob(r, 15, 1, 60, 0), blob(r, 15, 1, -30, 30)...) },
		"scattered": func(r *rand.Rand) [][]float64 {
			return draw(30, func() []float64 { return []float64{70*r.Float64() - 30, 70*r.Float64() - 30} })
		},
	}
	for name, stray := range strays {
		for seed := range uint64(10 * *draws) {
			random := rand.New(rand.NewPCG(seed, 1))
			each := []int{300, 300, 150, 1000}[seed%4]
			rows := slices.Concat(blob(random, each, 1, 0, 0), blob(random, each, 1, 8, 0), stray(random))
			for _, row := range rows {
				row[0], row[1] = row[0]+float64(50*(seed%3)), row[1]+float64(35*(seed%3)) // positive numbers may take logs
			}
			labels := fit(t, numbers(rows), cluster.Config{K: 2, NoChecks: true, Seed: int64(seed)}).Labels
			if ari := quality.ARI(runs(each, each), labels[:2*each]); ari < 0.95 {
				t.Errorf("%s, seed %d: ARI %.2f", name, seed, ari)
			}
		}
	}
}

func TestRateOfNoiseCalledNatural(t *testing.T) {
	correlated := func(r *rand.Rand, shared float64) float64 { return shared + r.NormFloat64() }
	cells := map[string]func(r *rand.Rand, shared float64) float64{
		"uniform":               func(r *rand.Rand, _ float64) float64 { return r.Float64() },
		"log-normal":            func(r *rand.Rand, _ float64) float64 { return math.Exp(3 + r.NormFloat64()) },
		"correlated Gaussian":   func(r *rand.Rand, shared float64) float64 { return correlated(r, 3*shared) },
		"correlated log-normal": func(r *rand.Rand, shared float64) float64 { return math.Exp(correlated(r, shared)) },
		"correlated counts":     func(r *rand.Rand, shared float64) float64 { return math.Floor(math.Exp(1 + correlated(r, shared)/2)) },
	}
	methods := []string{"kmeans", "kmeans", "ward", "kmeans", "gmm", "kmeans", "auto", "kmeans", "dbscan", "kmeans", "medoids", "average", "graph"}
	for name, cell := range cells {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			natural, runs := 0, 3**draws
			for seed := range uint64(runs) {
				random := rand.New(rand.NewPCG(seed, uint64(len(name))))
				rows, columns := []int{150, 600, 3000}[random.IntN(3)], []int{1, 2, 2, 3, 5, 10}[random.IntN(6)]
				customers := numbers(draw(rows, func() []float64 {
					shared, row := random.NormFloat64(), make([]float64, columns)
					for j := range row {
						row[j] = cell(random, shared)
					}
					return row
				}))
				if random.IntN(4) == 0 {
					customers.Columns = append(customers.Columns, randomPlans(random, rows))
				}
				config := cluster.Config{K: []int{0, 2, 3, 4, 6}[random.IntN(5)], Method: methods[int(seed)%len(methods)], Plain: random.IntN(6) == 0}
				if r := fit(t, customers, config).Result; r.Structure == quality.Natural {
					natural++
					t.Logf("seed %d, %d rows, %d columns, %s, k %d: %.3f %.4f against %+v", seed, rows, len(customers.Columns), r.Method, r.K, *r.Silhouette, r.Checks.Overlap, r.Checks.Null)
				}
			}
			t.Logf("natural in %d of %d draws", natural, runs)
			if float64(natural) > 0.05*float64(runs) {
				t.Fail()
			}
		})
	}
}

func randomPlans(random *rand.Rand, n int) *table.Column {
	plans := make([]string, n)
	for i := range plans {
		plans[i] = []string{"Basic", "Basic", "Plus", "Pro"}[random.IntN(4)]
	}
	return table.TextColumn("plan", plans)
}

func TestRateOfRealGroupsFoundAndCalledNatural(t *testing.T) {
	found, runs := 0, 4**draws
	for seed := range uint64(runs) {
		random := rand.New(rand.NewPCG(seed, 3))
		k, columns, each := 2+random.IntN(5), 2+random.IntN(8), []int{60, 200, 700}[random.IntN(3)]
		var rows [][]float64
		for group := range k {
			centre := make([]float64, columns) // neighbours lie 6 deviations apart, on a circle in the first two columns
			radius, angle := 3/math.Sin(math.Pi/float64(k)), 0.6+2*math.Pi*float64(group)/float64(k)
			centre[0], centre[1] = radius*math.Cos(angle), radius*math.Sin(angle)
			for j := 2; j < columns; j++ {
				centre[j] = 2 * random.NormFloat64()
			}
			rows = append(rows, blob(random, each, 1, centre...)...)
		}
		if r := fit(t, numbers(rows), cluster.Config{}).Result; r.K == k && r.Structure == quality.Natural {
			found++
		} else {
			t.Logf("seed %d: %d groups of %d in %d columns gave %d, %s. %s", seed, k, each, columns, r.K, r.Structure, r.KReason)
		}
	}
	t.Logf("the right k, and natural, in %d of %d draws", found, runs)
	if runs-found > max(1, runs/10) {
		t.Fail()
	}
}

func TestRateOfAutoAgainstTheBestMethod(t *testing.T) {
	families, seeds := shapes.Families, uint64(*draws/8)
	if seeds == 0 { // the quick version takes one small table for each remedy
		quick := []string{"round blobs", "dense core", "core and shell", "rings and strays", "flower measurements"}
		families, seeds = slices.DeleteFunc(slices.Clone(families), func(f shapes.Family) bool { return !slices.Contains(quick, f.Name) }), 1
	}
	mean, defaultMean := 0.0, 0.0
	for _, family := range families {
		for seed := range seeds {
			d := family.Draw(100 + seed)
			ari := func(config cluster.Config) float64 {
				config.K, config.NoChecks = d.K, true
				return quality.ARI(d.Planted(fit(t, d.Table(), config).Labels))
			}
			best := 0.0
			for method := range strings.FieldsSeq("kmeans gmm ward average complete single dbscan") {
				best = max(best, ari(cluster.Config{Method: method}), ari(cluster.Config{Method: method, Plain: true, Scale: feature.Unscaled}))
			}
			tables := float64(len(families)) * float64(seeds)
			mean += min(ari(cluster.Config{Method: "auto"})/best, 1) / tables
			defaultMean += min(ari(cluster.Config{})/best, 1) / tables
		}
	}
	t.Logf("auto reaches %.3f of the best ARI, and k-means %.3f", mean, defaultMean)
	if mean < 0.93 {
		t.Fail()
	}
}

func TestAutoSwitchesOnlyForAReason(t *testing.T) {
	for name, want := range map[string]struct {
		method, reason string
		bestARI        float64
	}{
		"round":              {"kmeans", "was kept", 0.8},
		"moons":              {"graph", "not round", 1},
		"unequal":            {"gmm", "differ in spread", 0.967},
		"outliers-scattered": {"kmeans", "was kept", 1},
		"outliers-clumped":   {"kmeans", "was kept", 1},
		"mixed-0":            {"kmeans", "few values", 0.4},
	} {
		p := reference(t, name)
		s := fit(t, p.Table, cluster.Config{Method: "auto", K: p.k, NoChecks: true})
		if ari := p.ari(s.Labels); s.Result.Method != want.method || !strings.Contains(s.Result.Reason, want.reason) || ari < 0.95*want.bestARI {
			t.Errorf("%s: ARI %.3f by %s: %s", name, ari, s.Result.Method, s.Result.Reason)
		}
	}
}

func TestAutoCountsShapesAndCallsThemNatural(t *testing.T) {
	moons := reference(t, "moons")
	s := fit(t, moons.Table, cluster.Config{Method: "auto"})
	if r := s.Result; r.K != 2 || r.Structure != quality.Natural || moons.ari(s.Labels) < 0.99 {
		t.Errorf("got %d %s segments by %s: %s", r.K, r.Structure, r.Method, r.KReason)
	}
}

func TestAutoTrustsAMixtureOnlyOnBells(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	streak := func(slope float64) [][]float64 {
		return draw(250, func() []float64 { z := random.NormFloat64(); return []float64{z, slope*z + random.NormFloat64()/8} })
	}
	arc := draw(110, func() []float64 {
		angle, radius := math.Pi*(1.1+0.8*random.Float64()), 1+0.4*random.Float64()
		return []float64{radius * math.Cos(angle), radius * math.Sin(angle)}
	})
	for name, c := range map[string]struct {
		rows   [][]float64
		method string
	}{
		"crossing streaks": {append(streak(1), streak(-1)...), "gmm"},
		"one streak":       {append(streak(1), streak(1)...), "kmeans"},
		"a cup and a ball": {append(arc, blob(random, 130, 0.27, 0, -0.2)...), "graph"},
	} {
		if r := fit(t, numbers(c.rows), cluster.Config{Method: "auto", K: 2, NoChecks: true}).Result; r.Method != c.method {
			t.Errorf("%s: got %s, want %s: %s", name, r.Method, c.method, r.Reason)
		}
	}
}
