package vocabulary

import (
	"slices"
	"strings"
)

// Meaning is what the name of an event says, where no mapping says otherwise.
type Meaning uint8

// The values of Meaning.
const (
	UnnamedEvent Meaning = iota
	Purchase
	Refund
	OtherEvent
)

var (
	purchaseNames = []string{
		"purchase", "order", "payment", "sale", "transaction", "conversion",
		"order completed", "completed order", "placed order", "order placed",
	}
	refundEventNames = []string{"refund", "refunded", "return", "returned", "credit note", "order refunded", "refunded order"}
)

// MeaningOf says what shops and tills mean by an event's name, such as Square's Payment.
func MeaningOf(name string) Meaning {
	switch name = PlainWords(name); {
	case name == "":
		return UnnamedEvent
	case slices.Contains(purchaseNames, name):
		return Purchase
	case slices.Contains(refundEventNames, name):
		return Refund
	default:
		return OtherEvent
	}
}

// OrderEventNames returns the names that [MeaningOf] knows, in lower case.
func OrderEventNames() []string { return slices.Concat(purchaseNames, refundEventNames) }

// PlainWords is the form in which names of events and statuses compare.
func PlainWords(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ' ' || r == '_' || r == '-' }), " ")
}
