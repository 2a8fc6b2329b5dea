package notation

import (
	"strconv"
	"strings"
)

// Typed is one number as a person typed it, with no column to show its style.
type Typed struct {
	Value   float64 // 5 for 5%
	Percent bool
	Plain   bool // it has no currency, brackets, thousands separator or decimal comma
}

// ParseTyped reads "1,200", "0,30", "$40", "1e3" and "2.5%". What reads both ways has a decimal point.
func ParseTyped(text string) (typed Typed, ok bool) {
	text, typed.Percent = strings.CutSuffix(Trim(text), "%")
	text = Trim(text)
	n, ok := parseNumeral(text)
	if !ok || strings.Contains(text, "%") {
		return Typed{}, false
	}
	typed.Value = n.withPoint
	if n.reading() == Comma {
		typed.Value = n.withComma
	}
	_, err := strconv.ParseFloat(text, 64)
	typed.Plain = err == nil
	return typed, true
}

// Hundredths returns the value as a percentage. It moves the decimal point rather than dividing, so that 1.1 gives just what 0.011 does.
func (t Typed) Hundredths() float64 {
	value, _ := strconv.ParseFloat(strconv.FormatFloat(t.Value, 'f', -1, 64)+"e-2", 64)
	return value
}
