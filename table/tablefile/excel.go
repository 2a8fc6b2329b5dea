package tablefile

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/base/tempfile"
	"seglift/table"
	"seglift/table/internal/workbook"
	"seglift/table/notation"
)

// sheetSampleRows is how far down a sheet is looked at, to choose it and to find its header.
const sheetSampleRows = 300

// mostSheetsWeighed keeps a workbook of countless sheets from holding up its opening.
const mostSheetsWeighed = 100

// ChosenSheet names the sheet that was asked for, and is empty if none was.
func (f *File) ChosenSheet() string { return f.sheet }

// OpenSheet opens one of a workbook's [File.Sheets] as a file of its own, which must be closed before the workbook.
func (f *File) OpenSheet(name string) (*File, error) {
	sheet := &File{Name: f.Name, settings: f.settings}
	sheet.sheet = name
	if err := sheet.openWorkbook(io.NewSectionReader(f.workbook, 0, f.workbook.Size())); err != nil {
		return nil, errors.Join(err, sheet.Close())
	}
	return sheet, nil
}

// openWorkbook turns a sheet into CSV, line for row, so that one set of rules reads both.
func (f *File) openWorkbook(content *io.SectionReader) error {
	f.lineWord, f.workbook = "row", content
	book, err := f.unpackWorkbook(content)
	if err != nil {
		return f.blameWorkbook(err)
	}
	f.from1904 = book.From1904
	// The top is enough for the header. The rest waits for a scan, which shows progress and can be cancelled.
	topRows := f.headerRow + sheetSampleRows
	if _, err := book.Check(context.Background(), topRows); err != nil {
		return f.blameWorkbook(err)
	}
	sheet, err := f.chooseSheet(book)
	if err != nil {
		return err
	}
	top, err := f.sheetAsText(book, sheet, topRows, func(int, []workbook.Cell) error { return nil })
	if err != nil {
		return f.blameWorkbook(err)
	}
	text, err := f.openText(top, true)
	if err != nil {
		return err
	}
	f.loadRest = func(ctx context.Context) error {
		err := f.loadSheet(ctx, book, sheet, text)
		return cmp.Or(ctx.Err(), f.blameWorkbook(err))
	}
	return nil
}

func (f *File) unpackWorkbook(content *io.SectionReader) (*workbook.Workbook, error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, err
	}
	var size float64 // as declared, which unzipping enforces
	for _, part := range archive.File {
		size += float64(part.UncompressedSize64)
	}
	if size > table.MaxBytes {
		return nil, f.copies.TooManyBytes()
	}
	folder, err := tempfile.NewFolder()
	if err != nil {
		return nil, err
	}
	f.opened = append(f.opened, folder)
	book, err := workbook.Open(archive, folder.Path)
	if err != nil {
		return nil, err
	}
	f.opened = append(f.opened, book)
	return book, nil
}

