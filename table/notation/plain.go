package notation

import "strconv"

// This is the fast path for numbers as programs write them. Tests hold it to parseNumeral and strconv.

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// parsePlainNumber reads the likes of -12.5. Up to 15 digits and a power of ten are both exact
// as floats, so their quotient is rounded as strconv rounds.
func parsePlainNumber(cell string) (value float64, hasPoint, ok bool) {
	sign := 1.0
	if cell != "" && cell[0] == '-' {
		sign, cell = -1, cell[1:]
	}
	digits, decimals := int64(0), 0
	for i := range len(cell) {
		switch c := cell[i]; {
		case isDigit(c):
			digits = digits*10 + int64(c-'0')
		case c == '.' && !hasPoint && len(cell) > 1:
			hasPoint, decimals = true, len(cell)-1-i
		default:
			return 0, false, false
		}
	}
	if len(cell) > 15 {
		value, err := strconv.ParseFloat(cell, 64)
		return sign * value, hasPoint, err == nil
	}
	return sign * float64(digits) / powersOfTen[decimals], hasPoint, cell != ""
}
