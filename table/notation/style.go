package notation

import (
	"cmp"
	"iter"
	"math"
	"strings"

	"seglift/base/problem"
)

// A Reading is one of the two ways in which a column's numbers, or its dates, may be meant.
type Reading int8

// The readings. Either means that nothing has settled which.
const (
	Either Reading = iota
	Point
	Comma
	DayFirst
	MonthFirst
)

// Style is how a column is written. It is asked only when a cell needs it, since an answer may take a pass over the column.
type Style interface {
	Decimal() Reading
	DateOrder() Reading
	Currency() string
	// From1904 reports whether serial dates count from 1904, as in workbooks that were begun on an old Mac.
	From1904() bool
}

// StyleOf returns the style that a column's own cells show. Numbers that show nothing have a decimal point.
func StyleOf(cells iter.Seq[string]) Style {
	var clues DecimalClues
	for cell := range cells {
		clues.Add(cell)
	}
	return knownStyle{cmp.Or(clues.Likely(), Point), DateOrderOf(cells), CurrencyOf(cells)}
}

type knownStyle struct {
	decimal, dateOrder Reading
	currency           string
}

func (s knownStyle) Decimal() Reading   { return s.decimal }
func (s knownStyle) DateOrder() Reading { return s.dateOrder }
func (s knownStyle) Currency() string   { return s.currency }
func (knownStyle) From1904() bool       { return false }

// A Fault is why a cell cannot be read, and what to do.
type Fault struct {
	Reason    error // worded to follow the cell's text
	OfKind    bool  // the cell is of the kind asked for, and only its reading is in doubt
	Undecided bool  // it has two readings, which a setting can choose between
}

func fault(reason string) *Fault {
	return &Fault{Reason: problem.Invalid.Errorf("%s", reason)}
}

func unlikeTheRest(format string, args ...any) *Fault {
	return &Fault{Reason: problem.Invalid.Errorf(format, args...), OfKind: true}
}

func undecided(format string, args ...any) *Fault {
	return &Fault{Reason: problem.Invalid.Errorf(format, args...), OfKind: true, Undecided: true}
}

// DecimalClues gathers what a column's numbers show of its decimal mark.
type DecimalClues struct {
	Proven   Reading // by a number that reads only one way
	grouped  Reading // if the mark in a number such as 1.250, with its last zero, groups thousands
	hundreds bool    // a number such as 950 has no mark
}

// Add takes in a cell, and reports whether it is a number.
func (c *DecimalClues) Add(cell string) (isNumber bool) {
	n, ok := parseNumeral(cell)
	switch {
	case !ok || c.Proven != Either:
	case n.reading() != Either:
		c.Proven = n.reading()
	case n.withPoint == n.withComma:
		c.hundreds = c.hundreds || n.withPoint >= 100 && n.withPoint < 1000
	case n.withComma > n.withPoint && math.Mod(n.withComma, 10) == 0:
		c.grouped = Comma
	case n.withPoint > n.withComma && math.Mod(n.withPoint, 10) == 0:
		c.grouped = Point
	}
	return ok
}

// Likely adds to proof that whatever pads 1.250 to three decimals would write 950 as 950.000.
func (c *DecimalClues) Likely() Reading {
	if c.Proven == Either && c.hundreds {
		return c.grouped
	}
	return c.Proven
}

// CurrencyOf returns the first currency that a column's amounts are written with, or "".
func CurrencyOf(cells iter.Seq[string]) string {
	for cell := range cells {
		if n, ok := parseNumeral(cell); ok && n.currency != "" {
			return strings.Clone(n.currency)
		}
	}
	return ""
}

// DateOrderOf returns the order of day and month that a column's dates show.
func DateOrderOf(cells iter.Seq[string]) Reading {
	usual := DayFirst // of dates with full stops: 03.04.2026 is not written month first
	for cell := range cells {
		switch s, ok := parseStamp(cell); {
		case !ok || !s.unordered:
		case s.day > 12:
			return DayFirst
		case s.month > 12:
			return MonthFirst
		case !s.dotted:
			usual = Either
		}
	}
	return usual
}
