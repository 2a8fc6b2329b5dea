package orders

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/orders/refund"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// Layout is the columns of a log of orders or events. ID and Time are always there; the others may be nil.
type Layout struct {
	ID, Email, Time        *tablefile.Field
	Event, EventID, Order  *tablefile.Field
	Value, Quantity, Price *tablefile.Field
	// Vouched says that the user has settled what rows without an event are: by naming their event, or the column of their amounts.
	Vouched     bool
	RefundBasis refund.Basis

	// activity may name events, or may only tell kinds of order apart.
	activity                  *tablefile.Field
	refunded, cancelled, kind *tablefile.Field
	status, payment           *tablefile.Field // of the order, and of its payment
	// Beside a Value, units shows the returns that some logs leave positive, and unitPrice that it is a line's own.
	units, unitPrice *tablefile.Field
	currency         denomination
	converted        conversion

	file       *tablefile.File
	itemRows   bool // an order's first row has its whole amount, and the others only its further items
	totals     bool
	byTime     bool   // the log lists items and no order ids, so only their time shows which are one order
	byLine     bool   // the user, or the header, leaves no doubt that each line has its own amount
	amountsAre string // as the user said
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
	return isShopify(f) || l.Quantity != nil || datesOrders || f.Find(orderNames...) != nil || f.Find("converted_amount") != nil
}

// Recognise finds the columns of a log.
func Recognise(f *tablefile.File, c Columns) (*Layout, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	l, err := byHeaders(f, c)
	if err != nil {
		return nil, err
	}
	if c.ID == "" && l.idsAreNames() {
		return nil, problem.Invalid.Errorf("%s has people's names in its column %q, and two customers can share a name; "+
			"export their ids or addresses too, or if each name is one customer, choose it as the %s",
			f.Name, l.ID.Name, problem.Setting("id_column"))
	}
	l.Time = f.JoinClock(l.Time)
	l.findCurrency(c)
	l.Vouched = c.Value != ""
	l.RefundBasis = map[string]refund.Basis{PerLine: refund.PerLine, PerOrder: refund.PerOrder}[c.Refunds]
	l.amountsAre, l.byLine = c.Amounts, c.Amounts == PerLine || l.Value == nil || table.Key(l.Value.Name) == "linetotal"
	if l.Value != nil {
		l.unitPrice = findMoney(f, priceNames)
	}
	l.totals = c.Amounts == PerOrder || !l.byLine && l.showsOrderTotals()
	if l.Value != nil && !l.totals {
		l.units = f.Find(quantityNames...)
	}
	return l, nil
}

func byHeaders(f *tablefile.File, c Columns) (*Layout, error) {
	if isShopify(f) {
		c.ID, c.Time, c.Order = cmp.Or(c.ID, "Email"), cmp.Or(c.Time, "Created at"), cmp.Or(c.Order, "Name")
		if c.Quantity == "" && c.Price == "" {
			c.Value = cmp.Or(c.Value, "Total")
		}
	}
	if unique := f.Find("customer_unique_id"); unique != nil { // beside it, the customer_id is a new one for each order
		c.ID = cmp.Or(c.ID, unique.Name)
	}
	find := finder{file: f}
	l := &Layout{
		ID:        find.required("id_column", c.ID, logIDNames...),
		Time:      find.required("time_column", c.Time, timeNames...),
		Email:     find.optional("email_column", c.Email, f.Find(vocabulary.EmailNames...)),
		Event:     find.optional("event_column", c.Event, f.Find(eventNames...)),
		EventID:   find.optional("event_id_column", c.EventID, f.Find("event_id")),
		Order:     find.optional("order_column", c.Order, f.Find(orderNames...)),
		refunded:  find.optional("refunded_column", c.Refunded, f.Find(refundNames...)),
		cancelled: find.optional("cancelled_column", c.Cancelled, f.Find(cancelledNames...)),
		status:    find.optional("status_column", c.Status, f.Find("order_status", "order_state", "status", "state")),
		payment:   f.Find("financial_status", "payment_status"),
		kind:      f.Find("transaction_type", "order_type", "type"),
		file:      f,
		itemRows:  isShopify(f) || f.Find("Financial Status") != nil && f.Find("Lineitem quantity") != nil,
	}
	l.currency.field = find.optional("currency_column", c.Currency, nil)
	if l.Email == l.ID {
		l.Email = nil
	}
	if c.Status == None || l.payment == l.status {
		l.payment = nil
	}
	if l.Event == nil && c.Event == "" {
		l.activity = f.Find("action", "activity", "type")
	}
	l.findAmounts(&find, c)
	// Send logs and lists of unsubscribes number their rows too, so a bare id is an order's only beside an amount.
	switch bareID := f.Find("id"); {
	case l.Order != nil || c.Order != "" || l.ID == bareID || l.EventID == bareID:
	case l.HasAmounts():
		l.Order = bareID
	case l.EventID == nil && c.EventID == "":
		l.EventID = bareID
	}
	l.byTime = l.Order == nil && f.Find(itemNames...) != nil
	return l, find.err
}

