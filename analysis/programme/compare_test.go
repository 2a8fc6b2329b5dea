package programme

import (
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/analysis/covariate"
)

var runs = flag.Int("runs", 300, "how many programmes to simulate in each setting")

func groupsOf(heldOut []bool, history []float64) Groups {
	g := Groups{HeldOut: heldOut}
	for row := range heldOut {
		g.Rows = append(g.Rows, int32(row))
	}
	if history != nil {
		g.History = []covariate.Column{{Values: history}}
	}
	return g
}

func TestCompareAgreesWithStatsmodels(t *testing.T) {
	type fit struct{ Estimate, SE float64 }
	var reference struct {
		HeldOut         []bool
		History, Spend  []float64
		Plain, Adjusted fit
	}
	text, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &reference); err != nil {
		t.Fatal(err)
	}
	for want, history := range map[fit][]float64{reference.Plain: nil, reference.Adjusted: reference.History} {
		got := groupsOf(reference.HeldOut, history).Compare(reference.Spend)
		if math.Abs(got.Estimate-want.Estimate) > 1e-9 || math.Abs(got.SE()-want.SE) > 1e-9 || got.Adjusted != (history != nil) {
			t.Errorf("got %g ± %g, want %+v", got.Estimate, got.SE(), want)
		}
	}
}

// shop is a setting of the simulation. Spread is that of the logarithm of a customer's usual order.
type shop struct {
	share, spread, lift float64
	adjusted            bool
}

// simulate returns one programme's difference in spend, and the true one.
func (s shop) simulate(random *rand.Rand) (Difference, float64) {
	const people, orderRate = 5000, 0.25
	heldOut, history, spend := make([]bool, people), make([]float64, people), make([]float64, people)
	for row := range people {
		usual := math.Exp(s.spread * random.NormFloat64())
		heldOut[row] = random.Float64() < s.share
		rate := orderRate
		if !heldOut[row] {
			rate *= 1 + s.lift
		}
		spend[row] = usual * distuv.Poisson{Lambda: rate, Src: random}.Rand()
		if s.adjusted {
			history[row] = usual * distuv.Poisson{Lambda: 2 * orderRate, Src: random}.Rand()
		}
	}
	return groupsOf(heldOut, history).Compare(spend), orderRate * s.lift * math.Exp(s.spread*s.spread/2)
}

func TestIntervalsHoldWithSkewedSpendAndASmallHoldout(t *testing.T) {
	for _, s := range []shop{
		{share: 0.01, spread: 0.7}, {share: 0.03, spread: 1.5}, {share: 0.03, spread: 1.5, lift: 0.2, adjusted: true},
		{share: 0.1, spread: 1, lift: -0.2}, {share: 0.1, spread: 1.5, adjusted: true}, {share: 0.5, spread: 1.5, lift: 0.2},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var overstated, understated, plainOverstated float64
		each := 1 / float64(*runs)
		for range *runs {
			difference, truth := s.simulate(random)
			interval := difference.Interval()
			if interval.Low > truth {
				overstated += each
			}
			if interval.High < truth {
				understated += each
			}
			if difference.Estimate-1.96*difference.SE() > truth {
				plainOverstated += each
			}
		}
		t.Logf("%+v: above the truth %.3f, below it %.3f; a plain interval is above it %.3f", s, overstated, understated, plainOverstated)
		if allowed := Level/2 + 3*math.Sqrt(Level/2*each); max(overstated, understated) > allowed {
			t.Errorf("%+v: one end misses more often than %.3f", s, allowed)
		}
	}
}

// SE returns the standard error.
func (d Difference) SE() float64 {
	return math.Sqrt(d.sides[reached].squares + d.sides[heldOut].squares)
}
