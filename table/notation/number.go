package notation

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"seglift/base/problem"
)

// NotANumber is the fault of a cell that is no number under any style.
var NotANumber = fault("is not a number; correct it or leave the cell blank")

var (
	otherDecimal  = unlikeTheRest("has another decimal mark than the numbers above it; write the whole column one way")
	otherCurrency = unlikeTheRest("is in another currency than the amounts above it; convert the column to one currency")
	eitherDecimal = undecided("may have a decimal mark or a thousands separator; %s",
		problem.Setting("decimal").Called("choose the decimal mark"))
)

// ReadNumber reads a cell in its column's style. A missing number is NaN, and 5% is 0.05.
func ReadNumber(cell string, style Style) (float64, *Fault) {
	if value, hasPoint, ok := parsePlainNumber(cell); ok && (!hasPoint || style.Decimal() == Point) {
		return value, nil
	}
	n, ok := parseNumeral(cell)
	switch {
	case !ok && IsMissing(cell):
		return math.NaN(), nil
	case !ok:
		return 0, NotANumber
	case n.currency != "" && n.currency != style.Currency():
		return 0, otherCurrency
	case n.withPoint == n.withComma:
		return n.withPoint, nil
	}
	value := n.withPoint
	switch decimal := style.Decimal(); {
	case decimal == Either && n.reading() == Either:
		return 0, eitherDecimal
	case decimal == Comma:
		value = n.withComma
	}
	if math.IsNaN(value) {
		return 0, otherDecimal
	}
	return value, nil
}

// numeral is a written number under each decimal mark; it is NaN under one that does not fit.
type numeral struct {
	withPoint, withComma float64
	currency             string
}

// reading returns the decimal mark that the numeral proves its column to have.
func (n numeral) reading() Reading {
	switch {
	case math.IsNaN(n.withComma):
		return Point
	case math.IsNaN(n.withPoint):
		return Comma
	}
	return Either
}

// parseNumeral reads a number as people and spreadsheets write it: "$1,234.50", "(12)", "1 234,5 €", "5%".
func parseNumeral(cell string) (n numeral, ok bool) {
	if strings.ContainsFunc(cell, func(r rune) bool { return r >= '！' }) {
		cell = width.Narrow.String(cell)
	}
	first, last := strings.IndexAny(cell, "0123456789"), strings.LastIndexAny(cell, "0123456789")
	if first < 0 { // the accounting format shows zero as a dash beside the currency
		unit, hasDash := strings.CutSuffix(cell, "-")
		if !hasDash {
			unit, hasDash = strings.CutPrefix(cell, "-")
		}
		n.currency = Trim(unit)
		return n, hasDash && isCurrency(n.currency)
	}
	if first > 0 && (cell[first-1] == '.' || cell[first-1] == ',') &&
		!strings.HasSuffix(cell[:first], "r.") && !strings.HasSuffix(cell[:first], "Rs.") {
		first--
	}
	before, body, after := cell[:first], cell[first:last+1], cell[last+1:]
	if after == "." || after == "," {
		after = ""
	}
	divisor := 1.0
	if before != "" || after != "" {
		divisor, n.currency, ok = readAffixes(before, after)
		if !ok {
			return n, false
		}
	}
	n.withPoint, n.withComma = parseDigits(body, '.', ',')/divisor, parseDigits(body, ',', '.')/divisor
	return n, !math.IsNaN(n.withPoint) || !math.IsNaN(n.withComma)
}

// IsNumber reports whether a cell is a number in some style.
func IsNumber(cell string) bool {
	if len(cell) > 4 && cell[4] == '-' {
		return false // a date, which is worth knowing quickly
	}
	_, ok := parseNumeral(cell)
	return ok
}

// readAffixes reads what stands around the digits. The sign and any percent sign are in the divisor.
func readAffixes(before, after string) (divisor float64, unit string, ok bool) {
	divisor = 1
	cut := func(text *string, marks ...string) bool {
		for _, mark := range marks {
			if rest := strings.TrimSuffix(strings.TrimPrefix(*text, mark), mark); len(*text)-len(rest) == len(mark) {
				*text = Trim(rest)
				return true
			}
		}
		return false
	}
	before, after = Trim(before), Trim(after)
	switch {
	case strings.Contains(before, "(") && cut(&before, "("):
		divisor = -1
		if !cut(&after, ")") {
			return 0, "", false
		}
	case len(before) == 4 && before[3] == '-' && unicode.IsLetter(rune(before[2])):
		return 0, "", false // a code such as CAD-1001
	case cut(&before, "-", "−", "–") || after == "-" && cut(&after, "-"):
		divisor = -1
	default:
		cut(&before, "+")
	}
	if before == "" && after == "%" {
		return 100 * divisor, "", true
	}
	unit = max(before, after)
	return divisor, unit, min(before, after) == "" && (unit == "" || isCurrency(unit))
}

func isCurrency(unit string) bool {
	if symbol, size := utf8.DecodeLastRuneInString(unit); unicode.Is(unicode.Sc, symbol) {
		country := unit[:len(unit)-size] // as in US$ and R$
		return len(country) <= 2 && strings.Trim(country, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
	}
	if len(unit) == 3 && unit == strings.ToUpper(unit) {
		_, err := currency.ParseISO(unit)
		return err == nil
	}
	return IsAnyOf(unit, "kr", "kr.", "zł", "kč", "fr.", "rs", "rs.", "lei", "円", "元")
}

// parseDigits reads digits with the given decimal mark, grouped by the other mark, spaces or apostrophes, or returns NaN.
func parseDigits(body string, decimal, grouping rune) float64 {
	plain := make([]byte, 0, 32)
	groups, run, whole := 0, 0, true
	for _, r := range body {
		switch {
		case '0' <= r && r <= '9':
			run++
		case whole && (r == grouping || r == ' ' || r == '\u00a0' || r == '\u202f' || r == '\u2009' || r == '\'' || r == '’'):
			// Groups are of three digits, but for the first, and for the pairs of the Indian 12,34,567.
			if run == 0 || run > 3 || groups == 0 && plain[0] == '0' || groups > 0 && run != 3 && (run != 2 || r != ',') {
				return math.NaN()
			}
			groups, run = groups+1, 0
			continue
		case r == decimal && whole, r == 'e', r == 'E', !whole && (r == '+' || r == '-'):
			if whole && groups > 0 && run != 3 {
				return math.NaN()
			}
			whole = false
			if r == decimal {
				r = '.'
			}
		default:
			return math.NaN()
		}
		plain = append(plain, byte(r))
	}
	value, err := strconv.ParseFloat(string(plain), 64)
	if err != nil || whole && groups > 0 && run != 3 {
		return math.NaN()
	}
	return value
}

// IsCode reports whether digits would not survive as a number: leading zeros, a telephone number, or too many.
func IsCode(cell string) bool {
	switch {
	case len(cell) < 2:
		return false
	case cell[0] == '+':
		return len(cell) > 8 && allDigits(cell[1:])
	}
	return (cell[0] == '0' || len(cell) > 15) && allDigits(cell)
}

// AppendNumber writes the shortest text that reads back as value, without an exponent if it is of ordinary size.
func AppendNumber(text []byte, value float64) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return text
	case size < 1e15 && value == math.Trunc(value):
		return strconv.AppendInt(text, int64(value), 10)
	case size < 1e-7 || size >= 1e15:
		return strconv.AppendFloat(text, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(text, value, 'f', -1, 64)
}

// FormatNumber is [AppendNumber] as a string.
func FormatNumber(value float64) string { return string(AppendNumber(make([]byte, 0, 32), value)) }
