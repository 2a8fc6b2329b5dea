package orders

import (
	"slices"
	"strings"

	"seglift/table/notation"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// status is what an order's status says. Of an order's and its payment's, the higher decides.
type status uint8

const (
	noStatus status = iota
	placed
	unknownStatus
	paidBack
	unpaid
	cancelled
)

var statusWords = map[status][]string{
	placed: {
		"paid", "partially paid", "partially refunded", "partial refund", "succeeded", "success", "successful", "captured", "settled",
		"complete", "completed", "closed", "done", "ok", "sale", "sold", "fulfilled", "unfulfilled", "partially fulfilled", "picked up",
		"shipped", "partially shipped", "dispatched", "in transit", "delivered", "invoiced", "approved", "accepted", "confirmed",
		"new", "open", "created", "placed", "received", "active", "pending", "pending payment", "processing", "processed", "in process",
		"in progress", "on hold", "authorized", "authorised", "uncaptured", "requires capture",
		"awaiting payment", "awaiting fulfillment", "awaiting shipment", "awaiting pickup",
	},
	paidBack: {"refunded", "fully refunded", "returned"},
	unpaid: {
		"failed", "payment failed", "expired", "declined", "denied", "rejected", "blocked", "incomplete", "abandoned", "draft",
		"checkout draft", "requires payment method", "requires action", "requires confirmation", "requires source",
		"requires source action",
	},
	cancelled: {"cancelled", "canceled", "cancel", "void", "voided", "unavailable", "trash", "fraud"},
}

// statusOf also reads WooCommerce's "wc-failed", and a status that says who gave it: "cancelled by customer".
func statusOf(text string) status {
	if text == "" {
		return noStatus
	}
	text, _, _ = strings.Cut(strings.TrimPrefix(vocabulary.PlainWords(text), "wc "), " by ")
	for meaning, words := range statusWords {
		if slices.Contains(words, text) {
			return meaning
		}
	}
	return unknownStatus
}

// word is one of the few different cells of a column.
type word[T any] struct {
	text    string // empty if the cell is missing
	meaning T
	rows    int // for the caller to count in
}

// words is a block's column, in which each different cell is interpreted once.
type words[T any] struct {
	codes    []int32
	distinct []word[T]
}

// load reads a column. A nil one is blank in every row.
func (w *words[T]) load(b *tablefile.Block, field *tablefile.Field, meaningOf func(string) T) {
	w.codes, w.distinct = w.codes[:0], w.distinct[:0]
	if field == nil {
		w.distinct = append(w.distinct, word[T]{})
		return
	}
	w.codes = slices.Grow(w.codes, b.Len())[:b.Len()]
	texts := b.Codes(field, w.codes)
	for code := range texts.Len() {
		text := texts.At(code)
		if notation.IsMissing(text) {
			text = ""
		}
		w.distinct = append(w.distinct, word[T]{text: text, meaning: meaningOf(text)})
	}
}

func (w *words[T]) at(row int) *word[T] {
	if len(w.codes) == 0 {
		return &w.distinct[0]
	}
	return &w.distinct[w.codes[row]]
}
