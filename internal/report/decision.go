package report

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"seglift/analysis"
	"seglift/analysis/reason"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/web"
)

// Headline is the sentence that a readout opens with: what to do, a colon, and on what ground.
type Headline struct {
	web.Status // its Text is what to do
	Ground     string
}

func (h Headline) String() string { return h.Text + ": " + h.Ground + "." }

func headline(verdict design.Verdict, action, ground string) Headline {
	status := Verdict(verdict)
	status.Text = action
	return Headline{status, ground}
}

// Headline returns the sentence of decision.
func (r Readout) Headline() Headline {
	yet := choose(r.Status == analysis.Interim, " yet", "")
	switch {
	case r.Waiting():
		return r.waitingHeadline()
	case r.Invalid():
		return r.invalidHeadline()
	case len(r.Decision.Silenced) > 0:
		return r.silenceHeadline()
	case len(r.Decision.Winners) > 0:
		return r.winningHeadline()
	case len(r.named(design.GuardrailBreached)) > 0 || r.Pooled.Verdict == design.GuardrailBreached:
		return headline(design.GuardrailBreached, choose(r.Remeasured, "A guardrail is breached", "Do not roll out"),
			"tailoring made "+human.List(r.breached(), "and")+" worse than the plan allows")
	case r.Pooled.Verdict == design.RollOut:
		return headline(design.Inconclusive, "Tailoring pays on average, but no one segment is shown to pay"+yet, r.pooledGround())
	case len(r.named(design.Inconclusive)) == 0 && len(r.named(design.KeepGeneric)) > 0:
		return headline(design.KeepGeneric, choose(r.Remeasured, "Go back to ", "Keep ")+r.control(), r.pooledGround())
	case r.Remeasured:
		return headline(design.Inconclusive, "It is unclear whether tailoring still pays", r.pooledGround())
	}
	return headline(design.Inconclusive, "Tailoring is not shown to pay in any segment"+yet, r.pooledGround())
}

func (r Readout) waitingHeadline() Headline {
	end := r.WindowEnd
	if r.NextLook != nil {
		end = *r.NextLook
	}
	return Headline{web.Status{Tone: web.Info, Text: "No result yet", Symbol: "clock"}, "the campaigns are compared when the window ends, on " + r.when(end)}
}

func (r Readout) invalidHeadline() Headline {
	var failed []string
	for _, check := range r.FailedChecks() {
		failed = append(failed, strings.ToLower(check.Title))
	}
	return headline(design.Invalid, "This test is invalid",
		"it failed the check of "+human.List(failed, "and")+", so do not act on the figures marked invalid")
}

func (r Readout) winningHeadline() Headline {
	decision := r.Decision
	return headline(design.RollOut, choose(r.Remeasured, "Keep ", "Roll out ")+r.winningOffers(),
		r.earnings(*decision.Profit, decision.Customers, r.winners()))
}

// winningOffers says what is proven for whom.
func (r Readout) winningOffers() string {
	var offers []string
	takers := map[string][]string{}
	for _, s := range r.Segments {
		if slices.Contains(r.Decision.Winners, s.Name) {
			offer := cmp.Or(s.Proven, s.Variant, design.Tailored)
			words := choose(offer == design.Tailored, "tailoring", choose(offer == design.Holdout, "sending nothing", offer.String()))
			if takers[words] == nil {
				offers = append(offers, words)
			}
			takers[words] = append(takers[words], s.Name)
		}
	}
	for i, offer := range offers {
		offers[i] += " to " + some(takers[offer])
	}
	return strings.Join(offers, ", and ")
}

// pooledGround gives the range of profit over all segments, or else why no weight may be put on it.
func (r Readout) pooledGround() string {
	pooled := r.Pooled
	if doubted(pooled) {
		return strings.ToLower(pooled.Reason[:1]) + strings.TrimSuffix(pooled.Reason[1:], ".")
	}
	return choose(r.Remeasured, "tailoring made ", "tailoring to everyone would make ") +
		r.earnings(*pooled.TotalProfit, pooled.Customers, []Row{{Comparison: pooled}})
}

// doubted reports whether a result is inconclusive for another reason than that its range covers break-even.
func doubted(c *analysis.Comparison) bool {
	return c.Profit == nil || c.Verdict == design.Inconclusive && (c.Profit.Low > 0 || c.Profit.High < 0 || *c.Treated == 0 && *c.Control == 0)
}

// earnings states a range of profit with its audience and the margin that it assumes.
func (r Readout) earnings(profit analysis.Interval, customers int, rows []Row) string {
	profit = rounded(profit)
	amounts := fmt.Sprintf("between %s less and %s more", r.money(math.Abs(profit.Low)), r.money(profit.High))
	switch {
	case profit.Low > 0:
		amounts = fmt.Sprintf("%s to %s more", r.money(profit.Low), r.money(profit.High))
	case profit.High < 0:
		amounts = fmt.Sprintf("%s to %s less", r.money(-profit.High), r.money(-profit.Low))
	}
	return fmt.Sprintf("%s per %s than %s, across %s at %s",
		amounts, r.Per(), r.control(), human.Quantity(customers, "customer"), r.margin(rows))
}

