package report_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"seglift/analysis"
	"seglift/analysis/estimate"
	"seglift/design"
	"seglift/internal/report"
	"seglift/randomize"
)

// arm is how many were assigned, converted and unsubscribed.
type arm [3]int

// readOut reads a plan's last lines with the counts of each of its segments.
func readOut(t *testing.T, terms string, segments ...map[design.Action]arm) *analysis.Readout {
	t.Helper()
	plan, err := design.Parse([]byte("name: offers\nsend_at: 2026-03-02T09:00:00Z\nwindow: 14d\nmargin: 40\nextra_cost: 0.1\n" + terms))
	if err != nil {
		t.Fatal(err)
	}
	protocol := plan.Protocol()
	summary := estimate.NewSummary(protocol)
	for i, arms := range segments {
		for action, counts := range arms {
			cell := summary.Cell(i, 0, protocol.ArmNamed(action))
			cell.Assigned, cell.Converted, cell.Guardrails[0] = counts[0], counts[1], counts[2]
		}
	}
	readout, err := analysis.NewReadout(protocol, summary, analysis.Conditions{Now: plan.SendAt.AddDate(0, 0, 20), ConfirmComplete: true})
	if err != nil {
		t.Fatal(err)
	}
	return readout
}

const twoOffers = "variants: [shipping, gift]\narms: {shipping: 1, gift: 1, generic: 1}\nsegments: [{name: loyal}, {name: lapsed}]\n"

var (
	bothPay = map[design.Action]arm{"shipping": {10000, 600}, "gift": {10000, 700}, "generic": {10000, 400}}
	tooFew  = map[design.Action]arm{"shipping": {500, 24}, "gift": {500, 27}, "generic": {500, 20}}
)

func wantIn(t *testing.T, where, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%.1500s", where, part, text)
		}
	}
}

func TestHeadlineFollowsTheRule(t *testing.T) {
	proven := report.NewReadout(readOut(t, twoOffers, bothPay, tooFew))
	wantIn(t, "proven", proven.Headline().String()+proven.Elsewhere()+proven.Wager(),
		"Roll out gift to loyal: ", "no clear answer for lapsed. Everyone else gets the generic campaign.",
		"The best bet, which is not proven, is to send gift to lapsed.")
	if got := proven.Results()[0].Verdict.Text; got != "Pays, not chosen" {
		t.Errorf("the runner-up is marked %q", got)
	}

	betting := report.NewReadout(readOut(t, twoOffers+"rule: best_bet", bothPay, tooFew))
	wantIn(t, "best bet", betting.Headline().String(), "Send gift to loyal and lapsed: ",
		"proven to pay for loyal, and only a bet for lapsed.")
	if more := betting.Wager() + betting.Elsewhere(); more != "" {
		t.Errorf("after a headline that says it all: %s", more)
	}
	unproven := report.NewReadout(readOut(t, twoOffers+"rule: best_bet", tooFew, tooFew))
	wantIn(t, "no proof", unproven.Headline().String(), "it is a bet, and not proven.")
}

func TestEveryFormatGivesTheDecisionAndTheBets(t *testing.T) {
	readout := readOut(t, twoOffers+"rule: best_bet", bothPay, tooFew)
	formats := everyFormat(t, readout)
	for format, text := range formats {
		wantIn(t, format, text, "Send gift to loyal and lapsed", "shipping")
		if format != "CSV" {
			wantIn(t, format, text, "Proven", "A bet", "Chance of being best")
		}
	}
	rows, err := csv.NewReader(strings.NewReader(formats["CSV"])).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	bets := slices.DeleteFunc(rows[1:], func(row []string) bool { return row[slices.Index(rows[0], "chance_best")] == "" })
	if len(bets) != 6 || bets[5][slices.Index(rows[0], "action")] != "gift" || bets[5][slices.Index(rows[0], "proven")] != "generic" {
		t.Errorf("the bets are %q", bets)
	}
}

func TestBarredLeaderIsNotTheWinner(t *testing.T) {
	harmful := map[design.Action]arm{"shipping": {10000, 600}, "gift": {10000, 700, 300}, "generic": {10000, 400}}
	view := report.NewReadout(readOut(t, twoOffers, harmful, tooFew))
	wantIn(t, "the opening", view.Headline().String()+view.Elsewhere(), "Roll out shipping to loyal: ", "A guardrail bars gift in loyal.")
	wantIn(t, "gift's reason", view.Results()[1].Reason, "The gift variant raised the rate of unsubscribe")
	if cautions := strings.Join(view.Cautions(), " "); strings.Contains(cautions, "gift") {
		t.Errorf("shipping is given the cautions of gift: %s", cautions)
	}
}

