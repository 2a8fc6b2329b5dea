package outcome

import (
	"math"
	"slices"
	"time"
)

// reduceMarks sets who had each guardrail's event, and what each customer was sent.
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
