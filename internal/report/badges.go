package report

import (
	"slices"

	"seglift/analysis"
	"seglift/design"
	"seglift/web"
)

var verdicts = map[design.Verdict]web.Status{
	design.RollOut:           {Tone: web.Good, Text: "Roll out"},
	design.KeepGeneric:       {Tone: web.Neutral, Text: "Keep generic", Symbol: "circle-minus"},
	design.Inconclusive:      {Tone: web.Warn, Text: "Inconclusive", Symbol: "circle-help"},
	design.Exploratory:       {Tone: web.Info, Text: "Exploratory", Symbol: "compass"},
	design.GuardrailBreached: {Tone: web.Bad, Text: "Guardrail breached", Symbol: "shield-alert"},
	design.Invalid:           {Tone: web.Bad, Text: "Invalid"},
}

// Verdict returns a verdict's badge.
func Verdict(verdict design.Verdict) web.Status { return verdicts[verdict] }

// verdictUnder does not say "Keep generic" where a plan has no generic arm, or another variant could win.
func verdictUnder(plan *design.Plan, verdict design.Verdict) web.Status {
	badge := Verdict(verdict)
	if verdict == design.KeepGeneric && (namesVariants(plan) || plan.Control().IsSilence()) {
		badge.Text = "Does not pay"
	}
	return badge
}

// pooledBadge says what was found over all segments. It gives no advice, since each segment follows its own verdict.
func pooledBadge(verdict design.Verdict) web.Status {
	badge := Verdict(verdict)
	switch verdict {
	case design.RollOut:
		badge.Text = "Pays on average"
	case design.KeepGeneric:
		badge.Text = "Loses on average"
	}
	return badge
}

// badge words a verdict as advice, or as a finding if it is pooled or the roll-out has already happened.
func (r Readout) badge(verdict design.Verdict, pooled bool) web.Status {
	badge := verdictUnder(r.Plan, verdict)
	switch {
	case pooled:
		return pooledBadge(verdict)
	case r.Remeasured && verdict == design.RollOut:
		badge.Text = "Still pays"
	case r.Remeasured && verdict == design.KeepGeneric:
		badge.Text = "No longer pays"
	}
	return badge
}

// finalBadge says "Roll out" only of the variant that its segment is to get.
func (r Readout) finalBadge(row Row) web.Status {
	switch {
	case row.Verdict != design.RollOut || row.Pooled || r.Remeasured || row.Action == row.Leader():
		return r.badge(row.Verdict, row.Pooled)
	case row.Action.IsSilence():
		return web.Status{Tone: web.Warn, Text: "Loses to silence"}
	}
	return web.Status{Tone: web.Good, Text: "Pays, not chosen"}
}

// Check is a health check in words.
type Check struct {
	Title, Message string
	Status         web.Status
}

var checkTitles = map[string]string{
	analysis.SampleRatioCheck: "Group sizes", analysis.OutcomesCheck: "Outcomes", analysis.DeliveryCheck: "Delivery",
	analysis.ContaminationCheck: "Contamination", analysis.BalanceCheck: "Balance",
}

var checkStatuses = map[analysis.CheckStatus]web.Status{
	analysis.Pass:       {Tone: web.Good, Text: "Pass"},
	analysis.Warn:       {Tone: web.Warn, Text: "Warning"},
	analysis.Fail:       {Tone: web.Bad, Text: "Failed"},
	analysis.NotChecked: {Tone: web.Neutral, Text: "Not checked"},
}

// HealthChecks words each check.
func (r Readout) HealthChecks() []Check {
	checks := make([]Check, len(r.Checks))
	for i, check := range r.Checks {
		checks[i] = Check{Title: checkTitles[check.Name], Message: check.Message, Status: checkStatuses[check.Status]}
	}
	return checks
}

// FailedChecks returns the checks that make the readout invalid.
func (r Readout) FailedChecks() []Check {
	return slices.DeleteFunc(r.HealthChecks(), func(check Check) bool { return check.Status.Tone != web.Bad })
}
