// Package simulation runs the real analysis over many made-up trials of a plan, and counts
// how often each verdict comes. It shows what a design can be expected to find, and that
// the error rates which the readout states are the ones that it has.
package simulation

import (
	"context"
	"math/rand/v2"
	"sync/atomic"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/design"
)

// Truth says what each segment's true lift is.
type Truth string

const (
	// Expected is the lift that the plan expects. Roll-outs then measure power.
	Expected Truth = "expected"
	// BreakEven is exactly the break-even lift. Every roll-out is then a false one.
	BreakEven Truth = "break_even"
	// None is no lift at all, as in an A/A test.
	None Truth = "none"
)

// MaxTrials is the most trials of one run.
const MaxTrials = 1_000_000

// Config says what to simulate. The same plan and config give the same result on any number of cores.
type Config struct {
	Trials int    `json:"trials"`
	Seed   uint64 `json:"seed"`
	Truth  Truth  `json:"truth"`
	// GuardrailRate is the share of every arm with each guardrail event, so any breach is a false alarm.
	GuardrailRate float64 `json:"guardrail_rate"`
}

func (c Config) validate() error {
	switch {
	case c.Trials < 1 || c.Trials > MaxTrials:
		return problem.Fieldf("trials", "must be between 1 and %s", human.Count(MaxTrials))
	case c.Truth != Expected && c.Truth != BreakEven && c.Truth != None:
		return problem.Fieldf("truth", "%q is none of %s, %s and %s", c.Truth, Expected, BreakEven, None)
	case !(c.GuardrailRate >= 0 && c.GuardrailRate <= 1.0/design.MaxGuardrails):
		return problem.Fieldf("guardrail_rate", "must be a fraction from 0 to %g, such as 0.005", 1.0/design.MaxGuardrails)
	}
	return nil
}

// Run simulates a plan at the sizes that [forecast.New] gives for it and these headcounts, which may be nil.
func Run(ctx context.Context, p *design.Plan, headcounts []design.Headcount, c Config) (*Result, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	w, err := newWorld(p, headcounts, c)
	if err != nil {
		return nil, err
	}
	const blockTrials = 50
	var done atomic.Int64
	parts := make([]*tally, parallel.BlockCount(c.Trials, blockTrials))
	err = parallel.Each(ctx, len(parts), func(block int) error {
		parts[block] = newTally(w)
		draw := w.sampler()
		for trial := block * blockTrials; trial < min((block+1)*blockTrials, c.Trials); trial++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			summary, err := draw(ctx, rand.New(rand.NewPCG(c.Seed, uint64(trial))))
			if err != nil {
				return err
			}
			readout, err := analysis.NewReadout(w.protocol, summary,
				analysis.Conditions{Now: w.protocol.Period().End, ConfirmComplete: true})
			if err != nil {
				return err
			}
			parts[block].add(w, readout)
			progress.Report(ctx, "Simulating", float64(done.Add(1))/float64(c.Trials))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, part := range parts[1:] {
		parts[0].merge(part)
	}
	return parts[0].result(w), nil
}
