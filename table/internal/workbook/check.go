package workbook

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"

	"seglift/base/human"
	"seglift/base/progress"
)

// Excelize ends a sheet without a word where its XML is damaged, and holds an item of any size. So each part is walked first.
const (
	maxItemBytes = 4 << 20   // of the XML of a row, or of a shared string
	maxRowBytes  = 256 << 20 // that a row's references to shared strings could become
	maxStrings   = 10_000_000
)

var errTooMuchText = tooLarge("its cells hold far more text than a customer's attributes")

// Survey is what [Workbook.Check] met.
type Survey struct {
	Rows         int // of the longest sheet, without those that it skips
	Uncalculated int // formulas that were saved without a result, and so are blank
}

// Check refuses a workbook if the first rows of any sheet are damaged or too large.
func (w *Workbook) Check(ctx context.Context, rows int) (Survey, error) {
	var all Survey
	for _, grid := range w.grids {
		sheet := sheetCheck{mostRows: rows, longestString: w.longestString}
		if err := walk(ctx, grid, 2, sheet.see); err != nil {
			return all, err
		}
		all = Survey{max(all.Rows, sheet.Rows), all.Uncalculated + sheet.Uncalculated}
	}
	return all, nil
}

// sheetCheck follows one sheet's XML.
type sheetCheck struct {
	Survey
	mostRows, longestString int

	rowBytes      int
	kind, element string // of the cell, and the element last begun
	awaitsResult  bool
}

func (s *sheetCheck) see(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		s.element = token.Name.Local
		switch s.element {
		case "row":
			s.Rows, s.rowBytes = s.Rows+1, 0
		case "c":
			s.kind = attribute(token, "t")
		case "f":
			s.awaitsResult = s.kind != "str" // a formula's empty text is a result
		}
	case xml.CharData:
		s.awaitsResult = s.awaitsResult && s.element == "f"
		if s.kind == "s" && s.element == "v" {
			s.rowBytes += s.longestString
		}
	case xml.EndElement:
		if token.Name.Local == "c" && s.awaitsResult {
			s.Uncalculated, s.awaitsResult = s.Uncalculated+1, false
		}
	}
	switch {
	case s.rowBytes > maxRowBytes:
		return errTooMuchText
	case s.Rows-1 > s.mostRows: // excelize looks into the row after the last
		return io.EOF
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (w *Workbook) checkStrings(part *zip.File) error {
	count, length := 0, 0
	return walk(context.Background(), part, 1, func(token xml.Token) error {
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			count, length = count+1, 0
		}
		if text, ok := token.(xml.CharData); ok {
			length += len(text)
			w.longestString = max(w.longestString, length)
		}
		if count > maxStrings {
			return tooLarge("it has more than the limit of %s different texts", human.Count(maxStrings))
		}
		return nil
	})
}

// walk shows each token of a part to see, until that returns an error or io.EOF. Items are within itemDepth other elements.
func walk(ctx context.Context, part *zip.File, itemDepth int, see func(xml.Token) error) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	room := &io.LimitedReader{R: content, N: maxItemBytes}
	decoder := xml.NewDecoder(room)
	for depth := 0; err == nil; {
		var token xml.Token
		token, err = decoder.Token()
		switch token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
			if depth <= itemDepth {
				room.N, err = maxItemBytes, ctx.Err()
				progress.Report(ctx, "Checking the workbook", float64(decoder.InputOffset())/float64(part.UncompressedSize64))
			}
		}
		if err == nil {
			err = see(token)
		}
	}
	switch {
	case room.N == 0:
		return errTooMuchText
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}
