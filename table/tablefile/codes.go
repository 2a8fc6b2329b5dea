package tablefile

import (
	"encoding/binary"

	"seglift/table"
	"seglift/table/notation"
)

// Codes numbers a column's cells in codes, which has Len entries, and returns their text by number.
// Cells that differ only in the spaces around them may have different numbers.
func (b *Block) Codes(field *Field, codes []int32) *table.Strings {
	texts, spellings := new(table.Strings), map[string]int32{}
	codeOf := func(cell []byte) int32 {
		code, seen := spellings[table.View(cell)]
		if !seen {
			code = int32(texts.Len())
			spellings[table.View(cell)] = code
			texts.Append(notation.Clean(table.View(cell)))
		}
		return code
	}
	// With the map alone, a table of customers takes a third longer to read.
	var recent [256]struct {
		cell shortCell
		code int32
	}
	for row, cell := range b.column(field) {
		if field.floats {
			cell = b.Bytes(field, row)
		}
		if len(cell) >= len(shortMasks) || cap(cell) < len(shortMasks) {
			codes[row] = codeOf(cell)
			continue
		}
		short := shorten(cell)
		known := &recent[short.hash()]
		if known.cell != short {
			known.cell, known.code = short, codeOf(cell)
		}
		codes[row] = known.code
	}
	return texts
}

// shortCell holds up to 15 bytes in two words, which compare faster than a string hashes.
// The rest are all ones, which no UTF-8 has, so it is never the zero value.
type shortCell struct{ head, tail uint64 }

// shortMasks has, for each length, ones in the bytes beyond it.
var shortMasks = func() (masks [16]shortCell) {
	for length := range masks {
		masks[length] = shortCell{^uint64(0) << (8 * length), ^uint64(0) << (8 * max(length-8, 0))}
	}
	return masks
}()

// shorten reads past the cell's end, so that no branch depends on its length.
func shorten(cell []byte) shortCell {
	mask, words := &shortMasks[len(cell)], cell[:16]
	return shortCell{binary.LittleEndian.Uint64(words) | mask.head, binary.LittleEndian.Uint64(words[8:]) | mask.tail}
}

func (s shortCell) hash() uint8 { return uint8((s.head + s.tail<<1) * 0x9e3779b97f4a7c15 >> 56) }
