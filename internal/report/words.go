package report

import (
	"fmt"
	"slices"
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
func Word(readout *analysis.Readout) *analysis.Readout {
	view := Readout{readout}
	for i := range readout.Checks {
		check := &readout.Checks[i]
		view.word(check.Reasons, design.Tailored)
		if check.Message == "" {
			check.Message = joinMessages(check.Reasons)
		}
	}
	for _, row := range view.Rows() {
		view.word(notesOnAction(row.Comparison), row.Action)
		view.wordComparison(row.Comparison, row.variant())
		for i := range row.Variants {
			view.wordComparison(&row.Variants[i].Comparison, row.Variants[i].Name)
		}
	}
	view.word(readout.Warnings, design.Tailored)
	return readout
}

// notesOnAction returns the notes that a segment has beyond those of its leading variant. They concern its action.
func notesOnAction(c *analysis.Comparison) []reason.Reason {
	for _, variant := range c.Variants {
		if variant.Name == c.Variant {
			return c.Notes[min(len(variant.Notes), len(c.Notes)):]
		}
	}
	return nil
}

func (r Readout) wordComparison(c *analysis.Comparison, variant design.Action) {
	r.word(c.Notes, variant)
	if c.Reason == "" {
		c.Ground.Warning = r.sentence(c.Ground, variant)
		c.Reason = c.Ground.Message
	}
}

func (r Readout) word(reasons []reason.Reason, variant design.Action) {
	for i, because := range reasons {
		if because.Message == "" {
			reasons[i].Warning = r.sentence(because, variant)
		}
	}
}

// messagesOf leaves out the figures of reasons that have been worded.
func messagesOf(reasons []reason.Reason) (messages []problem.Warning) {
	for _, because := range reasons {
		messages = append(messages, because.Warning)
	}
	return messages
}

func joinMessages(reasons []reason.Reason) string {
	messages := make([]string, len(reasons))
	for i, because := range reasons {
		messages[i] = because.Message
	}
	return strings.Join(messages, " ")
}

func (r Readout) sentence(because reason.Reason, variant design.Action) problem.Warning {
	w := wording{because.Figures, r, subject(variant)}
	for _, sentenceOf := range []func(code string) string{w.ground, w.note, w.warning, w.split, w.outcomes, w.log, w.sends} {
		if sentence := sentenceOf(because.Code); sentence != "" {
			return problem.Warning{Code: because.Code, Message: sentence}
		}
	}
	return problem.Warningf(because.Code, "A newer seglift recorded %q here.", because.Code)
}

// wording is what a sentence may draw on. Its methods return "" for a code that is another's to word.
type wording struct {
	reason.Figures
	readout Readout
	// subject is the variant that a ground or a note speaks of.
	subject string
}

// segments lists the segments' names, and counts those that would make the sentence too long.
func (w wording) segments() string {
	const shown = 6
	names := w.Segments
	if len(names) > shown+1 {
		names = append(slices.Clone(names[:shown]), human.Count(len(names)-shown)+" more")
	}
	return human.List(names, "and")
}

// where says in which segment a check raised its alarm.
func (w wording) where() string {
	if len(w.Segments) == 0 {
		return "over all segments"
	}
	return "in " + w.segments()
}

// arms lists a phrase for each arm.
func (w wording) arms(phrase func(reason.ArmFigure) string) string {
	phrases := make([]string, len(w.Arms))
	for i, arm := range w.Arms {
		phrases[i] = phrase(arm)
	}
	return human.List(phrases, "and")
}

func (w wording) when(t *time.Time) string { return human.Time(t.In(w.readout.Plan.Location())) }

func (w wording) ground(code string) string {
	switch code {
	case reason.CheckFailed:
		return "A health check failed, so these figures cannot be trusted."
	case reason.GuardrailBreached:
		return fmt.Sprintf("%s raised the rate of %s by more than the plan tolerates.", capitalized(w.subject), human.List(w.Names, "and"))
	case reason.Exploratory:
		return "The plan marks this segment as exploratory, so its figures inform a later test and decide nothing."
	case reason.Pays:
		return "Even at the low end of the range, " + w.subject + " earns more than it costs."
	case reason.Loses:
		return "Even at the high end of the range, " + w.subject + " costs more than it earns."
	case reason.EmptyArm:
		return "An arm has no customers, so there is nothing to compare."
	case reason.NoConversions:
		return "Nobody converted in any arm, which more likely means missing orders than a campaign that does not pay."
	case reason.FewPooled:
		return "The pooled figures rest on too few customers or households to decide anything."
	case reason.FewBuyers:
		return "An arm has fewer than 30 buyers, and spend is too skewed to judge from so few."
	case reason.LossWithoutRepeats:
		return capitalized(w.subject) + " does not seem to pay, but repeat purchases in the period are not counted."
	case reason.LossDiluted:
		return capitalized(w.subject) + " does not seem to pay, but over 5% of the customers were sent nothing, which dilutes the lift."
	case reason.LiftNotShownToPay:
		return capitalized(w.subject) + " lifts conversion, but is not shown to earn more than it costs."
	case reason.GainOrLoss:
		return "The range covers both a gain and a loss, so " + w.subject + " may or may not pay."
	}
	return ""
}

func (w wording) note(code string) string {
	switch code {
	case reason.Overstated:
		return "The test had little power to show the lift that the plan expected, and such wins are usually overstated. " +
			"Budget for the low end of the range, and measure again after rolling out."
	case reason.GuardrailWarning:
		return fmt.Sprintf("The rate of %s may be worse with %s, though not clearly enough for a veto. Watch it.",
			human.List(w.Names, "and"), w.subject)
	case reason.GuardrailNotChecked:
		return fmt.Sprintf("No %s events were found, so harm of that kind was not checked. "+
			w.remedy("Load them if you have them.", "The results would need a column for each."),
			human.List(w.Names, "or"))
	case reason.PooledGuardrailBreached:
		return fmt.Sprintf("Over all segments, %s raised the rate of %s by more than the plan tolerates. "+
			"Find out why before rolling out anywhere.", w.subject, human.List(w.Names, "and"))
	case reason.SilenceWins:
		return fmt.Sprintf("Sending nothing is shown to earn more here than the %s campaign does.", w.Names[0])
	case reason.StoppedEarly:
		return fmt.Sprintf("This was settled after wave %d of %d. Later waves are not needed, and are not counted.", w.Count, w.Of)
	}
	return ""
}

func (w wording) warning(code string) string {
	switch code {
	case reason.Retrospective:
		return fmt.Sprintf("This test is retrospective: %s. Its plan could have been chosen with the results in view, "+
			"so confirm a win with a test registered in advance.", strings.TrimSuffix(w.readout.Retrospective, "."))
	case reason.SeveralSends:
		return fmt.Sprintf("The cost is that of %d sends, but a customer converts only once however often they buy, "+
			"so the profit is understated and a loss is inconclusive. To settle it, measure one send's window on its own.", w.Count)
	case reason.SizeTooSmall:
		return fmt.Sprintf("The plan's size for %s is less than the number assigned, so weights, fixed costs and totals are off. "+
			"Set it to the segment's eligible customers, over all arms.", w.segments())
	case reason.SmallCount:
		return fmt.Sprintf("In %s an arm has fewer than 30 conversions or non-conversions, so the interval and p add one of each "+
			"to both arms (Agresti-Caffo). A larger sample would give a firmer answer.", w.segments())
	case reason.SpendCapped:
		plan := w.readout.Plan
		return fmt.Sprintf("%s spent more than the plan's cap of %s. The %s beyond it is left out of every comparison.",
			human.Quantity(w.Count, "customer"), human.Money(plan.SpendCap, plan.Currency), human.Money(w.Value, plan.Currency))
	case reason.NotAdjusted:
		if len(w.readout.Plan.Covariates) > 0 {
			return fmt.Sprintf("The plan has covariates, but in %s there were too few conversions, or no covariate that varies, "+
				"so the plain figures decide.", w.segments())
		}
		return fmt.Sprintf("The plan asks for regression adjustment, but in %s there were too few conversions, in or before the window, "+
			"so the plain figures decide.", w.segments()) + w.remedy(" If orders from the window before the send are missing, load them.", "")
	case reason.SpendNotAdjusted:
		return fmt.Sprintf("In %s earlier spend rests on too few customers, or on a few very large ones, "+
			"so only earlier conversion was adjusted for. Nothing needs doing.", w.segments())
	}
	return ""
}
