package tablefile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/internal/unpack"
	"seglift/table/notation"
	"seglift/table/vocabulary"
)

// File is an opened table whose header has been read. It can be scanned any number of times.
type File struct {
	Name   string // as messages show it
	Fields []*Field
	// Headerless says that the first row is already data, and that Fields have stand-in names.
	Headerless bool
	// Sheets names a workbook's visible sheets, unless one was chosen.
	Sheets []string

	settings
	source   source
	lineWord string // what the file's own program calls a line
	from1904 bool   // a workbook counts its serial dates from 1904
	warnings []problem.Warning
	copies   unpack.Copies
	opened   []io.Closer

	workbook *io.SectionReader

	loading  sync.Mutex
	loadRest func(context.Context) error // if the rows are not yet there to be cut
}

// Field is one column of a [File].
type Field struct {
	Name string

	offset      int  // from a row's first mark to this column's, in a Block
	floats      bool // the file stores it as floating-point numbers, not as text
	sevenDigits bool // it was stored in single precision, which keeps no more
	swapped     bool // a spreadsheet seems to have swapped its days and months
	inUTC       bool // its header says so, as "Created (UTC)" does
	style       conventions

	clock, zone *Field // that complete its dates
	onlyDates   bool   // although each is written with a time
}

// String quotes the header, and that of a time of day which is read with it.
func (f *Field) String() string {
	if f.clock != nil {
		return notation.Quote(f.Name) + " with " + notation.Quote(f.clock.Name)
	}
	return notation.Quote(f.Name)
}

// source is a file format.
type source interface {
	// cutter starts at the first row. The blocks need hold only the given fields.
	cutter(fields []*Field) cutter
	// mostRows returns the number of rows, or a little more.
	mostRows(ctx context.Context) (int, error)
	// plainSize returns about how many bytes the rows have once they are unpacked.
	plainSize() int64
}

// cutter cuts a file into blocks. Only the cutting is serial, so next does as little as it can.
type cutter interface {
	// next loads the following rows into b and says how much of the file is done, or returns io.EOF.
	next(b *Block) (fraction float64, err error)
	// prepare makes a loaded block's cells readable. It is called on several blocks at once.
	prepare(b *Block) error
}

// ready finishes opening the file, before its rows are first read.
func (f *File) ready(ctx context.Context) error {
	f.loading.Lock()
	defer f.loading.Unlock()
	if f.loadRest == nil {
		return nil
	}
	err := f.loadRest(ctx)
	if err == nil {
		f.loadRest = nil
	}
	return err
}

// MostRows returns the number of rows, or a little more, without reading them into memory.
func (f *File) MostRows(ctx context.Context) (int, error) {
	if err := f.ready(ctx); err != nil {
		return 0, err
	}
	return f.source.mostRows(ctx)
}

// Close releases the file and any temporary copy of it.
func (f *File) Close() error {
	failures := []error{f.copies.Close()}
	for _, file := range slices.Backward(f.opened) {
		failures = append(failures, file.Close())
	}
	f.opened = nil
	return errors.Join(failures...)
}

// Report starts the report of a scan that met this many rows, with warnings of what
// was left out or chosen in opening the file, such as a totals row or a sheet.
func (f *File) Report(rows int) table.Report {
	report := table.NewReport(f.Name, rows)
	report.Warnings = append(report.Warnings, f.warnings...)
	return report
}

func (f *File) warnf(code, format string, args ...any) {
	f.warnings = append(f.warnings, problem.Warningf(code, format, args...))
}

func (f *File) headers() []string {
	headers := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		headers[i] = field.Name
	}
	return headers
}

// addField adds a column under a name that no earlier one has.
func (f *File) addField(header string, offset int) (*Field, error) {
	if len(f.Fields) == table.MaxColumns {
		return nil, problem.TooLarge.Errorf("%s has more than %d columns; keep only those that are needed", f.Name, table.MaxColumns)
	}
	header = strings.Join(strings.Fields(header), " ")
	field := &Field{Name: header, offset: offset, inUTC: vocabulary.HasWord(header, "utc", "gmt")}
	field.style.file, field.style.field = f, field
	for n := 2; slices.Contains(f.headers(), field.Name); n++ {
		field.Name = fmt.Sprintf("%s (%d)", header, n)
	}
	if field.Name != header {
		f.warnf("repeated_header",
			"%s has more than one column %s; the later one goes by %s. Rename them if the first is not the one meant.",
			f.Name, notation.Quote(header), notation.Quote(field.Name))
	}
	f.Fields = append(f.Fields, field)
	return field, nil
}

// Find returns the column with the first of these names that the file has, whatever the case and punctuation, or nil.
func (f *File) Find(names ...string) *Field {
	if i := table.Match(f.headers(), names...); i >= 0 {
		return f.Fields[i]
	}
	return nil
}

// Require returns the column that the user chose or, if chosen is "", one with a usual name.
func (f *File) Require(chosen string, usual ...string) (*Field, error) {
	return f.Choose("", chosen, usual...)
}

// Choose is [File.Require] for a column that a setting can name, which the refusal then points to.
func (f *File) Choose(setting problem.Setting, chosen string, usual ...string) (*Field, error) {
	if chosen != "" || len(usual) == 0 {
		usual = []string{chosen}
	}
	if field := f.Find(usual...); field != nil {
		return field, nil
	}
	if f.Headerless {
		return nil, f.noHeader()
	}
	return nil, table.NoSuchColumn(f.Name, usual[0], f.headers(), setting)
}

// IDField returns the column of customer ids: the chosen one, one with a usual name,
// a first column with a name such as "Loyalty ID", or nil.
func (f *File) IDField(chosen string) (*Field, error) {
	if chosen != "" {
		return f.Require(chosen)
	}
	if field := f.Find(vocabulary.IDNames...); field != nil {
		return field, nil
	}
	if first := f.Fields[0]; vocabulary.HasWord(first.Name, "id", "uuid") && !vocabulary.HasWord(first.Name, vocabulary.OtherThings...) {
		return first, nil
	}
	return nil, nil
}

// Top returns the first block of rows, with the given fields, to tell what they hold before a [Scan]. It may have no rows.
func (f *File) Top(fields ...*Field) *Block {
	for b := range f.blocks(fields) {
		return b
	}
	return &Block{file: f}
}

// Errorf refuses a row, counted from 0 over all blocks. It reads the file again to find the line. Field may be nil.
func (f *File) Errorf(field *Field, row int, format string, args ...any) error {
	return f.errorAt(f.Line(row), field, format, args...)
}

// Line returns the line on which a row begins, or 0 if there is no such row. It reads the file again.
func (f *File) Line(row int) (line int) {
	for b := range f.blocks(nil) {
		if row < b.Len() {
			return b.Line(row)
		}
		row -= b.Len()
	}
	return 0
}

func (f *File) errorAt(line int, field *Field, format string, args ...any) error {
	place := fmt.Sprintf("%s, %s %d", f.Name, f.lineWord, line)
	if field != nil {
		place += ", column " + notation.Quote(field.Name)
	}
	return problem.Invalid.Errorf("%s: %v", place, problem.Invalid.Errorf(format, args...))
}

func (f *File) noHeader() error {
	return problem.Invalid.Errorf("%s begins with values, not with a header; add a first line that names the columns, or name the %s",
		f.Name, problem.Setting("header_row"))
}

// NoRows is the refusal of a file that has a header and nothing below it.
func (f *File) NoRows() error {
	return problem.Invalid.Errorf("%s has a header but no rows; export it again with its data", f.Name)
}
