package analysis

import (
	"slices"
	"time"

	"seglift/analysis/reason"
	"seglift/design"
)

// outcomes looks for missing orders, which look exactly like a campaign that does not pay.
func (r *reading) outcomes() Check {
	check := Check{Name: OutcomesCheck}
	if r.waiting {
		return check.conclude(NotChecked, nil, reason.Of(reason.WindowOpen))
	}
	cut := r.namesWhere(func(segment int) bool {
		return r.log != nil && !r.ConfirmComplete && before(r.log.Latest, lastTenth(r.plan.WindowOf(r.lastLook[segment])))
	})
	low := r.namesWhere(func(segment int) bool {
		generic := r.standing(segment)[design.Generic]
		return !r.Remeasured && generic.Assigned > 0 && share(generic.Converted, generic.Assigned) < r.plan.Segments[segment].Baseline/2
	})
	converted := r.samples[slices.Max(r.lastLook)].total.Converted
	lost := r.lost(converted)
	switch {
	case cut != nil:
		end := r.plan.WindowOf(slices.Max(r.lastLook)).End
		return check.conclude(Fail, cut, reason.With(reason.EventsStopEarly, reason.Figures{From: r.log.Latest, To: &end}))
	case lost != nil:
		return check.conclude(Fail, r.allNames(), lost...)
	case converted == 0:
		return check.conclude(Warn, r.allNames(), reason.Of(reason.NobodyConverted))
	case low != nil:
		return check.conclude(Warn, low, reason.With(reason.BelowBaseline, reason.Figures{Segments: low}))
	case r.ConfirmComplete:
		return check.conclude(Pass, nil, reason.Of(reason.ConfirmedComplete))
	case r.log == nil:
		return check.conclude(NotChecked, nil, reason.Of(reason.NoTimes))
	default:
		return check.conclude(Pass, nil, reason.Of(reason.EventsReachEnd))
	}
}

// logGaps warns of what the outcomes check cannot see: orders that start late, or stop early while other events go on.
func (r *reading) logGaps() []reason.Reason {
	// So many conversions would hardly miss a tenth of the window by chance.
	const enough = 100
	look := slices.Max(r.lastLook)
	if r.log == nil || r.log.FirstConversion == nil || r.ConfirmComplete || r.samples[look].total.Converted < enough {
		return nil
	}
	first, last := r.plan.WindowOf(0), r.plan.WindowOf(look)
	startsLate := r.log.FirstConversion.After(first.Start.Add(first.End.Sub(first.Start) / 10))
	stopsEarly := before(r.log.LastConversion, lastTenth(last)) && !before(r.log.Latest, lastTenth(last))
	if !startsLate && !stopsEarly {
		return nil
	}
	return []reason.Reason{reason.With(reason.ConversionsCoverPart, reason.Figures{From: r.log.FirstConversion, To: r.log.LastConversion})}
}

func lastTenth(window design.Period) time.Time {
	return window.End.Add(-window.End.Sub(window.Start) / 10)
}

// before reports whether something last happened before a limit, or never.
func before(latest *time.Time, limit time.Time) bool { return latest == nil || latest.Before(limit) }

// lost finds what keeps more than a few of the log's events from counting in full, if anything does.
func (r *reading) lost(converted int) []reason.Reason {
	const few = 0.01
	switch {
	case r.log == nil || r.ConfirmComplete:
	case share(r.log.NearlyMatched, r.log.Matched) > few:
		return []reason.Reason{reason.With(reason.IDsMangled, reason.Figures{Count: r.log.NearlyMatched})}
	case r.plan.Metric == design.Profit && share(r.log.Unvalued, converted) > few:
		return []reason.Reason{reason.With(reason.ValuesMissing, reason.Figures{Count: r.log.Unvalued})}
	}
	return nil
}
