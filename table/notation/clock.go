package notation

import (
	"math"
	"strconv"
	"time"
)

// HasTimeOfDay reports whether a date has a time. It does not count midnight, which some programs add to every date.
func HasTimeOfDay(cell string) bool {
	if s, ok := parseStamp(cell); ok {
		return s.hour+s.minute+s.second > 0
	}
	t, why := parseNumericTime(cell, false, time.UTC)
	return why == nil && !t.AtMidnight()
}

// AtMidnight reports whether the instant begins a day in UTC.
func (t Time) AtMidnight() bool { return t.Micros%(24*time.Hour).Microseconds() == 0 }

// parseClock reads a time of day: "14:30", "2:30:05 PM PST", or the fraction of a day that a spreadsheet stores.
func parseClock(cell string) (s stamp, ok bool) {
	if days, err := strconv.ParseFloat(cell, 64); err == nil && days >= 0 && days < 1 {
		return stamp{second: min(int(math.Round(days*86400)), 86399), hasClock: true}, true
	}
	if c := (cursor{rest: cell}); c.clock(&s) && c.zone(&s) && c.rest == "" {
		return s, true
	}
	s, ok = parseStamp(cell)
	return s, ok && s.hasClock && s.year <= lastClockYear
}

// lastClockYear is the last in which a spreadsheet puts a bare time of day: on its first day, in 1899, 1900 or 1904.
const lastClockYear = 1904

// NotAClock is the fault of a cell that is no time of day.
var NotAClock = fault("is not a time of day; write it as 14:30 or 2:30:00 PM, or leave the cell blank")

// IsClock reports whether a cell is a time of day without a date.
func IsClock(cell string) bool {
	_, ok := parseClock(cell)
	return ok
}

// IsTime reports whether a cell is written as a date, with or without a time of day. A number is not.
func IsTime(cell string) bool {
	_, ok := parseStamp(cell)
	return ok
}

// IsDateAndClock reports whether a cell has both a date and a time of day.
func IsDateAndClock(cell string) bool {
	s, ok := parseStamp(cell)
	return ok && s.hasClock && s.year > lastClockYear
}

// At returns the time at which the clocks of a zone show the cell's time of day, on the day that begins at t in UTC.
func (t Time) At(clock string, zone *time.Location) (Time, bool) {
	s, ok := parseClock(clock)
	if !ok {
		return Time{}, false
	}
	year, month, day := t.Time().Date()
	s.year, s.month, s.day = year, int(month), day
	return s.instant(zone)
}

// DayAndMonth are those of a date as it is written.
type DayAndMonth struct {
	Day, Month int
	Unordered  bool // they are just its first and second number, as in 03/04/2026
}

// DayAndMonthOf reports false for a cell that is not written as a date.
func DayAndMonthOf(cell string) (DayAndMonth, bool) {
	s, ok := parseStamp(cell)
	return DayAndMonth{s.day, s.month, s.unordered}, ok
}
