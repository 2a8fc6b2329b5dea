package event

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Digests appends a digest of each of one customer's entries that can change what they did at the times that count.
// It takes entries as they arrived, not as [Settle] leaves them, so that a change in those rules changes no digest.
// An event has the same digest whichever load or route brought it. Digests are stored, so they never change.
func Digests(digests []uint32, entries []Entry, counts func(micros int64) bool) []uint32 {
	type row struct {
		digest uint64
		load   int64
		// anonymous rows have no event id, so identical ones in one load are separate events.
		anonymous bool
	}
	rows := make([]row, 0, 8)
	var countedOrders map[uint64]bool
	for i := range entries {
		e := &entries[i]
		if !counts(e.Micros) {
			// At another time it can still cancel or restate an order. A refund counts only at its own time.
			if countedOrders == nil {
				countedOrders = ordersAt(entries, counts)
			}
			if e.Kind == Refunds || !countedOrders[e.name()] {
				continue
			}
		}
		rows = append(rows, row{e.digest(), e.load, e.id == 0})
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.digest, b.digest), cmp.Compare(a.load, b.load)) })
	var copies uint32
	for i, r := range rows {
		copies++
		if i == 0 || !r.anonymous || r != rows[i-1] {
			copies = 0
		}
		digests = append(digests, uint32(r.digest)+copies)
	}
	return digests
}

func ordersAt(entries []Entry, counts func(micros int64) bool) map[uint64]bool {
	orders := map[uint64]bool{}
	for i := range entries {
		if e := &entries[i]; e.name() != 0 && counts(e.Micros) {
			orders[e.name()] = true
		}
	}
	return orders
}

// name is the id by which other entries can refer to this one, or 0.
func (e *Entry) name() uint64 { return cmp.Or(e.order, e.id) }

func (e *Entry) digest() uint64 {
	line := e.id
	if line == e.name() {
		line = 0
	}
	fields := [...]uint64{uint64(e.Kind), uint64(e.Micros), math.Float64bits(e.Value), math.Float64bits(e.refunded), e.name(), line}
	data := make([]byte, 0, 8*len(fields)+2)
	for _, field := range fields {
		data = binary.LittleEndian.AppendUint64(data, field)
	}
	for _, flag := range [...]bool{e.valued, e.standing != counted && e.Kind != Cancels} {
		data = append(data, 0)
		if flag {
			data[len(data)-1] = 1
		}
	}
	return xxhash.Sum64(data)
}
