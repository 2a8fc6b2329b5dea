package orders

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// Layout is the columns of an order log. ID and Time are always there; the others may be nil.
type Layout struct {
	ID, Time, Order        *tablefile.Field
	Value, Quantity, Price *tablefile.Field
	Email, Currency        *tablefile.Field
	Event                  *tablefile.Field // names what happened, in a log that has more than orders

	refunded, cancelled, kind *tablefile.Field
	status, payment           *tablefile.Field // of the order, and of its payment
	units                     *tablefile.Field // beside a Value, which some logs leave positive on a return
	itemRows                  bool             // an order's first row has its whole amount, and the others only its further items
	totals                    bool
}

// isShopify reports whether a file is Shopify's export of orders.
func isShopify(f *tablefile.File) bool {
	return f.Find("Name") != nil && f.Find("Financial Status") != nil && f.Find("Created at") != nil
}

// IsLog reports whether a file's headers are those of an order log rather than a table of customers.
func IsLog(f *tablefile.File) bool {
	l, err := byHeaders(f, Columns{})
	if err != nil || !l.HasAmounts() {
		return false
	}
	// A table of customers may well have an id, a created_at and a total, so those prove nothing.
	datesOrders := f.Find(saleTimeNames...) != nil
	return isShopify(f) || l.Quantity != nil || datesOrders || f.Find(orderNames...) != nil
}

// Recognise finds the columns of an order log.
func Recognise(f *tablefile.File, m Columns) (*Layout, error) {
	l, err := byHeaders(f, m)
	if err != nil {
		return nil, err
	}
	l.Time = f.JoinClock(l.Time)
	l.totals = l.Value != nil && l.showsOrderTotals(f)
	if l.Value != nil && !l.totals {
		l.units = f.Find(quantityNames...)
	}
	return l, nil
}

func byHeaders(f *tablefile.File, m Columns) (l *Layout, err error) {
	l = &Layout{
		Event:     f.Find(eventNames...),
		refunded:  f.Find(refundNames...),
		cancelled: f.Find(cancelledNames...),
		status:    f.Find("order_status", "order_state", "status", "state"),
		payment:   f.Find("financial_status", "payment_status"),
		kind:      f.Find("transaction_type", "order_type", "type"),
		itemRows:  isShopify(f) || f.Find("Financial Status") != nil && f.Find("Lineitem quantity") != nil,
	}
	if isShopify(f) {
		m.ID, m.Time, m.Order = cmp.Or(m.ID, "Email"), cmp.Or(m.Time, "Created at"), cmp.Or(m.Order, "Name")
		if m.Quantity == "" && m.Price == "" {
			m.Value = cmp.Or(m.Value, "Total")
		}
	}
	if unique := f.Find("customer_unique_id"); unique != nil { // beside it, the customer_id is a new one for each order
		m.ID = cmp.Or(m.ID, unique.Name)
	}
	if l.ID, err = f.Choose("id_column", m.ID, logIDNames...); err != nil {
		return nil, err
	}
	if l.Time, err = f.Choose("time_column", m.Time, timeNames...); err != nil {
		return nil, err
	}
	if l.Order, err = chosenOr(f, "order_column", m.Order, f.Find(orderNames...)); err != nil {
		return nil, err
	}
	if bareID := f.Find("id"); l.Order == nil && l.ID != bareID {
		l.Order = bareID
	}
	if l.Event, err = chosenOr(f, "event_column", m.Event, l.Event); err != nil {
		return nil, err
	}
	if l.Email, err = chosenOr(f, "email_column", m.Email, f.Find(vocabulary.EmailNames...)); err != nil {
		return nil, err
	}
	if l.Email == l.ID {
		l.Email = nil
	}
	if l.Currency, err = chosenOr(f, "currency_column", m.Currency, f.Find("currency", "currency_code", "order_currency")); err != nil {
		return nil, err
	}
	return l, l.findAmounts(f, m)
}

func (l *Layout) findAmounts(f *tablefile.File, m Columns) (err error) {
	byLine := m.Quantity != "" || m.Price != ""
	if byLine && m.Value != "" {
		return problem.Invalid.Errorf("an order's amount is either a value, or a quantity times a price; name only one of the two")
	}
	if !byLine {
		if l.Value, err = chosenOr(f, "value_column", m.Value, findMoney(f, valueNames)); l.Value != nil || err != nil {
			return err
		}
	}
	l.Price, err = chosenOr(f, "price_column", m.Price, findMoney(f, priceNames))
	if l.Price == nil && m.Quantity != "" {
		_, err = f.Choose("price_column", m.Price, priceNames...)
	}
	if l.Price != nil {
		l.Quantity, err = chosenOr(f, "quantity_column", m.Quantity, f.Find(quantityNames...))
	}
	return err
}

// chosenOr returns the column that the user named, or else the usual one, which may be nil.
func chosenOr(f *tablefile.File, setting problem.Setting, chosen string, usual *tablefile.Field) (*tablefile.Field, error) {
	if chosen == "" {
		return usual, nil
	}
	return f.Choose(setting, chosen)
}

// findMoney also takes a usual header with a remark after it: "Amount (EUR)", "Order Total (inc tax)".
func findMoney(f *tablefile.File, names []string) *tablefile.Field {
	if field := f.Find(names...); field != nil {
		return field
	}
	keys := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		keys[i] = table.Key(unqualified(field.Name))
	}
	for _, name := range names {
		if i := slices.Index(keys, table.Key(name)); i >= 0 && !strings.Contains(table.Fold(f.Fields[i].Name), "cent") {
			return f.Fields[i]
		}
	}
	return nil
}

func unqualified(header string) string {
	header, _, _ = strings.Cut(header, "(")
	return header
}

// showsOrderTotals reports whether the value is the whole order's. A header that says so is believed, unless at the top
// of the log the value mostly changes within an order. One such as "Total" needs proof: the value stays the same,
// though the price or quantity beside it does not.
func (l *Layout) showsOrderTotals(f *tablefile.File) bool {
	const enough = 3
	price, quantity := findMoney(f, priceNames), f.Find(quantityNames...)
	top, same, changed, proofs := f.Top(l.Order, l.Value, price, quantity), 0, 0, 0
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
			if same++; repeats(price) != repeats(quantity) { // if both change, their product may not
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

// String says which column was taken for what.
func (l *Layout) String() string {
	var roles []string
	for i, field := range []*tablefile.Field{l.ID, l.Time, l.Order, l.Value, l.Quantity, l.Price} {
		if field != nil {
			roles = append(roles, fmt.Sprintf("%s %s", []string{"id", "time", "order", "value", "quantity", "price"}[i], field))
		}
	}
	return strings.Join(roles, ", ")
}

// HasAmounts reports whether the log says what was paid.
func (l *Layout) HasAmounts() bool { return l.Value != nil || l.Price != nil }

// AmountField returns the column that is filled in wherever a row has an amount, or nil.
func (l *Layout) AmountField() *tablefile.Field { return cmp.Or(l.Value, l.Price) }

// HasOrderTotals reports whether the value is the whole order's, which exports repeat on each line.
func (l *Layout) HasOrderTotals() bool { return l.totals }

// Fields returns what a scan must load.
func (l *Layout) Fields() []*tablefile.Field {
	return []*tablefile.Field{l.ID, l.Time, l.Order, l.Value, l.Quantity, l.Price, l.Event, l.refunded, l.cancelled, l.status, l.payment, l.units, l.kind}
}
