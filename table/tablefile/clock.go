package tablefile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"seglift/table"
	"seglift/table/notation"
)

// JoinClock is for a log that keeps dates and times of day apart, under headers such as "Order Date" and "Order Time".
// Given either column, it returns the one for which [Block.Time] reads both, and any "Time Zone" that follows them.
// Any other column is returned as it is, and read as dates if it is midnight in every row.
func (f *File) JoinClock(field *Field) *Field {
	field = f.withClock(field)
	field.onlyDates = field.clock == nil && f.isAlwaysMidnight(field)
	return field
}

// isAlwaysMidnight tells dates that were saved as times, as pandas and databases save them. Taken
// at their word, the orders of the day of a send would all come before it.
func (f *File) isAlwaysMidnight(field *Field) bool {
	const fewestDays = 3 // fewer may be chance
	days := map[int64]bool{}
	for b := range f.blocks([]*Field{field}) {
		for row := range b.Len() {
			switch t, fault := b.time(field, row, time.UTC); {
			case fault != nil:
			case !t.NoOffset || !t.AtMidnight():
				return false
			case len(days) < fewestDays:
				days[t.Micros] = true
			}
		}
	}
	return len(days) == fewestDays
}

func (f *File) withClock(field *Field) *Field {
	date, clock := field, f.twin(field, dateNames, clockNames)
	if f.holdsClocks(field) {
		date, clock = f.twin(field, clockNames, dateNames), field
	}
	if date == nil || clock == nil || notation.HasTimeOfDay(f.firstValue(date)) {
		return field
	}
	if notation.IsDateAndClock(f.firstValue(clock)) {
		return clock
	}
	if f.holdsClocks(clock) {
		date.clock = clock
	} else if value := f.firstValue(clock); value != "" {
		f.warnf("unread_clock",
			"%s has %s in its column %s, which is not a time of day, so only the dates in %s were read. "+
				"If it is one, write it as 14:30:00.",
			f.Name, notation.Quote(value), notation.Quote(clock.Name), notation.Quote(date.Name))
	}
	if zone := f.Find("time_zone", "tz"); slices.Index(f.Fields, zone) == slices.Index(f.Fields, clock)+1 {
		date.zone = zone // anywhere else, it is more likely the customer's own
	}
	return date
}

// The headers of a date and of a time of day that need say no more.
var (
	dateNames  = []string{"date", "date_utc", "datum", "fecha"}
	clockNames = []string{"time", "time_utc", "time_of_day", "uhrzeit", "zeit", "tijd", "heure", "hora"}
)

// twin returns the column whose header has the first of the others in place of the first of these names, or is one of the others.
func (f *File) twin(field *Field, names, others []string) *Field {
	twin := f.Find(strings.Replace(table.Key(field.Name), names[0], others[0], 1))
	if twin == nil || twin == field {
		twin = f.Find(others...)
	}
	if twin == field {
		return nil
	}
	return twin
}

func (f *File) firstValue(field *Field) string {
	for cell := range f.cells(field) {
		if !notation.IsMissing(cell) {
			return strings.Clone(cell)
		}
	}
	return ""
}

func (f *File) holdsClocks(field *Field) bool {
	return notation.IsClock(f.firstValue(field))
}

// joinedTime reads a date and the time of day beside it. A date that has a time of its own keeps it.
func (b *Block) joinedTime(field *Field, row int) (notation.Time, error) {
	day, fault := b.time(field, row, time.UTC)
	if fault != nil || !day.AtMidnight() || b.Missing(field.clock, row) {
		return b.timeAlone(field, row)
	}
	var stated *time.Location
	if field.inUTC || field.clock.inUTC {
		stated = time.UTC
	} else if field.zone != nil {
		stated = notation.ParseZone(b.Text(field.zone, row))
	}
	t, ok := day.At(b.Text(field.clock, row), cmp.Or(stated, b.file.zone))
	if !ok {
		return notation.Time{}, b.explain(field.clock, row, notation.NotAClock)
	}
	t.NoOffset = t.NoOffset && stated == nil
	return t, nil
}
