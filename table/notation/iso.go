package notation

import (
	"encoding/binary"
	"time"
)

// ISOReader is the fast path for times as programs write them, such as 2026-03-02 or 2026-03-02T09:00:00.250+01:00.
// It picks out the digits itself, since [time.Parse] is slow at every layout but one and a log has millions of times,
// and it asks the calendar about each month only once. The zero value is ready.
type ISOReader struct{ months [64]isoMonth }

// isoMonth is what the first eight bytes of a date, such as "2026-03-", stand for.
type isoMonth struct {
	text   uint64
	start  int64 // in microseconds
	exists bool
}

// Parse takes a time without an offset to be in UTC, and reports false for any other spelling.
func (r *ISOReader) Parse(cell string) (Time, bool) {
	if len(cell) < len(time.DateOnly) {
		return Time{}, false
	}
	text := wordAt(cell)
	month := &r.months[text*0x9e3779b97f4a7c15>>58]
	if month.text != text {
		*month = readMonth(cell)
	}
	return month.parse(cell)
}

// parseISO is [ISOReader.Parse] for a single cell.
func parseISO(cell string) (Time, bool) {
	if len(cell) < len(time.DateOnly) {
		return Time{}, false
	}
	month := readMonth(cell)
	return month.parse(cell)
}

func wordAt(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:8])) }

func readMonth(cell string) isoMonth {
	century, year := twoDigits(cell), twoDigits(cell[2:])
	if cell[4] != '-' || cell[7] != '-' || century < 1 || year < 0 {
		return isoMonth{}
	}
	start, exists := midnightOf(100*century+year, twoDigits(cell[5:]), 1)
	return isoMonth{wordAt(cell), start.UnixMicro(), exists}
}

// parse reads a cell that begins with the month.
func (m *isoMonth) parse(cell string) (t Time, ok bool) {
	const shortestMonth, dayMicros = 28, 24 * int64(time.Hour/time.Microsecond)
	day := twoDigits(cell[8:])
	t.Micros = m.start + int64(day-1)*dayMicros
	if !m.exists || day < 1 || day > shortestMonth && t.Time().Day() != day {
		return t, false
	}
	if len(cell) < len(time.DateTime) {
		return Time{Micros: t.Micros, DateOnly: true}, len(cell) == len(time.DateOnly)
	}
	seconds, ok := secondsOfDay(wordAt(cell[11:]))
	if !ok || cell[10] != 'T' && cell[10] != ' ' {
		return t, false
	}
	t.Micros += seconds * 1e6
	switch rest := cell[len(time.DateTime):]; rest {
	case "", "Z":
		t.NoOffset = rest == ""
		return t, true
	default:
		return withFractionAndOffset(t, rest)
	}
}

// secondsOfDay reads the eight bytes of a time such as "09:05:30" all at once.
func secondsOfDay(clock uint64) (seconds int64, ok bool) {
	digits := clock ^ wordAt("00:00:00")
	// Adding this sets the top bit of each byte that is above the highest that its place allows.
	headroom := eachByte*0x7f - (wordAt("29:59:59") ^ wordAt("00:00:00"))
	pairs := digits*10 + digits>>8
	hour, minute, second := int64(uint8(pairs)), int64(uint8(pairs>>24)), int64(uint8(pairs>>48))
	return hour*3600 + minute*60 + second, (digits+headroom|digits)&(eachByte*0x80) == 0 && hour < 24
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
