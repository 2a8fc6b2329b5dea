package problem

import (
	"slices"
	"strconv"
	"strings"
)

// Fraction is a rate that a message advises the user to write. Pass one as an argument of the message's format,
// where it reads as a file has it: 0.05.
type Fraction float64

func (f Fraction) String() string { return strconv.FormatFloat(float64(f), 'f', -1, 64) }

func fractionsIn(args []any) (fractions []Fraction) {
	for _, arg := range args {
		if fraction, ok := arg.(Fraction); ok {
			fractions = append(fractions, fraction)
		}
	}
	return fractions
}

// MessageWith returns the message with its fractions as a front end has them typed, such as 5 in an input for per cent.
func (e *Error) MessageWith(write func(fraction float64) string) string {
	rest, written := e.Message, ""
	for _, fraction := range slices.Backward(e.Fractions) { // from the end, as in Annotate
		if start := strings.LastIndex(rest, fraction.String()); start >= 0 {
			rest, written = rest[:start], write(float64(fraction))+rest[start+len(fraction.String()):]+written
		}
	}
	return rest + written
}
