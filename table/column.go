package table

import (
	"math"
	"time"

	"seglift/base/problem"
	"seglift/table/notation"
)

// Kind is what a column holds.
type Kind string

// The kinds of column.
const (
	Number Kind = "number"
	Flag   Kind = "flag" // yes and no, or true and false; a column of 0 and 1 is a Number
	Date   Kind = "date"
	Text   Kind = "text" // also digits that would not survive as a number, such as 00123
)

// Column is one attribute of every customer.
type Column struct {
	Name string
	Kind Kind

	// Numbers serves a Number, a Flag (0 or 1) and a Date (Unix seconds). NaN is missing.
	Numbers []float64

	// Codes and Levels serve Text; -1 is missing. Levels are in order of first appearance. Spellings that
	// [Fold] alike are one level, spelled the commonest way, except in identifiers and free text.
	Codes  []int32
	Levels *Strings

	// Fault is set on Text that was evidently meant as numbers or dates, but has a cell that is
	// neither, or that is written unlike the rest. It says where, and what to do. Such a column is no category.
	Fault string
}

// NumberColumn returns a column of the given numbers.
func NumberColumn(name string, values []float64) *Column {
	return &Column{Name: name, Kind: Number, Numbers: values}
}

// TextColumn returns a column of the given values, exactly as they are spelled. "" is missing.
func TextColumn(name string, values []string) *Column {
	return StringsOf(values...).Column(name)
}

// Column returns the strings as a Text column, exactly as they are spelled. "" is missing.
func (s *Strings) Column(name string) *Column {
	c := &Column{Name: name, Kind: Text}
	c.Codes, c.Levels = Distinct(s)
	return c
}

// Len returns the number of rows.
func (c *Column) Len() int { return len(c.Numbers) + len(c.Codes) }

// Text returns a row as we would write it, or "" if it is missing.
func (c *Column) Text(row int) string {
	if c.Kind == Text {
		if code := c.Codes[row]; code >= 0 {
			return c.Levels.At(int(code))
		}
		return ""
	}
	switch value := c.Numbers[row]; {
	case math.IsNaN(value) || c.Kind == Number:
		return notation.FormatNumber(value)
	case c.Kind == Flag && value == 0:
		return "no"
	case c.Kind == Flag:
		return "yes"
	case math.Mod(value, 86400) == 0:
		return time.Unix(int64(value), 0).UTC().Format(time.DateOnly)
	default:
		return time.UnixMicro(int64(math.Round(value * 1e6))).UTC().Format(time.RFC3339Nano)
	}
}

// IDs returns each row by the rule of [ID].
func (c *Column) IDs() *Strings {
	ids := new(Strings)
	for row := range c.Len() {
		ids.Append(ID(c.Text(row)))
	}
	return ids
}

// As returns the column as another kind, such as numbers as categories, or refuses if a value does not fit.
func (c *Column) As(kind Kind) (*Column, error) {
	if kind == c.Kind {
		return c, nil
	}
	if c.Kind != Text {
		texts := new(Strings)
		for row := range c.Len() {
			texts.Append(c.Text(row))
		}
		return texts.Column(c.Name).As(kind)
	}
	if c.Fault != "" {
		return nil, problem.Invalid.Errorf("%s", c.Fault)
	}
	values, style := make([]float64, c.Levels.Len()), notation.StyleOf(c.Levels.All())
	for level := range values {
		var fault *notation.Fault
		switch cell := notation.Clean(c.Levels.At(level)); kind {
		case Number:
			values[level], fault = notation.ReadNumber(cell, style)
		case Flag:
			values[level], fault = notation.ParseFlag(cell)
		default:
			values[level], fault = notation.ReadDate(cell, style, time.UTC)
		}
		if fault != nil {
			return nil, problem.Invalid.Errorf("column %s: %s %v", notation.Quote(c.Name), notation.Quote(c.Levels.At(level)), fault.Reason)
		}
	}
	converted := &Column{Name: c.Name, Kind: kind, Numbers: make([]float64, c.Len())}
	for row, code := range c.Codes {
		converted.Numbers[row] = math.NaN()
		if code >= 0 {
			converted.Numbers[row] = values[code]
		}
	}
	return converted, nil
}

// Take returns the given rows, with only the levels that they have. A row of -1 is missing.
func (c *Column) Take(rows []int32) *Column {
	taken := &Column{Name: c.Name, Kind: c.Kind, Fault: c.Fault}
	if c.Kind != Text {
		taken.Numbers = take(c.Numbers, rows, math.NaN())
		return taken
	}
	taken.Codes = take(c.Codes, rows, -1)
	taken.Levels = c.Levels.Take(renumber(taken.Codes, c.Levels.Len()))
	return taken
}

func take[T any](values []T, rows []int32, missing T) []T {
	taken := make([]T, len(rows))
	for i, row := range rows {
		taken[i] = missing
		if row >= 0 {
			taken[i] = values[row]
		}
	}
	return taken
}

// renumber rewrites codes in order of first appearance, and returns the former code of each.
func renumber(codes []int32, levels int) (former []int32) {
	renamed := make([]int32, levels) // code+1
	for row, code := range codes {
		if code < 0 {
			continue
		}
		if renamed[code] == 0 {
			former = append(former, code)
			renamed[code] = int32(len(former))
		}
		codes[row] = renamed[code] - 1
	}
	return former
}

// Recode replaces each code that is not missing with its entry in to.
func Recode(codes, to []int32) {
	for row, code := range codes {
		if code >= 0 {
			codes[row] = to[code]
		}
	}
}

// mostFoldedLevels is more spellings than a category has. Past it a column is names or free text.
const mostFoldedLevels = 10_000

// FoldLevels merges the levels that differ only in case or spacing.
func (c *Column) FoldLevels() {
	if c.Levels.Len() > mostFoldedLevels {
		return
	}
	groups := map[string]int32{}
	merged := make([]int32, c.Levels.Len())
	for level := range merged {
		folded := Fold(c.Levels.At(level))
		if _, seen := groups[folded]; !seen {
			groups[folded] = int32(len(groups))
		}
		merged[level] = groups[folded]
	}
	if len(groups) == len(merged) {
		return
	}
	counts := make([]int, len(merged))
	for _, code := range c.Codes {
		if code >= 0 {
			counts[code]++
		}
	}
	var commonest []int32
	for level, group := range merged {
		if int(group) == len(commonest) {
			commonest = append(commonest, int32(level))
		} else if counts[level] > counts[commonest[group]] {
			commonest[group] = int32(level)
		}
	}
	Recode(c.Codes, merged)
	c.Levels = c.Levels.Take(commonest)
}
