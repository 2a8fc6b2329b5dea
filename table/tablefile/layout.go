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

var separatorNames = map[byte]string{'\t': "tab", ';': "semicolon", ',': "comma", '|': "bar"}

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

// openText finds the separator, and the header below any title.
func (f *File) openText(content *io.SectionReader, sheet bool) (*textSource, error) {
	t := &textSource{file: f, content: content, sheet: sheet, separator: ',', end: content.Size()}
	f.source = t
	head, err := t.head()
	if err != nil {
		return nil, err
	}
	if !sheet && notATable.Match(head) {
		return nil, problem.Invalid.Errorf("%s is JSON, a web page or a PDF, not a table; export it as CSV, Excel or Parquet", f.Name)
	}
	if !sheet {
		t.separator = findSeparator(head)
	}
	records := sample(head, t.separator)
	if !sheet && isSpaced(head) {
		return nil, problem.Invalid.Errorf("%s has only spaces between its columns; save it with commas or tabs between them", f.Name)
	}
	if len(records) == 0 {
		if notation.Trim(strings.Trim(view(head), "\",;\t\r\n ")) != "" {
			return nil, f.errorAt(1, nil, "%v", csvsplit.ErrUnclosedQuote)
		}
		return nil, problem.Invalid.Errorf("%s is empty; export it again with a header and its rows", f.Name)
	}
	header, named := findHeader(records)
	if err := t.checkEncoding(head[:header.end], 1); err != nil {
		return nil, err
	}
	t.start, t.headerLine = min(int64(header.end), t.end), string(bytes.TrimRight(head[header.start:header.end], "\r\n"))
	if f.headerless = !named; f.headerless {
		t.start, t.headerLine = int64(header.start), ""
	}
	if below := slices.IndexFunc(records, func(r record) bool { return r.start > header.start }); named && below > 0 && isUnits(header, records[below], records[below+1:]) {
		t.start = int64(records[below].end)
		f.warnf("units_row", "%s has a row of units below its header, which was left out.", f.Name)
	}
	t.firstLine = 1 + countLines(head[:t.start])
	rows := slices.DeleteFunc(records, func(r record) bool { return int64(r.start) < t.start })
	counted := countsRows(rows)
	// R names no column for its row labels, which it quotes.
	if counted && len(rows[0].cells) == len(header.cells)+1 && head[rows[0].start] == '"' && table.Match(header.cells, vocabulary.IDNames...) < 0 {
		header.cells = slices.Insert(header.cells, 0, "")
	}
	return t, t.nameFields(header.cells, counted)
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

// isSpaced reports whether text is numbers set in columns by spaces alone.
func isSpaced(text []byte) bool {
	lines := strings.SplitN(view(text), "\n", 4)
	if len(lines) < 4 || bytes.ContainsAny(text, "\t;,|") {
		return false
	}
	second, third := strings.Fields(lines[1]), strings.Fields(lines[2])
	return len(second) > 2 && len(second) == len(third) && notation.IsNumber(second[len(second)-1]) &&
		len(strings.Fields(lines[0])) > 2 && strings.Contains(lines[1], ".") // unlike telephone numbers
}

var notATable = regexp.MustCompile(`(?i)^\s*(\[?\s*\{\s*"|<(!doctype|html|table|\?xml)|%PDF)`)

// head returns the whole lines at the start of the file.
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
		if lines := countLines(head); atEnd || lines > titleRecords || size == maxRowBytes && lines > 0 {
			return head[:bytes.LastIndexByte(head, '\n')+1], nil
		}
	}
	return nil, t.rowTooLong(1)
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
