package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"seglift/analysis/estimate"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/design"
)

// reading is a readout in the making.
type reading struct {
	protocol *design.Protocol
	*estimate.Summary
	Conditions
	// deciding is the measure of the metric that decides, unadjusted.
	deciding estimate.Measure

	// comparisons counts the verdicts of all segments, and variants the pooled ones.
	comparisons, variants int

	eligible []int
	weights  []float64
	samples  []*estimate.Sample // by look
	// lastLook is the look at which each segment stands, or 0 while waiting.
	lastLook []int
	waiting  bool
}

// NewReadout executes a protocol on a summary. Until a window has ended, it gives health checks and nothing else.
func NewReadout(p *design.Protocol, s *estimate.Summary, c Conditions) (*Readout, error) {
	r := newReading(p, s, c)
	if err := r.refusal(); err != nil {
		return nil, err
	}
	period := p.Period()
	out := &Readout{
		Status: Waiting, WindowStart: period.Start, WindowEnd: period.End,
		Plan: p.Plan, Method: p.Method, Remeasured: p.IsRollout(), EveryOrder: p.Metric() != p.Plan.Metric, Conditions: c,
	}
	if p.IsRollout() || p.Sends > 1 {
		out.Sends = p.Sends
	}
	if s.Log != nil {
		out.Events = &s.Log.Report
	}
	if r.waiting {
		out.Checks, out.NextLook = r.checks(), new(p.WindowOf(0).End)
		for segment := range p.Segments {
			out.Segments = append(out.Segments, r.segment(segment, nil))
		}
	} else {
		r.decide(out)
	}
	out.Warnings = r.warnings(out)
	return out, nil
}

func newReading(p *design.Protocol, s *estimate.Summary, c Conditions) *reading {
	eligible := s.Sizes(p)
	return &reading{
		protocol: p, Summary: s, Conditions: c, deciding: estimate.MeasureOf(p.Metrics[0]),
		comparisons: p.Comparisons(), variants: p.VariantCount(),
		eligible: eligible, weights: estimate.Shares(eligible), samples: s.Samples(p),
		lastLook: make([]int, len(p.Segments)), waiting: p.LooksDone(c.Now) == 0,
	}
}

// everyone is the sample of all waves, sent or not.
func (r *reading) everyone() *estimate.Sample { return r.samples[len(r.samples)-1] }

// lastSample is that of the look at which a segment stands.
func (r *reading) lastSample(segment int) *estimate.Sample { return r.samples[r.lastLook[segment]] }

// standing returns a segment's arms at its last look.
func (r *reading) standing(segment int) []estimate.Cell {
	return r.lastSample(segment).Cells[segment]
}

// refusal names what the plan needs and was not given.
func (r *reading) refusal() error {
	var faults []error
	for i, s := range r.protocol.Segments {
		if s.PerArm > 0 && s.Size == 0 {
			faults = append(faults, problem.Fieldf(fmt.Sprintf("segments[%d].size", i),
				"is needed because per_arm tests only a sample of %q; set size to the number of its eligible customers", s.Name))
		}
	}
	total := r.everyone().Total
	lacksValues := total.Converted > 0 && total.Revenue == (estimate.Moments{}) && !r.LacksRates()
	if r.protocol.Metric().InMoney() && !r.waiting && lacksValues {
		faults = append(faults, problem.Fieldf("metric",
			"profit needs order values, and the data has none; give events or per-customer results with a value column"))
	}
	return errors.Join(faults...)
}

// wavesFilled returns how many of a segment's waves, from the first, have customers in the deciding arms.
func (r *reading) wavesFilled(segment int) int {
	filled, deciding := 0, r.protocol.Segments[segment].Deciding()
	for wave := range r.protocol.Waves.Count {
		if slices.ContainsFunc(deciding, func(arm int) bool { return r.Cell(segment, wave, arm).Assigned > 0 }) {
			filled = wave + 1
		}
	}
	return filled
}

// armsIn lists the arms that any of some segments uses.
func (r *reading) armsIn(segments []int) (used []int) {
	for arm := range r.protocol.Actions {
		if slices.ContainsFunc(segments, func(segment int) bool { return r.protocol.Segments[segment].Uses(arm) }) {
			used = append(used, arm)
		}
	}
	return used
}

func (r *reading) segment(segment int, c *Comparison) Segment {
	planned := &r.protocol.Segments[segment]
	out := Segment{Name: planned.Name, Exploratory: planned.Exploratory, Arms: map[design.Action]Arm{}, Comparison: c}
	cells := r.standing(segment)
	if r.waiting {
		cells = r.everyone().Cells[segment]
	}
	for _, arm := range planned.ArmsInUse() {
		cell := cells[arm]
		counted := Arm{Assigned: cell.Assigned, Households: cell.Households}
		if r.HasSends {
			counted.Sent = new(cell.Sent)
		}
		if !r.waiting {
			counted.Converted = new(cell.Converted)
			if cell.Assigned > 0 {
				counted.Rate = new(estimate.Share(cell.Converted, cell.Assigned))
			}
			if r.HasRevenue {
				counted.Revenue = new(cell.Revenue.Sum + cell.OverCap)
			}
		}
		out.Arms[r.protocol.Actions[arm]] = counted
	}
	return out
}

// Analyze gives the readout of per-customer outcomes. It is [estimate.Summarize] and then [NewReadout].
func Analyze(ctx context.Context, p *design.Protocol, r *outcome.Enrolment, o *outcome.Outcomes, c Conditions) (*Readout, error) {
	summary, err := estimate.Summarize(ctx, p, r, o)
	if err != nil {
		return nil, err
	}
	return NewReadout(p, summary, c)
}
