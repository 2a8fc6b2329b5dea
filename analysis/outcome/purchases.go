package outcome

import "seglift/analysis/event"

// Purchase is one order, after repeats and cancellations are settled.
type Purchase struct {
	Row    int32
	Micros int64
}

// Purchases returns those that [Outcomes.Orders] counts, in no order.
func (c *Collector) Purchases() (purchases []Purchase) {
	c.orders.Lock()
	defer c.orders.Unlock()
	for entries := range c.orders.byCustomer() {
		row := entries[0].Customer
		own := c.windowOf(row)
		for _, e := range event.Settle(entries, new(event.Dropped)) {
			if e.Kind == event.Converts && own.contains(e.Micros) {
				purchases = append(purchases, Purchase{row, e.Micros})
			}
		}
	}
	return purchases
}
