package warehouse

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"seglift/analysis/event"
	"seglift/base/human"
	"seglift/base/problem"
)

// Dialect is all that differs between warehouses in a test's SQL.
type Dialect struct {
	TextType, NumberType, FlagType string

	escapes *strings.Replacer
	// instant and clock are formats for a time with and without an offset.
	instant, clock string
	// dateIn is a format for the date of an instant, given that and the name of a zone.
	dateIn string
}

// standard is the dialect of PostgreSQL and Trino.
var standard = Dialect{
	TextType: "VARCHAR", NumberType: "DOUBLE PRECISION", FlagType: "BOOLEAN", escapes: strings.NewReplacer(`'`, `''`),
	instant: "CAST('%s+00:00' AS TIMESTAMP WITH TIME ZONE)", clock: "TIMESTAMP '%s'", dateIn: "CAST(%s AT TIME ZONE %s AS DATE)",
}

// In all three of the others, a backslash in a string begins an escape.
var dialects = map[string]Dialect{
	"standard": standard,
	"bigquery": {
		TextType: "STRING", NumberType: "FLOAT64", FlagType: "BOOL",
		escapes: strings.NewReplacer(`'`, `\'`, `\`, `\\`, "\n", `\n`, "\r", `\r`),
		instant: "TIMESTAMP '%s+00:00'", clock: "DATETIME '%s'", dateIn: "DATE(%s, %s)",
	},
	"snowflake": {
		TextType: "VARCHAR", NumberType: "DOUBLE", FlagType: "BOOLEAN", escapes: strings.NewReplacer(`'`, `''`, `\`, `\\`),
		instant: "CAST('%s +00:00' AS TIMESTAMP_TZ)", clock: "CAST('%s' AS TIMESTAMP_NTZ)",
		dateIn: "CAST(CONVERT_TIMEZONE(%[2]s, %[1]s) AS DATE)",
	},
	"redshift": {
		TextType: "VARCHAR(1024)", NumberType: "DOUBLE PRECISION", FlagType: "BOOLEAN", escapes: strings.NewReplacer(`'`, `''`, `\`, `\\`),
		instant: "CAST('%s+00:00' AS TIMESTAMPTZ)", clock: "CAST('%s' AS TIMESTAMP)", dateIn: standard.dateIn,
	},
}

// ParseDialect returns the dialect with a name. Without one it is the standard's.
func ParseDialect(name string) (Dialect, error) {
	d, known := dialects[cmp.Or(strings.ToLower(name), "standard")]
	if !known {
		return d, problem.Fieldf("dialect", "%.40q is not a dialect; choose %s", name, human.List(slices.Sorted(maps.Keys(dialects)), "or"))
	}
	return d, nil
}

// Literal writes text as a string constant.
func (d Dialect) Literal(text string) string { return "'" + d.escapes.Replace(text) + "'" }

// Literals writes texts as a list of string constants.
func (d Dialect) Literals(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = d.Literal(text)
	}
	return strings.Join(quoted, ", ")
}

// time writes a time for comparison with a column of that kind: as an instant, or as its own zone's clock or date.
func (d Dialect) time(t time.Time, kind event.TimeKind) string {
	const clock = "2006-01-02 15:04:05.999"
	switch kind {
	case event.Date:
		return "CAST('" + t.Format(time.DateOnly) + "' AS DATE)"
	case event.Local:
		return fmt.Sprintf(d.clock, t.Format(clock))
	default:
		return fmt.Sprintf(d.instant, t.UTC().Format(clock))
	}
}

// date returns the SQL for the day, in a zone, of a column of that kind.
func (d Dialect) date(column string, kind event.TimeKind, zone *time.Location) string {
	if kind == event.Instant {
		return fmt.Sprintf(d.dateIn, column, d.Literal(zone.String()))
	}
	return "CAST(" + column + " AS DATE)"
}
