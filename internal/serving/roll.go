package serving

import "seglift/table"

// Roll lists each customer of a slot once, with the layer that answers for them. However many layers
// there are, finding a customer is one search.
type Roll struct {
	// IDs has each row's id in the layer that answers for it.
	IDs   *table.Strings
	seats []seat
	// index finds the IDs, and after them the other ids that those customers have in lower layers.
	index     *table.Index
	aliasRows []int32
}

type seat struct{ layer, row int32 }

func (r *Roll) find(id string) (row int, found bool) {
	row, found = r.index.Find(id)
	if row >= len(r.seats) {
		row = int(r.aliasRows[row-len(r.seats)])
	}
	return row, found
}

// Size returns the bytes that the roll holds.
func (r *Roll) Size() int { return r.IDs.Size() + r.index.Size() + 8*len(r.seats) + 4*len(r.aliasRows) }

// RollMaker makes a [Roll] of layers that come in the order of their precedence.
type RollMaker struct {
	roll         Roll
	ids, aliases table.Strings
	layers       int32
	// rowOf holds each person's row, plus one.
	rowOf []int32
}

// NewRollMaker is for people whose numbers are all below a bound.
func NewRollMaker(numbers int) *RollMaker { return &RollMaker{rowOf: make([]int32, numbers)} }

// Add gives the next layer those whom it covers and no earlier one has, and returns how many they are. persons numbers its rows.
func (m *RollMaker) Add(ids *table.Strings, persons []int32, covers func(row int) bool) (taken int) {
	for row, person := range persons {
		id, known := ids.At(row), m.rowOf[person]-1
		switch {
		case id == "" || !covers(row):
		case known < 0:
			m.ids.Append(id)
			m.roll.seats = append(m.roll.seats, seat{m.layers, int32(row)})
			m.rowOf[person] = int32(len(m.roll.seats))
			taken++
		case id != m.ids.At(int(known)):
			m.aliases.Append(id)
			m.roll.aliasRows = append(m.roll.aliasRows, known)
		}
	}
	m.layers++
	return taken
}

// Roll finishes the roll.
func (m *RollMaker) Roll() *Roll {
	roll, all := m.roll, table.Concat(&m.ids, &m.aliases)
	roll.IDs, roll.index = all.Slice(0, len(roll.seats)), table.NewIndex(all)
	return &roll
}
