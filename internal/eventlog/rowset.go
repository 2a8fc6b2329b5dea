package eventlog

import (
	"encoding/binary"
	"iter"
)

// rowSet is some rows of a chunk, as it is stored: for each run of them, the gap before it and its length, as varints.
// A file that repeats a whole chunk takes four bytes to say so.
type rowSet []byte

// rowSetOf returns the rows that are picked.
func rowSetOf(picked []bool) (set rowSet) {
	previousEnd := 0
	for row := 0; row < len(picked); row++ {
		if !picked[row] {
			continue
		}
		start := row
		for row < len(picked) && picked[row] {
			row++
		}
		set = binary.AppendUvarint(set, uint64(start-previousEnd))
		set = binary.AppendUvarint(set, uint64(row-start))
		previousEnd = row
	}
	return set
}

// runs yields the first row of each run, and the row after its last.
func (s rowSet) runs() iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		rest, row := s, 0
		advance := func() (ok bool) {
			step, size := binary.Uvarint(rest)
			rest, row = rest[max(size, 0):], row+int(step)
			return size > 0
		}
		for advance() {
			start := row
			if !advance() || !yield(start, row) {
				return
			}
		}
	}
}

// fill sets the set's rows of a column to a value.
func fill[Value any](column []Value, rows rowSet, value Value) {
	for start, end := range rows.runs() {
		for row := start; row < end; row++ {
			column[row] = value
		}
	}
}

// allRows returns every row of a chunk.
func allRows(rows int) rowSet { return binary.AppendUvarint(rowSet{0}, uint64(rows)) }
