// Package workbook has excelize read the rows of a sheet, within limits.
// It gives the values that are stored, not their rounded display.
//
// An error from this package that is no refusal means that the workbook is damaged.
package workbook

import (
	"archive/zip"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/xuri/excelize/v2"

	"seglift/base/problem"
	"seglift/table"
)

// Workbook is an opened workbook.
type Workbook struct {
	Sheets   []Sheet // without those that are only a chart
	From1904 bool

	book          *excelize.File
	grids         []*zip.File
	longestString int
	names         map[string]string // of the sheets, by alias
}

// Sheet is one grid of cells.
type Sheet struct {
	Name   string
	Hidden bool
	alias  string // by which excelize knows it
}

// Open unpacks a workbook into a folder, which the caller removes after Close.
func Open(archive *zip.Reader, folder string) (_ *Workbook, err error) {
	defer blamePanic(&err)
	w := &Workbook{names: map[string]string{}}
	path := filepath.Join(folder, "workbook.xlsx")
	if err := w.copyNeededParts(archive, path); err != nil {
		return nil, err
	}
	options := excelize.Options{UnzipSizeLimit: table.MaxBytes, UnzipXMLSizeLimit: streamedBytes, TmpDir: folder}
	w.book, err = excelize.OpenFile(path, options)
	if err != nil {
		return nil, err
	}
	properties, err := w.book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	w.From1904 = properties.Date1904 != nil && *properties.Date1904
	for _, alias := range w.book.GetSheetList() {
		rows, err := w.book.Rows(alias)
		if err != nil {
			continue // a chart
		}
		_ = rows.Close()
		visible, _ := w.book.GetSheetVisible(alias)
		w.Sheets = append(w.Sheets, Sheet{Name: w.names[alias], Hidden: !visible, alias: alias})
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
	rows, err := w.book.Rows(sheet.alias)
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
