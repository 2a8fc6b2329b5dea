package notation

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// stamp is a date or time as it was written.
type stamp struct {
	year, month, day             int
	hour, minute, second, micros int
	offset                       int            // seconds east of UTC
	zone                         *time.Location // if the cell names one in place of an offset

	hasClock, hasOffset bool
	unordered           bool // day and month are just the first and second number
	dotted              bool
}

// instant places the stamp in time, or reports that there is no such day. The zone is for a stamp that has none of its own.
func (s stamp) instant(zone *time.Location) (Time, bool) {
	midnight, exists := midnightOf(s.year, s.month, s.day)
	if !exists {
		return Time{}, false
	}
	t := midnight.Add(time.Duration(s.hour*3600+s.minute*60+s.second-s.offset) * time.Second)
	if !s.hasOffset {
		t = WhenClocksShow(t, cmp.Or(s.zone, zone))
	}
	stated := s.hasOffset || s.zone != nil
	return Time{Micros: t.UnixMicro() + int64(s.micros), DateOnly: !s.hasClock, NoOffset: s.hasClock && !stated}, true
}

// midnightOf returns the start of a day in UTC, or reports that there is no such day.
func midnightOf(year, month, day int) (time.Time, bool) {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t, year >= 1 && month >= 1 && month <= 12 && day >= 1 && (day <= 28 || t.Day() == day)
}

// parseStamp reads the common spellings of a date, with or without a time of day and an offset:
// "2026-03-02", "3/2/26 9:00 AM", "02.03.2026", "Mon, 2 Mar 2026 09:00:00 +0100", "March 2nd, 2026".
func parseStamp(cell string) (s stamp, ok bool) {
	c := cursor{rest: punctuated(cell)}
	if !c.date(&s) {
		return s, false
	}
	if c.rest == "" {
		return s, true
	}
	c.skip(", Tt")
	c.word("at")
	c.skip(" ")
	return s, c.clock(&s) && c.zone(&s) && c.rest == ""
}

var compactStamp = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)[Tt](\d\d):?(\d\d):?(\d\d)?`)

// punctuated turns ISO 8601's compact 20260302T090000Z into 2026-03-02T09:00:00Z, and leaves other cells alone.
func punctuated(cell string) string {
	if len(cell) < len("20260302T0900") || cell[8]|0x20 != 't' {
		return cell
	}
	p := compactStamp.FindStringSubmatch(cell)
	if p == nil {
		return cell
	}
	return p[1] + "-" + p[2] + "-" + p[3] + "T" + p[4] + ":" + p[5] + ":" + cmp.Or(p[6], "00") + cell[len(p[0]):]
}

// cursor consumes a cell from the left.
type cursor struct{ rest string }

func (c *cursor) skip(characters string) (skipped string) {
	n := 0
	for n < len(c.rest) && !isDigit(c.rest[n]) && strings.IndexByte(characters, c.rest[n]) >= 0 {
		n++
	}
	skipped, c.rest = c.rest[:n], c.rest[n:]
	return skipped
}

func (c *cursor) accept(character byte) bool {
	if c.rest == "" || c.rest[0] != character {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *cursor) number(most int) (value, digits int) {
	for digits < min(most, len(c.rest)) && isDigit(c.rest[digits]) {
		value, digits = value*10+int(c.rest[digits]-'0'), digits+1
	}
	c.rest = c.rest[digits:]
	return value, digits
}

func (c *cursor) letters() string {
	n := 0
	for n < len(c.rest) && c.rest[n]|0x20 >= 'a' && c.rest[n]|0x20 <= 'z' {
		n++
	}
	return c.rest[:n]
}

// word consumes the next word if it is one of those given.
func (c *cursor) word(words ...string) bool {
	word := c.letters()
	if word == "" || !IsAnyOf(word, words...) {
		return false
	}
	c.rest = c.rest[len(word):]
	return true
}

// name consumes the next word if it begins one of names, and returns which, from 1.
func (c *cursor) name(names []string) int {
	if word := c.letters(); len(word) >= 3 {
		for i, name := range names {
			if len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
				c.rest = c.rest[len(word):]
				return i + 1
			}
		}
	}
	return 0
}

var (
	monthNames   = strings.Fields("january february march april may june july august september october november december")
	weekdayNames = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
)

// datePart is a number of so many digits, or a month's name when digits is 0.
type datePart struct{ value, digits int }

func (c *cursor) date(s *stamp) bool {
	if c.name(weekdayNames) > 0 {
		c.skip(",. ")
	}
	var parts [3]datePart
	var gaps [3]string
	for i := range parts {
		if i > 0 {
			gaps[i] = c.skip("-/., ")
			if len(gaps[i]) > 2 {
				return false
			}
		}
		part := &parts[i]
		part.value, part.digits = c.number(4)
		if part.digits > 0 {
			c.word("st", "nd", "rd", "th")
		} else if part.value = c.name(monthNames); part.value == 0 {
			return false
		}
		if i > 0 && gaps[i] == "" && part.digits > 0 && parts[i-1].digits > 0 {
			return false
		}
	}
	year, month, day := parts[2], parts[1], parts[0]
	switch {
	case parts[0].digits == 4:
		year, day = day, year
	case parts[0].digits == 0:
		month, day = day, month
	case parts[1].digits > 0:
		s.unordered, s.dotted = true, gaps[1][0] == '.'
	}
	if month.digits > 0 && (gaps[1] != gaps[2] || gaps[1] == "" || gaps[1][0] == ' ' || gaps[1][0] == ',') {
		return false
	}
	s.year, s.month, s.day = year.value, month.value, day.value
	if year.digits == 2 {
		s.year += 1900
		if s.year < 1950 {
			s.year += 100
		}
	}
	return (year.digits == 2 || year.digits == 4) && month.digits <= 2 && (day.digits == 1 || day.digits == 2) &&
		min(s.day, s.month) >= 1 && min(s.day, s.month) <= 12 && max(s.day, s.month) <= 31
}

func (c *cursor) clock(s *stamp) bool {
	var digits int
	s.hour, digits = c.number(2)
	if digits == 0 {
		return false
	}
	hasMinutes := c.accept(':') || c.accept('.')
	if hasMinutes {
		s.minute, digits = c.number(2)
		if digits != 2 {
			return false
		}
		if c.accept(':') || c.accept('.') {
			s.second, digits = c.number(2)
			if digits != 2 {
				return false
			}
			c.fraction(s)
		}
	}
	c.skip(" \u00a0\u202f")
	s.hasClock = true
	if afternoon := c.word("pm"); afternoon || c.word("am") {
		if s.hour > 12 {
			return false
		}
		s.hour %= 12
		if afternoon {
			s.hour += 12
		}
	} else if !hasMinutes {
		return false
	}
	return s.hour <= 23 && s.minute <= 59 && s.second <= 60
}

func (c *cursor) fraction(s *stamp) {
	if c.accept('.') || c.accept(',') {
		micros, digits := c.number(6)
		s.micros = micros * int(powersOfTen[6-digits])
		c.number(3)
	}
}
