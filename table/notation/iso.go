package notation

import "time"

// ParseISO is the fast path for times as programs write them, such as 2026-03-02 or 2026-03-02T09:00:00.250+01:00.
// It takes those without an offset to be in UTC, and reports false for any other spelling.
// It picks out the digits itself, since [time.Parse] is slow at every layout but one, and a log has millions of times.
func ParseISO(cell string) (t Time, ok bool) {
	if len(cell) < len(time.DateOnly) || cell[4] != '-' || cell[7] != '-' {
		return t, false
	}
	century, year, month, day := twoDigits(cell), twoDigits(cell[2:]), twoDigits(cell[5:]), twoDigits(cell[8:])
	if century < 1 || year < 0 {
		return t, false
	}
	midnight, ok := midnightOf(100*century+year, month, day)
	if len(cell) < len(time.DateTime) {
		return Time{Micros: midnight.UnixMicro(), DateOnly: true}, ok && len(cell) == len(time.DateOnly)
	}
	hour, minute, second := twoDigits(cell[11:]), twoDigits(cell[14:]), twoDigits(cell[17:])
	punctuated := (cell[10] == 'T' || cell[10] == ' ') && cell[13] == ':' && cell[16] == ':'
	if !ok || !punctuated || uint(hour) > 23 || uint(minute) > 59 || uint(second) > 59 {
		return t, false
	}
	t.Micros = midnight.UnixMicro() + int64(hour*3600+minute*60+second)*1e6
	switch rest := cell[len(time.DateTime):]; rest {
	case "", "Z":
		t.NoOffset = rest == ""
		return t, true
	default:
		return withFractionAndOffset(t, rest)
	}
}

// twoDigits returns -1 unless text begins with two digits.
func twoDigits(text string) int {
	if !isDigit(text[0]) || !isDigit(text[1]) {
		return -1
	}
	return 10*int(text[0]-'0') + int(text[1]-'0')
}

func withFractionAndOffset(t Time, rest string) (Time, bool) {
	var s stamp
	c := cursor{rest}
	c.fraction(&s)
	ok := c.zone(&s) && c.rest == "" && s.zone == nil
	return Time{Micros: t.Micros + int64(s.micros) - int64(s.offset)*1e6, NoOffset: !s.hasOffset}, ok
}
