// Package wording has the sentence for each code of package reason.
package wording

import (
	"fmt"
	"strings"
	"time"

	"seglift/analysis"
	"seglift/analysis/reason"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
)

// Word gives a readout its sentences, in place, and returns it. Call it before a readout is shown or sent.
// Sentences that it has already are kept: readouts of the first method were stored with them, and without codes.
func Word(r *analysis.Readout) *analysis.Readout {
	for i := range r.Checks {
		check := &r.Checks[i]
		word(r, check.Reasons, "")
		if check.Message == "" {
			check.Message = joinMessages(check.Reasons)
		}
	}
	for _, segment := range r.Segments {
		if segment.Comparison != nil {
			word(r, segment.NotesOnAction(), segment.Action)
			wordComparison(r, segment.Comparison, segment.Leader())
		}
	}
	if r.Pooled != nil {
		wordComparison(r, r.Pooled, r.Pooled.Leader())
	}
	word(r, r.Warnings, "")
	return r
}

func wordComparison(r *analysis.Readout, c *analysis.Comparison, variant design.Action) {
	word(r, c.Notes, variant)
	if c.Reason == "" {
		c.Ground.Warning = sentence(r, c.Ground, variant)
		c.Reason = c.Ground.Message
	}
	for i := range c.Variants {
		wordComparison(r, &c.Variants[i].Comparison, c.Variants[i].Name)
	}
}

// word fills in the sentences of some reasons. The variant is the one that they speak of, if any.
func word(r *analysis.Readout, reasons []reason.Reason, variant design.Action) {
	for i, because := range reasons {
		if because.Message == "" {
			reasons[i].Warning = sentence(r, because, variant)
		}
	}
}

// Subject is a variant as the subject of a sentence. It begins with a word of ours, whose case may be changed.
func Subject(variant design.Action) string {
	return human.If(variant == design.Tailored, "tailoring", "the "+variant.String()+" variant")
}

func joinMessages(reasons []reason.Reason) string {
	messages := make([]string, len(reasons))
	for i, because := range reasons {
		messages[i] = because.Message
	}
	return strings.Join(messages, " ")
}

func sentence(r *analysis.Readout, because reason.Reason, variant design.Action) problem.Warning {
	f := facts{because.Figures, r, Subject(variant)}
	for _, sentenceOf := range []func(code string) string{f.ground, f.note, f.warning, f.split, f.outcomes, f.log, f.sends} {
		if sentence := sentenceOf(because.Code); sentence != "" {
			return problem.Warning{Code: because.Code, Message: sentence}
		}
	}
	return problem.Warningf(because.Code, "A newer seglift recorded %q here.", because.Code)
}

// facts are what a sentence may draw on. Their methods return "" for a code that is another's to word.
type facts struct {
	reason.Figures
	readout *analysis.Readout
	// subject is the variant that a ground or a note speaks of.
	subject string
}

func (f facts) segments() string { return human.Some(f.Segments, 6) }

// where says in which segment a check raised its alarm.
func (f facts) where() string {
	if len(f.Segments) == 0 {
		return "over all segments"
	}
	return "in " + f.segments()
}

// arms lists a phrase for each arm.
func (f facts) arms(phrase func(reason.ArmFigure) string) string {
	phrases := make([]string, len(f.Arms))
	for i, arm := range f.Arms {
		phrases[i] = phrase(arm)
	}
	return human.List(phrases, "and")
}

func (f facts) when(t *time.Time) string { return human.Time(t.In(f.readout.Plan.Location())) }