func TestLosingToSilenceNeverReadsAsAPlainRollOut(t *testing.T) {
	withHoldout := func(size int, arms string) *analysis.Readout {
		return readOut(t, "segments: [{name: s1}]\narms: "+arms,
			map[design.Action]arm{"tailored": {45000, 1350}, "generic": {45000, 900}, "holdout": {size, size / 20}})
	}
	proven := withHoldout(10000, "{tailored: 45, generic: 45, holdout: 10}")
	for format, text := range everyFormat(t, proven) {
		wantIn(t, format, text, "Send nothing to s1")
		if strings.Contains(text, "Roll out") {
			t.Errorf("%s says Roll out", format)
		}
	}

	unproven := withHoldout(100, "{tailored: 450, generic: 450, holdout: 1}")
	wantIn(t, "a small holdout", report.NewReadout(unproven).Headline().String(), "but sending nothing may earn more still in s1.")

	// A readout of the first method has no actions.
	s := &unproven.Segments[0]
	s.Action, s.Proven, s.Silence, s.BestBet, s.Bets, s.Variant, s.Variants = "", "", nil, "", nil, "", nil
	wantIn(t, "the first method", report.NewReadout(unproven).Headline().String(), "but sending nothing may earn more still in s1.")
}

func TestReadoutWithoutAGenericArmNeverSpeaksOfOne(t *testing.T) {
	const terms = "variants: [mens, womens]\narms: {mens: 1, womens: 1, holdout: 1}\nsegments: [{name: all}]\n"
	for want, arms := range map[string]map[design.Action]arm{
		"Roll out mens to all: ":  {"mens": {21307, 267}, "womens": {21387, 100}, "holdout": {21306, 122}},
		"Send nothing for now: ":  {"mens": {21307, 180}, "womens": {21387, 170}, "holdout": {21306, 122}},
		"Send nothing: the mens ": {"mens": {21307, 110}, "womens": {21387, 100}, "holdout": {21306, 122}},
	} {
		readout := readOut(t, terms, arms)
		wantIn(t, "the headline", report.NewReadout(readout).Headline().String(), want)
		for format, text := range everyFormat(t, readout) {
			text = strings.ReplaceAll(strings.ToLower(text), "keep_generic", "") // the verdict's code
			if at := max(strings.Index(text, "generic"), strings.Index(text, "tailor")); at >= 0 {
				t.Errorf("%s has %q", format, text[max(at-80, 0):at+10])
			}
		}
	}
}

func TestOtherMetricsAreMarkedAsNotDeciding(t *testing.T) {
	readout := worked.readout(t)
	revenue := analysis.Difference{Treated: new(3.5), Control: new(2.25), Lift: new(1.25), Low: new(0.5), High: new(2.0)}
	readout.Segments[0].Beside = []analysis.Beside{{Metric: "revenue", Difference: revenue}}
	formats := everyFormat(t, readout)
	wantIn(t, "HTML", formats["HTML"], "These do not decide", "Revenue per customer", "$1.25")
	wantIn(t, "terminal", formats["terminal"], "Revenue per customer, which does not decide", "+$1.25")
	wantIn(t, "CSV", formats["CSV"], "s1,other_metric,revenue,tailored,generic,,")
	wantIn(t, "Excel", formats["Excel"], "other_metric revenue")
}

func TestWorkbookOfAPeriodHasNoRegisteredPlan(t *testing.T) {
	readout := worked.readout(t)
	readout.Remeasured, readout.Sends = true, 4
	text := everyFormat(t, readout)["Excel"]
	if wantIn(t, "Excel", text, "[Sends 4]"); strings.Contains(text, "As registered") {
		t.Error("the period's settings pass for the registered plan")
	}
}

func TestOverrulingIsShownWithItsReason(t *testing.T) {
	readout := readOut(t, twoOffers, bothPay, tooFew)
	readout.RolloutChanges = []randomize.Change{
		{Kind: randomize.Overrule, Actions: map[string]design.Action{"loyal": design.Holdout}, Reason: "No gifts left", At: readout.Now},
	}
	formats := everyFormat(t, readout)
	delete(formats, "CSV")
	for format, text := range formats {
		wantIn(t, format, text, "departed from the rule, giving loyal nothing: “No gifts left”")
	}
}
