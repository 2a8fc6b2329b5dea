package report

import (
	"errors"
	"io"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// workbook gathers the errors of its steps, and write returns them.
type workbook struct {
	file          *excelize.File
	header, prose int
	numbers       map[unit]int
	err           error
}

const (
	blankSheet   = "Sheet1" // the one that a new file comes with
	widestColumn = 100      // in characters; longer text wraps
)

func newWorkbook() *workbook {
	book := &workbook{file: excelize.NewFile(), numbers: map[unit]int{}}
	top := &excelize.Alignment{Vertical: "top"}
	grey := excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"EEF0F6"}}
	book.header = book.style(excelize.Style{Font: &excelize.Font{Bold: true}, Fill: grey})
	book.prose = book.style(excelize.Style{Alignment: &excelize.Alignment{Vertical: "top", WrapText: true}})
	for in, format := range []string{plain: "0.0000", whole: "#,##0", rate: "0.00%", amount: "#,##0.00"} {
		book.numbers[unit(in)] = book.style(excelize.Style{CustomNumFmt: &format, Alignment: top})
	}
	return book
}

func (b *workbook) note(err error) { b.err = errors.Join(b.err, err) }

func (b *workbook) style(style excelize.Style) int {
	id, err := b.file.NewStyle(&style)
	b.note(err)
	return id
}

// add writes a sheet. Text goes in as text, so none of it can become a formula.
func (b *workbook) add(name string, s sheet) {
	_, err := b.file.NewSheet(name)
	b.note(err)
	widths := make([]int, len(s.header))
	put := func(column, row int, value any, style, width int) {
		at, err := excelize.CoordinatesToCellName(column+1, row+1)
		b.note(errors.Join(err, b.file.SetCellValue(name, at, value), b.file.SetCellStyle(name, at, at, style)))
		widths[column] = max(widths[column], width)
	}
	for column, title := range s.header {
		put(column, 0, title, b.header, utf8.RuneCountInString(title))
	}
	for row, cells := range s.rows {
		for column, cell := range cells {
			if cell.number != nil {
				put(column, row+1, *cell.number, b.numbers[cell.unit], 11)
			} else if cell.text != "" {
				put(column, row+1, cell.text, b.prose, utf8.RuneCountInString(cell.text))
			}
		}
	}
	for column, width := range widths {
		letters, err := excelize.ColumnNumberToName(column + 1)
		b.note(errors.Join(err, b.file.SetColWidth(name, letters, letters, float64(min(width, widestColumn)+3))))
	}
	b.note(b.file.SetPanes(name, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
}

func (b *workbook) write(w io.Writer) error {
	b.note(b.file.DeleteSheet(blankSheet))
	if b.err == nil {
		b.note(b.file.Write(w))
	}
	return errors.Join(b.err, b.file.Close())
}
