package orders

import (
	"bytes"
	"maps"
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"seglift/table/orders/refund"
)

// sample holds all the lines of some of a log's orders, wherever in the file they are: those whose
// hash is below a limit, which halves whenever there are too many. So it does not depend on the order of rows.
type sample struct {
	limit  atomic.Uint64
	orders map[uint64]sampledOrder
}

const mostSampled = 1 << 12

type sampledLine struct {
	order, event    uint64 // hashes
	value, refunded float64
	// isPrice says that the value equals the unit price beside it, and so is plainly the line's own.
	isPrice bool
}

type sampledOrder struct {
	first          sampledLine
	lines, repeats int // repeats have the first line's value
	changes        bool
	refunded       refund.Lines
}

func (s *sample) start() {
	s.limit.Store(math.MaxUint64)
	s.orders = map[uint64]sampledOrder{}
}

func (r *Rows) sampleLine(row int, line *Line) {
	l, order := r.layout, xxhash.Sum64String(line.Order)
	if l.byTime {
		order = uint64(r.Times[row].Micros)
	}
	order += bits.RotateLeft64(xxhash.Sum64String(line.Customer), 31) // order ids are not always unique across customers
	if name := r.events.at(row).text; name != "" {
		order += bits.RotateLeft64(xxhash.Sum64String(name), 17)
	}
	if order > r.notes.limit {
		return
	}
	sampled := sampledLine{order: order, value: line.Value, refunded: line.Refunded}
	if line.EventID != "" {
		sampled.event = xxhash.Sum64String(line.EventID)
	}
	sampled.isPrice = l.unitPrice != nil && l.unitPrice != l.Value && bytes.Equal(r.Bytes(l.unitPrice, row), r.Bytes(l.Value, row))
	r.notes.sampled = append(r.notes.sampled, sampled)
}

func (s *sample) add(lines []sampledLine) {
	for _, line := range lines {
		if line.order > s.limit.Load() {
			continue
		}
		order, seen := s.orders[line.order]
		isCopy := seen && line.event != 0 && line == order.first
		if !isCopy {
			order.refunded.Add(line.value, line.refunded)
		}
		switch {
		case !seen:
			order.first = line
		case line.value != order.first.value:
			order.changes = true
		case line.event != 0 && line.event == order.first.event, line.isPrice && order.first.isPrice:
		default:
			order.repeats++
		}
		order.lines++
		s.orders[line.order] = order
		if len(s.orders) > mostSampled {
			limit := s.limit.Load() / 2
			s.limit.Store(limit)
			maps.DeleteFunc(s.orders, func(hash uint64, _ sampledOrder) bool { return hash > limit })
		}
	}
}
