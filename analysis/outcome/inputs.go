package outcome

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"seglift/analysis/event"
	"seglift/design"
)

// Inputs are what outcomes were counted from: a sorted set with one number for each distinct event that concerns a test.
// A number's high half is its customer's row, and its low half a digest of the event and of what it means to the test.
// So they hold no ids, and 32 bits need to tell apart only one customer's events.
type Inputs []int64

func inputOf(row int32, digest uint32) int64 { return int64(row)<<32 | int64(digest) }

func newInputs(numbers []int64) Inputs {
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// Inputs returns those of the events added so far that can change an enrolled customer's outcomes.
func (c *Collector) Inputs() Inputs {
	return newInputs(c.appendMarkInputs(c.orderInputs()))
}

func (c *Collector) orderInputs() (numbers []int64) {
	c.orders.Lock()
	defer c.orders.Unlock()
	var digests []uint32
	for entries := range c.orders.byCustomer() {
		row := entries[0].Customer
		own := c.windowOf(row)
		counts := func(micros int64) bool { return own.contains(micros) || c.before.contains(micros) }
		digests = event.Digests(digests[:0], entries, counts)
		for _, digest := range digests {
			numbers = append(numbers, inputOf(row, digest))
		}
	}
	return numbers
}

func (c *Collector) appendMarkInputs(numbers []int64) []int64 {
	for _, h := range c.snapshot() {
		for _, stray := range h.strays {
			numbers = append(numbers, inputOf(stray.row, digestOf(stray.micros, -1, int64(SentWrong))))
		}
		for _, m := range h.marks {
			own := c.windowOf(m.row)
			if own.contains(m.micros) || m.guardrail < 0 && m.micros < own.end {
				numbers = append(numbers, inputOf(m.row, digestOf(m.micros, int64(m.guardrail), int64(m.send))))
			}
		}
	}
	return numbers
}

// SuppliedInputs returns the inputs of outcomes that were counted elsewhere, where each value that is not zero stands for an event.
func SuppliedInputs(p *design.Protocol, o *Outcomes) Inputs {
	const precision = 1e4 // a warehouse may add amounts in any order, which changes their last digits
	var numbers []int64
	happened := *o
	happened.Covariates = nil
	for _, column := range happened.Columns(p) {
		name := int64(xxhash.Sum64String(column.Name))
		for row, value := range column.Numbers {
			if value != 0 && !math.IsNaN(value) {
				numbers = append(numbers, inputOf(int32(row), digestOf(name, int64(math.Round(value*precision)))))
			}
		}
	}
	return newInputs(numbers)
}

func digestOf(fields ...int64) uint32 {
	data := make([]byte, 0, 32)
	for _, field := range fields {
		data = binary.LittleEndian.AppendUint64(data, uint64(field))
	}
	return uint32(xxhash.Sum64(data))
}

// Beyond counts the inputs that others lack, among the rows that matter.
func (in Inputs) Beyond(others Inputs, matters func(row int) bool) (count int) {
	for _, input := range in {
		for len(others) > 0 && others[0] < input {
			others = others[1:]
		}
		if (len(others) == 0 || others[0] != input) && matters(int(input>>32)) {
			count++
		}
	}
	return count
}
