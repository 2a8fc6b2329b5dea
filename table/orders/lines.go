package orders

import (
	"cmp"
	"math"

	"seglift/table/orders/refund"
)

// sumLines merges the later lines of each order into its first, and leaves them with no lines of their own.
// With once, each line has the whole order's amount. Returns stay apart, since each has its own time.
func (l *Log) sumLines(later [][]line, once bool) {
	l.putOrdersFirst(later)
	for _, lines := range later {
		for _, line := range lines {
			if e := &l.Entries[line.row]; !e.isReturn() {
				l.Entries[line.first].merge(e, once)
			}
		}
		paidBack := map[int32]float64{} // by order
		for _, line := range lines {
			if order, e := &l.Entries[line.first], &l.Entries[line.row]; e.isReturn() && !order.isReturn() {
				paidBack[line.first] += order.account(e, paidBack[line.first])
			}
		}
	}
}

// gatherRefunds leaves each order's refunded amount on one of its lines, so that the lines can be summed.
func (l *Log) gatherRefunds(later []line, basis refund.Basis) {
	type order struct {
		refund.Lines
		keeper *Entry
	}
	orders := map[int32]order{}
	for _, line := range later {
		for _, row := range [...]int32{line.first, line.row} {
			e, o := &l.Entries[row], orders[line.first]
			if e == o.keeper || e.Cancelled || e.isReturn() || e.Lines == 0 {
				continue
			}
			o.Add(e.Value, e.Refunded)
			o.keeper, e.Refunded = cmp.Or(o.keeper, e), 0
			o.keeper.Refunded = o.Total(basis)
			orders[line.first] = o
		}
	}
}

// putOrdersFirst is for logs that list a return above its order.
func (l *Log) putOrdersFirst(later [][]line) {
	for _, lines := range later {
		for _, line := range lines {
			if first, e := &l.Entries[line.first], &l.Entries[line.row]; first.isReturn() && !e.isReturn() {
				*first, *e = *e, *first
			}
		}
	}
}

// account keeps a return from taking back more than is left of its order, or from lowering spend twice
// if the order is also marked as refunded or cancelled. It returns what was paid back.
func (e *Entry) account(refund *Entry, paidBack float64) float64 {
	refund.Cancelled = refund.Cancelled || e.Cancelled
	if refund.Cancelled {
		return 0
	}
	// A negative line at the order's own time may be an exchange for something cheaper.
	if left := max(e.Value-paidBack, 0); -refund.Value > left && refund.Micros != e.Micros {
		refund.Value = math.Copysign(left, -1)
	}
	e.Refunded = max(0, e.Refunded+refund.Value)
	return -refund.Value
}

func (e *Entry) merge(line *Entry, repeatsTotal bool) {
	e.Lines, line.Lines = e.Lines+line.Lines, 0
	if line.Micros < e.Micros {
		e.Micros, e.DateOnly = line.Micros, line.DateOnly
	}
	switch {
	case line.Cancelled && !e.Cancelled:
	case e.Cancelled && !line.Cancelled: // only some of its lines were cancelled
		e.Value, e.Refunded, e.Cancelled = line.Value, line.Refunded, false
	case math.IsNaN(e.Value):
		e.Value, e.Refunded = line.Value, e.Refunded+line.Refunded
	case math.IsNaN(line.Value):
	case repeatsTotal:
		e.Value, e.Refunded = max(e.Value, line.Value), max(e.Refunded, line.Refunded)
	default:
		e.Value, e.Refunded = e.Value+line.Value, e.Refunded+line.Refunded
	}
}
