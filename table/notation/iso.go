package notation

import (
	"encoding/binary"
	"time"
)

// ISOReader is the fast path for times as programs write them, such as 2026-03-02 or 2026-03-02T09:00:00.250+01:00.
// It takes those without an offset to be in UTC. Tests hold it to parseStamp.
type ISOReader struct {
	// The last date read, since a log has many times of one day in a row.
	date     dateText
	midnight int64
}

// dateText is the ten bytes of a date in two words. They are inverted, so that no UTF-8 is the zero value.
type dateText struct{ head, tail uint64 }

func dateTextOf(cell string) dateText {
	return dateText{^binary.LittleEndian.Uint64([]byte(cell)), ^binary.LittleEndian.Uint64([]byte(cell[2:]))}
}

// Read reports false for a cell that is written any other way.
func (r *ISOReader) Read(cell string) (t Time, ok bool) {
	if len(cell) < len(time.DateOnly) || dateTextOf(cell) != r.date && !r.readDate(cell) {
		return t, false
	}
	if len(cell) < len(time.DateTime) {
		return Time{Micros: r.midnight * 1e6, DateOnly: true}, len(cell) == len(time.DateOnly)
	}
	clock, ok := digitPairs(cell[11:19], 0x30303a30303a3030, 0x76767f76767f7676) // 00:00:00
	hour, minute, second := clock&0xff, clock>>24&0xff, clock>>48&0xff
	if !ok || cell[10] != 'T' && cell[10] != ' ' || hour > 23 || minute > 59 || second > 59 {
		return t, false
	}
	t.Micros = (r.midnight + int64(hour*3600+minute*60+second)) * 1e6
	if rest := cell[len(time.DateTime):]; rest != "Z" {
		return withFractionAndZone(t, rest)
	}
	return t, true
}

func (r *ISOReader) readDate(cell string) bool {
	date, ok := digitPairs(cell[:8], 0x2d30302d30303030, 0x7f76767f76767676) // 0000-00-
	year, month, day := int(100*(date&0xff)+date>>16&0xff), int(date>>40&0xff), int(10*(cell[8]-'0')+cell[9]-'0')
	if !ok || !isDigit(cell[8]) || !isDigit(cell[9]) || !dayExists(year, month, day) {
		return false
	}
	r.date, r.midnight = dateTextOf(cell), daysSinceEpoch(year, month, day)*86400
	return true
}

// withFractionAndZone reads what follows the seconds.
func withFractionAndZone(t Time, rest string) (Time, bool) {
	var s stamp
	c := cursor{rest}
	c.fraction(&s)
	ok := c.rest == "" || c.zone(&s) && c.rest == ""
	return Time{Micros: t.Micros + int64(s.micros) - int64(s.offset)*1e6, NoOffset: !s.hasOffset}, ok
}

// digitPairs checks eight bytes against a pattern, and leaves in each byte the two-digit number that begins there.
// Adding a byte of headroom to its difference from the pattern sets the top bit, unless that is 0 to 9 for a digit and 0 for a mark.
func digitPairs(text string, pattern, headroom uint64) (pairs uint64, ok bool) {
	digits := binary.LittleEndian.Uint64([]byte(text)) ^ pattern
	return digits*10 + digits>>8, (digits+headroom|digits)&(eachByte*0x80) == 0
}
