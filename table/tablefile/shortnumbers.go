package tablefile

import (
	"encoding/binary"
	"math/bits"

	"seglift/table/internal/csvsplit"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// noMark is a decimal mark that UTF-8 never holds, for a column whose own is not yet known.
const noMark = 0xff

// eachByte repeats a byte through a word when multiplied by it.
const eachByte = 0x0101010101010101

// shortNumbers reads a column from the given row for as long as its cells are a sign and up to eight
// digits or decimal marks, and returns the row at which it stopped. Each cell is worked on as one
// word, with no branch that depends on its length or sign: mispredicting those costs more than the parsing.
func (b *Block) shortNumbers(field *Field, row int, values []float64, mark byte) int {
	data, marks, rows := b.text.Data[:cap(b.text.Data)], b.text.Marks[field.offset:], b.rows[:len(values)]
	for ; row < len(rows); row++ {
		start, end := marks[rows[row]], marks[rows[row]+1]-1
		for end > start && data[end-1] <= ' ' {
			end--
		}
		for start < end && data[start] == ' ' {
			start++
		}
		negative := uint32(0)
		if data[start] == '-' {
			negative = 1
		}
		start += negative
		length := uint(end - start)
		if length-1 >= 8 || int(start)+8 > len(data) {
			break
		}
		// Moved to the top of the word, the digits have zeros in front of them.
		word, unused := binary.LittleEndian.Uint64(data[start:]), 8*(8-length)&63
		digits, markBit := (word^eachByte*'0')<<unused, csvsplit.ZeroBytes(word^eachByte*uint64(mark))<<unused
		markBit &= -markBit
		throughMark := markBit<<1 - min(markBit, 1)
		digits = digits&^throughMark | digits<<8&throughMark
		notDigits := (digits + eachByte*0x76 | digits) & (eachByte * 0x80)
		notPadded := word&0xff ^ '0' | markBit | 1>>(length-1) // 007 is a code
		if notDigits != 0 || notPadded == 0 || markBit>>unused == 0x80 {
			break
		}
		digits = (digits*10 + digits>>8) & 0x00ff00ff00ff00ff
		digits = (digits*100 + digits>>16) & 0x0000ffff0000ffff
		whole := int64(uint32(digits*10000 + digits>>32))
		decimals := bits.LeadingZeros64(markBit) >> 3 & 7
		values[row] = float64(whole*(1-2*int64(negative))) / powersOfTen[decimals]
	}
	return row
}
