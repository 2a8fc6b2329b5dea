package tablefile

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/notation"
)

// Options settle what a file cannot say about itself. The zero value suits most files.
type Options struct {
	// Sheet names a workbook's sheet. By default the one that holds a table is taken.
	Sheet string `json:"sheet,omitempty"`
	// HeaderRow is the number of the line or row that names the columns, from 1. By default it is found.
	HeaderRow string `json:"header_row,omitempty"`
	// Separator is "comma", "semicolon", "tab", "bar", "spaces", or the character itself. By default it is found.
	Separator string `json:"separator,omitempty"`
	// Encoding is that of text without a byte-order mark, such as "windows-1252". The default is UTF-8.
	Encoding string `json:"encoding,omitempty"`
	// DateOrder is "dmy" or "mdy", for dates such as 03/04/2026.
	DateOrder string `json:"date_order,omitempty"`
	// Decimal is "point" or "comma", for columns in which every number reads both ways, such as 1.250.
	Decimal string `json:"decimal,omitempty"`
	// TimeZone is the IANA zone of times written without an offset. The default is UTC.
	TimeZone string `json:"time_zone,omitempty"`
}

// settings are Options once they have been checked.
type settings struct {
	sheet     string
	headerRow int  // 0 if it is to be found
	separator byte // likewise
	encoding  encoding.Encoding
	dateOrder notation.Reading
	decimal   notation.Reading
	zone      *time.Location
	zoneNamed bool
}

func (o Options) settings() (settings, error) {
	s := settings{sheet: o.Sheet, encoding: encoding.Nop, zoneNamed: o.TimeZone != ""}
	var faults []error
	var err error
	if o.Encoding != "" {
		s.encoding, err = htmlindex.Get(o.Encoding)
		if err != nil {
			faults = append(faults, problem.Fieldf("encoding",
				"%q is not an encoding; use a name such as windows-1252, shift_jis or utf-16le",
				o.Encoding))
		}
	}
	s.zone, err = time.LoadLocation(o.TimeZone)
	if err != nil {
		faults = append(faults, problem.Fieldf("time_zone", "%q is not a time zone; use a name such as UTC or Europe/Paris", o.TimeZone))
	}
	if o.HeaderRow != "" {
		s.headerRow, _ = strconv.Atoi(notation.Trim(o.HeaderRow))
		if s.headerRow < 1 || s.headerRow > lastHeaderRow {
			faults = append(faults, problem.Fieldf("header_row", "%q is not a row's number; use one from 1 to %d",
				o.HeaderRow, lastHeaderRow))
		}
	}
	s.separator, err = parseSeparator(o.Separator)
	if err != nil {
		faults = append(faults, err)
	}
	var known bool
	s.dateOrder, known = dateOrders[table.Fold(o.DateOrder)]
	if !known {
		faults = append(faults, problem.Fieldf("date_order", "%q is not a date order; use dmy or mdy", o.DateOrder))
	}
	s.decimal, known = decimalMarks[table.Fold(o.Decimal)]
	if !known {
		faults = append(faults, problem.Fieldf("decimal", "%q is not a decimal mark; use point or comma", o.Decimal))
	}
	return s, errors.Join(faults...)
}

var (
	dateOrders   = map[string]notation.Reading{"": notation.Either, "dmy": notation.DayFirst, "mdy": notation.MonthFirst}
	decimalMarks = map[string]notation.Reading{
		"": notation.Either, "point": notation.Point, ".": notation.Point, "comma": notation.Comma, ",": notation.Comma,
	}
)

const lastHeaderRow = 1000

var separatorNames = map[byte]string{'\t': "tab", ';': "semicolon", ',': "comma", '|': "bar", ' ': "space"}

func parseSeparator(typed string) (byte, error) {
	name := strings.TrimSuffix(table.Fold(typed), "s")
	for separator, its := range separatorNames {
		if name == its {
			return separator, nil
		}
	}
	switch {
	case typed == "":
		return 0, nil
	case typed == `\t`:
		return '\t', nil
	case name == "pipe":
		return '|', nil
	case len(typed) == 1 && strings.ContainsAny(typed, "\x01\t\x1f !#$%&*,/:;^|~"):
		return typed[0], nil
	}
	return 0, problem.Fieldf("separator", "%q is not a separator; use comma, semicolon, tab, bar, spaces, or one mark such as ^", typed)
}

// WithoutLayout is for the other files of a command or an upload. The header row and the separator describe
// only its main file: in a list of people not to contact, a header row that is not its own would drop the first of them.
func (o Options) WithoutLayout() Options {
	o.HeaderRow, o.Separator = "", ""
	return o
}

// ParseTime reads one typed date or time, such as an as-of date, in the options' time zone.
func (o Options) ParseTime(text string) (notation.Time, error) {
	s, err := o.settings()
	if err != nil {
		return notation.Time{}, err
	}
	return notation.ParseTime(text, s.zone)
}

// NamedZone returns the zone that [Options] named for times without an offset, or nil if they named none.
func (f *File) NamedZone() *time.Location {
	if !f.zoneNamed {
		return nil
	}
	return f.zone
}
