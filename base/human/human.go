// Package human writes numbers and lists as people read them, the same way in
// messages, pages and reports.
package human

import (
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

var english = message.NewPrinter(language.English)

// Count writes a whole number with thousands separators: "17,340".
func Count[N ~int | ~int32 | ~int64](n N) string {
	return english.Sprint(number.Decimal(int64(n)))
}

// Quantity writes a count with its noun, which takes an "s" in the plural: "1 row", "2,240 rows".
func Quantity[N ~int | ~int32 | ~int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Number writes x to about three significant digits, never dropping whole ones: "0.0123", "12.3", "12,346".
func Number(x float64) string {
	decimals := 0
	if size := math.Abs(x); size > 0 && size < 100 {
		decimals = min(2-int(math.Floor(math.Log10(size))), 8)
	}
	return decimal(x, 0, decimals)
}

// Percent writes a rate: 0.0305 is "3.05%".
func Percent(rate float64) string {
	return Number(100*rate) + "%"
}

// Points writes a difference of rates with its sign: 0.0221 is "+2.21 pt".
func Points(lift float64) string {
	text := decimal(100*lift, 2, 2)
	if text != "0.00" && lift > 0 {
		text = "+" + text
	}
	return text + " pt"
}

// Money writes an amount in the currency with the given ISO 4217 code: "$0.30", "€40", "-$5,512".
// Cents are shown only on small amounts that have them.
func Money(amount float64, code string) string {
	size := math.Abs(amount)
	text := decimal(size, 0, 0)
	switch {
	case size > 0 && size < 0.1:
		text = decimal(size, 2, 4)
	case size < 100 && size != math.Round(size):
		text = decimal(size, 2, 2)
	}
	if amount < 0 {
		return "-" + CurrencySymbol(code) + text
	}
	return CurrencySymbol(code) + text
}

// CurrencySymbol returns what stands before an amount: "$" for USD, "CHF " for CHF.
func CurrencySymbol(code string) string {
	unit, err := currency.ParseISO(code)
	if err != nil {
		return ""
	}
	symbol := english.Sprint(currency.Symbol(unit))
	if symbol == unit.String() {
		return symbol + " "
	}
	return symbol
}

// Time writes an instant in its own zone: "2 Mar 2026, 09:00 UTC".
func Time(t time.Time) string {
	return t.Format("2 Jan 2006, 15:04 MST")
}

// List joins items as a sentence does: List([]string{"a", "b", "c"}, "or") is "a, b or c".
func List(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Some is [List] with "and". It shows so many items and counts the rest, unless only one would be left.
func Some(items []string, shown int) string {
	if len(items) > shown+1 {
		items = append(slices.Clone(items[:shown]), Count(len(items)-shown)+" more")
	}
	return List(items, "and")
}

// If chooses between two wordings.
func If(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// Capitalized starts a sentence with words of our own, which begin in ASCII.
func Capitalized(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

func decimal(x float64, minDecimals, maxDecimals int) string {
	if math.Abs(x) < 0.5*math.Pow10(-maxDecimals) {
		x = 0 // or a tiny negative number would print as "-0"
	}
	return english.Sprint(number.Decimal(x, number.MinFractionDigits(minDecimals), number.MaxFractionDigits(maxDecimals)))
}
