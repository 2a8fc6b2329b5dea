package notation

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// ClockOf returns what the clocks show at t, as a time in UTC.
func ClockOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// WhenClocksShow inverts [ClockOf], and is the one rule for local times. A time that the clocks skip
// moves forward with them, where [time.Date] may move it back, and so from midnight into the day before.
func WhenClocksShow(clock time.Time, zone *time.Location) time.Time {
	if zone == time.UTC {
		return clock
	}
	year, month, day := clock.Date()
	hour, minute, second := clock.Clock()
	t := time.Date(year, month, day, hour, minute, second, clock.Nanosecond(), zone)
	return t.Add(max(clock.Sub(ClockOf(t)), 0))
}

// zoneHours has the abbreviations that mean one offset. CST and IST, among others, do not.
var zoneHours = map[string]int{
	"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11,
	"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

// zone reads whatever follows a time of day: nothing, "Z", "PDT", "+01:00", "GMT+1" or "Europe/Paris".
func (c *cursor) zone(s *stamp) bool {
	c.skip(" ")
	if name := c.letters(); name != "" && strings.HasPrefix(c.rest[len(name):], "/") {
		s.zone, c.rest = ParseZone(c.rest), ""
		return s.zone != nil
	}
	if name := c.letters(); name != "" {
		hours, known := zoneHours[strings.ToUpper(name)]
		s.offset, s.hasOffset, c.rest = 3600*hours, true, c.rest[len(name):]
		if !known || hours != 0 {
			return known
		}
	}
	ok := c.offset(s)
	if s.hasOffset && c.rest != "" && zoneRemark.MatchString(c.rest) {
		c.rest = ""
	}
	return ok
}

// zoneRemark is a name after an offset, which adds nothing: "CET", Java's "[Europe/Paris]", or a browser's "(Central European Time)".
var zoneRemark = regexp.MustCompile(`^( +[A-Za-z][\w/]*| +\(.*\)| *\[.*\])$`)

func (c *cursor) offset(s *stamp) bool {
	west := c.accept('-')
	if !west && !c.accept('+') {
		return true
	}
	hours, digits := c.number(2)
	c.accept(':')
	minutes, _ := c.number(2)
	s.offset, s.hasOffset = 3600*hours+60*minutes, true
	if west {
		s.offset = -s.offset
	}
	return digits > 0 && hours <= 14 && minutes <= 59
}

// americanZones are as Square's exports name them.
var americanZones = map[string]string{
	"Eastern Time (US & Canada)": "America/New_York", "Central Time (US & Canada)": "America/Chicago",
	"Mountain Time (US & Canada)": "America/Denver", "Pacific Time (US & Canada)": "America/Los_Angeles",
}

// ParseZone reads "PDT", "+01:00" or "Europe/Paris", and returns nil for anything else.
func ParseZone(name string) *time.Location {
	zone, known := zonesByName.Get(name)
	if !known {
		name = strings.Clone(name) // a cell's text does not last
		zone = loadZone(name)
		zonesByName.Add(name, zone)
	}
	return zone
}

// zonesByName saves reading a zone's file for every row. It has room for more zones than there are.
var zonesByName, _ = lru.New[string, *time.Location](1000)

func loadZone(name string) *time.Location {
	name = cmp.Or(americanZones[name], name)
	if strings.Contains(name, "/") {
		zone, _ := time.LoadLocation(name)
		return zone
	}
	var s stamp
	c := cursor{rest: name}
	if c.zone(&s) && s.hasOffset && c.rest == "" {
		return time.FixedZone("", s.offset)
	}
	return nil
}
