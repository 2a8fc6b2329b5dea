package csvsplit

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// chunkMasks has a bit for each of 64 bytes.
type chunkMasks struct{ separators, lineFeeds uint64 }

// markDelimiters returns 0 and the position after each separator and line feed in data,
// and which of those marks begin a line.
func markDelimiters(data []byte, separator byte, marks, lineMarks []uint32) (_, _ []uint32) {
	marks, lineMarks = append(marks[:0], 0), append(lineMarks[:0], 0)
	var batch [64]chunkMasks
	var lastChunk [64]byte
	for base := 0; base < len(data); {
		text, masks := data[base:], batch[:min(len(batch), (len(data)-base)/64)]
		if len(masks) == 0 {
			text, masks = append(lastChunk[:0], text...)[:64], batch[:1]
		}
		matchBytes(masks, text, separator)
		n, lines := len(marks), len(lineMarks)
		marks, lineMarks = roomFor(marks, 64*len(masks)), roomFor(lineMarks, 64*len(masks))
		for _, m := range masks {
			// Entries are written in fixed groups, and the surplus overwritten, so that the loops' ends are predictable.
			all, nextLines := m.separators|m.lineFeeds, lines+bits.OnesCount64(m.lineFeeds)
			for rest := m.lineFeeds; lines < nextLines; lines += 2 {
				group := (*[2]uint32)(lineMarks[lines:])
				group[0], rest = uint32(n+bits.OnesCount64(all&(rest&-rest-1))), rest&(rest-1)
				group[1], rest = uint32(n+bits.OnesCount64(all&(rest&-rest-1))), rest&(rest-1)
			}
			next := n + bits.OnesCount64(all)
			for after := uint32(base + 1); n < next; n += 4 {
				group := (*[4]uint32)(marks[n:])
				group[0], all = after+uint32(bits.TrailingZeros64(all)), all&(all-1)
				group[1], all = after+uint32(bits.TrailingZeros64(all)), all&(all-1)
				group[2], all = after+uint32(bits.TrailingZeros64(all)), all&(all-1)
				group[3], all = after+uint32(bits.TrailingZeros64(all)), all&(all-1)
			}
			n, lines, base = next, nextLines, base+64
		}
		marks, lineMarks = marks[:n], lineMarks[:lines]
	}
	return marks, lineMarks
}

func roomFor(values []uint32, more int) []uint32 { return slices.Grow(values, more)[:len(values)+more] }

const eachByte = 0x0101010101010101

// matchBytesPortably fills masks from the first 64 bytes of text for each.
func matchBytesPortably(masks []chunkMasks, text []byte, separator byte) {
	const gather = 0x0002040810204081 // moves each byte's top bit into the top byte
	for i := range masks {
		var m chunkMasks
		for at := 64*i + 56; at >= 64*i; at -= 8 {
			word := binary.LittleEndian.Uint64(text[at:])
			m.separators = m.separators<<8 | ZeroBytes(word^eachByte*uint64(separator))*gather>>56
			m.lineFeeds = m.lineFeeds<<8 | ZeroBytes(word^eachByte*'\n')*gather>>56
		}
		masks[i] = m
	}
}

// ZeroBytes sets the top bit of each byte of word that is zero, and no other bit.
func ZeroBytes(word uint64) uint64 {
	const low = eachByte * 0x7f
	return ^(word&low + low | word | low)
}
