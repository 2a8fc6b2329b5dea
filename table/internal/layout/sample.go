// Package layout works out from the top of a text what separates its columns, and which record is its header.
package layout

import (
	"bytes"
	"regexp"
	"strconv"

	"seglift/table/internal/csvsplit"
	"seglift/table/notation"
)

// How much of a file's start is looked at to find its separator and header.
const (
	sampleRecords = 100
	TitleRecords  = 30
)

// Record is a row that is not blank, with its place in the text that it was sampled from.
type Record struct {
	Cells      []string
	Start, End int
}

// filled counts the cells that are not blank.
func (r Record) filled() (n int) {
	for _, cell := range r.Cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// NotARow matches Excel's hint of the separator, and the fence around pasted text.
var NotARow = regexp.MustCompile("^(sep=.?|```\\w*)\\s*$")

// Sample returns the first records of text. It passes over lines that do not decode:
// the separator may be the wrong one, and if it is not, the scan will name them.
func Sample(text []byte, separator byte) (records []Record) {
	marked := csvsplit.Of(text, separator)
	for line := 0; line < marked.Lines() && len(records) < sampleRecords; {
		cells, next, err := RecordAt(marked, line, separator)
		if err != nil || NotARow.Match(text[marked.LineStart(line):marked.LineStart(line+1)]) {
			line++
			continue
		}
		if r := (Record{cells, marked.LineStart(line), marked.LineStart(next)}); r.filled() > 0 {
			records = append(records, r)
		}
		line = next
	}
	return records
}

// FindSeparator picks the separator that sets a customer id's header apart,
// or else the one that cuts the most records into one same number of cells.
func FindSeparator(head []byte) byte {
	best, bestRecords, bestWidth := byte(','), 0, 0
	for _, separator := range []byte("\t;,|") {
		records, withWidth := Sample(head, separator), map[int]int{}
		if len(records) > 0 && records[0].filled() > 1 && namesID(records[0]) {
			return separator
		}
		for _, r := range records {
			withWidth[len(r.Cells)]++
		}
		// A separator that turns up in a few values of a single column does not count.
		if len(records) == 0 || len(records[0].Cells) == 1 && 2*withWidth[1] > len(records) && len(records[len(records)-1].Cells) == 1 {
			continue
		}
		for width, count := range withWidth {
			if width > 1 && (count > bestRecords || count == bestRecords && width > bestWidth) {
				best, bestRecords, bestWidth = separator, count, width
			}
		}
	}
	return best
}

// CountsRows reports whether the first column counts from 0 or 1, as the row labels of pandas and R do.
func CountsRows(rows []Record) bool {
	if len(rows) < 2 || rows[0].Cells[0] != "0" && rows[0].Cells[0] != "1" {
		return false
	}
	for i, r := range rows {
		if r.Cells[0] != strconv.Itoa(i+int(rows[0].Cells[0][0]-'0')) {
			return false
		}
	}
	return true
}

// EndsLinesInCR looks outside quotes, since Excel for Mac breaks the lines within a cell by line feeds.
func EndsLinesInCR(head []byte) bool {
	returns, feeds, pairs, quoted := 0, 0, 0, false
	for text := range bytes.SplitSeq(head, []byte{'"'}) {
		if !quoted {
			returns += bytes.Count(text, []byte{'\r'})
			feeds += bytes.Count(text, []byte{'\n'})
			pairs += bytes.Count(text, []byte("\r\n"))
		}
		quoted = !quoted
	}
	return pairs <= 1 && returns > pairs && returns >= feeds
}

// RecordAt returns the cleaned cells of the record that begins on a line, and the line after it.
func RecordAt(text *csvsplit.Text, line int, separator byte) (cells []string, next int, err error) {
	first, last, next, err := text.Unquote(line, separator)
	for mark := first; mark < last; mark++ {
		cells = append(cells, notation.Clean(string(text.Cell(mark))))
	}
	return cells, next, err
}
