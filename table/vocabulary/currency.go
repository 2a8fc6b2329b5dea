package vocabulary

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/currency"

	"seglift/base/problem"
	"seglift/table"
)

// currencySigns are the signs that only one currency has.
var currencySigns = map[string]string{
	"€": "EUR", "EURO": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₺": "TRY", "₪": "ILS", "₽": "RUB", "円": "JPY", "ZŁ": "PLN",
	"US$": "USD", "R$": "BRL", "A$": "AUD", "CA$": "CAD",
}

// sharedSigns lists the currencies that are written with one sign.
var sharedSigns = map[string][]string{
	"$":  {"USD", "CAD", "AUD", "NZD", "MXN", "SGD", "HKD", "TWD", "ARS", "CLP", "COP", "UYU", "BRL", "DOP", "JMD", "TTD"},
	"¥":  {"JPY", "CNY"},
	"KR": {"SEK", "NOK", "DKK", "ISK"},
}

// Currency returns the form in which currencies compare: the ISO 4217 code, if the text is one or is a sign that names one.
func Currency(text string) string {
	if text == "" {
		return ""
	}
	text = strings.ToUpper(strings.TrimSuffix(table.Fold(text), "."))
	return cmp.Or(currencySigns[text], text)
}

// CanMean reports whether a currency, as [Currency] gives it, is the one with this code or is a sign for it, as $ is for CAD.
func CanMean(written, code string) bool {
	return written == code || slices.Contains(sharedSigns[written], code)
}

// ParseRate reads what one unit of a currency is worth, written as "JPY=0.0067".
func ParseRate(text string) (from string, rate float64, err error) {
	from, number, _ := strings.Cut(text, "=")
	rate, err = strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !IsRate(rate) || Currency(from) == "" {
		return "", 0, problem.Invalid.Errorf("%.40q is not a currency and what one unit of it is worth; write the %s as JPY=0.0067",
			text, problem.Setting("rate"))
	}
	return Currency(from), rate, nil
}

// IsRate reports whether two currencies can be this far apart.
func IsRate(rate float64) bool { return 1e-9 <= rate && rate <= 1e9 }

// codesInUse holds the ISO 4217 codes that are legal tender.
var codesInUse = sync.OnceValue(func() map[string]bool {
	codes := map[string]bool{}
	for units := currency.Query(); units.Next(); {
		codes[units.Unit().String()] = true
	}
	delete(codes, "ALL") // in a header it is a word, and not the lek
	return codes
})

// NamedCurrency returns the currency that a code or a sign stands for, and "" for any other text.
func NamedCurrency(text string) string {
	if code := Currency(text); codesInUse()[code] || sharedSigns[code] != nil {
		return code
	}
	return ""
}
