package bet

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"
)

type reference struct {
	Pools []struct {
		Base             float64
		Means, Variances []float64
		WantMeans        []float64 `json:"posterior_means"`
		WantDeviations   []float64 `json:"posterior_deviations"`
	}
	Chances []struct {
		Profits []Effect
		Control float64
		Actions []float64
	}
}

func readReference(t *testing.T) (r reference) {
	data, err := os.ReadFile("testdata/posterior.json")
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil || len(r.Pools) == 0 || len(r.Chances) == 0 {
		t.Fatal("no cases: ", err)
	}
	return r
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s: %.6g, want %.6g within %.2g", what, got, want, within)
	}
}

func TestPoolMatchesSciPy(t *testing.T) {
	for _, c := range readReference(t).Pools {
		var estimates []Effect
		for j, mean := range c.Means {
			estimates = append(estimates, Effect{mean, 0.6 * c.Variances[j], 0.4 * c.Variances[j]})
		}
		for j, got := range Pool(estimates, c.Base) {
			within := 0.002 * c.WantDeviations[j]
			near(t, "mean", got.Mean, c.WantMeans[j], within)
			near(t, "deviation", math.Sqrt(got.Variance()), c.WantDeviations[j], within)
		}
	}
}

func TestChancesMatchSciPy(t *testing.T) {
	for _, c := range readReference(t).Chances {
		actions, control := Chances(c.Profits)
		near(t, "the control's chance", control, c.Control, 0.005)
		for i, chance := range actions {
			near(t, "an action's chance", chance, c.Actions[i], 0.005)
		}
	}
}

// calibration draws tests whose variants share a control, and whose true effects vary about each variant's own mean. It sorts
// the variants into five bands by their chance of being best, and returns how much more often than stated they were.
func calibration(variants int) (gaps [5]float64) {
	const trials, segments, noise = 1000, 6, 0.005
	random := rand.New(rand.NewPCG(1, 2))
	var cases [len(gaps)]float64
	for range trials {
		var controls, best [segments]float64
		var truths [segments][]float64
		var posteriors [segments][]Effect
		for j := range controls {
			controls[j] = noise * random.NormFloat64()
		}
		for v := range variants {
			mean, spread := 0.006*random.NormFloat64(), 0.008*math.Abs(random.NormFloat64())
			var estimates []Effect
			for j := range segments {
				truths[j] = append(truths[j], mean+spread*random.NormFloat64())
				best[j] = max(best[j], truths[j][v])
				estimates = append(estimates, Effect{truths[j][v] + noise*random.NormFloat64() - controls[j], noise * noise, noise * noise})
			}
			for j, posterior := range Pool(estimates, 0.04) {
				posteriors[j] = append(posteriors[j], posterior)
			}
		}
		for j := range segments {
			chances, _ := Chances(posteriors[j])
			for v, chance := range chances {
				band := min(int(chance*float64(len(gaps))), len(gaps)-1)
				gaps[band], cases[band] = gaps[band]-chance, cases[band]+1
				if truths[j][v] == best[j] {
					gaps[band]++
				}
			}
		}
	}
	for band := range gaps {
		gaps[band] /= cases[band]
	}
	return gaps
}

func TestChancesAreCalibrated(t *testing.T) {
	for _, variants := range []int{1, 3} {
		gaps := calibration(variants)
		t.Logf("%d variants: %+.3f", variants, gaps)
		for _, gap := range gaps {
			near(t, "how much more often than stated a variant was best", gap, 0, 0.06)
		}
	}
}

func TestAnEarlierTestCountsForLessWhenItDisagrees(t *testing.T) {
	now := Effect{0.01, 2e-6, 2e-6}
	agreed, disputed, lacking := []Effect{now}, []Effect{now}, []Effect{now}
	Update(agreed, []Effect{{Mean: 0.012, Own: 4e-6}})
	near(t, "mean", agreed[0].Mean, 0.011, 1e-15)
	near(t, "variance", agreed[0].Variance(), 2e-6, 1e-18)
	Update(disputed, []Effect{{Mean: 0.05, Own: 1e-8}})
	near(t, "mean after a far larger test that found otherwise", disputed[0].Mean, 0.01, 0.0002)
	Update(lacking, []Effect{{}})
	near(t, "variance after a test without the segment", lacking[0].Variance(), now.Variance(), 0)
}
