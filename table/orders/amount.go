package orders

import (
	"bytes"
	"math"

	"seglift/table/tablefile"
)

// Continues reports whether a row only adds a line item to the order above it, whose first row has
// the whole amount and status, as in Shopify's and Squarespace's exports. Such a row is to be passed over.
func (l *Layout) Continues(b *tablefile.Block, row int) bool {
	return l.itemRows && l.Value != nil && b.Missing(l.Value, row) && b.Missing(l.payment, row)
}

// Amount is what one row of a log says about money.
type Amount struct {
	Value     float64 // negative for a return, and NaN if it is not given
	Refunded  float64 // of this order, at a time that the log does not give; never negative
	Cancelled bool
}

// Amount reads a row's value, refunds and cancellation.
func (l *Layout) Amount(b *tablefile.Block, row int) (a Amount, err error) {
	if a.Value, err = l.value(b, row); err != nil {
		return a, err
	}
	if says(b, l.kind, row, "refund", "refunded", "return", "returned", "credit note") || l.returnsUnits(b, row) {
		a.Value = -math.Abs(a.Value)
	}
	if l.refunded != nil && !b.Missing(l.refunded, row) {
		a.Refunded, err = b.Number(l.refunded, row)
		a.Refunded = math.Abs(a.Refunded)
	} else if a.Value > 0 && l.hasStatus(b, row, "refunded", "returned", "wc-refunded") {
		a.Refunded = a.Value
	}
	a.Cancelled = l.hasStatus(b, row, unpaidStatuses...) || l.markedCancelled(b, row)
	return a, err
}

func (l *Layout) returnsUnits(b *tablefile.Block, row int) bool {
	if l.units == nil || !isNegative(b.Bytes(l.units, row)) {
		return false
	}
	units, err := b.Number(l.units, row)
	return err == nil && units < 0
}

func (l *Layout) hasStatus(b *tablefile.Block, row int, words ...string) bool {
	return says(b, l.status, row, words...) || says(b, l.payment, row, words...)
}

// markedCancelled reads a column of flags, or of times among which MySQL's zero date means none.
func (l *Layout) markedCancelled(b *tablefile.Block, row int) bool {
	if l.cancelled == nil || b.Missing(l.cancelled, row) || bytes.HasPrefix(b.Bytes(l.cancelled, row), []byte("0000-00-00")) {
		return false
	}
	yes, notAFlag := b.Flag(l.cancelled, row)
	return yes == 1 || notAFlag != nil
}

func (l *Layout) value(b *tablefile.Block, row int) (float64, error) {
	switch {
	case l.Value != nil:
		return b.Number(l.Value, row)
	case l.Price == nil:
		return math.NaN(), nil
	}
	price, err := b.Number(l.Price, row)
	if err != nil || l.Quantity == nil {
		return price, err
	}
	quantity, err := b.Number(l.Quantity, row)
	if quantity < 0 && price < 0 {
		price = -price // some shops sign both on a return
	}
	return quantity * price, err
}

// says reports whether the log has the field and the cell is one of the words, or one with who did it: "cancelled by customer".
func says(b *tablefile.Block, field *tablefile.Field, row int, words ...string) bool {
	if field == nil {
		return false
	}
	cell, _, _ := bytes.Cut(b.Bytes(field, row), []byte(" by "))
	for _, word := range words {
		if len(cell) == len(word) && bytes.EqualFold(cell, []byte(word)) {
			return true
		}
	}
	return false
}
