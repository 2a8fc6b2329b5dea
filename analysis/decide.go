package analysis

import (
	"slices"
	"time"

	"seglift/analysis/estimate"
	"seglift/analysis/reason"
	"seglift/design"
)

// course holds a scope's assessments look by look, and at each look one for each variant.
type course [][]*assessment

func (c course) last() []*assessment { return c[len(c)-1] }

// stops reports whether the last look ends the test of a segment: every variant is settled, or one does harm
// and must not be sent again.
func (c course) stops() bool {
	harms := slices.ContainsFunc(c.last(), func(a *assessment) bool { return a.evidence.GuardrailBreached })
	return harms || !slices.ContainsFunc(c.last(), func(a *assessment) bool { return !a.settled() })
}

// of returns the assessments of one variant, by its place among the scope's.
func (c course) of(variant int) []*assessment {
	looks := make([]*assessment, len(c))
	for look := range c {
		looks[look] = c[look][variant]
	}
	return looks
}

// course assesses a scope look by look, until one stops a segment or there are no more.
func (r *reading) course(scope estimate.Scope, looks int) (c course) {
	for _, at := range r.samples[:looks] {
		var variants []*assessment
		for _, contrast := range r.contrastsIn(scope) {
			if contrast.Decides {
				variants = append(variants, r.assess(at, scope, estimate.Arms{contrast.Arm, contrast.Against}))
			}
		}
		c = append(c, variants)
		if scope != estimate.Pooled && c.stops() {
			break
		}
	}
	return c
}

func (r *reading) wavesAllowed(segment int) int {
	if stopped := r.Stopped[r.protocol.Segments[segment].Name]; stopped > 0 {
		return min(stopped, r.protocol.Waves.Count)
	}
	return r.protocol.Waves.Count
}

// decide fills in the comparisons, the checks that can overrule them, and the actions that follow.
func (r *reading) decide(out *Readout) {
	courses := make([]course, len(r.protocol.Segments))
	for segment := range courses {
		looks := min(r.protocol.LooksDone(r.Now), r.wavesAllowed(segment), max(r.wavesFilled(segment), 1))
		courses[segment] = r.course(estimate.Scope(segment), looks)
		r.lastLook[segment] = len(courses[segment]) - 1
	}
	out.Checks = r.checks()
	var spoiled []string
	for _, check := range out.Checks {
		if check.Status == Fail {
			spoiled = append(spoiled, check.Segments...)
		}
	}

	pooledCourse := r.course(estimate.Pooled, slices.Min(r.lastLook)+1)
	overall := r.results(pooledCourse, len(spoiled) > 0)
	out.Pooled = r.summarize(pooledCourse, overall)
	out.Status, out.Decision = Final, &Decision{Winners: []string{}}
	for segment, c := range courses {
		results := r.results(c, slices.Contains(spoiled, r.protocol.Segments[segment].Name))
		for i := range results {
			if results[i].Verdict == design.RollOut {
				results[i].Notes = append(results[i].Notes, pooledBreaches(overall, results[i].Name)...)
			}
		}
		s := r.segment(segment, r.summarize(c, results))
		s.Continues = !c.stops() && len(c) < r.wavesAllowed(segment)
		if s.Continues {
			out.awaitLook(r.protocol.WindowOf(len(c)).End)
		}
		r.prove(segment, &s, results, out.Decision)
		out.Segments = append(out.Segments, s)
	}
	if r.choosesActions() {
		r.placeBets(out, overall)
	}
	if len(spoiled) > 0 {
		out.Status = Invalid
	}
}

func (r *Readout) awaitLook(at time.Time) {
	r.Status = Interim
	if r.NextLook == nil || at.Before(*r.NextLook) {
		r.NextLook = &at
	}
}

// choosesActions reports whether the readout says what to send. That of a roll-out does not: its actions are settled.
func (r *reading) choosesActions() bool {
	return r.protocol.Method.ChoosesActions() && !r.protocol.IsRollout()
}

// mostProfitable returns the result that earns most among those that are eligible, or nil if none is.
func mostProfitable(results []Result, eligible func(*Result) bool) (best *Result) {
	for i := range results {
		result := &results[i]
		earnsMore := best == nil || result.Profit != nil && (best.Profit == nil || result.Profit.Estimate > best.Profit.Estimate)
		if earnsMore && eligible(result) {
			best = result
		}
	}
	return best
}

// prove applies the rule [design.Proven] to a segment, and adds the outcome to the decision.
func (r *reading) prove(segment int, s *Segment, results []Result, decision *Decision) {
	winner := mostProfitable(results, func(result *Result) bool { return result.Verdict == design.RollOut })
	if r.choosesActions() {
		s.Proven = r.protocol.Actions[r.protocol.Control]
		if winner != nil {
			s.Proven = winner.Name
		}
		if s.Verdict != design.Invalid {
			r.priceSilence(segment, s)
		}
		s.Action = s.Proven
	}
	switch {
	case s.Silence != nil && s.Proven.IsSilence():
		decision.Silenced = append(decision.Silenced, s.Name)
	case winner != nil:
		decision.add(s.Name, &winner.Comparison)
	}
}

// priceSilence compares a holdout that is not the control with the proven action, and takes its place if it is shown to earn more.
func (r *reading) priceSilence(segment int, s *Segment) {
	holdout := slices.IndexFunc(r.protocol.Actions, design.Action.IsSilence)
	if r.protocol.Segments[segment].Arms[holdout].Role != design.Reference {
		return
	}
	a := r.weigh(r.lastSample(segment), estimate.Scope(segment), estimate.Arms{r.protocol.ArmNamed(s.Proven), holdout})
	if a.profit.Empty {
		return
	}
	sending := intervalOf(a.profit, a.bound)
	s.Silence = &Interval{-sending.Estimate, -sending.High, -sending.Low}
	if design.Decide(a.evidence) == design.KeepGeneric { // here, that sending earns less than silence
		s.Notes = append(s.Notes, reason.With(reason.SilenceWins, reason.Figures{Names: []string{string(s.Proven)}}))
		s.Proven = r.protocol.Actions[holdout]
	}
}

func (d *Decision) add(name string, winner *Comparison) {
	if d.Profit == nil {
		d.Profit = &Interval{}
	}
	d.Winners = append(d.Winners, name)
	d.Customers += winner.Customers
	d.Profit.Estimate += winner.TotalProfit.Estimate
	d.Profit.Low += winner.TotalProfit.Low
	d.Profit.High += winner.TotalProfit.High
}
