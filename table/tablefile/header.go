package tablefile

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/internal/csvsplit"
	"seglift/table/internal/layout"
	"seglift/table/notation"
	"seglift/table/vocabulary"
)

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
	records := layout.Sample(head, t.separator)
	header, named, err := t.header(head, records)
	if err != nil {
		return nil, err
	}
	if err := t.checkEncoding(head[:header.End], 1); err != nil {
		return nil, err
	}
	t.start, t.headerLine = min(int64(header.End), t.end), string(bytes.TrimRight(head[header.Start:header.End], "\r\n"))
	if !named {
		f.Headerless, t.start, t.headerLine = true, int64(header.Start), ""
	}
	rows := slices.DeleteFunc(records, func(r layout.Record) bool { return int64(r.Start) < t.start })
	if named && len(rows) > 0 && layout.IsUnits(header, rows[0], rows[1:]) {
		t.start, rows = int64(rows[0].End), rows[1:]
		f.warnf("units_row", "%s has a row of units below its header, which was left out.", f.Name)
	}
	t.firstLine = 1 + countLines(head[:t.start])
	counted := layout.CountsRows(rows)
	// R names no column for its row labels, which it quotes. Nor does a table that it or pandas prints.
	if counted && len(rows[0].Cells) == len(header.Cells)+1 {
		if t.spaced || head[rows[0].Start] == '"' && table.Match(header.Cells, vocabulary.IDNames...) < 0 {
			header.Cells = slices.Insert(header.Cells, 0, "")
		}
	}
	return t, t.nameFields(header.Cells, counted)
}

// settleSeparator returns the head again, since columns that are set apart by spaces are rewritten with commas.
func (t *textSource) settleSeparator(head []byte) ([]byte, error) {
	f := t.file
	if notATable.Match(head) {
		return nil, problem.Invalid.Errorf("%s is JSON, a web page or a PDF, not a table; export it as CSV, Excel or Parquet", f.Name)
	}
	if f.separator == 0 || f.separator == ' ' {
		if cells := layout.SpacedCells(head, f.separator == ' '); cells != nil {
			return t.withCommas(cells)
		}
	}
	t.separator = f.separator
	if t.separator == 0 {
		t.separator = layout.FindSeparator(head)
	}
	return head, nil
}

// header returns the record that names the columns or, with false, the first record of a file that has no header.
func (t *textSource) header(head []byte, records []layout.Record) (header layout.Record, named bool, err error) {
	f := t.file
	switch {
	case f.headerRow > 0 && (len(records) == 0 || 1+countLines(head[:records[0].Start]) != f.headerRow):
		return header, false, f.errorAt(f.headerRow, nil, "there are no names of columns here; check the %s", problem.Setting("header_row"))
	case f.headerRow > 0:
		return records[0], true, nil
	case len(records) > 0:
		header, named = layout.FindHeader(records)
		return header, named, nil
	case notation.Trim(strings.Trim(table.View(head), "\",;\t\r\n ")) != "":
		return header, false, f.errorAt(1, nil, "%v", csvsplit.ErrUnclosedQuote)
	}
	return header, false, problem.Invalid.Errorf("%s is empty; export it again with a header and its rows", f.Name)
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
		if !t.bareCR && layout.EndsLinesInCR(head) {
			t.bareCR = true
			return t.head()
		}
		if lines := countLines(head); atEnd || lines > t.file.headerRow+layout.TitleRecords || size == maxRowBytes && lines > 0 {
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

var rowLabels = regexp.MustCompile(`^(Unnamed: \d+|__index_level_\d+__)?$`)

func (t *textSource) nameFields(names []string, counted bool) error {
	f := t.file
	for i, name := range names {
		if f.Headerless {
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
