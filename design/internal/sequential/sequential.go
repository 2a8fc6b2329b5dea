// Package sequential has the bounds and the power of a test that is read after each of several waves.
package sequential

import (
	"math"
	"sync/atomic"

	"seglift/design/internal/numeric"

	lru "github.com/hashicorp/golang-lru/v2"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// Test has equally spaced looks. It follows the score: the running sum of the
// waves' z statistics, which has variance k after k waves. Crossing probabilities come from
// integrating the score's density from look to look (Armitage, McPherson and Rowe, 1969).
type Test struct {
	// Bounds are the two-sided Lan-DeMets O'Brien-Fleming bounds on z. They are shared, so nothing may change them.
	Bounds []float64
	// running[k] is where the score may be as wave k begins, given no effect and no earlier stop.
	running [][]mass
	// solved is the latest answer of DriftFor, which each simulated trial asks for again.
	solved atomic.Pointer[solvedDrift]
}

type solvedDrift struct{ power, drift float64 }

type mass struct{ score, probability float64 }

type testKey struct {
	level float64
	looks int
}

var tests, _ = lru.New[testKey, *Test](256)

// For returns the test that has this two-sided level over all its looks.
func For(level float64, looks int) *Test {
	key := testKey{level, looks}
	t, ok := tests.Get(key)
	if !ok {
		t = newTest(level, looks)
		tests.Add(key, t)
	}
	return t
}

func newTest(level float64, looks int) *Test {
	t := &Test{running: [][]mass{{{score: 0, probability: 1}}}}
	if looks == 1 {
		t.Bounds = []float64{numeric.UpperQuantile(level / 2)}
		return t
	}
	spent := 0.0
	for look := range looks {
		// Each side has spent 2(1 - Φ(z[1-level/4] / √t)) once the fraction t of the sample is in.
		allowed := 2 * numeric.UpperTail(numeric.UpperQuantile(level/4)/math.Sqrt(float64(look+1)/float64(looks)))
		edge := numeric.Solve(0, 40, 1e-8, func(edge float64) bool { return t.crossing(look, edge, 0) <= allowed-spent })
		t.Bounds = append(t.Bounds, edge/math.Sqrt(float64(look+1)))
		t.running = append(t.running, advance(t.running[look], edge))
		spent = allowed
	}
	return t
}

// Last returns the bound of the last look.
func (t *Test) Last() float64 { return t.Bounds[len(t.Bounds)-1] }

// advance adds one wave to the score, and keeps what stays within ±edge.
func advance(running []mass, edge float64) []mass {
	const nodes = 96
	var scores, weights [nodes]float64
	quad.Legendre{}.FixedLocations(scores[:], weights[:], -edge, edge)
	next := make([]mass, nodes)
	for i, score := range scores {
		density := 0.0
		for _, m := range running {
			density += m.probability * distuv.UnitNormal.Prob(score-m.score)
		}
		next[i] = mass{score, density * weights[i]}
	}
	return next
}

// crossing returns the chance that the test reaches a look and the score then exceeds edge, when
// each wave adds step on average. The likelihood ratio turns the masses under no effect into those under this one.
func (t *Test) crossing(look int, edge, step float64) float64 {
	chance := 0.0
	for _, m := range t.running[look] {
		ratio := math.Exp(step * (m.score - float64(look)*step/2))
		chance += m.probability * ratio * numeric.UpperTail(edge-m.score-step)
	}
	return chance
}

// Power returns the chance of stopping above the upper bound, when z on the whole sample has mean drift.
func (t *Test) Power(drift float64) float64 {
	const certain = 100 // a drift may be infinite when there is no variance
	step := min(max(drift, -certain), certain) / math.Sqrt(float64(len(t.Bounds)))
	chance := 0.0
	for look, bound := range t.Bounds {
		chance += t.crossing(look, bound*math.Sqrt(float64(look+1)), step)
	}
	return min(chance, 1)
}

// DriftFor inverts [Test.Power]. With one look it is z[1-level/2] + z[power].
func (t *Test) DriftFor(power float64) float64 {
	if len(t.Bounds) == 1 {
		return t.Bounds[0] + distuv.UnitNormal.Quantile(power)
	}
	if known := t.solved.Load(); known != nil && known.power == power {
		return known.drift
	}
	drift := numeric.Solve(0, 16, 1e-8, func(drift float64) bool { return t.Power(drift) >= power })
	t.solved.Store(&solvedDrift{power, drift})
	return drift
}
