package analysis

import (
	"slices"
	"time"

	"seglift/analysis/coverage"
	"seglift/analysis/reason"
)

// judgeDays is the part of the outcomes check that asks whether the log covers the windows.
// A segment that stopped at an earlier look is not touched by what is missing after it.
func (r *reading) judgeDays() Check {
	check := Check{Name: OutcomesCheck}
	switch {
	case r.ConfirmComplete:
		return check.conclude(Pass, nil, reason.Of(reason.ConfirmedComplete))
	case r.Log == nil:
		return check.conclude(NotChecked, nil, reason.Of(reason.NoTimes))
	}
	statuses := map[int]CheckStatus{}
	var found reason.Reason
	for _, look := range slices.Compact(slices.Sorted(slices.Values(r.lastLook))) {
		status, because := r.judgeLook(look)
		statuses[look] = status
		if status == Fail || check.Status != Fail {
			check.Status, found = status, because
		}
	}
	touched := r.namesWhere(func(segment int) bool { return check.Status != Pass && statuses[r.lastLook[segment]] == check.Status })
	return check.conclude(check.Status, touched, found)
}

// knowsDays reports whether the log can be judged day by day. One that was stored without its days is judged by its latest event.
func (r *reading) knowsDays() bool { return r.protocol.Method.ReadsLogClosely() && r.Log.Days != nil }

func (r *reading) judgeLook(look int) (CheckStatus, reason.Reason) {
	window := r.protocol.LastWindowOf(look)
	endsAt := func(code string, last *time.Time) reason.Reason {
		return reason.With(code, reason.Figures{From: last, To: &window.End})
	}
	if !r.knowsDays() {
		if coverage.StopsEarly(r.Log, window) {
			return Fail, endsAt(reason.EventsStopEarly, r.Log.Latest)
		}
		return Pass, reason.Of(reason.EventsReachEnd)
	}

	found := coverage.Judge(r.protocol, look, r.Log, r.plannedConversions(look))
	run := reason.Figures{From: &found.First, To: &found.Last, Count: found.Buyers, Value: found.Expected}
	switch found.Kind {
	case coverage.Gap:
		return Fail, reason.With(reason.DaysMissing, run)
	case coverage.Silence:
		return Fail, endsAt(reason.ConversionsStopEarly, r.Log.LastConversion)
	case coverage.Dip:
		return Warn, reason.With(reason.DaysQuiet, run)
	case coverage.Unproven:
		return Warn, endsAt(reason.EndUnproven, r.Log.Latest)
	}
	var closed []string
	for _, weekday := range found.Closed {
		closed = append(closed, weekday.String())
	}
	return Pass, reason.With(reason.DaysEven, reason.Figures{Names: closed})
}

// plannedConversions is how many the plan's baselines expect in one wave's window.
func (r *reading) plannedConversions(look int) (conversions float64) {
	for segment, planned := range r.protocol.Segments {
		for _, cell := range r.samples[look].Cells[segment] {
			conversions += planned.Baseline * float64(cell.Assigned)
		}
	}
	return conversions / float64(look+1)
}

// coversPart reports whether conversions start late, or stop early while other events go on, in a log that has too few days to judge.
func (r *reading) coversPart() bool {
	// So many conversions would hardly miss a tenth of the window by chance.
	const enough = 100
	const week = 7 * 24 * time.Hour
	look := slices.Max(r.lastLook)
	if r.Log == nil || r.Log.FirstConversion == nil || r.ConfirmComplete || r.samples[look].Total.Converted < enough {
		return false
	}
	if r.protocol.IsTriggered() { // its conversions build up and die down with its entrants
		return false
	}
	first, last := r.protocol.WindowOf(0), r.protocol.WindowOf(look)
	if r.knowsDays() && last.End.Sub(first.Start) >= week {
		return false
	}
	startsLate := r.Log.FirstConversion.After(first.Start.Add(first.End.Sub(first.Start) / 10))
	stopsEarly := r.Log.LastConversion.Before(coverage.LastTenth(last)) && !coverage.StopsEarly(r.Log, last)
	return startsLate || stopsEarly
}