// loadSheet puts the whole sheet in the place of its top.
func (f *File) loadSheet(ctx context.Context, book *workbook.Workbook, sheet workbook.Sheet, text *textSource) error {
	survey, err := book.Check(ctx, math.MaxInt)
	if err != nil {
		return err
	}
	dates := make([]workbook.SwapClues, text.width)
	whole, err := f.sheetAsText(book, sheet, math.MaxInt, func(row int, cells []workbook.Cell) error {
		if row >= text.firstLine {
			for column, cell := range cells[:min(len(cells), len(dates))] {
				dates[column].Add(cell)
			}
		}
		progress.Report(ctx, "Unpacking the sheet", min(1, float64(row)/float64(survey.Rows)))
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	if survey.Uncalculated > 0 {
		f.warnf("uncalculated",
			"%s has %s saved without a result, and read as blank. Open the workbook in a spreadsheet and save it again.",
			f.Name, human.Quantity(survey.Uncalculated, "formula"))
	}
	for _, field := range f.Fields {
		field.swapped = dates[field.offset].Swapped()
	}
	text.content, text.end = whole, whole.Size()
	return text.dropFooter()
}

// sheetAsText writes a sheet's first rows to a temporary file, and shows each to see, counted from 1.
func (f *File) sheetAsText(
	book *workbook.Workbook, sheet workbook.Sheet, most int, see func(row int, cells []workbook.Cell) error,
) (*io.SectionReader, error) {
	return f.copies.Temporary(func(w io.Writer) error {
		lines, row := csv.NewWriter(w), 0
		var texts []string
		err := book.EachRow(sheet, most, func(cells []workbook.Cell) error {
			row, texts = row+1, texts[:0]
			for _, cell := range cells {
				texts = append(texts, cell.Text)
			}
			return cmp.Or(see(row, cells), lines.Write(texts))
		})
		lines.Flush()
		return cmp.Or(err, lines.Error())
	})
}

// blameWorkbook tells a full disk and a refusal from damage, and gives each the file's name.
func (f *File) blameWorkbook(err error) error {
	_, onDisk := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil:
		return nil
	case onDisk:
		return f.copies.NoRoom(err)
	case problem.KindOf(err) == problem.Internal:
		return f.copies.Damaged("Excel", err)
	case errors.Is(err, workbook.ErrTooLarge):
		return problem.TooLarge.Errorf("%s: %v", f.Name, err)
	}
	return err
}

// chooseSheet returns the sheet asked for, or else the first visible one that holds about as much of a table as any.
func (f *File) chooseSheet(book *workbook.Workbook) (workbook.Sheet, error) {
	if f.sheet != "" {
		names := sheetNames(book.Sheets)
		if i := table.Match(names, f.sheet); i >= 0 {
			return book.Sheets[i], nil
		}
		return workbook.Sheet{}, problem.Invalid.Errorf("%s has no sheet %s; choose %s",
			f.Name, notation.Quote(f.sheet), human.List(notation.QuoteAll(names), "or"))
	}
	sheets := slices.DeleteFunc(slices.Clone(book.Sheets), func(sheet workbook.Sheet) bool { return sheet.Hidden })
	f.Sheets = sheetNames(sheets)
	switch len(sheets) {
	case 0:
		return workbook.Sheet{}, f.copies.Damaged("Excel", errors.New("it has no visible sheet"))
	case 1:
		return sheets[0], nil
	}
	weights, most := map[workbook.Sheet]int{}, 0
	for _, sheet := range sheets[:min(len(sheets), mostSheetsWeighed)] {
		weights[sheet] = weigh(book, sheet)
		most = max(most, weights[sheet])
	}
	sheets = slices.DeleteFunc(sheets, func(sheet workbook.Sheet) bool { return 4*weights[sheet] < most })
	if len(sheets) > 1 && most > 0 {
		f.warnf("sheet_chosen", "%s has several sheets, of which %s was read. To read %s, choose that %s.",
			f.Name, notation.Quote(sheets[0].Name), human.List(notation.QuoteAll(sheetNames(sheets[1:])), "or"), problem.Setting("sheet"))
	}
	return sheets[0], nil
}

func sheetNames(sheets []workbook.Sheet) []string {
	names := make([]string, len(sheets))
	for i, sheet := range sheets {
		names[i] = sheet.Name
	}
	return names
}

// weigh counts the cells at the top of a sheet. One that is alone in its row is more likely a note, and counts for less.
func weigh(book *workbook.Workbook, sheet workbook.Sheet) (weight int) {
	_ = book.EachRow(sheet, sheetSampleRows, func(cells []workbook.Cell) error { // a fault matters only in the sheet chosen
		filled := len(slices.DeleteFunc(cells, func(cell workbook.Cell) bool { return cell.Text == "" }))
		if filled > 1 {
			filled *= 4
		}
		weight += filled
		return nil
	})
	return weight
}

// isStoredNumber reports whether a sheet's cell is written as stored numbers are: 1.25 is, and the text 1.250 is not.
func isStoredNumber(cell string) bool {
	value, err := strconv.ParseFloat(cell, 64)
	return err == nil && (!strings.Contains(cell, ".") || strconv.FormatFloat(value, 'f', -1, 64) == cell)
}

var swappedDate = &notation.Fault{OfKind: true, Reason: problem.Invalid.Errorf(
	"is in a column whose days and months a spreadsheet seems to have swapped, since only its dates past the 12th are text; " +
		"use the original CSV file, or import that again with the right date order")}
