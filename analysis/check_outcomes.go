package analysis

import (
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/analysis/estimate"
	"seglift/analysis/outcome"
	"seglift/analysis/reason"
	"seglift/design"
)

// outcomes looks for missing orders, which look exactly like a campaign that does not pay.
func (r *reading) outcomes() Check {
	check := Check{Name: OutcomesCheck}
	if r.waiting {
		return check.conclude(NotChecked, nil, reason.Of(reason.WindowOpen))
	}
	days := r.judgeDays()
	low := r.namesWhere(func(segment int) bool {
		control := r.standing(segment)[r.protocol.Control]
		return control.Assigned > 0 && estimate.Share(control.Converted, control.Assigned) < r.protocol.Segments[segment].Baseline/2
	})
	converted := r.samples[slices.Max(r.lastLook)].Total.Converted
	lost, belowBaseline := r.lost(converted), reason.With(reason.BelowBaseline, reason.Figures{Segments: low})
	miscounts := Miscounts(r.Log)
	switch {
	case r.LacksRates() && r.protocol.Metric().InMoney(): // confirming that the data is complete supplies no exchange rate
		return check.conclude(Fail, r.allNames(), r.foreignAmounts(reason.AmountsUnconverted))
	case miscounts != nil && r.protocol.Metric() != design.Conversion: // nor does it say which of two files is right
		return check.conclude(Fail, r.allNames(), miscounts...)
	case days.Status == Fail && lost != nil && r.protocol.Method.ReadsLogClosely(): // orders that match nobody leave days empty too
		return check.conclude(Fail, r.allNames(), slices.Concat(lost, days.Reasons)...)
	case days.Status == Fail:
		return days
	case lost != nil:
		return check.conclude(Fail, r.allNames(), lost...)
	case converted == 0:
		return check.conclude(Warn, r.allNames(), reason.Of(reason.NobodyConverted))
	case low != nil && days.Status == Warn:
		return check.conclude(Warn, days.Segments, append(days.Reasons, belowBaseline)...)
	case low != nil:
		return check.conclude(Warn, low, belowBaseline)
	default:
		return days
	}
}

// Confirmable reports whether the outcomes check has failed in a way that [Conditions.ConfirmComplete] overrides.
func (c Check) Confirmable() bool {
	stands := func(found reason.Reason) bool {
		return found.Code == reason.AmountsUnconverted || found.Code == reason.OrdersDoubled || found.Code == reason.AmountsUncorrected
	}
	return c.Name == OutcomesCheck && c.Status == Fail && !slices.ContainsFunc(c.Reasons, stands)
}

// Miscounts finds the orders that loads without common order ids leave in doubt. They do not change who converted. The log may be nil.
func Miscounts(log *outcome.Log) (found []reason.Reason) {
	if log == nil {
		return nil
	}
	add := func(code string, doubt *outcome.Doubt) {
		if doubt != nil {
			found = append(found, reason.With(code, reason.Figures{Count: doubt.Orders, From: &doubt.First, To: &doubt.Last}))
		}
	}
	add(reason.OrdersDoubled, log.Doubled)
	add(reason.AmountsUncorrected, log.Uncorrected)
	return found
}

func (r *reading) foreignAmounts(code string) reason.Reason {
	return reason.With(code, reason.Figures{Count: r.Log.Foreign, Names: r.Log.Currencies})
}

// logGaps warns of what the log lacks where that does not fail the outcomes check.
func (r *reading) logGaps() (warnings []reason.Reason) {
	if r.LacksRates() && !r.protocol.Metric().InMoney() {
		warnings = append(warnings, r.foreignAmounts(reason.AmountsLeftOut))
	}
	if r.protocol.Metric() == design.Conversion {
		warnings = append(warnings, Miscounts(r.Log)...)
	}
	if r.coversPart() {
		figures := reason.Figures{From: r.Log.FirstConversion, To: r.Log.LastConversion}
		warnings = append(warnings, reason.With(reason.ConversionsCoverPart, figures))
	}
	return warnings
}

// lost finds what keeps more than a few of the log's events from counting in full, if anything does.
func (r *reading) lost(converted int) []reason.Reason {
	const few = 0.01
	switch {
	case r.Log == nil || r.ConfirmComplete:
	case estimate.Share(r.Log.NearlyMatched, r.Log.Matched) > few:
		return []reason.Reason{reason.With(reason.IDsMangled, reason.Figures{Count: r.Log.NearlyMatched})}
	case r.protocol.Method.ReadsLogClosely() && r.unmatched() != nil:
		return r.unmatched()
	case r.protocol.Metric().InMoney() && estimate.Share(r.Log.Unvalued, converted) > few:
		return []reason.Reason{reason.With(reason.ValuesMissing, reason.Figures{Count: r.Log.Unvalued})}
	case r.protocol.Metric().InMoney() && estimate.Share(r.Log.Unpriced, converted) > few:
		return []reason.Reason{reason.With(reason.RefundsUnpriced, reason.Figures{Count: r.Log.Unpriced})}
	}
	return nil
}

// unmatched finds conversions that are the customers' own and did not find them. Orders of people outside the test are no fault.
func (r *reading) unmatched() []reason.Reason {
	const tolerated = 0.05
	during, unknown := r.Log.During, 0
	var forms []string
	for form, conversions := range r.Log.UnknownForms {
		unknown, forms = unknown+conversions, append(forms, string(form))
	}
	slices.Sort(forms)
	switch {
	case estimate.Share(unknown, during.Total()) > tolerated:
		return []reason.Reason{reason.With(reason.IDsOfAnotherForm, reason.Figures{Count: unknown, Of: during.Total(), Names: forms})}
	case during.Rate() < farBelow*r.Log.Before.Rate() && during.Total() > 0 && r.controlFellShort():
		figures := reason.Figures{Count: during.Matched, Of: during.Total(), Value: r.Log.Before.Rate()}
		return []reason.Reason{reason.With(reason.MatchRateFell, figures)}
	}
	return nil
}

// farBelow is the share of what is expected under which a rate has fallen far.
const farBelow = 0.75

// controlFellShort reports whether the control converted far less than it did before the send, and than the plan expects.
// A fall in the match rate means lost orders only if so. The rate also falls, harmlessly, when more people outside the test buy,
// or when the test's customers were chosen because they bought before the send.
func (r *reading) controlFellShort() bool {
	var converted, expected float64
	for segment, planned := range r.protocol.Segments {
		control := r.standing(segment)[r.protocol.Control]
		usual := float64(control.PreConverted)
		if planned.Baseline > 0 {
			usual = min(usual, planned.Baseline*float64(control.Assigned))
		}
		converted, expected = converted+float64(control.Converted), expected+usual
	}
	return !r.protocol.IsRollout() && converted < farBelow*expected && distuv.Poisson{Lambda: expected}.CDF(converted) < checkLevel
}
