package tablefile

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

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
	const head = "spend:number rate:number price:number plan:text active:flag joined:date " +
		"seen:date big:text \n0,,0,0,Basic,no,1970-01-01,1970-01-01,0\n"
	const tail = "\n17850,1.25,0.1,-19.99,Pro,yes,2026-03-02,2026-03-02T09:00:00.5Z,9223372036854775808\n"
	if !strings.HasPrefix(got, head) || !strings.HasSuffix(got, tail) || customers.Len() != len(rows) ||
		len(customers.Report.Warnings) != 1 {
		t.Errorf("got %s … %s", got[:len(head)], got[len(got)-len(tail):])
	}

	damaged := bytes.Clone(file.Bytes())
	copy(damaged[4:], strings.Repeat("\xff", 200))
	if _, err := read(t, string(damaged), Options{}, Want{}); problem.KindOf(err) != problem.Invalid {
		t.Errorf("a damaged file: %v", err)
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
		if got := describe(must(read(t, content, Options{Decimal: "comma"},
			Want{}))); got != "exact:number single:number \n1,1.125,1.125\n" {
			t.Errorf("got %q", got)
		}
	}
}

func TestParquetOfOtherWriters(t *testing.T) {
	f := must(OpenReader(strings.NewReader(fixture("decimal-refund.parquet")), "in.parquet", Options{}))
	defer f.Close()
	id, amount := f.Find("customer_id"), f.Find("amount")
	top, spent := f.Top(id, amount), 0.0
	for row := range top.Len() {
		if string(top.Bytes(id, row)) == "c1" {
			spent += must(top.Number(amount, row))
		}
	}
	if math.Abs(spent-459.77) > 1e-9 {
		t.Errorf("with a refund in a dictionary of decimals, c1 spent %v", spent)
	}
	if got := describe(must(read(t, fixture("float16.parquet"), Options{}, Want{}))); !strings.HasPrefix(got,
		"amount:number orderdate:date \nc0,10.5,") {
		t.Errorf("got %q", got)
	}
}
