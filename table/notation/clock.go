package notation

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
)

// HasTimeOfDay reports whether a date has a time. It does not count midnight, which some programs add to every date.
func HasTimeOfDay(cell string) bool {
	if s, ok := parseStamp(cell); ok {
		return s.hour+s.minute+s.second > 0
	}
	t, why := parseNumericTime(cell, time.UTC)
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
	return s, ok && s.hasClock && s.year <= 1900
}

// americanZones are as Square's exports name them.
var americanZones = map[string]string{
	"Eastern Time (US & Canada)": "America/New_York", "Central Time (US & Canada)": "America/Chicago",
	"Mountain Time (US & Canada)": "America/Denver", "Pacific Time (US & Canada)": "America/Los_Angeles",
}

// ParseZone reads "PDT", "+01:00" or "Europe/Paris", and returns nil for anything else.
func ParseZone(name string) *time.Location {
	var s stamp
	if c := (cursor{rest: name}); c.zone(&s) && s.hasOffset && c.rest == "" {
		return time.FixedZone("", s.offset)
	}
	if name = cmp.Or(americanZones[name], name); !strings.Contains(name, "/") {
		return nil
	}
	zone, _ := time.LoadLocation(name)
	return zone
}

// NotAClock is the fault of a cell that is no time of day.
var NotAClock = faultf("is not a time of day; write it as 14:30 or 2:30:00 PM, or leave the cell blank")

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
	return ok && s.hasClock && s.year > 1900 // spreadsheets put bare times in 1899 or 1900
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
