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
	parallel.Do(parallel.BlockCount(len(rows), task), func(t int) {
		for lo, end, size := t*task, min((t+1)*task, len(rows)), 1; lo < end; {
			found := min(lo+size, end)
			x.findGroup(ids, lo, rows[lo:found])
			lo = x.followRun(ids, found, rows[:end])
			size = min(2*size, groupSize)
			if lo > found {
				size = 1 // the next run may begin at once
			}
		}
	})
	return rows
}

// followRun fills in rows, from lo on, for as long as each id comes right after the one before it in x too, and returns
// where it stopped. Two exports of one list mostly agree in their order, and comparing is far quicker than searching.
func (x *Index) followRun(ids *Strings, lo int, rows []int32) int {
	if rows[lo-1] < 0 || len(x.repeats) > 0 {
		return lo
	}
	for next := int(rows[lo-1]) + 1; lo < len(rows) && next < x.ids.Len(); lo, next = lo+1, next+1 {
		if id := ids.At(lo); id == "" || id != x.ids.At(next) {
			break
		}
		rows[lo] = int32(next)
	}
	return lo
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
