package analysis

import (
	"slices"

	"seglift/analysis/reason"
	"seglift/design"
)

// ground returns why a comparison has its verdict.
func (r *reading) ground(c *Comparison, a *assessment) reason.Reason {
	switch c.Verdict {
	case design.Invalid:
		return reason.Of(reason.CheckFailed)
	case design.GuardrailBreached:
		return reason.With(reason.GuardrailBreached, reason.Figures{Names: eventsWith(c.Guardrails, Fail)})
	case design.Exploratory:
		return reason.Of(reason.Exploratory)
	case design.RollOut:
		return reason.Of(reason.Pays)
	case design.KeepGeneric:
		return reason.Of(reason.Loses)
	}
	switch {
	case a.doubt != "":
		return reason.Of(a.doubt)
	case a.evidence.High < 0 && r.missesRepeatPurchases():
		return reason.Of(reason.LossWithoutRepeats)
	case a.evidence.High < 0:
		return reason.Of(reason.LossDiluted)
	case !r.deciding.IsNet() && *c.Low > 0:
		return reason.Of(reason.LiftNotShownToPay)
	default:
		return reason.Of(reason.GainOrLoss)
	}
}

// notes are what must be read beside a comparison's verdict.
func (r *reading) notes(c *Comparison, a *assessment) []reason.Reason {
	notes := []reason.Reason{}
	if c.Overstated {
		notes = append(notes, reason.Of(reason.Overstated))
	}
	notes = append(notes, guardrailNotes(reason.GuardrailWarning, c, Warn)...)
	if !a.lift.Empty {
		notes = append(notes, guardrailNotes(reason.GuardrailNotChecked, c, NotChecked)...)
	}
	return notes
}

// guardrailNotes returns one note on the guardrails that have a status, or none if none has it.
func guardrailNotes(code string, c *Comparison, status CheckStatus) []reason.Reason {
	events := eventsWith(c.Guardrails, status)
	if events == nil {
		return nil
	}
	return []reason.Reason{reason.With(code, reason.Figures{Names: events})}
}

func eventsWith(guardrails []Guardrail, status CheckStatus) (events []string) {
	for _, guardrail := range guardrails {
		if guardrail.Status == status {
			events = append(events, guardrail.Event)
		}
	}
	return events
}

// pooledBreaches is the note that a variant's breach over all segments puts on it wherever it is chosen.
func pooledBreaches(overall []Result, variant design.Action) []reason.Reason {
	for i := range overall {
		if overall[i].Name == variant {
			return guardrailNotes(reason.PooledGuardrailBreached, &overall[i].Comparison, Fail)
		}
	}
	return nil
}

// firstPooledBreach returns that note of the first segment that has it.
func firstPooledBreach(segments []Segment) []reason.Reason {
	for _, s := range segments {
		notes := s.Notes
		for _, variant := range s.Variants {
			notes = slices.Concat(notes, variant.Notes)
		}
		if i := slices.IndexFunc(notes, func(note reason.Reason) bool { return note.Code == reason.PooledGuardrailBreached }); i >= 0 {
			return notes[i : i+1]
		}
	}
	return nil
}

// warnings qualify the readout as a whole.
func (r *reading) warnings(out *Readout) []reason.Reason {
	warnings := []reason.Reason{}
	warnOfSegments := func(code string, holds func(segment int) bool) {
		if names := r.namesWhere(holds); names != nil {
			warnings = append(warnings, reason.With(code, reason.Figures{Segments: names}))
		}
	}
	if r.Retrospective != "" {
		warnings = append(warnings, reason.Of(reason.Retrospective))
	}
	if r.missesRepeatPurchases() {
		warnings = append(warnings, reason.With(reason.SeveralSends, reason.Figures{Count: r.protocol.Sends}))
	}
	warnOfSegments(reason.SizeTooSmall, func(i int) bool { return r.eligible[i] < r.Assigned(i) })
	if r.Log != nil {
		for _, ofTheFiles := range r.Log.Report.Warnings {
			warnings = append(warnings, reason.Reason{Warning: ofTheFiles})
		}
	}
	if r.waiting {
		return warnings
	}
	warnings = append(warnings, r.logGaps()...)
	warnings = append(warnings, firstPooledBreach(out.Segments)...)

	if total := r.samples[slices.Max(r.lastLook)].Total; total.Capped > 0 {
		warnings = append(warnings, reason.With(reason.SpendCapped, reason.Figures{Count: total.Capped, Value: total.OverCap}))
	}
	warnOfSegments(reason.SmallCount, func(i int) bool { return !r.protocol.Metric().InMoney() && out.Segments[i].SmallCount })
	warnOfSegments(reason.NotAdjusted, func(i int) bool { return r.protocol.Adjusts() && out.Segments[i].Unadjusted == nil })
	warnOfSegments(reason.SpendNotAdjusted, func(i int) bool {
		at := r.lastSample(i)
		return out.Segments[i].Unadjusted != nil && at.Total.PreSpenders > 0 && !at.AdjustsForSpend(r.deciding, i)
	})
	return warnings
}
