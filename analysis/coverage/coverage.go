// Package coverage judges whether a log holds all of a test's conversions, from how they fall over its days.
//
// Missing orders look exactly like a campaign that does not pay. They leave a run of days with far fewer buyers
// than the days around it predict. So do a closed weekday and the lull after a campaign's first rush, which are allowed for.
package coverage

import (
	"time"

	"seglift/analysis/outcome"
	"seglift/design"
)

// Kind says what was found.
type Kind int

const (
	// Complete: nothing suggests that conversions are missing.
	Complete Kind = iota
	// Unproven: the log ends before the window does, which so few conversions can do by chance.
	Unproven
	// Dip: a run of days has far too few buyers, but is as short as a holiday.
	Dip
	// Gap: a longer run of days has far too few buyers, or the log ends with one.
	Gap
	// Silence: the conversions stop before the middle of the window, too soon to judge them by day.
	Silence
)

// Finding is the judgement of a log.
type Finding struct {
	Kind Kind
	// First and Last begin the first and the last day of a dip or a gap. It has Buyers, where the other days predict Expected.
	First, Last time.Time
	Buyers      int
	Expected    float64
	// Closed are the weekdays that were not judged, since they are always quiet.
	Closed []time.Weekday
}

// Judge reads a log's days up to the end of a look's window. Planned is how many conversions the plan expects in one window, or 0.
func Judge(p *design.Protocol, look int, log *outcome.Log, planned float64) Finding {
	window, days := p.WindowOf(look), daysOf(p, look, log.Days)
	closed := closedWeekdays(days)
	open := without(days, closed)
	found := Finding{Closed: closed}
	stopsEarly := StopsEarly(log, p.LastWindowOf(look))

	// A holiday takes one day, and a gap of under a tenth of a long window loses little.
	shortestGap := max(2, (count(days, whole)+9)/10/(look+1))
	gap := findRun(open, shortestGap)
	isGap := gap != nil
	if !isGap {
		gap = findRun(open, 1)
		isGap = gap != nil && stopsEarly
	}
	if gap != nil {
		found.First, found.Last, found.Buyers, found.Expected = open[gap.first].start, open[gap.last].start, gap.buyers, gap.expected
	}
	switch {
	case isGap:
		found.Kind = Gap
	case fallsSilent(log, window, days, planned):
		found.Kind = Silence
	case gap != nil:
		found.Kind = Dip
	case stopsEarly:
		found.Kind = Unproven
	}
	return found
}

// StopsEarly reports whether a log has no event of any kind from the last tenth of a window on.
func StopsEarly(log *outcome.Log, window design.Period) bool {
	return log.Latest == nil || log.Latest.Before(LastTenth(window))
}

// LastTenth returns when the last tenth of a window begins.
func LastTenth(window design.Period) time.Time {
	return window.End.Add(-window.End.Sub(window.Start) / 10)
}

// fallsSilent stands in where conversions fall on too few days to predict the next: in a short window, or if the export stops at once.
func fallsSilent(log *outcome.Log, window design.Period, days []day, planned float64) bool {
	// Of so many conversions, some come in the second half of a window even if most come in a rush.
	const fewestDays, enough = 4, 30
	if middle := window.Start.Add(window.End.Sub(window.Start) / 2); log.LastConversion != nil && !log.LastConversion.Before(middle) {
		return false
	}
	active, buyers := 0, 0
	for _, d := range days {
		if d.buyers > 0 && d.start.AddDate(0, 0, 1).After(window.Start) {
			active, buyers = active+1, buyers+d.buyers
		}
	}
	return active == 0 && StopsEarly(log, window) || active < fewestDays && max(float64(buyers), planned) >= enough
}
