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
var NotATime = fault("is not a date or time that exists; write it as 2026-03-02 or 2026-03-02 09:00:00")

var (
	otherDateOrder = unlikeTheRest("does not have its day and month in the order of the rest of its column; "+
		"write the whole column one way, or check the %s", problem.Setting("date_order"))
	eitherDateOrder = undecided("may have the day or the month first; say which by choosing the %s", problem.Setting("date_order"))
)

// ParseTime reads one date or time as a person typed it. Without an offset it is in the given zone.
func ParseTime(text string, zone *time.Location) (Time, error) {
	s, ok := parseStamp(Trim(text))
	if ok && s.unordered {
		if s.day <= 12 && s.month <= 12 && s.day != s.month && !s.dotted {
			return Time{}, problem.Invalid.Errorf("%s may have the day or the month first; write it year first, as in 2026-03-02",
				Quote(text))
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
	if t, ok := parseISO(cell); ok && (t.HasOffset() || zone == time.UTC) {
		return t, nil
	}
	s, ok := parseStamp(cell)
	if !ok {
		return parseNumericTime(cell, style.From1904(), zone)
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

// parseNumericTime reads the numbers that stand for times. Between 1973 and 2096 their ranges do not
// overlap: spreadsheets' days since 1899 or 1904, 20260302, and Unix seconds, milliseconds, microseconds and nanoseconds.
func parseNumericTime(cell string, from1904 bool, zone *time.Location) (Time, *Fault) {
	value, _, ok := parsePlainNumber(cell)
	if !ok {
		n, isNumeral := parseNumeral(cell)
		value = n.withPoint
		if n.reading() == Comma {
			value = n.withComma
		}
		if !isNumeral || n.currency != "" {
			return Time{}, NotATime
		}
	}
	if value >= 10_000 && value < 72_000 {
		dayZero := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
		if from1904 {
			dayZero = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
		}
		t := WhenClocksShow(dayZero.Add(time.Duration(math.Round(value*86400))*time.Second), zone)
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
