package effect

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"seglift/cluster/policy"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestWeighAgreesWithIntegration(t *testing.T) {
	const unit = 20
	for _, z := range []float64{0, 1.5, -3, 8} {
		integral := func(power float64) float64 {
			return quad.Fixed(func(effect float64) (density float64) {
				for _, component := range liftSizes {
					density += component.weight * distuv.Normal{Sigma: component.size * unit}.Prob(effect)
				}
				return math.Pow(effect, power) * density * distuv.UnitNormal.Prob(z-effect)
			}, z-10, z+10, 200, nil, 0)
		}
		logFactor, kept := liftSizes.weigh(z, unit)
		wantLog, wantMean := math.Log(integral(0)/distuv.UnitNormal.Prob(z)), integral(1)/integral(0)
		if math.Abs(logFactor-wantLog) > 1e-8 || math.Abs(kept*z-wantMean) > 1e-8 {
			t.Errorf("at z = %v, got %v and %v, want %v and %v", z, logFactor, kept*z, wantLog, wantMean)
		}
	}
}

// A family finds all its candidates' sums from one histogram. Each must be what the candidate itself gives, row by row.
func TestEveryCandidateIsScoredAsItIsApplied(t *testing.T) {
	const size = 500
	random := rand.New(rand.NewPCG(1, 1))
	d := &Data{Scores: make([]float32, size), Information: slices.Repeat([]float32{1}, size)}
	var axes []*Axis
	for _, bins := range []*policy.Axis{{Levels: 4}, {Edges: []float64{0, 1, 2}, Blank: true}, {Edges: []float64{1, 2}}, {Levels: 4}} {
		values, cut := make([]float64, size), make([]uint8, size)
		for i := range values {
			values[i] = float64(random.IntN(4))
			if bins.Blank && i%5 == 0 {
				values[i] = math.NaN()
			}
		}
		bins.Cut(values, cut)
		axes, d.Grid = append(axes, NewAxis(bins, values)), append(d.Grid, cut)
	}
	for i := 0; i < size; i += 2 { // residuals add up to 0
		d.Scores[i] = float32(random.NormFloat64())
		d.Scores[i+1] = -d.Scores[i]
	}
	for second := range axes {
		families := []*family{newAlong(second, axes[second], d)}
		for first := range second {
			families = append(families, newAcross(first, second, axes, d))
		}
		for _, f := range families {
			f.score(d.Scores)
			for candidate, z := range f.z {
				coefficients := make([]float32, len(f.z))
				coefficients[candidate] = f.precision[candidate]
				surface := policy.Surface{Terms: []policy.Term{f.combine(coefficients)}}
				values, want := make([]float64, size), 0.0
				for i, value := range surface.At(d.Grid) {
					values[i], want = float64(value), want+float64(value*d.Scores[i])
				}
				variance := size * stat.PopVariance(values, nil)
				if math.Abs(float64(z)-want) > 1e-3 || f.precision[candidate] > 0 && math.Abs(variance-1) > 1e-3 {
					t.Fatalf("axes %v, candidate %d: z is %v, want %v, with a variance of %v", surface.Terms[0].Axes, candidate, z, want, variance)
				}
			}
		}
	}
}
