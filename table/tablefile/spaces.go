package tablefile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"seglift/table"
	"seglift/table/notation"
	"seglift/table/vocabulary"
)

// The two ways in which spaces set cells apart: wide gaps, which let a cell be "New York", or any gap outside quotes.
var (
	betweenWideGaps = regexp.MustCompile(`\S+( \S+)*`)
	betweenAnyGaps  = regexp.MustCompile(`"[^"]*"|\S+`)
	ruledLine       = regexp.MustCompile(`^[-=+\s]*[-=]{3}[-=+\s]*$`) // as a database's shell draws below the header
)

func cutAtSpaces(line string, cell *regexp.Regexp) []string {
	if ruledLine.MatchString(line) {
		return nil
	}
	cells := cell.FindAllString(line, -1)
	for i, text := range cells {
		if strings.Count(text, `"`) == 2 && text[0] == '"' && text[len(text)-1] == '"' {
			cells[i] = text[1 : len(text)-1]
		}
	}
	return cells
}

// spacedCells returns the pattern of a cell if spaces set the columns apart, or else nil. Unless the user has said that they do,
// single spaces must show more than that the lines have as many words each, as a list of names or telephone numbers does.
func spacedCells(head []byte, chosen bool) *regexp.Regexp {
	var lines []string
	for line := range strings.Lines(view(head)) {
		if len(lines) < sampleRecords && strings.TrimSpace(line) != "" && !ruledLine.MatchString(line) {
			lines = append(lines, line)
		}
	}
	if header, _ := spacedTable(lines, betweenWideGaps); header != nil {
		return betweenWideGaps
	}
	header, row := spacedTable(lines, betweenAnyGaps)
	namesIDs := table.Match(header, vocabulary.CustomerIDNames...) >= 0
	if chosen || namesIDs || len(header) > 2 && slices.ContainsFunc(row, notation.IsNumber) {
		return betweenAnyGaps
	}
	return nil
}

// spacedTable returns the header and a row if most lines have one number of cells, and the header has no other separator.
func spacedTable(lines []string, cell *regexp.Regexp) (header, row []string) {
	rows, withWidth := make([][]string, len(lines)), map[int]int{}
	for i, line := range lines {
		if !strings.ContainsAny(line, "\t;|") {
			rows[i] = cutAtSpaces(line, cell)
			withWidth[len(rows[i])]++
		}
		if withWidth[len(rows[i])] >= withWidth[len(row)] {
			row = rows[i]
		}
	}
	if len(row) < 2 || withWidth[len(row)] < 2 || 2*withWidth[len(row)] <= len(lines) {
		return nil, nil
	}
	for i, cells := range rows {
		// Row labels have no name, so the header may be one short.
		if len(cells) > 1 && len(cells) >= len(row)-1 && !strings.Contains(lines[i], ",") && beginsTable(cells) {
			return cells, row
		}
		if len(cells) == len(row) {
			break
		}
	}
	return nil, nil
}

// beginsTable takes a header, or the measurements with which a file that lacks one begins, so that it is refused for that.
func beginsTable(cells []string) bool {
	return allNames(record{cells: cells}) || slices.ContainsFunc(cells, func(cell string) bool {
		return strings.Contains(cell, ".") && notation.IsNumber(cell)
	})
}

// withCommas rewrites the text line for line, and returns its new head.
func (t *textSource) withCommas(cell *regexp.Regexp) ([]byte, error) {
	content, err := t.file.temporary(func(w io.Writer) error {
		lines, out := bufio.NewScanner(fromStart(t.content)), csv.NewWriter(w)
		lines.Buffer(nil, maxRowBytes)
		if t.bareCR {
			lines.Split(scanToReturn)
		}
		count := 0
		for ; lines.Scan(); count++ {
			if err := out.Write(cutAtSpaces(lines.Text(), cell)); err != nil {
				return err
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return t.rowTooLong(count + 1)
		}
		out.Flush()
		return cmp.Or(lines.Err(), out.Error())
	})
	if err != nil {
		return nil, err
	}
	t.content, t.end, t.spaced = content, content.Size(), true
	return t.head()
}

func scanToReturn(data []byte, atEnd bool) (int, []byte, error) {
	if i := bytes.IndexByte(data, '\r'); i >= 0 {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEnd)
}
