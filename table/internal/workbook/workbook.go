// Package workbook has excelize read the rows of a sheet, within limits.
// It gives the values that are stored, not their rounded display.
//
// An error from this package that is no refusal means that the workbook is damaged.
package workbook

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/xuri/excelize/v2"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
)

const (
	// streamedBytes is the size from which excelize leaves a sheet or the shared text on disk. It holds all other parts in memory.
	streamedBytes = 256 << 10
	maxHeldBytes  = 50e6
	maxTextBytes  = 400e6
)

// Workbook is an opened workbook.
type Workbook struct {
	Sheets   []Sheet // without those that are only a chart
	From1904 bool

	book          *excelize.File
	grids         []*zip.File
	longestString int
}

// Sheet is one grid of cells.
type Sheet struct {
	Name   string
	Hidden bool
}

var (
	gridPart   = regexp.MustCompile(`(?i)^xl.worksheets.[^/\\]*\.xml$`)
	streamable = regexp.MustCompile(`(?i)^xl.(worksheets.sheet|sharedStrings\.xml$)`)
	textPart   = regexp.MustCompile(`(?i)^xl.sharedStrings\.xml$`)
	// neededPart leaves out pictures, charts, pivot tables' caches and the like, which can be larger than the cells.
	neededPart = regexp.MustCompile(`(?i)\.rels$|^\[Content_Types|(^|[/\\])(workbook\d*|styles|sharedStrings|worksheets.[^/\\]*)\.xml$`)
)

// Open unpacks a workbook into a folder, which the caller removes after Close.
func Open(archive *zip.Reader, folder string) (_ *Workbook, err error) {
	defer blamePanic(&err)
	w := new(Workbook)
	path := filepath.Join(folder, "workbook.xlsx")
	if err := w.copyNeededParts(archive, path); err != nil {
		return nil, err
	}
	w.book, err = excelize.OpenFile(path, excelize.Options{UnzipSizeLimit: table.MaxBytes, UnzipXMLSizeLimit: streamedBytes, TmpDir: folder})
	if err != nil {
		return nil, err
	}
	properties, err := w.book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	w.From1904 = properties.Date1904 != nil && *properties.Date1904
	for _, name := range w.book.GetSheetList() {
		rows, err := w.book.Rows(name)
		if err != nil {
			continue // a chart
		}
		_ = rows.Close()
		visible, _ := w.book.GetSheetVisible(name)
		w.Sheets = append(w.Sheets, Sheet{Name: name, Hidden: !visible})
	}
	if len(w.Sheets) == 0 {
		return nil, errors.New("it has no sheets")
	}
	return w, w.replaceFormats()
}

// blamePanic is for parts that are well formed, but lack something that excelize takes for granted.
func blamePanic(err *error) {
	if failure := recover(); failure != nil {
		*err = fmt.Errorf("%v", failure)
	}
}

// Close releases the workbook.
func (w *Workbook) Close() error { return w.book.Close() }

// copyNeededParts refuses parts by the sizes that the archive declares, and which unzipping enforces.
func (w *Workbook) copyNeededParts(archive *zip.Reader, path string) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	needed := zip.NewWriter(file)
	defer func() { err = cmp.Or(err, needed.Close(), file.Close()) }()
	held := 0.0
	for _, part := range archive.File {
		if !neededPart.MatchString(part.Name) {
			continue
		}
		size := float64(part.UncompressedSize64)
		if size <= streamedBytes || !streamable.MatchString(part.Name) {
			held += size
		}
		switch {
		case held > maxHeldBytes:
			err = tooLarge("its styles and small sheets hold more than the limit of %s MB", human.Number(maxHeldBytes/1e6))
		case gridPart.MatchString(part.Name):
			w.grids = append(w.grids, part)
		case textPart.MatchString(part.Name) && size > maxTextBytes:
			err = tooLarge("its text holds more than the limit of %s MB", human.Number(maxTextBytes/1e6))
		case textPart.MatchString(part.Name):
			err = w.checkStrings(part)
		}
		if err == nil {
			err = needed.Copy(part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ErrTooLarge is the code of this package's refusals, which are worded to follow the file's name.
const ErrTooLarge problem.Code = "workbook_too_large"

func tooLarge(format string, args ...any) error {
	return ErrTooLarge.Mark(problem.TooLarge.Errorf(format+"; save the one sheet as CSV", args...))
}

// Cell is a value as a CSV file would hold it, on one line.
type Cell struct {
	Text   string
	IsDate bool // stored as a date, not as text that looks like one
}

// EachRow shows a sheet's first rows to see, empty ones too. [Workbook.Check] must have passed them.
func (w *Workbook) EachRow(sheet Sheet, most int, see func(cells []Cell) error) (err error) {
	defer blamePanic(&err)
	rows, err := w.book.Rows(sheet.Name)
	if err != nil {
		return err
	}
	defer rows.Close()
	var cells []Cell
	for row := 0; row < most && rows.Next(); row++ {
		texts, err := rows.Columns()
		if err != nil {
			return err
		}
		cells = cells[:0]
		for _, text := range texts {
			cells = append(cells, cellOf(text))
		}
		if err := see(cells); err != nil {
			return err
		}
	}
	return rows.Error()
}
