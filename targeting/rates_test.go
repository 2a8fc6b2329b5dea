package targeting_test

import (
	"errors"
	"flag"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/cluster/policy"
	"seglift/targeting"
)

var draws = flag.Int("draws", 1, "how many times more trials the tests of rates make")

// Regret is what a policy leaves on the table against perfect targeting. One action for all leaves all that is at stake.
func TestRateOfRegret(t *testing.T) {
	for _, c := range []struct {
		world
		most float64 // of what is at stake
	}{
		{corner, 0.2}, {dense, 0.4}, {smooth, 0.7}, {saddle, 0.2}, {wideSparse, 0.4}, {wideFactor, 0.4}, {rare, 0.4}, {coupons, 0.2},
	} {
		var regret, stake float64
		for seed := range uint64(*draws) {
			customers, test := c.trial(seed)
			s := learn(t, customers, test, targeting.Config{})
			p := c.price(t, s)
			regret, stake = regret+p.perfect-p.learnt, stake+p.perfect-p.bestForAll
			if s.Result.K > policy.MaxParts {
				t.Errorf("%s: %d segments", c.name, s.Result.K)
			}
		}
		t.Logf("%s: regret %.0f of %.0f for each 1,000", c.name, 1000*regret/float64(*draws), 1000*stake/float64(*draws))
		if regret > c.most*stake {
			t.Errorf("%s: regret is %.2f of what is at stake", c.name, regret/stake)
		}
	}
}

func TestRateOfOverstatedGains(t *testing.T) {
	lopsided := breakEven
	lopsided.name, lopsided.shares = "the same, with a control of a tenth", []float64{1, 9}
	trials, misses, claims := 0, 0, 0
	for i, w := range []world{nobody, breakEven, lopsided, corner, smooth} {
		w.size, w.customers = 6000, bells(6, 0.4)
		missed, claimed := 0, 0
		for seed := range uint64(10 * *draws) {
			customers, test := w.trial(seed + uint64(i)<<32)
			s, err := targeting.Learn(t.Context(), customers, test, targeting.Config{})
			if errors.Is(err, targeting.ErrLeakingFeature) {
				continue // as one test in a thousand may be
			}
			if err != nil {
				t.Fatal(err)
			}
			p := w.price(t, s)
			trials++
			if s.Result.Gain.Low > p.learnt+1e-9 {
				missed++
			}
			if s.Result.GainOverBestForAll.Low > max(p.learnt-p.bestForAll, 0)+1e-9 {
				claimed++
			}
		}
		t.Logf("%s: of %d, %d overstate the gain and %d the gain over the best action for all", w.name, 10**draws, missed, claimed)
		misses, claims = misses+missed, claims+claimed
	}
	allowed := distuv.Binomial{N: float64(trials), P: 0.025}
	if allowed.Survival(float64(max(misses, claims)-1)) < 0.01 {
		t.Errorf("of %d trials, %d and %d lower ends exceed the truth", trials, misses, claims)
	}
}

func BenchmarkLearn(b *testing.B) {
	million, wide := corner, wideSparse
	million.size, wide.customers = 1_000_000, bells(500, 0.3)
	for name, w := range map[string]world{"40,000": corner, "a million": million, "500 columns": wide} {
		b.Run(name, func(b *testing.B) {
			customers, test := w.trial(1)
			b.ReportAllocs()
			for b.Loop() {
				learn(b, customers, test, targeting.Config{})
			}
		})
	}
}
