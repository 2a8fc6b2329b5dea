package tablefile

import (
	"iter"
	"math"
	"time"
	"unsafe"

	"seglift/base/human"
	"seglift/table"
	"seglift/table/internal/csvsplit"
	"seglift/table/notation"
)

// blockSlack is spare room after a block's text, for a missing last line end and for reading cells by the word.
const blockSlack = 64

// Block is a run of a file's rows. It, and the bytes that it returns, are valid only during
// the call that it was passed to. Reading a plainly written cell does not allocate.
type Block struct {
	file      *File
	position  int // no fewer than the rows before this block, leaving room for its own before the next
	firstLine int

	text   csvsplit.Text
	rows   []uint32  // each row's first mark
	lines  []uint32  // each row's line, counted from firstLine
	floats []float64 // in place of marks, for a field stored as floats
	iso    notation.ISOReader
}

// Len returns the number of rows.
func (b *Block) Len() int { return len(b.rows) }

// Line returns the line of the file on which a row begins.
func (b *Block) Line(row int) int { return b.firstLine + int(b.lines[row]) }

// column yields each row's cell as the file has it, or nil if that is as a float. It is inlined, which cell is not.
func (b *Block) column(field *Field) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		data, marks, offset, floats := b.text.Data, b.text.Marks, field.offset, field.floats
		for row, first := range b.rows {
			var cell []byte
			if mark := int(first) + offset; !floats {
				cell = data[marks[mark] : marks[mark+1]-1]
			}
			if !yield(row, cell) {
				return
			}
		}
	}
}

// Text returns a cell's text, trimmed. It shares the block's memory, and so lasts no longer than the block.
func (b *Block) Text(field *Field, row int) string {
	mark := b.rows[row] + uint32(field.offset)
	if field.floats {
		return notation.FormatNumber(b.floats[mark])
	}
	cell := table.View(b.text.Cell(mark))
	if cell != "" && notation.IsPlainEdge(cell[0]) && notation.IsPlainEdge(cell[len(cell)-1]) {
		return cell
	}
	return notation.Clean(cell)
}

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Bytes returns a cell's text, trimmed. The caller must not change it.
func (b *Block) Bytes(field *Field, row int) []byte { return bytesOf(b.Text(field, row)) }

// ID returns a cell by the rule of [ID]; it is empty when the cell is blank or says NULL.
// An id whose digits were rounded away is refused. The caller must not change the result.
func (b *Block) ID(field *Field, row int) ([]byte, error) {
	cell := b.Text(field, row)
	if len(cell) > maxIDBytes {
		return nil, b.Errorf(field, row, "the id %s is longer than the limit of %s bytes; choose the column that holds the ids",
			notation.Quote(cell), human.Count(maxIDBytes))
	}
	id, intact := notation.IDInCell(cell)
	if !intact || field.sevenDigits && len(id) > 7 {
		return nil, b.Errorf(field, row,
			"the id %s was stored as a number and has lost its last digits; export the file again with ids as text",
			notation.Quote(cell))
	}
	return bytesOf(id), nil
}

// IDs fills ids with every row's [Block.ID].
func (b *Block) IDs(field *Field, ids *table.Strings) error {
	ids.Reset()
	for row, id := range b.column(field) {
		if field.sevenDigits || len(id) > maxIDBytes || !notation.IsPlainID(id) {
			var err error
			id, err = b.ID(field, row)
			if err != nil {
				return err
			}
		}
		ids.AppendBytes(id)
	}
	return nil
}

// Missing reports whether a cell is blank or has a marker such as NA or NULL.
func (b *Block) Missing(field *Field, row int) bool { return notation.IsMissing(b.Text(field, row)) }

// Number reads a cell by its column's conventions. A missing number is NaN, and 5% is 0.05.
func (b *Block) Number(field *Field, row int) (float64, error) {
	value, fault := b.number(field, row)
	return value, b.refuse(field, row, fault)
}

// Flag reads yes and no, true and false, or 1 and 0, as 1 and 0. A missing flag is NaN.
func (b *Block) Flag(field *Field, row int) (float64, error) {
	value, fault := notation.ParseFlag(b.Text(field, row))
	return value, b.refuse(field, row, fault)
}

// Time reads a date or a time by its column's conventions, with whatever [File.JoinClock] found. A missing one is refused.
func (b *Block) Time(field *Field, row int) (notation.Time, error) {
	if field.clock != nil {
		return b.joinedTime(field, row)
	}
	return b.timeAlone(field, row)
}

// Unread stands in [Block.Times] for a cell that [Block.Time] refuses.
var Unread = notation.Time{Micros: math.MinInt64}

// Times fills times, which has Len entries, as [Block.Time] would and faster.
func (b *Block) Times(field *Field, times []notation.Time) {
	withOffset := field.clock == nil && !field.swapped
	withoutOffset := withOffset && b.file.zone == time.UTC && !field.inUTC && !field.onlyDates
	for row, cell := range b.column(field) {
		t, ok := b.iso.Parse(table.View(cell))
		if !ok || !withoutOffset && (!withOffset || !t.HasOffset()) {
			var err error
			t, err = b.Time(field, row)
			if err != nil {
				t = Unread
			}
		}
		times[row] = t
	}
}

func (b *Block) timeAlone(field *Field, row int) (notation.Time, error) {
	t, fault := b.time(field, row, b.file.zone)
	if field.onlyDates {
		t.DateOnly, t.NoOffset = true, false
	} else if field.inUTC && t.NoOffset {
		t, fault = b.time(field, row, time.UTC)
		t.NoOffset = false
	}
	return t, b.refuse(field, row, fault)
}

func (b *Block) time(field *Field, row int, zone *time.Location) (notation.Time, *notation.Fault) {
	if field.swapped {
		return notation.Time{}, swappedDate
	}
	return notation.ReadTime(b.Text(field, row), &field.style, zone)
}

// Errorf refuses a row, naming the file, the line and, unless field is nil, the column.
func (b *Block) Errorf(field *Field, row int, format string, args ...any) error {
	return b.file.errorAt(b.Line(row), field, format, args...)
}

func (b *Block) refuse(field *Field, row int, fault *notation.Fault) error {
	if fault == nil {
		return nil
	}
	return b.explain(field, row, fault)
}

func (b *Block) explain(field *Field, row int, fault *notation.Fault) error {
	if cell := b.Text(field, row); cell != "" {
		return b.Errorf(field, row, "%s %s", notation.Quote(cell), fault.Reason)
	}
	return b.Errorf(field, row, "the cell is blank; fill it in or remove the row")
}

func (b *Block) number(field *Field, row int) (float64, *notation.Fault) {
	if !field.floats {
		return notation.ReadNumber(b.Text(field, row), &field.style)
	}
	value := b.floats[int(b.rows[row])+field.offset]
	if math.IsInf(value, 0) {
		return 0, notation.NotANumber
	}
	return value, nil
}
