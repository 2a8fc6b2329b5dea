package tablefile

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/internal/xlsx"
	"seglift/table/notation"
)

// sheetSampleRows is how far down a sheet is looked at, to choose it and to find its header.
const sheetSampleRows = 300

// mostSheetsWeighed keeps a workbook of countless sheets from holding up its opening.
const mostSheetsWeighed = 100

func (f *File) openWorkbook(content *io.SectionReader) error {
	f.lineWord = "row"
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return f.damaged("Excel", err)
	}
	var size float64 // as declared, which unzipping enforces
	for _, part := range archive.File {
		size += float64(part.UncompressedSize64)
	}
	if size > table.MaxBytes {
		return f.tooManyBytes()
	}
	book, err := xlsx.Open(archive)
	if err != nil {
		return f.blameWorkbook(err)
	}
	sheet, err := f.chooseSheet(book)
	if err != nil {
		return err
	}
	// The top is enough for the header. The rest waits for a scan, which shows progress and can be cancelled.
	top, _, err := f.unpackSheet(context.Background(), book, sheet, sheetSampleRows)
	if err != nil {
		return err
	}
	text, err := f.openText(top, true)
	if err != nil {
		return err
	}
	f.loadRest = func(ctx context.Context) error {
		whole, uncalculated, err := f.unpackSheet(ctx, book, sheet, math.MaxInt)
		if err != nil {
			return err
		}
		if uncalculated > 0 {
			f.warnf("uncalculated", "%s has %s saved without a result, and read as blank. Open the workbook in a spreadsheet and save it again.",
				f.Name, human.Quantity(uncalculated, "formula"))
		}
		text.content, text.end = whole, whole.Size()
		return text.dropFooter()
	}
	return nil
}

func (f *File) unpackSheet(ctx context.Context, book *xlsx.Workbook, sheet xlsx.Sheet, rows int) (text *io.SectionReader, uncalculated int, err error) {
	text, err = f.temporary(func(w io.Writer) error {
		uncalculated, err = book.WriteCSV(ctx, w, sheet, rows)
		return err
	})
	if err != nil && ctx.Err() == nil {
		err = f.blameWorkbook(err)
	}
	return text, uncalculated, err
}

func (f *File) blameWorkbook(err error) error {
	if problem.KindOf(err) == problem.Internal {
		return f.damaged("Excel", err)
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// chooseSheet returns the sheet asked for, or else the first visible one that holds about as much of a table as any.
func (f *File) chooseSheet(book *xlsx.Workbook) (xlsx.Sheet, error) {
	if f.sheet != "" {
		names := sheetNames(book.Sheets)
		if i := table.Match(names, f.sheet); i >= 0 {
			return book.Sheets[i], nil
		}
		return xlsx.Sheet{}, problem.Invalid.Errorf("%s has no sheet %s; choose %s", f.Name, notation.Quote(f.sheet), human.List(notation.QuoteAll(names), "or"))
	}
	sheets := slices.DeleteFunc(slices.Clone(book.Sheets), func(sheet xlsx.Sheet) bool { return sheet.Hidden })
	switch len(sheets) {
	case 0:
		return xlsx.Sheet{}, f.damaged("Excel", errors.New("it has no visible sheet"))
	case 1:
		return sheets[0], nil
	}
	weights, most := map[xlsx.Sheet]int{}, 0
	for _, sheet := range sheets[:min(len(sheets), mostSheetsWeighed)] {
		weights[sheet] = weigh(book, sheet)
		most = max(most, weights[sheet])
	}
	sheets = slices.DeleteFunc(sheets, func(sheet xlsx.Sheet) bool { return 4*weights[sheet] < most })
	if len(sheets) > 1 && most > 0 {
		f.warnf("sheet_chosen", "%s has several sheets, of which %s was read. To read %s, choose that %s.",
			f.Name, notation.Quote(sheets[0].Name), human.List(notation.QuoteAll(sheetNames(sheets[1:])), "or"), problem.Setting("sheet"))
	}
	return sheets[0], nil
}

// weigh counts the cells at the top of a sheet. One that is alone in its row is more likely a note, and counts for less.
func weigh(book *xlsx.Workbook, sheet xlsx.Sheet) (weight int) {
	var top bytes.Buffer
	_, _ = book.WriteCSV(context.Background(), &top, sheet, sheetSampleRows) // a fault matters only in the sheet chosen
	rows := csv.NewReader(&top)
	rows.FieldsPerRecord = -1
	for range sheetSampleRows {
		cells, _ := rows.Read()
		if filled := (record{cells: cells}).filled(); filled > 1 {
			weight += 4 * filled
		} else {
			weight += filled
		}
	}
	return weight
}

func sheetNames(sheets []xlsx.Sheet) []string {
	names := make([]string, len(sheets))
	for i, sheet := range sheets {
		names[i] = sheet.Name
	}
	return names
}
