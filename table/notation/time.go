package notation

import (
	"math"
	"time"

	"seglift/base/problem"
)

// Time is an instant as a file gave it.
type Time struct {
	Micros   int64 // since the Unix epoch
	DateOnly bool  // no time of day was given, and Micros is the day's start in the file's time zone
	NoOffset bool  // a time of day was given without an offset, and was taken to be in the file's time zone
}

// Time returns the instant in UTC.
func (t Time) Time() time.Time { return time.UnixMicro(t.Micros).UTC() }

// HasOffset reports whether the cell itself said which instant it means.
func (t Time) HasOffset() bool { return !t.DateOnly && !t.NoOffset }

// NotATime is the fault of a cell that is no date or time under any style.
var NotATime = faultf("is not a date or time that exists; write it as 2026-03-02 or 2026-03-02 09:00:00")

var (
	otherDateOrder = unlikeTheRest("does not have its day and month in the order of the rest of its column; "+
		"write the whole column one way, or check the %s", problem.Setting("date_order"))
	eitherDateOrder = undecided("may have the day or the month first; say which by choosing the %s: dmy or mdy", problem.Setting("date_order"))
)

// ParseTime reads one date or time as a person typed it. Without an offset it is in the given zone.
func ParseTime(text string, zone *time.Location) (Time, error) {
	s, ok := parseStamp(Trim(text))
	if ok && s.unordered {
		if s.day <= 12 && s.month <= 12 && s.day != s.month && !s.dotted {
			return Time{}, problem.Invalid.Errorf("%s may have the day or the month first; write it year first, as in 2026-03-02", Quote(text))
		}
		if s.month > 12 {
			s.day, s.month = s.month, s.day
		}
	}
	if t, exists := s.instant(zone); ok && exists {
		return t, nil
	}
	return Time{}, problem.Invalid.Errorf("%s %s", Quote(text), NotATime.Reason)
}

// ReadDate reads a cell of a column of dates as Unix seconds. A missing date is NaN.
func ReadDate(cell string, style Style, zone *time.Location) (float64, *Fault) {
	t, why := ReadTime(cell, style, zone)
	if why != nil && (IsMissing(cell) || IsAnyOf(cell, "never", "0000-00-00", "0000-00-00 00:00:00")) {
		return math.NaN(), nil
	}
	return float64(t.Micros) / 1e6, why
}

// ReadTime reads a date or a time in its column's style. Without an offset it is in the given zone.
func ReadTime(cell string, style Style, zone *time.Location) (Time, *Fault) {
	if t, ok := new(ISOReader).Read(cell); ok && (t.HasOffset() || zone == time.UTC) {
		return t, nil
	}
	s, ok := parseStamp(cell)
	if !ok {
		return parseNumericTime(cell, zone)
	}
	if s.unordered && s.day != s.month {
		switch style.DateOrder() {
		case Either:
			return Time{}, eitherDateOrder
		case MonthFirst:
			s.day, s.month = s.month, s.day
		default:
		}
		if s.month > 12 && s.day <= 12 {
			return Time{}, otherDateOrder
		}
	}
	if t, exists := s.instant(zone); exists {
		return t, nil
	}
	return Time{}, NotATime
}

var daysInMonth = [...]int{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func dayExists(year, month, day int) bool {
	return year >= 1 && uint(month) <= 12 && day >= 1 &&
		(day <= daysInMonth[month] || month == 2 && day == 29 && year%4 == 0 && (year%100 != 0 || year%400 == 0))
}

// daysSinceEpoch counts years from March, so that the leap day comes last.
func daysSinceEpoch(year, month, day int) int64 {
	y, m := uint32(year), uint32(month)
	if m <= 2 {
		y, m = y-1, m+12
	}
	return int64(365*y+y/4-y/100+y/400+(153*(m-3)+2)/5) + int64(day) - 719469
}

// parseNumericTime reads the numbers that stand for times. Between 1973 and 2096 their ranges do not
// overlap: spreadsheets' days since 1899, 20260302, and Unix seconds, milliseconds, microseconds and nanoseconds.
func parseNumericTime(cell string, zone *time.Location) (Time, *Fault) {
	value, _, ok := parsePlainNumber(cell)
	if !ok {
		n, isNumeral := parseNumeral(cell)
		if value = n.withPoint; n.reading() == Comma {
			value = n.withComma
		}
		if !isNumeral || n.currency != "" {
			return Time{}, NotATime
		}
	}
	if value >= 10_000 && value < 72_000 {
		wall := time.Unix(int64(math.Round((value-25569)*86400)), 0).UTC()
		t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, zone)
		return Time{Micros: t.UnixMicro(), DateOnly: allDigits(cell), NoOffset: !allDigits(cell)}, nil
	}
	if date := int(value); date >= 1900_00_00 && date < 2100_00_00 && float64(date) == value {
		if t, exists := (stamp{year: date / 10000, month: date / 100 % 100, day: date % 100}).instant(zone); exists {
			return t, nil
		}
	}
	for _, perSecond := range [...]float64{1, 1e3, 1e6, 1e9} {
		if value >= 1e8*perSecond && value < 4e9*perSecond {
			return Time{Micros: int64(math.Round(value * (1e6 / perSecond)))}, nil
		}
	}
	return Time{}, NotATime
}
