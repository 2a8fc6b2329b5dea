package tablefile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"seglift/table/internal/csvsplit"
	"seglift/table/internal/layout"
	"seglift/table/notation"
)

var (
	totalsLabel = regexp.MustCompile(`(?i)^(grand )?(totals?|sum|summe|gesamt)( \(.*\))?:?$`)
	rowCount    = regexp.MustCompile(`^\(\d+ rows?( affected)?\)$`)
)

func isTotals(filled []string) bool {
	return len(filled) > 1 && totalsLabel.MatchString(filled[0]) &&
		!slices.ContainsFunc(filled[1:], func(cell string) bool { return !notation.IsNumber(cell) })
}

// dropFooter ends the table above a totals row, a count of rows, or notes that stand below a blank line.
func (t *textSource) dropFooter() error {
	offset := max(t.start, t.end-4096)
	tail, _, err := t.load(nil, offset, blockBytes)
	if err != nil {
		return err
	}
	end, notes, inWords := len(tail), 0, false
	for _, line := range slices.Backward(slices.Collect(bytes.Lines(tail))) {
		end -= len(line)
		cells, _, err := layout.RecordAt(csvsplit.Of(line, t.separator), 0, t.separator)
		if err != nil || end == 0 && offset > t.start {
			return nil // this is only part of a row, and so no footer
		}
		cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
		switch {
		case len(cells) == 0 && end > 0 && inWords:
			t.file.warnf("footer", "%s ends with notes below an empty line, which were left out.", t.file.Name)
		case notes == 0 && (len(cells) == 0 || layout.NotARow.Match(line) || rowCount.MatchString(cells[0])):
		case notes == 0 && end > 0 && isTotals(cells):
			t.file.warnf("footer", "%s ends with a row of totals, which was left out.", t.file.Name)
		case len(cells) == 1 && t.width > 1 && !strings.Contains(cells[0], `"`):
			notes, inWords = notes+1, inWords || strings.Contains(cells[0], " ") // one word alone may be a row cut short
			continue
		default:
			return nil
		}
		t.end, notes, inWords = offset+int64(end), 0, false
	}
	return nil
}
