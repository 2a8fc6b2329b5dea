package terminal

import (
	"fmt"
	"io"
	"math"
	"slices"

	"seglift/analysis/simulation"
	"seglift/base/human"
	"seglift/design"
)

// Simulation writes how often each verdict came in simulated trials.
func Simulation(w io.Writer, r *simulation.Result) error {
	rows := [][]string{{
		"Segment", "Per arm", "True lift", "Roll out", "(forecast)", "Keep generic", "Inconclusive", "Significant", "Coverage", "(stated)",
	}}
	hasWaves := slices.ContainsFunc(r.Segments, func(s simulation.SegmentResult) bool { return s.MeanWaves > 1 })
	if hasWaves {
		rows[0] = append(rows[0], "Waves")
	}
	add := func(name, perArm, lift, forecast string, f simulation.Frequencies) {
		verdict := func(v design.Verdict) string {
			if forecast == none { // an exploratory segment gets none
				return none
			}
			return chance(f.Verdicts[v])
		}
		row := []string{
			name, perArm, lift, verdict(design.RollOut), forecast, verdict(design.KeepGeneric),
			verdict(design.Inconclusive), chance(f.Significant), chance(f.LiftCoverage), chance(f.StatedCoverage),
		}
		if hasWaves {
			row = append(row, fmt.Sprintf("%.1f", f.MeanWaves))
		}
		rows = append(rows, row)
	}
	for _, s := range r.Segments {
		name := s.Name
		if s.ForecastRollOut == nil {
			name += " (exploratory)"
		}
		if s.Variants == nil {
			add(name, human.Count(s.PerArm), human.Points(s.TrueLift), optional(s.ForecastRollOut, chance), s.Frequencies)
		}
		for _, v := range s.Variants {
			add(name+": "+v.Name, human.Count(v.PerArm), human.Points(v.TrueLift), optional(v.ForecastRollOut, chance), v.Frequencies)
		}
	}
	add("pooled", "", "", "", r.Pooled)

	var p page
	p.line("%s: %s, seed %d.", r.Name, human.Quantity(r.Trials, "simulated trial"), r.Seed)
	p.table(rows)
	p.line("")
	p.line("A segment that does not pay was rolled out in %s of the trials.", chance(r.FalseRollOut))
	p.line("Acting on what was proven earned %s on average, and on the best bets %s, of a possible %s.",
		human.Money(math.Round(r.Earned.Proven), r.Currency), human.Money(math.Round(r.Earned.BestBet), r.Currency),
		human.Money(math.Round(r.Earned.Possible), r.Currency))
	if r.GuardrailRate > 0 {
		p.line("A harmless campaign was vetoed by a guardrail in %s.", chance(r.AnyGuardrailBreached))
	}
	return p.writeTo(w)
}
