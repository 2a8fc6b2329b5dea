package report

import (
	"fmt"
	"slices"
	"strings"

	"seglift/analysis"
	"seglift/analysis/reason"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
)

// Elsewhere says what became of the segments and variants that the headline does not name.
func (r Readout) Elsewhere() string {
	var sentences []string
	say := func(format string, names []string) {
		if len(names) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, some(names)))
		}
	}
	unnamed := func(verdict design.Verdict) []string {
		return segmentNames(r.segmentsWhere(func(s analysis.Segment) bool {
			spokenFor := len(r.Segments) == 1 && !s.Exploratory || r.departs(s) && !r.Invalid()
			return s.Verdict == verdict && !spokenFor
		}))
	}
	campaign := human.If(r.hasVariants(), "the best variant", "tailoring")
	if r.Invalid() {
		say("The failure does not touch %s, where "+campaign+" pays.", unnamed(design.RollOut))
	}
	say(human.Capitalized(campaign)+" does not cover its cost in %s.", unnamed(design.KeepGeneric))
	if r.hasVariants() {
		for _, variant := range r.Plan.Protocol().Actions {
			say("A guardrail bars "+strings.ReplaceAll(variant.String(), "%", "%%")+" in %s.", r.barredIn(variant))
		}
	} else {
		say("A guardrail got worse in %s.", unnamed(design.GuardrailBreached))
	}
	say("There is no clear answer"+human.If(r.Status == analysis.Interim, " yet", "")+" for %s.", unnamed(design.Inconclusive))
	say("The plan asked for no verdict on %s.", unnamed(design.Exploratory))
	departing := len(r.segmentsWhere(r.departs))
	if 0 < departing && departing < len(r.Segments) && !r.Invalid() && !r.Remeasured {
		sentences = append(sentences, "Everyone else gets "+sent(r.Plan.Control())+".")
	}
	return strings.Join(sentences, " ")
}

// barredIn names the segments in which a variant breached a guardrail.
func (r Readout) barredIn(variant design.Action) []string {
	return segmentNames(r.segmentsWhere(func(s analysis.Segment) bool {
		return slices.ContainsFunc(s.Variants, func(v analysis.Result) bool {
			return v.Name == variant && v.Verdict == design.GuardrailBreached
		})
	}))
}

// Cautions are what must be read with the headline: the notes on what it recommends, the health checks that
// warn, and what kind of test this was.
func (r Readout) Cautions() []string {
	var cautions []string
	if r.Status == analysis.Interim && r.NextLook != nil {
		cautions = append(cautions, "This is an interim look. Some segments need the next wave, which is read on "+r.when(*r.NextLook)+".")
	}
	var notes []string
	concerned := map[string][]string{}
	recommended := r.takenRows()
	if len(recommended) == 0 && !r.Waiting() && r.Decision.Silenced == nil && r.Pooled.Verdict == design.RollOut {
		recommended = []Row{{Comparison: r.Pooled, Name: allSegments}} // the headline quotes the pooled win
	}
	for _, row := range recommended {
		for _, note := range row.Notes {
			notes = appendNew(notes, note.Message)
			concerned[note.Message] = append(concerned[note.Message], row.Name)
		}
	}
	for _, note := range notes {
		cautions = append(cautions, human.If(len(concerned[note]) == len(recommended) && !r.Invalid(), "", some(concerned[note])+": ")+note)
	}
	for _, check := range r.Checks {
		if check.Status == analysis.Warn && !r.Waiting() {
			cautions = append(cautions, check.Message)
		}
	}
	for _, warning := range messagesOf(r.Warnings) {
		if qualifiesDecision(warning) {
			cautions = append(cautions, warning.Message)
		}
	}
	return cautions
}

// qualifiesDecision reports whether a warning belongs beside the headline.
func qualifiesDecision(warning problem.Warning) bool {
	return warning.Code == reason.Retrospective || warning.Code == reason.SeveralSends
}

// OtherWarnings are those that the cautions do not already give.
func (r Readout) OtherWarnings() []problem.Warning {
	recommended := r.takenRows()
	return slices.DeleteFunc(messagesOf(r.Warnings), func(warning problem.Warning) bool {
		noted := func(row Row) bool { return slices.ContainsFunc(messagesOf(row.Notes), warning.Equal) }
		return qualifiesDecision(warning) || slices.ContainsFunc(recommended, noted)
	})
}