func (f facts) ground(code string) string {
	switch code {
	case reason.CheckFailed:
		return "A health check failed, so these figures cannot be trusted."
	case reason.GuardrailBreached:
		return fmt.Sprintf("%s raised the rate of %s by more than the plan tolerates.",
			human.Capitalized(f.subject), human.List(f.Names, "and"))
	case reason.Exploratory:
		return "The plan marks this segment as exploratory, so its figures inform a later test and decide nothing."
	case reason.Pays:
		return "Even at the low end of the range, " + f.subject + " earns more than it costs."
	case reason.Loses:
		return "Even at the high end of the range, " + f.subject + " costs more than it earns."
	case reason.EmptyArm:
		return "An arm has no customers, so there is nothing to compare."
	case reason.NoConversions:
		return "Nobody converted in any arm, which more likely means missing orders than a campaign that does not pay."
	case reason.FewPooled:
		return "The pooled figures rest on too few customers or households to decide anything."
	case reason.FewBuyers:
		return "An arm has fewer than 30 buyers, and spend is too skewed to judge from so few."
	case reason.LossWithoutRepeats:
		return human.Capitalized(f.subject) + " does not seem to pay, but repeat purchases in the period are not counted."
	case reason.LossDiluted:
		return human.Capitalized(f.subject) +
			" does not seem to pay, but over 5% of the customers were sent nothing, which dilutes the lift."
	case reason.LiftNotShownToPay:
		return human.Capitalized(f.subject) + " lifts conversion, but is not shown to earn more than it costs."
	case reason.GainOrLoss:
		return "The range covers both a gain and a loss, so " + f.subject + " may or may not pay."
	}
	return ""
}

func (f facts) note(code string) string {
	switch code {
	case reason.Overstated:
		return "The test had little power to show the lift that the plan expected, and such wins are usually overstated. " +
			"Budget for the low end of the range, and measure again after rolling out."
	case reason.GuardrailWarning:
		return fmt.Sprintf("The rate of %s may be worse with %s, though not clearly enough for a veto. Watch it.",
			human.List(f.Names, "and"), f.subject)
	case reason.GuardrailNotChecked:
		return fmt.Sprintf("No %s events were found, so harm of that kind was not checked. "+
			f.remedy("Load them if you have them.", "The results would need a column for each."),
			human.List(f.Names, "or"))
	case reason.PooledGuardrailBreached:
		return fmt.Sprintf("Over all segments, %s raised the rate of %s by more than the plan tolerates. "+
			"Find out why before rolling out anywhere.", f.subject, human.List(f.Names, "and"))
	case reason.SilenceWins:
		return fmt.Sprintf("Sending nothing is shown to earn more here than the %s campaign does.", f.Names[0])
	case reason.StoppedEarly:
		return fmt.Sprintf("This was settled after wave %d of %d. Later waves are not needed, and are not counted.", f.Count, f.Of)
	}
	return ""
}

func (f facts) warning(code string) string {
	switch code {
	case reason.Retrospective:
		return fmt.Sprintf("This test is retrospective: %s. Its plan could have been chosen with the results in view, "+
			"so confirm a win with a test registered in advance.", strings.TrimSuffix(f.readout.Retrospective, "."))
	case reason.SeveralSends:
		return fmt.Sprintf("The cost is that of %d sends, but a customer converts only once however often they buy, "+
			"so the profit is understated and a loss is inconclusive. To settle it, measure one send's window on its own.", f.Count)
	case reason.SizeTooSmall:
		return fmt.Sprintf("The plan's size for %s is less than the number assigned, so weights, fixed costs and totals are off. "+
			"Set it to the segment's eligible customers, over all arms.", f.segments())
	case reason.SmallCount:
		return fmt.Sprintf("In %s an arm has fewer than 30 conversions or non-conversions, so the interval and p add one of each "+
			"to both arms (Agresti-Caffo). A larger sample would give a firmer answer.", f.segments())
	case reason.SpendCapped:
		plan := f.readout.Plan
		return fmt.Sprintf("%s spent more than the plan's cap of %s. The %s beyond it is left out of every comparison.",
			human.Quantity(f.Count, "customer"), human.Money(plan.SpendCap, plan.Currency), human.Money(f.Value, plan.Currency))
	case reason.NotAdjusted:
		if len(f.readout.Plan.Covariates) > 0 {
			return fmt.Sprintf("The plan has covariates, but in %s there were too few conversions, or no covariate that varies, "+
				"so the plain figures decide.", f.segments())
		}
		return fmt.Sprintf("The plan asks for regression adjustment, but in %s there were too few conversions, in or before the window, "+
			"so the plain figures decide.", f.segments()) +
			f.remedy(" If orders from the window before the send are missing, load them.", "")
	case reason.SpendNotAdjusted:
		return fmt.Sprintf("In %s earlier spend rests on too few customers, or on a few very large ones, "+
			"so only earlier conversion was adjusted for. Nothing needs doing.", f.segments())
	}
	return ""
}
