package orders

import (
	"bytes"
	"slices"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/orders/refund"
	"seglift/table/tablefile"
)

// LineCounts tells how the amounts compare on the lines of a log's orders.
type LineCounts struct {
	Lines int
	// Equal counts the orders with several lines that all have one amount, and Repeats their lines after the first.
	Equal, Repeats int
	// Changing counts the orders whose lines have different amounts.
	Changing int
}

// Add takes in the counts of other orders.
func (c *LineCounts) Add(more LineCounts) {
	*c = LineCounts{c.Lines + more.Lines, c.Equal + more.Equal, c.Repeats + more.Repeats, c.Changing + more.Changing}
}

// mostlyEqual is seldom true of real lines, unless the shop has one price.
func (c LineCounts) mostlyEqual() bool { return c.Equal > 4*c.Changing }

// RepeatTotals reports whether the lines seem to repeat their orders' totals, often enough for the user to be asked.
func (c LineCounts) RepeatTotals() bool {
	const fewest, leastShare = 5, 0.01
	return c.mostlyEqual() && c.Repeats >= fewest && float64(c.Repeats) >= leastShare*float64(c.Lines)
}

// judgeTotals asks whether an order's amount is repeated on its lines, if the log contradicts the way in which it was read.
func (s *survey) judgeTotals(warn func(code, format string, args ...any)) error {
	if s.byLine && !s.totals {
		return nil
	}
	var c LineCounts
	for _, order := range s.orders.orders {
		c.Lines += order.lines
		if order.changes {
			c.Changing++
		} else if order.repeats > 0 {
			c.Add(LineCounts{Equal: 1, Repeats: order.repeats})
		}
	}
	file, amounts := s.file.Name, problem.Setting("amounts")
	switch {
	case s.byTime && c.RepeatTotals():
		return problem.Invalid.Errorf("%s has the same %s on all of a customer's items at one time, and no order ids; if it is the "+
			"whole order's, export the ids too or name the %s, and if it is each item's own, set the %s to %s",
			file, s.Value, problem.Setting("order_column"), amounts, PerLine)
	case s.byTime:
	case s.totals && c.Changing > c.Equal:
		return problem.Invalid.Errorf("%s has different values of %s on the lines of one order, so it cannot be the order's total; "+
			"set the %s to %s to add them up, or choose another %s", file, s.Value, amounts, PerLine, problem.Setting("value_column"))
	case s.totals && c.Equal > 0 && s.amountsAre == "":
		warn("repeated_totals", "%s repeats each order's %s on all its lines, so it was counted once. If it is each line's own, "+
			"set the %s to %s.",
			file, s.Value, amounts, PerLine)
	case s.totals || !c.mostlyEqual():
	case c.RepeatTotals():
		return problem.Invalid.Errorf("%s has the same %s on all lines of an order; "+
			"say what the %s are: %s if it is the whole order's, or %s if it is each line's own", file, s.Value, amounts, PerOrder, PerLine)
	default:
		warn("equal_lines", "%s has the same %s on all lines of an order, and they were added up. If it is the whole order's, "+
			"set the %s to %s.",
			file, s.Value, amounts, PerOrder)
	}
	return nil
}

// judgeRefunds asks whose the refunded amounts are, if more than a few orders would be read otherwise than the log suggests:
// as each line's own where nothing shows that its lines have their own, or as the order's where something does.
func (s *survey) judgeRefunds() error {
	const few = 0.01
	if s.refunded == nil || s.totals || s.RefundBasis != refund.Unstated {
		return nil
	}
	var differing, summed, takenOnce int
	for _, order := range s.orders.orders {
		switch lines := &order.refunded; {
		case lines.Differ():
			differing++
		case lines.Total(refund.Unstated) > lines.Total(refund.PerOrder):
			summed++
		case lines.Total(refund.Unstated) < lines.Total(refund.PerLine):
			takenOnce++
		}
	}
	inDoubt := summed
	if differing > 0 {
		inDoubt = takenOnce
	}
	if float64(inDoubt) <= few*float64(len(s.orders.orders)) {
		return nil
	}
	return problem.Invalid.Errorf("%s has the same %s on all lines of an order; say what the %s are: %s if it is the whole order's, "+
		"or %s if it is each line's own", s.file.Name, s.refunded, problem.Setting("refunds"), PerOrder, PerLine)
}

// showsOrderTotals reports whether the value is the whole order's. A header that says so is believed, unless at the top
// of the log the value mostly changes within an order. One such as "Total" needs proof: the value stays the same,
// though the price or quantity beside it does not.
func (l *Layout) showsOrderTotals() bool {
	const enough = 3
	price, quantity := l.unitPrice, l.file.Find(quantityNames...)
	top, same, changed, proofs := l.file.Top(l.Order, l.Value, price, quantity), 0, 0, 0
	for row := 1; l.Order != nil && row < top.Len(); row++ {
		repeats := func(field *tablefile.Field) bool {
			return field == nil || bytes.Equal(top.Bytes(field, row), top.Bytes(field, row-1))
		}
		sold := func(row int) bool { return !top.Missing(l.Value, row) && !isNegative(top.Bytes(l.Value, row)) }
		switch {
		case top.Missing(l.Order, row) || !repeats(l.Order) || !sold(row) || !sold(row-1):
		case !repeats(l.Value):
			changed++
		default:
			same++
			if repeats(price) != repeats(quantity) { // if both change, their product may not
				proofs++
			}
		}
	}
	if key := table.Key(unqualified(l.Value.Name)); slices.Contains(orderTotalKeys, key) || l.itemRows && key == "total" {
		return same >= changed
	}
	return price != nil && price != l.Value && proofs > changed && (proofs >= enough || changed == 0)
}

func isNegative(amount []byte) bool { return bytes.ContainsAny(amount, "-(") }
