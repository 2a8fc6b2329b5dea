// Package refund tells what was paid back of an order, from the refunded amounts on its lines.
package refund

// Basis says whose a refunded amount is that stands on all of an order's lines. Its values are stored, so they never change.
type Basis uint8

const (
	Unstated Basis = iota // the order's, unless it is each line's whole amount
	PerLine
	PerOrder
)

// Lines gathers the lines of one order. The zero value has none.
type Lines struct {
	count        int
	sum, largest float64
	// differ says that the lines have different refunded amounts, and partial that one's is not its own amount.
	differ, partial bool
}

// Add takes in a line's own amount, and the refunded amount beside it.
func (l *Lines) Add(amount, refunded float64) {
	l.differ = l.differ || l.count > 0 && refunded != l.largest
	l.partial = l.partial || refunded != amount
	l.count, l.sum, l.largest = l.count+1, l.sum+refunded, max(l.largest, refunded)
}

// Largest returns the largest of the refunded amounts.
func (l *Lines) Largest() float64 { return l.largest }

// Differ reports whether the lines have different refunded amounts, which are then plainly their own.
func (l *Lines) Differ() bool { return l.differ }

// Total returns what was paid back.
func (l *Lines) Total(basis Basis) float64 {
	if l.differ || basis == PerLine || basis == Unstated && !l.partial {
		return l.sum
	}
	return l.largest
}
