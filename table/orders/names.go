package orders

import (
	"slices"

	"seglift/table/vocabulary"
)

// The usual headers of a log's columns, best first. They match whatever their case and punctuation.
var (
	sales = []string{"order", "invoice", "purchase", "transaction", "trans", "tran", "txn", "sale", "sales", "receipt"}

	// A bare "id" is the order's, if any other column names the customer.
	logIDNames = slices.Concat(slices.DeleteFunc(slices.Clone(vocabulary.IDNames), func(name string) bool { return name == "id" }),
		[]string{"id"})

	saleTimeNames = append(pairs(sales, "datetime", "timestamp", "date", "time", "dt"), "ordered_at", "purchased_at",
		"order_purchase_timestamp")
	timeNames = slices.Concat([]string{"timestamp", "event_time", "occurred_at"}, saleTimeNames, []string{
		"created_at", "date_created", "created_date_utc", "created_utc", "created_at_utc", "timestamp_utc",
		"event_timestamp", "event_date", "date_time", "sent_at", "date", "time",
		"bill_date", "payment_date", "date_utc", "datum", "bestelldatum", "fecha",
	})
	valueNames = slices.Concat([]string{
		"value", "order_value", "order_total", "order_total_amount", "total", "grand_total", "total_amount", "total_amt", "total_price",
		"line_total", "amount",
	}, pairs(sales, "amount", "amt", "value", "total"),
		[]string{"bill_amount", "payment_amount", "payment_value", "revenue", "purchase_revenue",
			"total_purchase_amount", "net_sales", "sales", "amount_spent", "spent", "gross", "betrag"})
	// plainValueNames can only mean what was paid.
	plainValueNames = []string{"value", "amount", "total", "revenue"}

	orderNames = slices.Concat(
		pairs([]string{"order", "invoice", "transaction", "txn", "receipt", "bill", "basket"}, "id", "number", "no", "num"),
		[]string{"invoice", "order"})

	eventNames     = []string{"event", "event_name", "event_type", "metric", "metric_name"}
	currencyNames  = []string{"currency", "currency_code", "order_currency", "order_currency_code", "currency_iso_code", "ccy", "währung"}
	quantityNames  = []string{"quantity", "qty", "quantity_ordered", "order_quantity", "units"}
	priceNames     = []string{"unit_price", "price", "item_price", "price_each", "price_per_unit", "product_price", "item_cost"}
	refundNames    = []string{"refunded_amount", "amount_refunded", "total_refunded", "refund_amount", "order_refund_amount"}
	cancelledNames = append(pairs([]string{"cancelled", "canceled", "cancel", "cancellation"}, "at", "on", "date"), "cancelled",
		"canceled", "is_cancelled", "is_canceled")

	// itemNames show that a row is one item of an order.
	itemNames = slices.Concat(quantityNames, pairs([]string{"item", "product", "article"}, "", "id", "name", "code", "number"),
		[]string{"sku", "stock_code", "lineitem_name"})

	// orderTotalKeys are the headers, as table.Key gives them, of an amount that is the whole order's.
	orderTotalKeys = []string{"ordertotal", "ordertotalamount", "grandtotal", "invoicetotal", "totalordervalue"}
)

func pairs(firsts []string, seconds ...string) (names []string) {
	for _, first := range firsts {
		for _, second := range seconds {
			names = append(names, first+"_"+second)
		}
	}
	return names
}
