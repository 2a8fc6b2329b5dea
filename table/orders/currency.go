package orders

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// splitHeader parts a header such as "amount_usd", "USD Amount" or "Total in €" into the amount's name and its currency, if it names one.
func splitHeader(header string) (name, code string) {
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("_-.,([])", r) }
	words := strings.FieldsFunc(header, isBreak)
	if len(words) < 2 {
		return header, ""
	}
	last := len(words) - 1
	if code := vocabulary.NamedCurrency(words[last]); code != "" {
		return strings.TrimSuffix(strings.ToLower(strings.Join(words[:last], " ")), " in"), code
	}
	// Only a usual name may follow a code, since some codes are also words: "Top Sale", "Pen Price".
	name = strings.Join(words[1:], " ")
	if code := vocabulary.NamedCurrency(words[0]); code != "" && table.IsOneOf(name, plainValueNames) {
		return name, code
	}
	return header, ""
}

// convertedPrefixes head the columns that restate an amount in the shop's own currency.
var convertedPrefixes = []string{"converted", "settlement", "base"}

// findCurrencies returns the column that says what each row's amount is in, or nil. One with an unusual header is known by its cells,
// since passing it over would add yen to dollars.
func findCurrencies(f *tablefile.File, amount *tablefile.Field) *tablefile.Field {
	if field := f.Find(currencyNames...); field != nil {
		return field
	}
	top := f.Top(f.Fields...)
	for _, field := range f.Fields {
		if !isOfAnotherAmount(f, field, amount) && holdsCurrencies(top, field) {
			return field
		}
	}
	return nil
}

// isOfAnotherAmount reports whether a column of currencies goes with an amount that is not read:
// a fee, a converted one, or the original_amount beside an original_currency.
func isOfAnotherAmount(f *tablefile.File, currencies, amount *tablefile.Field) bool {
	prefix, _, _ := strings.Cut(table.Key(currencies.Name), "currency")
	if strings.HasPrefix(table.Key(amount.Name), prefix) {
		return false
	}
	return prefix == "fee" || slices.Contains(convertedPrefixes, prefix) || f.Find(pairs([]string{prefix}, valueNames...)...) != nil
}

// holdsCurrencies reports whether a column has nothing but currencies at the top of the log. Unless its header speaks of them,
// it must have some, written as codes are: a "Cup" is no Cuban peso.
func holdsCurrencies(top *tablefile.Block, field *tablefile.Field) bool {
	headed, found := strings.Contains(table.Key(field.Name), "currency"), false
	for row := range top.Len() {
		if top.Missing(field, row) {
			continue
		}
		cell := string(top.Bytes(field, row))
		if code := vocabulary.NamedCurrency(cell); code == "" || !headed && (code != cell || len(code) != len("USD")) {
			return false
		}
		found = true
	}
	return found || headed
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
	if c.Currency == "" {
		l.currency.field = findCurrencies(f, amount)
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
	for _, prefix := range convertedPrefixes {
		prefixed := func(names ...string) *tablefile.Field { return l.file.Find(pairs([]string{prefix}, names...)...) }
		found := conversion{prefixed(amount.Name), prefixed(refundNames...), denomination{field: prefixed(currencyNames...)}}
		if found.value != nil && (found.currency.field != nil || prefix == "converted") {
			return found
		}
	}
	// The converted column may go by another usual name, unless a column of the log has that name too: then it restates that one.
	names := slices.DeleteFunc(slices.Clone(plainValueNames), func(name string) bool { return l.file.Find(name) != nil })
	value := cmp.Or(findInCurrency(l.file, []string{amount.Name}), findInCurrency(l.file, names))
	if value != nil && value != amount && l.currency.field != nil {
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

// oneCurrency reports whether some currencies, as they are written, can all be the same, as $ and USD can.
func oneCurrency(written []string) bool {
	return len(written) == 0 || slices.ContainsFunc(written, func(code string) bool {
		return !slices.ContainsFunc(written, func(other string) bool { return !vocabulary.CanMean(other, code) })
	})
}