func (r Readout) control() string {
	return choose(r.Plan.Control() == design.Holdout, "sending nothing", "the generic campaign")
}

func (r Readout) margin(rows []Row) string {
	first := rows[0].Margin
	if slices.ContainsFunc(rows, func(row Row) bool { return row.Margin == nil || *row.Margin != *first }) {
		return "each segment's own margin"
	}
	margin := choose(r.inMoney(), human.Percent(*first), r.money(*first))
	return choose(soundsAsVowel.MatchString(margin), "an ", "a ") + margin + " margin"
}

var soundsAsVowel = regexp.MustCompile(`^\D*(8|1[18]\b)`) // eight, eighty, eleven, eighteen

// rounded drops digits that a range this wide cannot mean, but never turns a gain or a loss into zero.
func rounded(profit analysis.Interval) analysis.Interval {
	toDigits := func(x, of float64, digits int) float64 {
		unit := math.Pow10(int(math.Floor(math.Log10(math.Abs(of)))) + 1 - digits)
		return math.Round(x/unit) * unit
	}
	largest := max(math.Abs(profit.Low), math.Abs(profit.High), math.Abs(profit.Estimate))
	for _, x := range []*float64{&profit.Estimate, &profit.Low, &profit.High} {
		switch {
		case *x == 0:
		case math.Abs(*x) < largest/20:
			*x = toDigits(*x, *x, 2)
		default:
			*x = toDigits(*x, largest, 3)
		}
	}
	return profit
}

// some lists segments in a sentence, and counts those that would make it too long.
func some(names []string) string {
	const shown = 5
	if len(names) > shown+1 {
		names = append(slices.Clone(names[:shown]), human.Count(len(names)-shown)+" more")
	}
	return human.List(names, "and")
}

// named returns the segments that have a verdict.
func (r Readout) named(verdict design.Verdict) []string {
	var names []string
	for _, row := range r.Rows() {
		if row.Verdict == verdict && !row.Pooled {
			names = append(names, row.Name)
		}
	}
	return names
}

// breached returns the guardrails that failed anywhere, in quotes.
func (r Readout) breached() []string {
	var events []string
	for _, row := range r.Rows() {
		for _, guardrail := range row.Guardrails {
			if event := "“" + guardrail.Event + "”"; guardrail.Status == analysis.Fail && !slices.Contains(events, event) {
				events = append(events, event)
			}
		}
	}
	return events
}

// Elsewhere says what became of the segments that the headline does not name.
func (r Readout) Elsewhere() string {
	if len(r.Segments) == 1 && !r.Segments[0].Exploratory { // the headline has said it
		return ""
	}
	var sentences []string
	say := func(verdict design.Verdict, format string) {
		if names := r.named(verdict); len(names) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, some(names)))
		}
	}
	if r.Invalid() {
		say(design.RollOut, "The failure does not touch %s, where tailoring pays.")
	}
	say(design.KeepGeneric, "Tailoring does not cover its cost in %s.")
	say(design.GuardrailBreached, "A guardrail got worse in %s.")
	say(design.Inconclusive, choose(r.Status == analysis.Interim, "There is no clear answer yet for %s.", "There is no clear answer for %s."))
	say(design.Exploratory, "The plan asked for no decision on %s.")
	return strings.Join(sentences, " ")
}

// Cautions are what must be read with the headline: the winners' notes, the health checks that
// warn, and what kind of test this was.
func (r Readout) Cautions() []string {
	var cautions []string
	if r.Status == analysis.Interim && r.NextLook != nil {
		cautions = append(cautions, "This is an interim look. Some segments need the next wave, which is read on "+r.when(*r.NextLook)+".")
	}
	var notes []string
	concerned := map[string][]string{}
	winners := r.winners()
	if len(winners) == 0 && !r.Waiting() && r.Decision.Silenced == nil && r.Pooled.Verdict == design.RollOut { // then the headline is the pooled win
		winners = []Row{{Comparison: r.Pooled}}
	}
	for _, row := range winners {
		for _, note := range row.Notes {
			if concerned[note.Message] == nil {
				notes = append(notes, note.Message)
			}
			concerned[note.Message] = append(concerned[note.Message], row.Name)
		}
	}
	for _, note := range notes {
		cautions = append(cautions, choose(len(concerned[note]) == len(winners) && !r.Invalid(), "", some(concerned[note])+": ")+note)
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

// OtherWarnings are those that neither the cautions nor a winner's notes already give.
func (r Readout) OtherWarnings() []problem.Warning {
	return slices.DeleteFunc(messagesOf(r.Warnings), func(warning problem.Warning) bool {
		noted := func(row Row) bool { return slices.ContainsFunc(messagesOf(row.Notes), warning.Equal) }
		return qualifiesDecision(warning) || slices.ContainsFunc(r.winners(), noted)
	})
}

func (r Readout) winners() []Row {
	return slices.DeleteFunc(r.Rows(), func(row Row) bool { return row.Pooled || !slices.Contains(r.Decision.Winners, row.Name) })
}
