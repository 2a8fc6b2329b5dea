package layout

import (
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

// CutAtSpaces returns the cells of a line, by the pattern that [SpacedCells] gave.
func CutAtSpaces(line string, cell *regexp.Regexp) []string {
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

// SpacedCells returns the pattern of a cell if spaces set the columns apart, or else nil. Unless the user has said that they do,
// single spaces must show more than that the lines have as many words each, as a list of names or telephone numbers does.
func SpacedCells(head []byte, chosen bool) *regexp.Regexp {
	var lines []string
	for line := range strings.Lines(string(head)) {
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
			rows[i] = CutAtSpaces(line, cell)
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
	return allNames(Record{Cells: cells}) || slices.ContainsFunc(cells, func(cell string) bool {
		return strings.Contains(cell, ".") && notation.IsNumber(cell)
	})
}
