package table

import "slices"

// Clone returns an index to which ids can be added without changing x.
func (x *Index) Clone() *Index {
	clone := *x
	clone.ids = &Strings{slices.Clip(x.ids.text), slices.Clip(x.ids.ends)}
	clone.slots, clone.room, clone.repeats = slices.Clone(x.slots), slices.Clone(x.room), slices.Clip(x.repeats)
	return &clone
}

// Add appends ids to those of a clone that is not yet in concurrent use. A few take far less time than a new index.
func (x *Index) Add(ids *Strings) {
	first := x.ids.Len()
	x.ids.Extend(ids, 0.9) // with room for a few more such
	for row := first; row < x.ids.Len(); row++ {
		if !x.insert(row) {
			*x = *NewIndex(x.ids)
			return
		}
	}
}

// insert reports false if there is no room for a row.
func (x *Index) insert(row int) bool {
	id := x.ids.At(row)
	if first, found := x.Find(id); found {
		x.repeats = append(x.repeats, Repeat{row, first})
		return true
	}
	room := &x.room[hashOf(id)>>x.shift]
	if *room == 0 || uint32(row) >= x.rowMask {
		return false
	}
	if id != "" {
		slots, i, tag := x.search(id)
		for slots[i] != 0 {
			i = following(i, len(slots))
		}
		slots[i] = tag | uint32(row+1)
		*room--
	}
	return true
}
