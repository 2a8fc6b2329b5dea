package tablefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/notation"
)

// prepare finds a block's rows and cells. A line without quotes is just cut at its separators.
func (t *textSource) prepare(b *Block) (err error) {
	b.rows, b.lines = b.rows[:0], b.lines[:0]
	if err := t.checkEncoding(b.text.Data, b.firstLine); err != nil {
		return err
	}
	b.text.Mark(t.separator)
	quoted := bytes.IndexByte(b.text.Data, '"') >= 0
	for line, next := 0, 0; line < b.text.Lines(); line = next {
		if !quoted {
			line = t.takePlainRows(b, line)
			if line == b.text.Lines() {
				break
			}
		}
		next = line + 1
		first, last := b.text.LineMarks[line], b.text.LineMarks[next]
		record := b.text.Data[b.text.Marks[first]:b.text.Marks[last]]
		if t.repeatsHeader(record) {
			continue
		}
		if quoted && bytes.IndexByte(record, '"') >= 0 {
			first, last, next, err = b.text.Unquote(line, t.separator)
			if err != nil {
				return t.file.errorAt(b.firstLine+line, nil, "%v", err)
			}
		}
		if b.allBlank(first, last) {
			continue
		}
		if int(last-first) != t.width {
			first, err = t.fitRow(b, line, first, last)
			if err != nil {
				return err
			}
		}
		b.rows, b.lines = append(b.rows, first), append(b.lines, uint32(line))
	}
	return nil
}

// takePlainRows adds the unquoted lines, from the given one on, that need no closer look, and returns the first that does.
func (t *textSource) takePlainRows(b *Block, line int) int {
	// A row that begins with the header's first eight bytes, or with all of a shorter header, may be the header again.
	var headerStart [8]byte
	unused := 8 * (8 - copy(headerStart[:], t.headerLine))
	header, mask := binary.LittleEndian.Uint64(headerStart[:]), ^uint64(0)>>unused
	if t.headerLine == "" {
		header = 1 // which no row matches
	}
	data, marks, lineMarks, rows, lines := b.text.Data, b.text.Marks, b.text.LineMarks, b.rows, b.lines
	for ; line+1 < len(lineMarks); line++ {
		first := lineMarks[line]
		start := data[marks[first]:]
		if int(lineMarks[line+1]-first) != t.width || len(start) < 8 || start[0] == t.separator || !notation.IsPlainEdge(start[0]) ||
			binary.LittleEndian.Uint64(start)&mask == header {
			break
		}
		rows, lines = append(rows, first), append(lines, uint32(line))
	}
	b.rows, b.lines = rows, lines
	return line
}

// repeatsHeader finds where two exports were joined. The second may bring its own byte-order mark and line ends.
func (t *textSource) repeatsHeader(line []byte) bool {
	const mark = "\ufeff"
	return uint(len(line)-len(t.headerLine)) <= uint(len(mark+"\r\n")) &&
		strings.TrimSuffix(strings.TrimPrefix(table.View(line[:len(line)-1]), mark), "\r") == t.headerLine
}

// fitRow returns the first mark of a row that has more or fewer cells than the header, or refuses it.
func (t *textSource) fitRow(b *Block, line int, first, last uint32) (uint32, error) {
	count := int(last - first)
	switch {
	case count > t.width && (t.sheet || b.allBlank(first+uint32(t.width), last)):
		return first, nil
	case t.sheet:
		cells := make([]string, t.width)
		for i := range count {
			cells[i] = table.View(b.text.Cell(first + uint32(i)))
		}
		return b.text.Append(cells), nil
	}
	remedy := "add the missing cells or remove the line"
	switch {
	case t.spaced:
		remedy = "spaces cannot tell its columns apart, so save the file with commas or tabs between them"
	case count > t.width:
		name := cmp.Or(separatorNames[t.separator], string(t.separator))
		remedy = fmt.Sprintf("put quotes around any value that holds a %s, or name every column in the header", name)
	}
	return 0, t.file.errorAt(b.firstLine+line, nil,
		"the row has %s where the header has %d; %s. If the file was misread, name its %s or %s",
		human.Quantity(count, "cell"), t.width, remedy, problem.Setting("separator"), problem.Setting("header_row"))
}

func (b *Block) allBlank(first, last uint32) bool {
	for mark := first; mark < last; mark++ {
		if cell := b.text.Cell(mark); len(cell) > 0 && notation.IsPlainEdge(cell[0]) || notation.Trim(table.View(cell)) != "" {
			return false
		}
	}
	return true
}
