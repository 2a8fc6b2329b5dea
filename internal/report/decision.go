package report

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/design"
	"seglift/internal/report/wording"
	"seglift/web"
)

func headline(verdict design.Verdict, action, ground string) Headline {
	status := Verdict(verdict)
	status.Text = action
	return Headline{status, ground}
}

// Headline returns the sentence of decision, under the plan's rule.
func (r Readout) Headline() Headline {
	switch {
	case r.Waiting():
		return r.waitingHeadline()
	case r.Invalid():
		return r.invalidHeadline()
	case r.bets() && slices.ContainsFunc(r.Segments, r.departs):
		return r.betHeadline()
	case r.bets() && r.breached() == nil:
		return headline(design.KeepGeneric, r.stay(), "nothing else is expected to earn more"+r.anywhere())
	case !r.bets() && len(r.Decision.Silenced) > 0:
		return r.doubtingSilence(r.silenceHeadline())
	case !r.bets() && len(r.Decision.Winners) > 0:
		return r.doubtingSilence(r.winningHeadline())
	}
	return r.stayingHeadline()
}

// stayingHeadline opens a readout in which every segment keeps the control.
func (r Readout) stayingHeadline() Headline {
	unproven := human.If(r.hasVariants(), "no variant is shown to pay", "tailoring is not shown to pay") + r.anywhere()
	switch {
	case r.breached() != nil:
		return headline(design.GuardrailBreached, human.If(r.Remeasured, "A guardrail is breached", "Do not roll out"), r.harm())
	case r.Pooled.Verdict == design.RollOut && r.Remeasured:
		return headline(design.Inconclusive, "The roll-out pays on average, but no one segment is shown to pay", r.pooledGround())
	case r.Pooled.Verdict == design.RollOut:
		return headline(design.Inconclusive, r.stay()+" for now", "no one segment is shown to pay, although "+r.pooledGround())
	case !r.someVariantIs(design.Inconclusive) && r.someVariantIs(design.KeepGeneric):
		return headline(design.KeepGeneric, human.If(r.Remeasured, "Go back to "+r.control(), r.stay()), r.pooledGround())
	case r.Remeasured:
		return headline(design.Inconclusive, "It is unclear whether the roll-out still pays", r.pooledGround())
	}
	return headline(design.Inconclusive, r.stay()+" for now", unproven+"; "+r.pooledGround())
}

// stay is the advice to keep the control.
func (r Readout) stay() string {
	return human.If(r.Plan.Control().IsSilence(), "Send nothing", "Keep the generic campaign")
}

func (r Readout) anywhere() string { return human.If(len(r.Segments) > 1, " in any segment", "") }

func (r Readout) someVariantIs(verdict design.Verdict) bool {
	return slices.ContainsFunc(byVariant(r.Rows()), func(row Row) bool { return row.Verdict == verdict && !row.Pooled })
}

// breached returns the rows, variant by variant, in which a guardrail failed, or nil.
func (r Readout) breached() (rows []Row) {
	for _, row := range byVariant(r.Rows()) {
		if row.Verdict == design.GuardrailBreached {
			rows = append(rows, row)
		}
	}
	return rows
}

// harm says which variants breached which guardrails.
func (r Readout) harm() string {
	var culprits, events []string
	for _, row := range r.breached() {
		culprits = appendNew(culprits, wording.Subject(row.Leader()))
		for _, guardrail := range row.Guardrails {
			if guardrail.Status == analysis.Fail {
				events = appendNew(events, "“"+guardrail.Event+"”")
			}
		}
	}
	return human.List(culprits, "and") + " made " + human.List(events, "and") + " worse than the plan allows" +
		human.If(r.hasVariants() && !r.Remeasured, ", and no variant is safe and shown to pay", "")
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (r Readout) waitingHeadline() Headline {
	end := r.WindowEnd
	if r.NextLook != nil {
		end = *r.NextLook
	}
	status := web.Status{Tone: web.Info, Text: "No result yet", Symbol: "clock"}
	return Headline{status, "the campaigns are compared when the window ends, on " + r.when(end)}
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
	winners := r.segmentsWhere(func(s analysis.Segment) bool { return slices.Contains(r.Decision.Winners, s.Name) })
	gets := func(s analysis.Segment) string {
		action := r.ProvenAction(s)
		return human.If(action == design.Tailored, "tailoring", human.If(action.IsSilence(), "sending nothing", action.String()))
	}
	return headline(design.RollOut, human.If(r.Remeasured, "Keep ", "Roll out ")+offers(winners, gets),
		r.earnings(*r.Decision.Profit, r.Decision.Customers, r.takenRows()))
}

// pooledGround gives the range of profit over all segments, or else why no weight may be put on it.
func (r Readout) pooledGround() string {
	pooled := Row{Comparison: r.Pooled}
	if doubted(r.Pooled) {
		return strings.ToLower(pooled.Reason[:1]) + strings.TrimSuffix(pooled.Reason[1:], ".")
	}
	verb := human.If(r.Remeasured, " made ", human.If(r.hasVariants(), " would make ", " to everyone would make "))
	return wording.Subject(pooled.Leader()) + human.If(len(pooled.Variants) > 1, ", which did best,", "") + verb +
		r.earnings(*pooled.TotalProfit, pooled.Customers, []Row{pooled})
}

// doubted reports whether a result's range must not be quoted, because something other than its width left it inconclusive.
func doubted(c *analysis.Comparison) bool {
	if c.Profit == nil {
		return true
	}
	excludesBreakEven, nobodyConverted := c.Profit.Low > 0 || c.Profit.High < 0, *c.Treated == 0 && *c.Control == 0
	return c.Verdict == design.Inconclusive && (excludesBreakEven || nobodyConverted)
}

// earnings states a range of profit with the customers that it is for, and the margin that it assumes.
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
	return human.If(r.Plan.Control().IsSilence(), "sending nothing", "the generic campaign")
}

func (r Readout) margin(rows []Row) string {
	first := rows[0].Margin
	if slices.ContainsFunc(rows, func(row Row) bool { return row.Margin == nil || *row.Margin != *first }) {
		return "each segment's own margin"
	}
	margin := human.If(r.inMoney(), human.Percent(*first), r.money(*first))
	return human.If(soundsAsVowel.MatchString(margin), "an ", "a ") + margin + " margin"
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
func some(names []string) string { return human.Some(names, 5) }
