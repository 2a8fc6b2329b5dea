package tablefile

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/internal/csvsplit"
	"seglift/table/notation"
	"seglift/table/vocabulary"
)

// How much of a file's start is looked at to find its separator and header.
const (
	sampleRecords = 100
	titleRecords  = 30
)

// record is a row that is not blank, with its place in the text that it was sampled from.
type record struct {
	cells      []string
	start, end int
}

// filled counts the cells that are not blank.
func (r record) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// openText finds the separator, and the header below any title, unless the options name them.
func (f *File) openText(content *io.SectionReader, sheet bool) (*textSource, error) {
	t := &textSource{file: f, content: content, sheet: sheet, separator: ',', end: content.Size()}
	f.source = t
	head, err := t.head()
	if err == nil && !sheet {
		head, err = t.settleSeparator(head)
	}
	if err != nil {
		return nil, err
	}
	records := sample(head, t.separator)
	header, named, err := t.header(head, records)
	if err != nil {
		return nil, err
	}
	if err := t.checkEncoding(head[:header.end], 1); err != nil {
		return nil, err
	}
	t.start, t.headerLine = min(int64(header.end), t.end), string(bytes.TrimRight(head[header.start:header.end], "\r\n"))
	if !named {
		f.headerless, t.start, t.headerLine = true, int64(header.start), ""
	}
	rows := slices.DeleteFunc(records, func(r record) bool { return int64(r.start) < t.start })
	if named && len(rows) > 0 && isUnits(header, rows[0], rows[1:]) {
		t.start, rows = int64(rows[0].end), rows[1:]
		f.warnf("units_row", "%s has a row of units below its header, which was left out.", f.Name)
	}
	t.firstLine = 1 + countLines(head[:t.start])
	counted := countsRows(rows)
	// R names no column for its row labels, which it quotes. Nor does a table that it or pandas prints.
	if counted && len(rows[0].cells) == len(header.cells)+1 {
		if t.spaced || head[rows[0].start] == '"' && table.Match(header.cells, vocabulary.IDNames...) < 0 {
			header.cells = slices.Insert(header.cells, 0, "")
		}
	}
	return t, t.nameFields(header.cells, counted)
}

// settleSeparator returns the head again, since columns that are set apart by spaces are rewritten with commas.
func (t *textSource) settleSeparator(head []byte) ([]byte, error) {
	f := t.file
	if notATable.Match(head) {
		return nil, problem.Invalid.Errorf("%s is JSON, a web page or a PDF, not a table; export it as CSV, Excel or Parquet", f.Name)
	}
	if f.separator == 0 || f.separator == ' ' {
		if cells := spacedCells(head, f.separator == ' '); cells != nil {
			return t.withCommas(cells)
		}
	}
	t.separator = f.separator
	if t.separator == 0 {
		t.separator = findSeparator(head)
	}
	return head, nil
}

// header returns the record that names the columns or, with false, the first record of a file that has no header.
func (t *textSource) header(head []byte, records []record) (header record, named bool, err error) {
	f := t.file
	switch {
	case f.headerRow > 0 && (len(records) == 0 || 1+countLines(head[:records[0].start]) != f.headerRow):
		return header, false, f.errorAt(f.headerRow, nil, "there are no names of columns here; check the %s", problem.Setting("header_row"))
	case f.headerRow > 0:
		return records[0], true, nil
	case len(records) > 0:
		header, named = findHeader(records)
		return header, named, nil
	case notation.Trim(strings.Trim(view(head), "\",;\t\r\n ")) != "":
		return header, false, f.errorAt(1, nil, "%v", csvsplit.ErrUnclosedQuote)
	}
	return header, false, problem.Invalid.Errorf("%s is empty; export it again with a header and its rows", f.Name)
}

// countsRows reports whether the first column counts from 0 or 1, as the row labels of pandas and R do.
func countsRows(rows []record) bool {
	if len(rows) < 2 || rows[0].cells[0] != "0" && rows[0].cells[0] != "1" {
		return false
	}
	for i, r := range rows {
		if r.cells[0] != strconv.Itoa(i+int(rows[0].cells[0][0]-'0')) {
			return false
		}
	}
	return true
}

var notATable = regexp.MustCompile(`(?i)^\s*(\[?\s*\{\s*"|<(!doctype|html|table|\?xml)|%PDF)`)

