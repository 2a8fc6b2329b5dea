package outcome

import (
	"math"
	"time"

	"seglift/analysis/event"
	"seglift/design"
)

// margin is how far around a test's windows events are looked at. It covers any zone's
// offset, and lets a repeat be recognised although a retry gave it a later time.
const margin = 48 * time.Hour

// Reach returns the span of the events that can concern a test: its windows, the one before them, and a margin.
func Reach(p *design.Protocol) event.Span {
	return event.Span{From: p.PrePeriod().Start.Add(-margin).UnixMicro(), To: p.Period().End.Add(margin).UnixMicro()}
}

// Horizon returns the latest time that an event can have when a test is read. One after it has a mistyped
// date, and must not make the log look complete. A day's grace covers a time written in any zone.
func Horizon(p *design.Protocol, now time.Time) time.Time {
	return time.UnixMicro(max(Reach(p).To, now.Add(24*time.Hour).UnixMicro()))
}

// window is [start, end) in microseconds.
type window struct{ start, end int64 }

func windowOf(period design.Period) window {
	return window{period.Start.UnixMicro(), period.End.UnixMicro()}
}

func (w window) contains(micros int64) bool { return w.start <= micros && micros < w.end }

// calendar places events in a plan's windows.
type calendar struct {
	zone   *time.Location
	before window
	waves  []window
	// In a triggered test, entries is when customers can enter, and entrants holds each row's own window.
	entries  window
	entrants []window
	// midnights begin each day from the pre-period's first, and end the last window's last.
	midnights []int64
}

func newCalendar(p *design.Protocol, r *Enrolment) calendar {
	c := calendar{zone: p.Location(), before: windowOf(p.PrePeriod())}
	for wave := range p.Waves.Count {
		c.waves = append(c.waves, windowOf(p.WindowOf(wave)))
	}
	if p.IsTriggered() {
		c.entries, c.entrants = windowOf(p.Entries()), make([]window, r.Len())
		for row, at := range r.entered {
			if r.Placements[row].Enrolled() {
				c.entrants[row] = windowOf(p.WindowFrom(time.UnixMicro(at)))
			}
		}
	}
	year, month, day := p.PrePeriod().Start.In(c.zone).Date()
	for end := c.span().end; len(c.midnights) == 0 || c.midnights[len(c.midnights)-1] < end; day++ {
		c.midnights = append(c.midnights, StartOfDay(year, month, day, c.zone).UnixMicro())
	}
	return c
}

// StartOfDay returns a day's first instant, which is not midnight where the clocks skip that.
func StartOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	midnight := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if midnight.Hour() == 23 {
		return midnight.Add(time.Hour)
	}
	return midnight
}

// ownWindow returns the window of a row: its wave's, or the one that began when it entered.
func (c *calendar) ownWindow(row int32, wave int) window {
	if c.entrants != nil {
		return c.entrants[row]
	}
	return c.waves[wave]
}

// span runs from the first send to the end of the last window.
func (c *calendar) span() window { return window{c.waves[0].start, c.waves[len(c.waves)-1].end} }

// dayOf returns the position of an instant's day, or -1 if the calendar does not have it.
func (c *calendar) dayOf(micros int64) int {
	last := len(c.midnights) - 1
	if last < 0 || micros < c.midnights[0] || micros >= c.midnights[last] {
		return -1
	}
	// Days are 24 hours long but for changes of the clocks, so dividing is nearly right.
	day := min(int((micros-c.midnights[0])/(24*time.Hour).Microseconds()), last)
	for micros < c.midnights[day] {
		day--
	}
	for micros >= c.midnights[day+1] {
		day++
	}
	return day
}

// daysOf dates the counts of the calendar's days.
func (c *calendar) daysOf(buyers []int) []Day {
	days := []Day{}
	for day, count := range buyers {
		if count > 0 {
			days = append(days, Day{time.UnixMicro(c.midnights[day]).In(c.zone).Format(time.DateOnly), count})
		}
	}
	return days
}

// instant returns when an event counts for a customer with this window. A date stands for its last instant,
// so that it counts only if it ends inside the window; but the day of the send always counts.
func (c *calendar) instant(t event.Time, own window) int64 {
	if t.Kind == event.Undated || t.Kind == event.Date && t.Micros == c.dateOf(own.start) {
		return own.start
	}
	return t.In(c.zone)
}

// dateOf returns an instant's day as an [event.Date] has it.
func (c *calendar) dateOf(micros int64) int64 {
	year, month, day := time.UnixMicro(micros).In(c.zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).UnixMicro()
}

// extent is the earliest and the latest of some instants.
type extent struct{ first, last int64 }

var noExtent = extent{math.MaxInt64, math.MinInt64}

func (e *extent) add(micros int64) { e.merge(extent{micros, micros}) }

func (e *extent) merge(other extent) {
	e.first, e.last = min(e.first, other.first), max(e.last, other.last)
}

func (e extent) times() (first, last *time.Time) {
	if e == noExtent {
		return nil, nil
	}
	return new(time.UnixMicro(e.first).UTC()), new(time.UnixMicro(e.last).UTC())
}
