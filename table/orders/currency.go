package orders

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/currency"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/tablefile"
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

// namedCurrency returns the currency that a code or a sign stands for, and "" for any other text.
func namedCurrency(text string) string {
	if code := Currency(text); codesInUse()[code] || sharedSigns[code] != nil {
		return code
	}
	return ""
}

// splitHeader parts a header such as "amount_usd" or "Total (€)" into the amount's name and its currency, if it names one.
func splitHeader(header string) (name, code string) {
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("_-.,([])", r) }
	words := strings.FieldsFunc(header, isBreak)
	if len(words) < 2 {
		return header, ""
	}
	return strings.Join(words[:len(words)-1], " "), namedCurrency(words[len(words)-1])
}

// findInCurrency returns the column that has one of these names and then a currency, or nil.
func findInCurrency(f *tablefile.File, names []string) *tablefile.Field {
	for _, field := range f.Fields {
		if name, code := splitHeader(field.Name); code != "" && table.IsOneOf(name, names) {
			return field
		}
	}
	return nil
}

// denomination says which currency a column of amounts is in.
type denomination struct {
	field *tablefile.Field // has each row's, or is nil
	code  string           // that of the rows for which field says nothing; it may be empty
}

// conversion is a second column of amounts, which the source has converted to one currency.
type conversion struct {
	value, refunded *tablefile.Field
	currency        denomination
}

// findCurrency settles what the amounts are in, and prefers those that are converted unless the user chose others.
func (l *Layout) findCurrency(c Columns) {
	f, amount := l.file, l.AmountField()
	if amount == nil {
		l.currency = denomination{} // it would only take up room
		return
	}
	if original := findMoney(f, valueNames); l.Value != nil && original != nil {
		converted := l.conversionOf(original)
		if converted.value != nil && (c.Value == "" && c.Currency == "" || l.Value == converted.value) {
			l.Value, l.converted = original, converted
			if c.Currency != "" { // the user named both, so they belong together
				l.converted.currency = denomination{field: l.currency.field}
			}
			if c.Refunded != "" {
				l.converted.refunded = nil
			}
			return
		}
	}
	if c.Currency != "" {
		return
	}
	// A header that names a currency outranks a column of them, which then says what the customer paid in.
	if _, code := splitHeader(amount.Name); code != "" {
		l.currency = denomination{code: code}
	} else if l.currency.field == nil {
		l.currency.code = l.signBeside(amount)
	}
}

// conversionOf finds the column that has an amount in another currency: Stripe's "Converted Amount",
// Magento's "base_grand_total", or an "amount_usd" beside a column of currencies. Its value is nil if there is none.
func (l *Layout) conversionOf(amount *tablefile.Field) conversion {
	for _, prefix := range []string{"converted", "settlement", "base"} {
		prefixed := func(names ...string) *tablefile.Field { return l.file.Find(pairs([]string{prefix}, names...)...) }
		found := conversion{prefixed(amount.Name), prefixed(refundNames...), denomination{field: prefixed(currencyNames...)}}
		if found.value != nil && (found.currency.field != nil || prefix == "converted") {
			return found
		}
	}
	if value := findInCurrency(l.file, []string{amount.Name}); value != nil && l.currency.field != nil {
		_, code := splitHeader(value.Name)
		return conversion{value: value, currency: denomination{code: code}}
	}
	return conversion{}
}

// signBeside returns the currency that a column's first amount is written with, as in "€12.50". The file's reader refuses a second one.
func (l *Layout) signBeside(amount *tablefile.Field) string {
	top := l.file.Top(amount)
	for row := range top.Len() {
		if !top.Missing(amount, row) {
			isOfNumber := func(r rune) bool {
				return unicode.IsDigit(r) || unicode.IsSpace(r) || strings.ContainsRune(".,'-+()", r)
			}
			return namedCurrency(strings.TrimFunc(string(top.Bytes(amount, row)), isOfNumber))
		}
	}
	return ""
}
