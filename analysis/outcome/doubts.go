package outcome

import (
	"cmp"
	"math"
	"slices"
	"time"

	"seglift/analysis/event"
	"seglift/design"
)

// Doubt tells of the orders in the windows that may be miscounted for one reason.
type Doubt struct {
	Orders int `json:"orders"`
	// First and Last begin the first and the last day that has any.
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
}

// weight is some orders and refunds, and the money that rests on them.
type weight struct {
	orders int
	amount float64
}

func (w weight) plus(more weight) weight {
	return weight{w.orders + more.orders, w.amount + more.amount}
}

// sourceDay is one source's orders on one of the calendar's days.
type sourceDay struct {
	source event.Source
	day    int
}

// doubts weighs the orders in the windows that loads without common order ids leave in doubt.
type doubts struct {
	all, twins map[sourceDay]weight
	disputed   map[int]weight // by day
	// unnamed says that some twins have no ids to tell them apart.
	unnamed bool
	entries []event.Entry // reused for each customer
}

func newDoubts() *doubts {
	return &doubts{all: map[sourceDay]weight{}, twins: map[sourceDay]weight{}, disputed: map[int]weight{}}
}

func (d *doubts) merge(other *doubts) {
	addWeights(d.all, other.all)
	addWeights(d.twins, other.twins)
	addWeights(d.disputed, other.disputed)
	d.unnamed = d.unnamed || other.unnamed
}

func addWeights[Key comparable](to, from map[Key]weight) {
	for key, w := range from {
		to[key] = to[key].plus(w)
	}
}

// judge returns the doubts that are too large to pass over.
func (d *doubts) judge(c *calendar) (doubled, uncorrected *Doubt) {
	var total weight
	twinsByDay := map[int]weight{}
	for key, all := range d.all {
		total = total.plus(all)
		// Some customers do buy in two shops on one day, but not half of a shop's buyers.
		if twins := d.twins[key]; 2*twins.orders >= all.orders {
			known := twinsByDay[key.day] // of the other side of the same pairs
			twinsByDay[key.day] = weight{max(known.orders, twins.orders), max(known.amount, twins.amount)}
		}
	}
	doubled = c.doubtOf(twinsByDay, total)
	if doubled != nil && !d.unnamed && doubled.Orders < design.SmallCount { // different ids outweigh a few coincidences
		doubled = nil
	}
	return doubled, c.doubtOf(d.disputed, total)
}

// add takes in one customer's entries as they arrived, and settles a copy of them.
func (d *doubts) add(c *calendar, own window, arrived []event.Entry) {
	d.entries = append(d.entries[:0], arrived...)
	entries := d.entries
	event.Disputes(entries, func(micros int64, difference float64) {
		if day := c.dayOf(micros); own.contains(micros) && day >= 0 {
			d.disputed[day] = d.disputed[day].plus(weight{1, difference})
		}
	})
	settled := slices.DeleteFunc(event.Settle(entries, new(event.Dropped)), func(e event.Entry) bool {
		return !own.contains(e.Micros) || c.dayOf(e.Micros) < 0
	})
	slices.SortFunc(settled, func(a, b event.Entry) int { return cmp.Compare(a.Micros, b.Micros) })
	for len(settled) > 0 {
		day, end := c.dayOf(settled[0].Micros), 1
		for end < len(settled) && settled[end].Micros < c.midnights[day+1] {
			end++
		}
		d.addDay(day, settled[:end])
		settled = settled[end:]
	}
}

// addDay takes in one customer's settled entries of one day.
func (d *doubts) addDay(day int, entries []event.Entry) {
	for i := range entries {
		key := sourceDay{entries[i].Source(), day}
		d.all[key] = d.all[key].plus(weight{1, math.Abs(entries[i].Value)})
	}
	if len(entries) == 1 {
		return
	}
	twins, largest := event.Twins(entries), 0.0
	d.unnamed = d.unnamed || !event.DifferByID(twins)
	for i := range twins {
		largest = max(largest, math.Abs(twins[i].Value))
	}
	for i := range twins {
		key := sourceDay{twins[i].Source(), day}
		d.twins[key] = d.twins[key].plus(weight{1, largest}) // either of a pair may be the wrong one
	}
}

// doubtOf returns nil unless more than a few of the orders are in doubt, by their number or by their amount.
func (c *calendar) doubtOf(byDay map[int]weight, total weight) *Doubt {
	const few = 0.01
	var sum weight
	days := noExtent
	for day, w := range byDay {
		sum = sum.plus(w)
		days.add(c.midnights[day])
	}
	if float64(sum.orders) <= few*float64(total.orders) && sum.amount <= few*total.amount {
		return nil
	}
	first, last := days.times()
	return &Doubt{sum.orders, *first, *last}
}
