package tablefile

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/xuri/excelize/v2"

	"seglift/base/problem"
)

func TestParquet(t *testing.T) {
	type customer struct {
		ID     float64   `parquet:"Customer ID"`
		Spend  *float64  `parquet:"spend,optional"`
		Rate   float32   `parquet:"rate"`
		Price  int64     `parquet:"price,decimal(2:10)"`
		Plan   string    `parquet:"plan,dict"`
		Active bool      `parquet:"active"`
		Joined int32     `parquet:"joined,date"`
		Seen   time.Time `parquet:"seen,timestamp(millisecond)"`
		Big    uint64    `parquet:"big"`
		Tags   []string  `parquet:"tags,list"`
	}
	rows := make([]customer, 2*parquetBlockRows+1)
	for i := range rows {
		rows[i] = customer{ID: float64(i), Plan: "Basic", Seen: time.Unix(0, 0)}
	}
	rows[len(rows)-1] = customer{17850, new(1.25), 0.1, -1999, "Pro", true, 20514, time.UnixMilli(1772442000500), 1 << 63, []string{"x"}}
	var file bytes.Buffer
	must(0, parquet.Write(&file, rows, parquet.MaxRowsPerRowGroup(5000)))

	customers := must(read(t, file.String(), Options{}, Want{}))
	got := describe(customers)
	const head = "spend:number rate:number price:number plan:text active:flag joined:date seen:date big:text \n0,,0,0,Basic,no,1970-01-01,1970-01-01,0\n"
	const tail = "\n17850,1.25,0.1,-19.99,Pro,yes,2026-03-02,2026-03-02T09:00:00.5Z,9223372036854775808\n"
	if !strings.HasPrefix(got, head) || !strings.HasSuffix(got, tail) || customers.Len() != len(rows) || len(customers.Report.Warnings) != 1 {
		t.Errorf("got %s … %s", got[:len(head)], got[len(got)-len(tail):])
	}

	damaged := bytes.Clone(file.Bytes())
	copy(damaged[4:], strings.Repeat("\xff", 200))
	if _, err := read(t, string(damaged), Options{}, Want{}); problem.KindOf(err) != problem.Invalid {
		t.Errorf("a damaged file: %v", err)
	}
}

func TestParquetValuesOfOtherWriters(t *testing.T) {
	for want, c := range map[string]struct {
		node  parquet.Node
		value parquet.Value
	}{
		"1970-01-02T00:00:01Z": {parquet.Leaf(parquet.Int96Type), parquet.Int96Value(deprecated.Int96{1e9, 0, 2440589})},
		"-2.56":                {parquet.Decimal(2, 4, parquet.FixedLenByteArrayType(2)), parquet.FixedLenByteArrayValue([]byte{0xff, 0})},
		"1970-01-01T00:00:01":  {parquet.TimestampAdjusted(parquet.Microsecond, false), parquet.Int64Value(1e6)},
		"-0.005":               {parquet.Decimal(3, 4, parquet.Int32Type), parquet.Int32Value(-5)},
		"ff00":                 {parquet.Leaf(parquet.ByteArrayType), parquet.ByteArrayValue([]byte{0xff, 0})},
	} {
		if got := string(formatterOf(c.node.Type())(nil, &c.value)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestHalfPrecision(t *testing.T) {
	if got := string(appendHalf(nil, new(parquet.FixedLenByteArrayValue([]byte{0, 0xbe})))); got != "-1.5" {
		t.Errorf("got %s", got)
	}
}

func TestStoredNumbersHaveNoThousandsSeparator(t *testing.T) {
	type customer struct {
		Exact  int64   `parquet:"exact,decimal(3:10)"`
		Single float32 `parquet:"single"`
	}
	var file bytes.Buffer
	must(0, parquet.Write(&file, []customer{{1125, 1.125}}))
	for _, content := range []string{file.String(), workbookOf(must(read(t, "exact,single\n1.125,1.125\n", Options{}, Want{})))} {
		if got := describe(must(read(t, content, Options{Decimal: "comma"}, Want{}))); got != "exact:number single:number \n1,1.125,1.125\n" {
			t.Errorf("got %q", got)
		}
	}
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

		const want = "spend:number joined:date seen:date note:text \n0007,1234.567,2026-03-02,2026-03-02T09:00:00Z,two lines\n1200,0.125,,,\n"
		if got := describe(must(read(t, content, Options{}, Want{}))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if _, err := read(t, content, Options{Sheet: "data"}, Want{ID: "Note"}); err == nil || !strings.Contains(err.Error(), `row 6, column "Note"`) {
			t.Errorf("got %v", err)
		}
		if _, err := read(t, content, Options{Sheet: "x"}, Want{}); err == nil || !strings.Contains(err.Error(), `choose "Sheet1" or "Data"`) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAWorkbookThatBreaksOffIsRefused(t *testing.T) {
	whole := workbookOf(must(read(t, customersCSV(2*sheetSampleRows), Options{}, Want{})))
	for _, damage := range []string{`<row <`, `&<row r="500"`, `</c><row r="500"`} {
		var damaged bytes.Buffer
		archive := zip.NewWriter(&damaged)
		for _, part := range must(zip.NewReader(strings.NewReader(whole), int64(len(whole)))).File {
			content := string(must(io.ReadAll(must(part.Open()))))
			must(io.WriteString(must(archive.Create(part.Name)), strings.Replace(content, `<row r="500"`, damage, 1)))
		}
		must(0, archive.Close())
		if _, err := read(t, damaged.String(), Options{}, Want{}); err == nil || !strings.Contains(err.Error(), "not a readable Excel file") {
			t.Errorf("%s: got %v", damage, err)
		}
	}
}

func TestALargeWorkbookLeavesNoCopyBehind(t *testing.T) {
	book := excelize.NewFile()
	must(0, book.SetSheetCol("Sheet1", "A1", &[]string{"id", "a"}))
	var padded bytes.Buffer
	archive, small := zip.NewWriter(&padded), must(book.WriteToBuffer()).Bytes()
	for _, part := range must(zip.NewReader(bytes.NewReader(small), int64(len(small)))).File {
		content := string(must(io.ReadAll(must(part.Open()))))
		padding := strings.Repeat("<row>"+strings.Repeat(" ", 1<<20)+"</row>", 17)
		must(io.WriteString(must(archive.CreateHeader(&zip.FileHeader{Name: part.Name})), strings.Replace(content, "</sheetData>", padding+"</sheetData>", 1)))
	}
	must(0, archive.Close())
	t.Setenv("TMPDIR", t.TempDir())
	f := must(OpenReader(&padded, "in.xlsx", Options{}))
	defer f.Close()
	must(f.Read(t.Context(), Want{}))
	if left := must(os.ReadDir(os.TempDir())); len(left) != 0 {
		t.Errorf("a crash would leave %v", left)
	}
}
