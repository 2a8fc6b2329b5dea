package report

import (
	"io"
	"math"

	"seglift/analysis"
	"seglift/table"
)

// A cell is text, or a number in a unit.
type cell struct {
	text   string
	number *float64
	unit   unit
}

// A unit tells a spreadsheet how to show a number. Rates are fractions, in CSV and underneath in Excel.
type unit int

const (
	plain unit = iota
	whole
	rate
	amount
)

func text(value string) cell { return cell{text: value} }

func count(n int) cell { return cell{number: new(float64(n)), unit: whole} }

func optionalCount(n *int) cell {
	if n == nil {
		return cell{}
	}
	return count(*n)
}

// A sheet is tidy data: every row has a cell for each name of the header.
type sheet struct {
	header []string
	rows   [][]cell
}

func (s sheet) writeCSV(w io.Writer) error {
	out := table.NewWriter(w, s.header...)
	for _, row := range s.rows {
		for _, cell := range row {
			switch {
			case cell.number == nil:
				out.Text(cell.text)
			case cell.unit == whole && *cell.number == math.Trunc(*cell.number):
				out.Int(int(*cell.number))
			default:
				out.Number(*cell.number)
			}
		}
		out.EndRow()
	}
	return out.Flush()
}

// amounts returns the cells of an estimate and its two ends.
func amounts(i *analysis.Interval, in unit) []cell {
	if i == nil {
		return make([]cell, 3)
	}
	return []cell{{number: &i.Estimate, unit: in}, {number: &i.Low, unit: in}, {number: &i.High, unit: in}}
}
