package effect

import "math"

// prior is a belief about an effect's size before the data: a mixture of normal distributions around 0.
// A size is the effect's standard deviation over the customers.
type prior []struct{ size, weight float64 }

// liftSizes are in multiples of the average outcome. They are spread widely, so that the data decide among them.
var liftSizes = prior{{0.05, 0.2}, {0.1, 0.25}, {0.2, 0.25}, {0.4, 0.2}, {0.8, 0.1}}

// weigh takes an estimate in standard errors, of which a size of 1 would be unit many. It returns the log of
// the Bayes factor against no effect, and the share of the estimate that the posterior mean keeps.
func (p prior) weigh(z, unit float64) (logFactor, kept float64) {
	var total float64
	for _, component := range p {
		variance := component.size * unit * component.size * unit
		// Each factor is divided by exp(z²/2), which would overflow. The floor keeps the total above 0.
		weight := component.weight * math.Exp(max(-z*z/2/(1+variance), -600+component.size)) / math.Sqrt(1+variance)
		total, kept = total+weight, kept+weight*variance/(1+variance)
	}
	return math.Log(total) + z*z/2, kept / total
}

// weighing is [prior.weigh] as a table, for the hundreds of thousands of candidates of one search.
type weighing struct {
	step   float32
	top    float64 // the log of the factor that counts as 1
	factor []float32
	kept   []float32
}

func (p prior) tabulate(largest float32, unit float64) *weighing {
	const steps = 1000
	w := &weighing{step: max(largest, 1) / steps, factor: make([]float32, steps+2), kept: make([]float32, steps+2)}
	w.top, _ = p.weigh(float64(largest), unit)
	for i := range w.factor {
		logFactor, kept := p.weigh(float64(i)*float64(w.step), unit)
		w.factor[i], w.kept[i] = float32(math.Exp(max(logFactor-w.top, -60))), float32(kept)
	}
	return w
}

func (w *weighing) index(z float32) int { return int(abs(z)/w.step + 0.5) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