// head returns the whole lines at the start of the file. Those above a header that the options name are made blank.
func (t *textSource) head() ([]byte, error) {
	for size := blockBytes / 4; size <= maxRowBytes; size *= 4 {
		head, atEnd, err := t.load(nil, 0, size)
		if err != nil {
			return nil, err
		}
		if bytes.Count(head, []byte{0}) > len(head)/3 {
			return nil, t.notUTF8(1)
		}
		if !t.bareCR && endsLinesInCR(head) {
			t.bareCR = true
			return t.head()
		}
		if lines := countLines(head); atEnd || lines > t.file.headerRow+titleRecords || size == maxRowBytes && lines > 0 {
			blankLines(head, t.file.headerRow-1)
			return head[:bytes.LastIndexByte(head, '\n')+1], nil
		}
	}
	return nil, t.rowTooLong(1)
}

// blankLines turns the first lines of text into spaces, which keeps the rest in its place.
func blankLines(text []byte, lines int) {
	for i := 0; i < len(text) && lines > 0; i++ {
		if text[i] == '\n' {
			lines--
		} else {
			text[i] = ' '
		}
	}
}

// endsLinesInCR looks outside quotes, since Excel for Mac breaks the lines within a cell by line feeds.
func endsLinesInCR(head []byte) bool {
	returns, feeds, pairs, quoted := 0, 0, 0, false
	for text := range bytes.SplitSeq(head, []byte{'"'}) {
		if !quoted {
			returns, feeds, pairs = returns+bytes.Count(text, []byte{'\r'}), feeds+countLines(text), pairs+bytes.Count(text, []byte("\r\n"))
		}
		quoted = !quoted
	}
	return pairs <= 1 && returns > pairs && returns >= feeds
}

var notARow = regexp.MustCompile("^(sep=.?|```\\w*)\\s*$") // Excel's hint, and the fence around pasted text

// sample returns the first records of text. It passes over lines that do not decode:
// the separator may be the wrong one, and if it is not, the scan will name them.
func sample(text []byte, separator byte) (records []record) {
	marked := csvsplit.Of(text, separator)
	for line := 0; line < marked.Lines() && len(records) < sampleRecords; {
		cells, next, err := recordAt(marked, line, separator)
		if err != nil || notARow.Match(text[marked.LineStart(line):marked.LineStart(line+1)]) {
			line++
			continue
		}
		if r := (record{cells, marked.LineStart(line), marked.LineStart(next)}); r.filled() > 0 {
			records = append(records, r)
		}
		line = next
	}
	return records
}

// findSeparator picks the separator that sets a customer id's header apart,
// or else the one that cuts the most records into one same number of cells.
func findSeparator(head []byte) byte {
	best, bestRecords, bestWidth := byte(','), 0, 0
	for _, separator := range []byte("\t;,|") {
		records, withWidth := sample(head, separator), map[int]int{}
		if len(records) > 0 && records[0].filled() > 1 && namesID(records[0]) {
			return separator
		}
		for _, r := range records {
			withWidth[len(r.cells)]++
		}
		// A separator that turns up in a few values of a single column does not count.
		if len(records) == 0 || len(records[0].cells) == 1 && 2*withWidth[1] > len(records) && len(records[len(records)-1].cells) == 1 {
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

var rowLabels = regexp.MustCompile(`^(Unnamed: \d+|__index_level_\d+__)?$`)

func (t *textSource) nameFields(names []string, counted bool) error {
	f := t.file
	for i, name := range names {
		if f.headerless {
			name = fmt.Sprint("column ", i+1)
		}
		if name != "" {
			t.width = i + 1
		}
		if rowLabels.MatchString(name) {
			continue
		}
		if _, err := f.addField(name, i); err != nil {
			return err
		}
	}
	if len(f.Fields) == 0 {
		return f.noHeader()
	}
	unnamed := t.width - len(f.Fields)
	if counted && f.Fields[0].offset > 0 {
		unnamed-- // a count of the rows is no loss
	}
	if unnamed > 0 && !t.sheet {
		f.warnf("unnamed_column", "%s has columns without a name (%d), which were left out. Name any that is needed.", f.Name, unnamed)
	}
	return nil
}
