package orders

import "strings"

// currencySigns are the signs that only one currency has. $, ¥ and kr are shared.
var currencySigns = map[string]string{
	"€": "EUR", "EURO": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₺": "TRY", "₪": "ILS", "₽": "RUB", "円": "JPY", "ZŁ": "PLN",
	"US$": "USD", "R$": "BRL", "A$": "AUD", "CA$": "CAD",
}

// Currency returns the form in which currencies compare: the ISO 4217 code, if the text is one or is a sign that names one.
func Currency(text string) string {
	text = strings.ToUpper(strings.TrimSpace(text))
	if code, known := currencySigns[text]; known {
		return code
	}
	return text
}
