package table

import (
	"iter"
	"math"
	"slices"
	"unsafe"

	"seglift/base/bulk"
	"seglift/base/parallel"
	"seglift/table/notation"
)

// Strings is a column of strings in one arena: four bytes a row beside the text itself, and
// nothing for the garbage collector to trace. The strings that it hands out stay valid
// as it grows. It holds up to 4 GiB of text, which is more than [MaxBytes]. The zero value is empty.
type Strings struct {
	text []byte
	ends []uint32
}

// StringsOf returns a column of the given values.
func StringsOf(values ...string) *Strings {
	s := new(Strings)
	for _, v := range values {
		s.Append(v)
	}
	return s
}

// Concat returns the parts end to end.
func Concat(parts ...*Strings) *Strings {
	rows, offsets := make([]int, len(parts)+1), make([]int, len(parts)+1)
	for i, part := range parts {
		rows[i+1], offsets[i+1] = rows[i]+len(part.ends), offsets[i]+len(part.text)
	}
	all := &Strings{text: bulk.Make[byte](int(arenaOffset(offsets[len(parts)]))), ends: bulk.Make[uint32](rows[len(parts)])}
	parallel.Do(len(parts), func(i int) {
		copy(all.text[offsets[i]:], parts[i].text)
		ends, offset := all.ends[rows[i]:], uint32(offsets[i])
		for row, end := range parts[i].ends {
			ends[row] = offset + end
		}
	})
	return all
}

// Len returns the number of rows.
func (s *Strings) Len() int { return len(s.ends) }

// Size returns the bytes held.
func (s *Strings) Size() int { return cap(s.text) + 4*cap(s.ends) }

// TextBytes returns the length of all the rows together.
func (s *Strings) TextBytes() int { return len(s.text) }

// At returns a row without copying it.
func (s *Strings) At(row int) string { return View(s.Bytes(row)) }

// All yields the rows in order.
func (s *Strings) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		for row := range s.Len() {
			if !yield(s.At(row)) {
				return
			}
		}
	}
}

// Bytes returns a row's own bytes, which the caller must not change.
func (s *Strings) Bytes(row int) []byte {
	end := s.ends[row]
	return s.text[s.start(row):end:end]
}

func (s *Strings) start(row int) uint32 {
	if row == 0 {
		return 0
	}
	return s.ends[row-1]
}

// FirstBlank returns the first row that is "", or -1.
func (s *Strings) FirstBlank() int {
	start := uint32(0)
	for row, end := range s.ends {
		if end == start {
			return row
		}
		start = end
	}
	return -1
}

// Append adds a row.
func (s *Strings) Append(v string) {
	s.text = append(s.text, v...)
	s.ends = append(s.ends, arenaOffset(len(s.text)))
}

// AppendBytes adds a row, copying v.
func (s *Strings) AppendBytes(v []byte) { s.Append(View(v)) }

// Extend is [Extend] for strings.
func (s *Strings) Extend(part *Strings, done float64) {
	rows, offset := s.Len(), arenaOffset(len(s.text)+len(part.text))-uint32(len(part.text))
	s.text, s.ends = Extend(s.text, part.text, done), Extend(s.ends, part.ends, done)
	added := s.ends[rows:]
	for i := range added {
		added[i] += offset
	}
}

// Grow makes room for more rows with this many bytes of text between them.
func (s *Strings) Grow(rows, bytes int) {
	s.ends, s.text = slices.Grow(s.ends, rows), slices.Grow(s.text, bytes)
}

// Reset empties the column for reuse, which ends the life of every string that it has handed out.
func (s *Strings) Reset() { s.text, s.ends = s.text[:0], s.ends[:0] }

// Slice returns the rows [lo, hi), sharing their text.
func (s *Strings) Slice(lo, hi int) *Strings {
	from, to := s.start(lo), s.start(hi)
	part := &Strings{text: s.text[from:to:to], ends: make([]uint32, hi-lo)}
	for i, end := range s.ends[lo:hi] {
		part.ends[i] = end - from
	}
	return part
}

// Take returns the given rows, in the given order. A row of -1 gives "".
func (s *Strings) Take(rows []int32) *Strings {
	ends, size := bulk.Make[uint32](len(rows)), 0
	for i, row := range rows {
		if row >= 0 {
			size += len(s.Bytes(int(row)))
		}
		ends[i] = arenaOffset(size)
	}
	taken := &Strings{text: bulk.Make[byte](size), ends: ends}
	const blockRows = 1 << 15
	parallel.Do(parallel.BlockCount(len(rows), blockRows), func(block int) {
		for i := block * blockRows; i < min((block+1)*blockRows, len(rows)); i++ {
			if rows[i] >= 0 {
				copy(taken.Bytes(i), s.Bytes(int(rows[i])))
			}
		}
	})
	return taken
}

func arenaOffset(n int) uint32 {
	if n > math.MaxUint32 {
		panic("table: more than 4 GiB of text in one column")
	}
	return uint32(n)
}

// View reads bytes as a string without copying them, so they must not change while it is in use.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Extend appends a part to a column that is gathered up to the given fraction with it. When the column is full, it makes
// room for all that is still to come: append would copy it several times over, to memory that must first be paged in.
func Extend[T any](column, part []T, done float64) []T {
	if length := len(column) + len(part); length > cap(column) {
		// The rest of the file may be empty lines, or past the limits, so a forecast is trusted only so far.
		const spare, mostGrowth, mostAheadBytes = 1.25, 1000, 512 << 20
		room := max(length, int(float64(length)*min(spare/done-(spare-1), mostGrowth)))
		room = min(room, length+max(length/4, mostAheadBytes/int(unsafe.Sizeof(part[0]))))
		column = append(bulk.Make[T](room)[:0], column...)
	}
	return append(column, part...)
}

// ID is the one rule for customer ids, which [notation.ID] gives.
func ID(text string) string { return notation.ID(text) }
