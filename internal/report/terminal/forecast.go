package terminal

import (
	"fmt"
	"io"
	"math"
	"slices"

	"seglift/base/human"
	"seglift/design/forecast"
	"seglift/internal/report"
)

// Forecast writes what a plan needs and what it can be expected to find.
func Forecast(w io.Writer, f *forecast.Forecast) error {
	var p page
	p.line("%s: each comparison is tested at level %s.", f.Name, human.Number(f.Level))
	if len(f.Bounds) > 1 {
		p.line("The bounds on z at its %d looks are %.3f.", len(f.Bounds), f.Bounds)
	}

	needs := [][]string{{"Segment", "Baseline", "Expected lift", "Break-even", "Per arm to detect", "Per arm to clear", "Customers"}}
	chances := [][]string{{"Segment", "Per arm", "Roll out", "Keep generic", "Inconclusive", "Smallest decidable lift"}}
	for _, s := range byVariant(f.Segments) {
		name := s.Name
		if s.Exploratory {
			name += " (exploratory)"
		}
		lift := none
		if s.ExpectedLift != 0 {
			lift = human.Points(s.ExpectedLift)
		}
		needs = append(needs, []string{
			name, human.Percent(s.Baseline), lift, human.Points(s.BreakEvenLift),
			optional(s.PerArmToDetect, human.Count), optional(s.PerArmToClear, human.Count), optional(s.Available, human.Count),
		})
		chances = append(chances, []string{
			name, optional(s.PerArm, human.Count), optional(s.ChanceRollOut, chance), optional(s.ChanceKeepGeneric, chance),
			optional(s.ChanceInconclusive, chance), optional(s.SmallestDecidableLift, human.Points),
		})
	}
	p.table(needs)
	p.line("")
	if slices.ContainsFunc(byVariant(f.Segments), func(s forecast.Segment) bool { return s.ExpectedLift != 0 }) {
		p.line("To detect is to tell the expected lift from none. To clear is to tell it from break-even, which a roll-out needs.")
		p.line("If the expected lifts are true, the verdicts have these chances:")
	} else {
		p.line("If the campaigns change nothing, the verdicts have these chances:")
	}
	p.table(chances)
	if f.Duration != nil {
		p.duration(f)
	}
	if f.Prospects != nil {
		p.prospects(f.Prospects, f.Currency)
	}

	for _, s := range f.Segments {
		if len(s.Remedies) > 0 {
			p.line("")
			p.line("%s is under-powered:", s.Name)
		}
		for _, remedy := range s.Remedies {
			p.line("  - %s", remedy.Message)
		}
	}
	return p.writeTo(w)
}

func (p *page) duration(f *forecast.Forecast) {
	rows := [][]string{{"Segment", "Entrants needed", "Days of entries needed"}}
	for _, s := range f.Segments {
		rows = append(rows, []string{s.Name, optional(s.CustomersToClear, human.Count), optional(s.EntryDays, human.Count)})
	}
	p.line("")
	p.line("%s", report.Duration(f.Duration))
	p.table(rows)
}

// byVariant lists each variant of the segments that name theirs, under both names.
func byVariant(segments []forecast.Segment) (rows []forecast.Segment) {
	for _, s := range segments {
		if s.Variants == nil {
			rows = append(rows, s)
		}
		for _, variant := range s.Variants {
			variant.Name = s.Name + ": " + variant.Name
			rows = append(rows, variant)
		}
	}
	return rows
}

func (p *page) prospects(prospects *forecast.Prospects, currency string) {
	money := func(amount float64) string { return human.Money(math.Round(amount), currency) }
	p.line("")
	for _, pooled := range prospects.Pooled {
		p.line("Over all segments, %s is told from no lift %s of the time, and shown to pay %s of the time.",
			pooled.Variant, chance(pooled.ChanceDetect), chance(pooled.ChanceRollOut))
	}
	p.line("Afterwards, the best choice for every segment would earn %s each time. On average, each rule:", money(prospects.Possible))
	rows := [][]string{{"Rule", "Earns, if the lifts are true", "Loses, if there are none"}}
	for _, rule := range prospects.Rules {
		rows = append(rows, []string{string(rule.Rule), money(rule.Earns), money(rule.Risks)})
	}
	p.table(rows)
}

func chance(probability float64) string { return fmt.Sprintf("%.1f%%", 100*probability) }
