package orders

import (
	"strings"
	"unicode"

	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// splitHeader parts a header such as "amount_usd" or "Total (€)" into the amount's name and its currency, if it names one.
func splitHeader(header string) (name, code string) {
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("_-.,([])", r) }
	words := strings.FieldsFunc(header, isBreak)
	if len(words) < 2 {
		return header, ""
	}
	return strings.Join(words[:len(words)-1], " "), vocabulary.NamedCurrency(words[len(words)-1])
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
			return vocabulary.NamedCurrency(strings.TrimFunc(string(top.Bytes(amount, row)), isOfNumber))
		}
	}
	return ""
}
