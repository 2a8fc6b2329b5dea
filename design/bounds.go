package design

import (
	"math"
	"slices"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// Critical returns the multiple of the standard error that gives a two-sided interval at this
// level, at a look counted from 0. Without waves it is z[1-level/2].
func (p *Protocol) Critical(level float64, look int) float64 {
	return sequenceFor(level, p.Waves.Count).bounds[look]
}

// Bounds returns the two-sided Lan-DeMets O'Brien-Fleming bounds on z for equally spaced looks.
func Bounds(level float64, looks int) []float64 {
	return slices.Clone(sequenceFor(level, looks).bounds)
}

// SampleFor returns the size of a variant's arm at which a true gap is told from zero at this
// level with the plan's power, or nil if none suffices. variance is that of the gap's estimate
// times the size of that arm.
func (p *Protocol) SampleFor(gap, variance, level float64) *int {
	drift := sequenceFor(level, p.Waves.Count).driftFor(p.Power)
	size := math.Ceil(drift * drift * variance / (gap * gap))
	if !(size < 1e15) {
		return nil
	}
	return new(max(int(size), 1))
}

// sequence is a test with equally spaced looks. It follows the score: the running sum of the
// waves' z statistics, which has variance k after k waves. Crossing probabilities come from
// integrating the score's density from look to look (Armitage, McPherson and Rowe, 1969).
type sequence struct {
	bounds []float64
	// running[k] is where the score may be as wave k begins, given no effect and no earlier stop.
	running [][]mass
	// solved is the latest answer of driftFor, which each simulated trial asks for again.
	solved atomic.Pointer[solvedDrift]
}

type solvedDrift struct{ power, drift float64 }

type mass struct{ score, probability float64 }

type sequenceKey struct {
	level float64
	looks int
}

var sequences, _ = lru.New[sequenceKey, *sequence](256)

func sequenceFor(level float64, looks int) *sequence {
	key := sequenceKey{level, looks}
	s, ok := sequences.Get(key)
	if !ok {
		s = newSequence(level, looks)
		sequences.Add(key, s)
	}
	return s
}

func newSequence(level float64, looks int) *sequence {
	s := &sequence{running: [][]mass{{{score: 0, probability: 1}}}}
	if looks == 1 {
		s.bounds = []float64{upperQuantile(level / 2)}
		return s
	}
	spent := 0.0
	for look := range looks {
		// Each side has spent 2(1 - Φ(z[1-level/4] / √t)) once the fraction t of the sample is in.
		allowed := 2 * upperTail(upperQuantile(level/4)/math.Sqrt(float64(look+1)/float64(looks)))
		edge := solve(0, 40, 1e-8, func(edge float64) bool { return s.crossing(look, edge, 0) <= allowed-spent })
		s.bounds = append(s.bounds, edge/math.Sqrt(float64(look+1)))
		s.running = append(s.running, advance(s.running[look], edge))
		spent = allowed
	}
	return s
}

func (s *sequence) last() float64 { return s.bounds[len(s.bounds)-1] }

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
func (s *sequence) crossing(look int, edge, step float64) float64 {
	chance := 0.0
	for _, m := range s.running[look] {
		ratio := math.Exp(step * (m.score - float64(look)*step/2))
		chance += m.probability * ratio * upperTail(edge-m.score-step)
	}
	return chance
}

// power returns the chance of stopping above the upper bound, when z on the whole sample has mean drift.
func (s *sequence) power(drift float64) float64 {
	const certain = 100 // a drift may be infinite when there is no variance
	step := min(max(drift, -certain), certain) / math.Sqrt(float64(len(s.bounds)))
	chance := 0.0
	for look, bound := range s.bounds {
		chance += s.crossing(look, bound*math.Sqrt(float64(look+1)), step)
	}
	return min(chance, 1)
}

// driftFor inverts power. With one look it is z[1-level/2] + z[power].
func (s *sequence) driftFor(power float64) float64 {
	if len(s.bounds) == 1 {
		return s.bounds[0] + distuv.UnitNormal.Quantile(power)
	}
	if known := s.solved.Load(); known != nil && known.power == power {
		return known.drift
	}
	drift := solve(0, 16, 1e-8, func(drift float64) bool { return s.power(drift) >= power })
	s.solved.Store(&solvedDrift{power, drift})
	return drift
}

// solve bisects for the least x in [lo, hi] at which reached holds.
func solve(lo, hi, tolerance float64, reached func(x float64) bool) float64 {
	for range int(math.Ceil(math.Log2((hi - lo) / tolerance))) {
		if mid := (lo + hi) / 2; reached(mid) {
			hi = mid
		} else {
			lo = mid
		}
	}
	return hi
}

// upperTail is 1 - Φ(z), written so that it does not round to zero far out.
func upperTail(z float64) float64 { return distuv.UnitNormal.CDF(-z) }

func upperQuantile(tail float64) float64 { return -distuv.UnitNormal.Quantile(tail) }
