package outcome

import (
	"context"
	"sync"

	"seglift/analysis/event"
	"seglift/base/bulk"
	"seglift/base/parallel"
)

// Outcomes returns what each customer did, by the events added so far.
func (c *Collector) Outcomes(ctx context.Context) (*Outcomes, error) {
	parts := c.snapshot()
	o := &Outcomes{Guardrails: make([][]bool, len(c.protocol.Guardrails)), Log: new(Log)}
	counted, err := c.reduceOrders(ctx, o)
	if err != nil {
		return nil, err
	}
	c.enrolment.Past.addTo(o)
	c.reduceMarks(parts, o, &counted)
	c.addStrays(parts, o)
	if !c.recurring && c.protocol.Method.ReadsLogClosely() {
		c.countSends(parts, o.Log)
	}
	c.describe(parts, o.Log, counted)
	return o, nil
}

// tally counts what became of the enrolled customers' events.
type tally struct {
	event.Dropped
	outside, buyers, unvalued, foreign, unpriced int
	// buyersByDay follows the calendar's days. lastBuyer holds, plus one, the row last counted on each.
	buyersByDay []int
	lastBuyer   []int32
	doubts      *doubts
}

func (c *Collector) newTally() tally {
	return tally{buyersByDay: make([]int, len(c.midnights)), lastBuyer: make([]int32, len(c.midnights)), doubts: newDoubts()}
}

func (t *tally) merge(other tally) {
	t.Repeats += other.Repeats
	t.Cancelled += other.Cancelled
	t.outside += other.outside
	t.buyers += other.buyers
	t.unvalued += other.unvalued
	t.foreign += other.foreign
	t.unpriced += other.unpriced
	t.doubts.merge(other.doubts)
	for day, buyers := range other.buyersByDay {
		t.buyersByDay[day] += buyers
	}
}

// noteBuyer counts a customer once on a day. Each customer's conversions must come together.
func (t *tally) noteBuyer(row int32, day int) {
	if day >= 0 && t.lastBuyer[day] != row+1 {
		t.lastBuyer[day] = row + 1
		t.buyersByDay[day]++
	}
}

func (c *Collector) reduceOrders(ctx context.Context, o *Outcomes) (total tally, err error) {
	c.orders.Lock()
	defer c.orders.Unlock()
	n, shards := c.enrolment.Len(), c.orders.shards
	o.Converted, o.Orders = bulk.Make[bool](n), bulk.Make[float64](n)
	if c.orders.valued {
		o.Revenue = bulk.Make[float64](n)
	}
	if c.orders.earlier {
		o.PreConverted = bulk.Make[bool](n)
	}
	if c.orders.earlier && c.orders.valued {
		o.PreSpend = bulk.Make[float64](n)
	}

	tallies := make([]tally, len(shards))
	sorters := sync.Pool{New: func() any { return new(sorter) }}
	err = parallel.Each(ctx, len(shards), func(shard int) error {
		s := sorters.Get().(*sorter)
		defer sorters.Put(s)
		t := c.newTally()
		for entries := range s.byCustomer(shards[shard]) {
			if c.orders.mix.Doubtful() {
				t.doubts.add(&c.calendar, c.windowOf(entries[0].Customer), entries)
			}
			c.credit(o, entries, &t)
		}
		tallies[shard] = t
		return nil
	})
	if err != nil {
		return tally{}, err
	}
	total = c.newTally()
	for _, t := range tallies {
		total.merge(t)
	}
	o.Log.Doubled, o.Log.Uncorrected = total.doubts.judge(&c.calendar)
	return total, nil
}

// credit sets one customer's outcomes from their entries.
func (c *Collector) credit(o *Outcomes, entries []event.Entry, t *tally) {
	row := entries[0].Customer
	own := c.windowOf(row)
	var orders, revenue, preSpend float64
	var valued bool
	for _, e := range event.Settle(entries, &t.Dropped) {
		converts := e.Kind == event.Converts
		if converts {
			t.noteBuyer(row, c.dayOf(e.Micros))
		}
		switch {
		case c.before.contains(e.Micros):
			if !c.enrolment.Past.holds(e.Micros) {
				preSpend += e.Value
			}
			if converts {
				o.PreConverted[row] = true
			}
		case !own.contains(e.Micros):
			t.outside++
		default:
			revenue += e.Value
			if converts {
				orders, valued = orders+1, valued || e.Valued()
			}
			if e.Foreign() {
				t.foreign++
			}
			if e.Unpriced() {
				t.unpriced++
			}
		}
	}
	if orders > 0 {
		o.Converted[row], o.Orders[row] = true, orders
		t.buyers++
		if !valued {
			t.unvalued++
		}
	}
	// These are written and not added to: a fresh page that is read first faults twice.
	if o.Revenue != nil && revenue != 0 {
		o.Revenue[row] = revenue
	}
	if o.PreSpend != nil && preSpend != 0 {
		o.PreSpend[row] = preSpend
	}
}
