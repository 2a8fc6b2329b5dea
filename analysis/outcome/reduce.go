package outcome

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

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
}

func (c *Collector) newTally() tally {
	return tally{buyersByDay: make([]int, len(c.midnights)), lastBuyer: make([]int32, len(c.midnights))}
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
		if o.PreConverted = bulk.Make[bool](n); c.orders.valued {
			o.PreSpend = bulk.Make[float64](n)
		}
	}

	tallies := make([]tally, len(shards))
	sorters := sync.Pool{New: func() any { return new(sorter) }}
	err = parallel.Each(ctx, len(shards), func(shard int) error {
		s := sorters.Get().(*sorter)
		defer sorters.Put(s)
		t := c.newTally()
		for entries := range s.byCustomer(shards[shard]) {
			c.credit(o, entries, &t)
		}
		tallies[shard] = t
		return nil
	})
	total = c.newTally()
	for _, t := range tallies {
		total.foreign, total.unpriced = total.foreign+t.foreign, total.unpriced+t.unpriced
		for day, buyers := range t.buyersByDay {
			total.buyersByDay[day] += buyers
		}
		total.Repeats, total.Cancelled = total.Repeats+t.Repeats, total.Cancelled+t.Cancelled
		total.outside, total.buyers, total.unvalued = total.outside+t.outside, total.buyers+t.buyers, total.unvalued+t.unvalued
	}
	o.Log.Doubled, o.Log.Uncorrected = c.findDoubts()
	return total, err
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
		if t.buyers++; !valued {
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

func (c *Collector) reduceMarks(parts []*harvest, o *Outcomes, t *tally) {
	var firstSent []int64 // by row
	earliest := c.earliestSend(parts)
	for _, h := range parts {
		for _, m := range h.marks {
			wave := c.enrolment.Placements[m.row].Wave()
			switch {
			case m.guardrail < 0 && m.micros < earliest:
				t.outside++
			case m.guardrail < 0:
				if o.Sends == nil {
					o.Sends, firstSent = make([]Send, c.enrolment.Len()), slices.Repeat([]int64{math.MaxInt64}, c.enrolment.Len())
				}
				if c.delivers(m.micros, m.row, wave) {
					o.Sends[m.row] = max(o.Sends[m.row], m.send)
				} else {
					t.outside++
				}
				if !m.untimed {
					firstSent[m.row] = min(firstSent[m.row], m.micros)
				}
			case c.ownWindow(m.row, wave).contains(m.micros):
				if o.Guardrails[m.guardrail] == nil {
					o.Guardrails[m.guardrail] = make([]bool, c.enrolment.Len())
				}
				o.Guardrails[m.guardrail][m.row] = true
			default:
				t.outside++
			}
		}
	}
	c.timeSends(firstSent, o.Log)
}

// earliestSend returns the time before which a send is taken for that of an earlier campaign. Sends that
// name no test are, if they are days early and the log also has some in time. Otherwise the plan's time is wrong.
func (c *Collector) earliestSend(parts []*harvest) int64 {
	inTime := window{c.waves[0].start - margin.Microseconds(), c.waves[len(c.waves)-1].end}
	isInTime := func(m mark) bool { return m.guardrail < 0 && inTime.contains(m.micros) }
	if c.experiment == "" && slices.ContainsFunc(parts, func(h *harvest) bool { return slices.ContainsFunc(h.marks, isInTime) }) {
		return inTime.start
	}
	return math.MinInt64
}

// delivers reports whether a send could have moved a customer of this wave in their window.
// One that is nearer to the wave before belongs to that one, and one after the window to the next campaign.
func (c *calendar) delivers(micros int64, row int32, wave int) bool {
	own := c.ownWindow(row, wave)
	return micros < own.end && (wave == 0 || micros >= (c.waves[wave-1].start+own.start)/2)
}

// timeSends compares the time of each contacted customer's first send with the start of their window.
func (c *Collector) timeSends(firstSent []int64, log *Log) {
	const clockError = int64(5 * time.Minute / time.Microsecond)
	sends := noExtent
	for row, micros := range firstSent {
		placement := c.enrolment.Placements[row]
		if micros == math.MaxInt64 || c.protocol.Silent(placement.Arm()) {
			continue
		}
		sends.add(micros)
		own := c.ownWindow(int32(row), placement.Wave())
		switch delay, length := micros-own.start, own.end-own.start; {
		case -delay > min(clockError, length/100):
			log.SentEarly++
		case delay > length/4:
			log.SentLate++
		}
	}
	log.FirstSent, _ = sends.times()
}
