package outcome

import (
	"cmp"
	"slices"
	"time"

	"seglift/analysis/event"
)

// sendTime says that a customer was sent something inside their window.
type sendTime struct {
	micros int64
	row    int32
}

// takeStray notes a send by another test or roll-out of the slot. Inside the window it contaminates,
// unless it names the very campaign that the customer's arm gets.
func (c *Collector) takeStray(h *harvest, when event.Time, role *role, row int32) {
	placement := c.enrolment.Placements[row]
	own := c.ownWindow(row, placement.Wave())
	if when.Kind == event.Undated {
		when = event.At(role.planned)
	}
	micros := c.instant(when, own)
	if !own.contains(micros) {
		h.outside++
		return
	}
	h.sendTimes = append(h.sendTimes, sendTime{micros, row})
	if c.judge(role.campaign, c.enrolment.Segments[row], placement.Arm()) != SentRight {
		h.strays = append(h.strays, sendTime{micros, row})
	}
}

// addStrays comes after the test's own sends.
func (c *Collector) addStrays(parts []*harvest, o *Outcomes) {
	for _, h := range parts {
		for _, stray := range h.strays {
			if o.Sends == nil {
				o.Sends, o.Log.OnlyStrays = make([]Send, c.enrolment.Len()), true
			}
			o.Sends[stray.row] = SentWrong
		}
	}
}

// countSends finds the customers who were sent to more often than the plan charges for.
func (c *Collector) countSends(parts []*harvest, log *Log) {
	times := c.timesOfSuspects(parts)
	for len(times) > 0 {
		sends, last := 1, times[0]
		for ; len(times) > 0 && times[0].row == last.row; times = times[1:] {
			if c.areApart(last.micros, times[0].micros) {
				sends, last = sends+1, times[0]
			}
		}
		if sends > c.protocol.Sends {
			log.SentTooOften, log.MostSends = log.SentTooOften+1, max(log.MostSends, sends)
		}
	}
}

// timesOfSuspects returns, by customer and in order, the times of those who have more of them than the plan has sends.
func (c *Collector) timesOfSuspects(parts []*harvest) (times []sendTime) {
	if !slices.ContainsFunc(parts, func(h *harvest) bool { return h.sendTimes != nil }) {
		return nil
	}
	logged := make([]int32, c.enrolment.Len())
	for _, h := range parts {
		for _, t := range h.sendTimes {
			logged[t.row]++
		}
	}
	for _, h := range parts {
		for _, t := range h.sendTimes {
			if int(logged[t.row]) > c.protocol.Sends {
				times = append(times, t)
			}
		}
	}
	slices.SortFunc(times, func(a, b sendTime) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.micros, b.micros)) })
	return times
}

// areApart tells two sends from two records of one, such as its dispatch and its delivery. Those may straddle midnight,
// or be many hours apart because one has only the date, but seldom both.
func (c *calendar) areApart(earlier, later int64) bool {
	const slowestDelivery = 12 * time.Hour
	return later-earlier > slowestDelivery.Microseconds() && c.dayOf(earlier) != c.dayOf(later)
}