func (l *Layout) findAmounts(find *finder, c Columns) {
	f := l.file
	if c.Quantity == "" && c.Price == "" {
		l.Value = find.optional("value_column", c.Value, cmp.Or(findMoney(f, valueNames), findInCurrency(f, valueNames)))
	}
	if l.Value != nil {
		return
	}
	l.Price = find.optional("price_column", c.Price, findMoney(f, priceNames))
	if l.Price == nil && c.Quantity != "" {
		find.required("price_column", c.Price, priceNames...)
	}
	if l.Price != nil {
		l.Quantity = find.optional("quantity_column", c.Quantity, f.Find(quantityNames...))
	}
}

var personalName = regexp.MustCompile(`^\pL[\pL\pM.,'’-]*( [\pL\pM.,'’-]+)+$`)

// idsAreNames reports whether a column with a header such as Customer holds mostly names, at the top of the log.
func (l *Layout) idsAreNames() bool {
	const looked = 200
	if table.IsOneOf(l.ID.Name, vocabulary.CustomerIDNames) {
		return false
	}
	top, names, others := l.file.Top(l.ID), 0, 0
	for row := range min(top.Len(), looked) {
		if personalName.Match(top.Bytes(l.ID, row)) {
			names++
		} else if !top.Missing(l.ID, row) {
			others++
		}
	}
	return names > others
}

// String says which column was taken for what.
func (l *Layout) String() string {
	var roles []string
	for _, role := range []struct {
		name  string
		field *tablefile.Field
	}{
		{"id", l.ID}, {"address", l.Email}, {"time", l.Time}, {"event", l.Event}, {"event id", l.EventID}, {"order", l.Order},
		{"value", cmp.Or(l.converted.value, l.Value)}, {"quantity", l.Quantity}, {"price", l.Price},
		{"currency", cmp.Or(l.converted.currency.field, l.currency.field)},
		{"status", cmp.Or(l.status, l.payment)}, {"refunded", cmp.Or(l.converted.refunded, l.refunded)}, {"cancelled", l.cancelled},
	} {
		if role.field != nil {
			roles = append(roles, fmt.Sprintf("%s %s", role.name, role.field))
		}
	}
	return strings.Join(roles, ", ")
}

// HasAmounts reports whether the log says what was paid.
func (l *Layout) HasAmounts() bool { return l.AmountField() != nil }

// AmountField returns the column that is filled in wherever a row has an amount, or nil.
func (l *Layout) AmountField() *tablefile.Field { return cmp.Or(l.Value, l.Price) }

// HasOrderTotals reports whether the value is the whole order's, which exports repeat on each line.
func (l *Layout) HasOrderTotals() bool { return l.totals }

func (l *Layout) fields() []*tablefile.Field {
	return []*tablefile.Field{
		l.ID, l.Email, l.Time, l.Event, l.EventID, l.Order, l.Value, l.Quantity, l.Price,
		l.activity, l.refunded, l.cancelled, l.kind, l.status, l.payment, l.units, l.unitPrice,
		l.currency.field, l.converted.value, l.converted.refunded, l.converted.currency.field,
	}
}
