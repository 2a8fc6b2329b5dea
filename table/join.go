package table

import (
	"seglift/base/bulk"
	"seglift/base/parallel"
)

// groupSize is how many ids are searched for together.
const groupSize = 64

// Rows is a join: it returns the row of each of ids, or -1 where there is none.
func (x *Index) Rows(ids *Strings) []int32 {
	const task = 128 * groupSize
	rows := bulk.Make[int32](ids.Len())
	parallel.Do(parallel.BlockCount(len(rows), task), func(t int) { x.join(ids, t*task, rows[:min((t+1)*task, len(rows))]) })
	return rows
}

// join fills in rows from lo on. Two exports of one list mostly agree in their order, so it first tries the row after the last
// one found, which is far quicker than a search. Once that has failed a few times running, it searches in groups.
func (x *Index) join(ids *Strings, lo int, rows []int32) {
	const patience = 4
	for next, failures := 0, 0; lo < len(rows); {
		id, taken := ids.At(lo), 1
		switch {
		case next < x.ids.Len() && id == x.ids.At(next) && id != "" && len(x.repeats) == 0:
			rows[lo], failures = int32(next), 0
		case failures < patience:
			row, _ := x.Find(id)
			rows[lo], failures = int32(row), failures+1
		default:
			taken = min(groupSize, len(rows)-lo)
			x.findGroup(ids, lo, rows[lo:lo+taken])
		}
		lo += taken
		if rows[lo-1] >= 0 {
			next = int(rows[lo-1]) + 1
		}
	}
}

// findGroup finds a few ids at once. A search waits for memory three times: for its slot, for where
// the slot's id is, and for that id. Taking each step for the whole group lets the waits overlap.
func (x *Index) findGroup(ids *Strings, lo int, rows []int32) {
	var group [groupSize]struct {
		slots     []uint32
		home      int
		tag, slot uint32
		candidate string
		initial   byte // read only to fetch the candidate
	}
	searches := group[:len(rows)]
	for i := range searches {
		s := &searches[i]
		s.slots, s.home, s.tag = x.search(ids.At(lo + i))
	}
	for i := range searches {
		searches[i].slot = searches[i].slots[searches[i].home]
	}
	for i := range searches {
		s := &searches[i]
		for s.slot != 0 && s.slot&^x.rowMask != s.tag {
			s.home = following(s.home, len(s.slots))
			s.slot = s.slots[s.home]
		}
		rows[i] = int32(s.slot&x.rowMask) - 1
	}
	for i, row := range rows {
		if row >= 0 {
			searches[i].candidate = x.ids.At(int(row))
		}
	}
	for i, row := range rows {
		if row >= 0 {
			searches[i].initial = searches[i].candidate[0]
		}
	}
	for i, row := range rows {
		if id := ids.At(lo + i); row >= 0 && searches[i].candidate != id {
			row, _ := x.Find(id) // another id had the same tag
			rows[i] = int32(row)
		}
	}
}
