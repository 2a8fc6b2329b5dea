package simulation

import (
	"cmp"
	"slices"

	"seglift/analysis"
	"seglift/base/problem"
	"seglift/design"
)

// Result says how a plan's trials ended. Every frequency is a share of the trials.
type Result struct {
	Name     string `json:"name"`
	Currency string `json:"currency"`
	Config
	// FalseRollOut is how often some variant was rolled out in a segment where its true lift does not exceed break-even.
	FalseRollOut float64 `json:"false_roll_out"`
	// AnyGuardrailBreached is how often some segment was vetoed.
	AnyGuardrailBreached float64           `json:"any_guardrail_breached"`
	Earned               Earnings          `json:"earned"`
	Segments             []SegmentResult   `json:"segments"`
	Pooled               Frequencies       `json:"pooled"`
	Warnings             []problem.Warning `json:"warnings"`
}

// Earnings are what the actions of each rule truly earn, on average, and what the best actions do. They are for all eligible
// customers in one window, over giving everyone the control. In the trials silence loses no conversions.
type Earnings struct {
	Proven   float64 `json:"proven"`
	BestBet  float64 `json:"best_bet"`
	Possible float64 `json:"possible"`
}

// SegmentResult is one segment's part of a [Result]. Its figures, like the pooled ones, are those of the variant that truly earns most.
type SegmentResult struct {
	Name   string `json:"name"`
	PerArm int    `json:"per_arm"`
	// TrueLift is in conversion rate, under either metric.
	TrueLift float64 `json:"true_lift"`
	// ForecastRollOut is the chance that [forecast.New] gives at that lift. It is nil for an exploratory segment.
	ForecastRollOut *float64 `json:"forecast_roll_out"`
	Frequencies
	// If the plan names its variants, Variants has each one's figures, under its name.
	Variants []SegmentResult `json:"variants,omitempty"`
}

// Frequencies describe one comparison over all trials.
type Frequencies struct {
	Verdicts map[design.Verdict]float64 `json:"verdicts"`
	// Significant is how often the interval of the lift left out zero.
	Significant float64 `json:"significant"`
	// These are how often the intervals held the true lift and the true profit, and how often they claim to.
	LiftCoverage   float64 `json:"lift_coverage"`
	ProfitCoverage float64 `json:"profit_coverage"`
	StatedCoverage float64 `json:"stated_coverage"`
	// MeanWaves is how many waves it took, on average.
	MeanWaves float64 `json:"mean_waves"`
}

type tally struct {
	falseRollOuts, vetoes    int
	provenEarned, betsEarned float64
	comparisons              [][]counts // by arm, for each segment and then pooled
}

type counts struct {
	verdicts                                 map[design.Verdict]int
	significant, liftHeld, profitHeld, waves int
}

func newTally(w *world) *tally {
	t := &tally{comparisons: make([][]counts, len(w.segments)+1)}
	for i := range t.comparisons {
		for range w.protocol.Actions {
			t.comparisons[i] = append(t.comparisons[i], counts{verdicts: map[design.Verdict]int{}})
		}
	}
	return t
}

func (t *tally) add(w *world, readout *analysis.Readout) {
	falseRollOut, veto := false, false
	for i, s := range readout.Segments {
		t.provenEarned += w.earns(i, s.Proven)
		t.betsEarned += w.earns(i, cmp.Or(s.BestBet, s.Proven))
		for _, found := range s.Variants {
			arm := w.protocol.ArmNamed(found.Name)
			t.comparisons[i][arm].add(&found.Comparison, w.segments[i].arms[arm].truth)
			falseRollOut = falseRollOut || found.Verdict == design.RollOut && !w.segments[i].pays(arm, 0)
			veto = veto || found.Verdict == design.GuardrailBreached
		}
	}
	for _, found := range readout.Pooled.Variants {
		arm := w.protocol.ArmNamed(found.Name)
		t.comparisons[len(readout.Segments)][arm].add(&found.Comparison, w.pooled[arm])
	}
	t.falseRollOuts += one(falseRollOut)
	t.vetoes += one(veto)
}

func (c *counts) add(found *analysis.Comparison, actual truth) {
	c.verdicts[found.Verdict]++
	c.waves += max(len(found.Looks), 1)
	if found.Low != nil {
		c.significant += one(*found.Low > 0 || *found.High < 0)
		c.liftHeld += one(*found.Low <= actual.lift && actual.lift <= *found.High)
	}
	if found.Profit != nil {
		c.profitHeld += one(found.Profit.Low <= actual.profit && actual.profit <= found.Profit.High)
	}
}

func one(counted bool) int {
	if counted {
		return 1
	}
	return 0
}

func (t *tally) merge(other *tally) {
	t.falseRollOuts += other.falseRollOuts
	t.vetoes += other.vetoes
	t.provenEarned += other.provenEarned
	t.betsEarned += other.betsEarned
	for i := range other.comparisons {
		for arm, more := range other.comparisons[i] {
			c := &t.comparisons[i][arm]
			for verdict, count := range more.verdicts {
				c.verdicts[verdict] += count
			}
			c.significant += more.significant
			c.liftHeld += more.liftHeld
			c.profitHeld += more.profitHeld
			c.waves += more.waves
		}
	}
}

func (t *tally) result(w *world) *Result {
	share := func(count int) float64 { return float64(count) / float64(w.Trials) }
	frequencies := func(c counts, level float64) Frequencies {
		f := Frequencies{
			Verdicts: map[design.Verdict]float64{}, Significant: share(c.significant), MeanWaves: share(c.waves),
			LiftCoverage: share(c.liftHeld), ProfitCoverage: share(c.profitHeld), StatedCoverage: 1 - level,
		}
		for _, verdict := range []design.Verdict{
			design.RollOut, design.KeepGeneric, design.Inconclusive, design.Exploratory, design.GuardrailBreached, design.Invalid,
		} {
			f.Verdicts[verdict] = share(c.verdicts[verdict])
		}
		return f
	}
	p, leading := w.protocol, 0
	for arm := range p.VariantCount() {
		if w.pooled[arm].profit > w.pooled[leading].profit+1e-12 {
			leading = arm
		}
	}
	r := &Result{
		Name: p.Plan.Name, Currency: p.Currency, Config: w.Config,
		Earned:       Earnings{t.provenEarned / float64(w.Trials), t.betsEarned / float64(w.Trials), w.possible()},
		FalseRollOut: share(t.falseRollOuts), AnyGuardrailBreached: share(t.vetoes),
		Pooled: frequencies(t.comparisons[len(w.segments)][leading], p.PooledLevel()), Warnings: w.warnings,
	}
	for i, s := range w.forecast.Segments {
		var variants []SegmentResult
		arms := p.Segments[i].Variants()
		for n, v := range forecastsOf(s) {
			variants = append(variants, SegmentResult{
				Name: v.Name, PerArm: *v.PerArm, TrueLift: v.ExpectedLift, ForecastRollOut: v.ChanceRollOut,
				Frequencies: frequencies(t.comparisons[i][arms[n]], p.SegmentLevel()),
			})
		}
		result := variants[slices.Index(arms, w.segments[i].leading)]
		result.Name = s.Name
		if p.HasVariants() {
			result.Variants = variants
		}
		r.Segments = append(r.Segments, result)
	}
	return r
}
