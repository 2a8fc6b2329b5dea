package report

import (
	"cmp"
	"slices"
	"strings"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/design"
	"seglift/web"
)

// departs reports whether a segment is to get something other than the control.
func (r Readout) departs(s analysis.Segment) bool { return r.ChosenAction(s) != r.Plan.Control() }

// isProven reports whether a segment's action is shown to earn more than the control.
func (r Readout) isProven(s analysis.Segment) bool {
	taken := r.taken(s)
	return r.departs(s) && (r.ChosenAction(s) == r.ProvenAction(s) || taken != nil && taken.Verdict == design.RollOut)
}

// taken returns the comparison of the variant that a segment is to get, or nil if it gets none.
func (r Readout) taken(s analysis.Segment) *analysis.Comparison {
	if s.Comparison == nil || r.ChosenAction(s) == s.Leader() {
		return s.Comparison
	}
	for _, variant := range s.Variants {
		if variant.Name == r.ChosenAction(s) {
			variant.Variant, variant.Notes = variant.Name, slices.Concat(variant.Notes, s.NotesOnAction())
			return &variant.Comparison
		}
	}
	return nil
}

// takenRows has a row for each segment that is to get a variant.
func (r Readout) takenRows() (rows []Row) {
	for _, s := range r.Segments {
		if taken := r.taken(s); taken != nil {
			rows = append(rows, Row{Comparison: taken, Name: s.Name, Arms: s.Arms, Action: r.ChosenAction(s)})
		}
	}
	return rows
}

func (r Readout) segmentsWhere(holds func(analysis.Segment) bool) []analysis.Segment {
	return slices.DeleteFunc(slices.Clone(r.Segments), func(s analysis.Segment) bool { return s.Comparison == nil || !holds(s) })
}

func segmentNames(segments []analysis.Segment) (names []string) {
	for _, s := range segments {
		names = append(names, s.Name)
	}
	return names
}

// offers says who gets what: "shipping to Loyal and New, and nothing to Lapsed".
func offers(segments []analysis.Segment, gets func(analysis.Segment) string) string {
	var phrases []string
	takers := map[string][]string{}
	for _, s := range segments {
		offer := gets(s)
		if takers[offer] == nil {
			phrases = append(phrases, offer)
		}
		takers[offer] = append(takers[offer], s.Name)
	}
	for i, offer := range phrases {
		phrases[i] += " to " + some(takers[offer])
	}
	return strings.Join(phrases, ", and ")
}

// sent words an action as the thing that is sent.
func sent(action design.Action) string {
	switch action {
	case design.Holdout:
		return "nothing"
	case design.Tailored, design.Generic:
		return "the " + action.String() + " campaign"
	}
	return action.String()
}

func actionTitle(action design.Action) string {
	return human.If(action.IsSilence(), "Nothing", ArmTitle(action))
}

// Choice is what one segment is to be sent, on what footing, and what each action is expected to do there.
type Choice struct {
	Segment, Send string
	Footing       web.Status
	Bets          []Bet
}

// Bet is one action's prospects in a segment, in words.
type Bet struct {
	analysis.Bet
	// Total is the expected profit of the whole segment, over the control.
	Title, Total, Chance, Remark string
}

// Choices has an entry for each segment, or none if the readout chose no actions.
func (r Readout) Choices() (choices []Choice) {
	for _, s := range r.segmentsWhere(func(s analysis.Segment) bool { return s.Action != "" }) {
		choice := Choice{Segment: s.Name, Send: sent(s.Action), Footing: r.footing(s)}
		for _, bet := range s.Bets {
			choice.Bets = append(choice.Bets, Bet{
				Bet: bet, Title: actionTitle(bet.Action), Total: r.gain(roughly(bet.Profit * float64(s.Customers))),
				Chance: chanceOf(bet), Remark: remarkOn(s, bet),
			})
		}
		slices.SortStableFunc(choice.Bets, func(a, b Bet) int { return cmp.Compare(b.Profit, a.Profit) })
		choices = append(choices, choice)
	}
	return choices
}

// chanceOf words the chance that an action is best. It never shows 0% or 100%, since a bet is not certain.
func chanceOf(bet analysis.Bet) string {
	const least = 0.001
	return human.If(bet.Barred, undefined, human.Share(min(max(bet.ChanceBest, least), 1-least)))
}

func remarkOn(s analysis.Segment, bet analysis.Bet) string {
	if bet.Barred {
		return "barred by a guardrail"
	}
	return human.If(bet.Action == s.BestBet, "best bet", "")
}

func (r Readout) footing(s analysis.Segment) web.Status {
	mayPay := func(variant analysis.Result) bool { return variant.Verdict != design.KeepGeneric }
	switch {
	case s.Verdict == design.Invalid:
		return Verdict(design.Invalid)
	case r.isProven(s), !r.departs(s) && !slices.ContainsFunc(s.Variants, mayPay):
		return web.Status{Tone: web.Good, Text: "Proven"}
	case r.bets() && s.BestBet != "":
		return web.Status{Tone: web.Info, Text: "A bet", Symbol: "compass"}
	}
	return web.Status{Tone: web.Neutral, Text: "By default", Symbol: "circle-minus"}
}

// RuleInWords says how the actions were chosen, and from what evidence.
func (r Readout) RuleInWords() string {
	text := "The plan’s rule: " + ruleInWords(r.Plan) + ". A best bet is not proof."
	earlier := r.Registration().BuildsOn
	return text + human.If(earlier == nil, "", " The bets also draw on "+human.List(earlier, "and")+".")
}

func ruleInWords(plan *design.Plan) string {
	if plan.Rule == design.BestBet {
		return "send each segment what is expected to earn most, proven or not"
	}
	return "change what a segment gets only where that pays even at the low end of its range"
}
