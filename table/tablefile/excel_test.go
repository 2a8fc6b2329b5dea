package tablefile

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"seglift/base/problem"
	"seglift/table/notation"
)

func fixture(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

func sheetOf(rows ...[]any) string {
	book := excelize.NewFile()
	for i, row := range rows {
		must(0, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	return must(book.WriteToBuffer()).String()
}

// edited returns a workbook with some of its XML replaced.
func edited(book string, oldAndNew ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range must(zip.NewReader(strings.NewReader(book), int64(len(book)))).File {
		must(strings.NewReplacer(oldAndNew...).WriteString(must(archive.Create(part.Name)), string(must(io.ReadAll(must(part.Open()))))))
	}
	must(0, archive.Close())
	return out.String()
}

func TestALongSheetIsReadWholeUnlessCancelled(t *testing.T) {
	const rows = 2 * sheetSampleRows
	f := must(OpenReader(strings.NewReader(workbookOf(must(read(t, customersCSV(rows), Options{}, Want{})))), "in.xlsx", Options{}))
	defer f.Close()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.Read(cancelled, Want{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if customers := must(f.Read(t.Context(), Want{})); customers.Len() != rows {
		t.Errorf("got %d rows, want %d", customers.Len(), rows)
	}
}

func TestExcel(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		must(0, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		must(0, book.SetCellStr("Sheet1", "A1", "Notes on this export"))
		must(book.NewSheet("Data"))
		day := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
		for cell, row := range map[string][]any{
			"B1": {"Customers", day},
			"B3": {"ID", "Spend", "Joined", "Seen", "Note"},
			"B4": {7, 1234.567, day, day.Add(9 * time.Hour), "two\nlines", nil, "aside"},
			"B6": {1200, 0.125},
			"B7": {"Total", 1234.692},
		} {
			must(0, book.SetSheetRow("Data", cell, &row))
		}
		for column, format := range map[string]string{"B": "0000", "C": "$#,##0", "D": "d-mmm", "E": "m/d/yy h:mm"} {
			must(0, book.SetCellStyle("Data", column+"4", column+"6", must(book.NewStyle(&excelize.Style{CustomNumFmt: &format}))))
		}
		content := must(book.WriteToBuffer()).String()

		const want = "spend:number joined:date seen:date note:text " +
			"\n0007,1234.567,2026-03-02,2026-03-02T09:00:00Z,two lines\n1200,0.125,,,\n"
		if got := describe(must(read(t, content, Options{}, Want{}))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if _, err := read(t, content, Options{Sheet: "data"}, Want{ID: "Note"}); err == nil ||
			!strings.Contains(err.Error(), `row 6, column "Note"`) {
			t.Errorf("got %v", err)
		}
		if _, err := read(t, content, Options{Sheet: "x"}, Want{}); err == nil ||
			!strings.Contains(err.Error(), `choose "Sheet1" or "Data"`) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAWorkbookThatBreaksOffIsRefused(t *testing.T) {
	whole := workbookOf(must(read(t, customersCSV(2*sheetSampleRows), Options{}, Want{})))
	for _, damage := range []string{`<row <`, `&<row r="500"`, `</c><row r="500"`} {
		if _, err := read(t, edited(whole, `<row r="500"`, damage), Options{}, Want{}); err == nil ||
			!strings.Contains(err.Error(), "not a readable Excel file") {
			t.Errorf("%s: got %v", damage, err)
		}
	}
}

func TestDatesAsWorkbooksKeepThem(t *testing.T) {
	for name, want := range map[string]string{
		"japanese-date-format.xlsx": "joined:date \nc0,2026-01-05\n",
		"serials-1904.xlsx":         "orderdate:date amount:number \nc0,2026-01-05T10:30:00Z,1.25\nc1,2026-01-15,2.25\n",
	} {
		if got := describe(must(read(t, fixture(name), Options{}, Want{}))); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestDatesThatASpreadsheetSwappedAreRefused(t *testing.T) {
	const want = `row 2, column "order_date": "2025-04-09 00:00:00" is in a column whose days and months a spreadsheet seems to have swapped`
	f := must(OpenReader(strings.NewReader(fixture("swapped-dates.xlsx")), "in.xlsx", Options{}))
	defer f.Close()
	field := f.JoinClock(f.Find("order_date"))
	_, inLog := Scan(t.Context(), f, []*Field{field}, func(b *Block) (notation.Time, error) {
		times := make([]notation.Time, b.Len())
		if b.Times(field, times); times[0] != Unread {
			t.Errorf("the fast path gives %v", times[0].Time())
		}
		return b.Time(field, 0)
	})
	_, inTable := f.Read(t.Context(), Want{Columns: []string{"order_date"}})
	for _, err := range []error{inLog, inTable} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v", err)
		}
	}
	day := func(day int) time.Time { return time.Date(2025, 4, day, 0, 0, 0, 0, time.UTC) }
	sound := sheetOf([]any{"a", "b"}, []any{day(9), day(9)}, []any{day(20), "05/08/2025"}, []any{"21/08/2025", "21/08/2025"})
	if got := describe(must(read(t, sound, Options{}, Want{}))); !strings.HasPrefix(got, "a:date b:date \n1,2025-04-09,2025-04-09\n") {
		t.Errorf("dates that are mixed but not swapped: got %q", got)
	}
}

func TestCellsOfAWorkbook(t *testing.T) {
	book := sheetOf([]any{"id", "yes", "text", "sum"}, []any{123456789012345, true, "1.250", 1}, []any{"a & b", false, "2.375", 2})
	book = edited(book, `<c r="D2"><v>1</v>`, `<c r="D2"><f>0+1</f><v/>`, `<c r="D3"><v>2</v>`, `<c r="D3"><f>1+1</f><v>2</v>`)
	customers := must(read(t, book, Options{Decimal: "comma"}, Want{}))
	if got := describe(customers); got != "yes:flag text:number sum:number \n123456789012345,yes,1250,\na & b,no,2375,2\n" {
		t.Errorf("got %q", got)
	}
	if warnings := customers.Report.Warnings; len(warnings) != 1 ||
		!strings.Contains(warnings[0].Message, "1 formula saved without a result") {
		t.Errorf("got %v", warnings)
	}
}

func TestAWorkbooksLimits(t *testing.T) {
	book := sheetOf([]any{"id", "a"}, []any{1, "long"})
	var declared bytes.Buffer
	archive := zip.NewWriter(&declared)
	must(archive.Create("[Content_Types].xml"))
	must(archive.CreateRaw(&zip.FileHeader{Name: "xl/sharedStrings.xml", UncompressedSize64: 900e6}))
	must(0, archive.Close())
	repeated := "<row>" + strings.Repeat(`<c t="s"><v>2</v></c>`, 300) + "</row></sheetData>"
	for content, want := range map[string]string{
		declared.String(): "in.csv: its text holds more than the limit of 400 MB",
		edited(book, ">long<", ">"+strings.Repeat("x", 5<<20)+"<"):                           "far more text",
		edited(book, ">long<", ">"+strings.Repeat("x", 1<<20)+"<", "</sheetData>", repeated): "far more text",
	} {
		if _, err := read(t, content, Options{}, Want{}); problem.KindOf(err) != problem.TooLarge || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAWorkbookLeavesNoCopyBehind(t *testing.T) {
	whole := workbookOf(must(read(t, customersCSV(3000), Options{}, Want{})))
	t.Setenv("TMPDIR", t.TempDir())
	for _, content := range []string{whole, edited(whole, `<row r="2000"`, "<<"), edited(whole, "<sheets>", "<<")} {
		_, err := read(t, content, Options{}, Want{})
		if left := must(os.ReadDir(os.TempDir())); len(left) != 0 || (err == nil) != (content == whole) {
			t.Errorf("after %v, the temporary folder holds %v", err, left)
		}
	}
}

func TestSheetsAsOtherProgramsNameThem(t *testing.T) {
	book := edited(sheetOf([]any{"id", "a"}, []any{1, 2}), `name="Sheet1"`, `name="Orders &amp; refunds, 01/2026 to 03/2026 [all shops]"`)
	if got := describe(must(read(t, book, Options{Sheet: "Orders & refunds, 01/2026 to 03/2026 [all shops]"},
		Want{}))); got != "a:number \n1,2\n" {
		t.Errorf("got %q", got)
	}
}
