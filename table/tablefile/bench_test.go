package tablefile

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"seglift/table"
	"seglift/table/notation"
)

const benchRows = 1_000_000

// customersCSV has an id, eight numbers and three categories.
func customersCSV(rows int) string {
	random := rand.New(rand.NewPCG(1, 1))
	var out strings.Builder
	w := table.NewWriter(&out, strings.Fields("customer_id spend orders recency tenure age visits discount opens plan device region")...)
	for _, id := range random.Perm(rows) {
		w.Text(fmt.Sprintf("c%09d", id))
		for _, number := range [][2]float64{{250, 100}, {5, 1}, {55, 1}, {5, 100}, {44, 1}, {20, 1}, {0.3, 1000}, {0.4, 1000}} {
			w.Number(math.Round(number[0]*math.Exp(0.6*random.NormFloat64())*number[1]) / number[1])
		}
		for _, levels := range [][]string{{"Basic", "Plus", "Pro"}, {"phone", "tablet", "desktop"}, {"north", "south", "east", "west"}} {
			w.Text(levels[random.IntN(len(levels))])
		}
		w.EndRow()
	}
	must(0, w.Flush())
	return out.String()
}

func BenchmarkRead(b *testing.B) {
	plain := customersCSV(benchRows)
	for _, form := range []struct {
		name    string
		content func() string
	}{
		{"csv", func() string { return plain }},
		{"quoted", func() string {
			return strings.TrimSuffix(`"`+strings.NewReplacer(",", `","`, "\n", "\"\r\n\"").Replace(plain), `"`)
		}},
		{"quoted-commas", func() string { return strings.ReplaceAll(plain, "north", `"north, far"`) }},
		{"decimal-commas", func() string { return strings.NewReplacer(",", ";", ".", ",").Replace(plain) }},
		{"gzip", func() string { return gzipped(plain) }},
		{"parquet", func() string {
			return string(must(table.EncodeColumns(must(read(b, plain, Options{}, Want{})).Columns, 0, benchRows)))
		}},
		{"excel-50k", func() string { return workbookOf(must(read(b, customersCSV(50_000), Options{}, Want{}))) }},
	} {
		b.Run(form.name, func(b *testing.B) {
			path := b.TempDir() + "/customers"
			must(0, table.WriteFile(path, func(w io.Writer) error { _, err := io.WriteString(w, form.content()); return err }))
			for b.Loop() {
				f := must(Open(path, Options{}))
				must(f.Read(b.Context(), Want{}))
				must(0, f.Close())
			}
		})
	}
}

func workbookOf(t *table.Table) string {
	book := excelize.NewFile()
	sheet := must(book.NewStreamWriter("Sheet1"))
	for row := -1; row < t.Len(); row++ {
		var cells []any
		for _, c := range t.Columns {
			switch {
			case row < 0:
				cells = append(cells, c.Name)
			case c.Kind == table.Number:
				cells = append(cells, c.Numbers[row])
			default:
				cells = append(cells, c.Text(row))
			}
		}
		must(0, sheet.SetRow(fmt.Sprint("A", row+2), cells))
	}
	must(0, sheet.Flush())
	return must(book.WriteToBuffer()).String()
}

func BenchmarkScanTimes(b *testing.B) {
	var log bytes.Buffer
	log.WriteString("event_id,customer_id,timestamp,value\n")
	for i := range benchRows {
		fmt.Fprintf(&log, "o%d,c%09d,%s,%d.%02d\n", i, i, time.Unix(1.76e9+int64(i)*15, 0).UTC().Format(time.RFC3339), i*7%130, i%100)
	}
	b.SetBytes(int64(log.Len()))
	f := must(OpenReader(&log, "events", Options{}))
	defer f.Close()
	field := f.Find("timestamp")
	for b.Loop() {
		must(Scan(b.Context(), f, []*Field{field}, func(block *Block) (latest notation.Time, err error) {
			for row := 0; row < block.Len() && err == nil; row++ {
				latest, err = block.Time(field, row)
			}
			return latest, err
		}))
	}
}

func BenchmarkIndex(b *testing.B) {
	ids, shuffled := table.RowNumbers(5*benchRows), make([]int32, benchRows)
	for i := range shuffled {
		shuffled[i] = rand.Int32N(int32(ids.Len()))
	}
	b.Run("build-5M", func(b *testing.B) {
		for b.Loop() {
			table.NewIndex(ids)
		}
	})
	b.Run("join-1M", func(b *testing.B) {
		index, sought := table.NewIndex(ids), ids.Take(shuffled)
		for b.Loop() {
			index.Rows(sought)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	t := must(read(b, customersCSV(benchRows), Options{}, Want{}))
	b.Run("csv", func(b *testing.B) {
		for b.Loop() {
			must(0, t.WriteCSV(io.Discard))
		}
	})
	b.Run("chunks", func(b *testing.B) {
		for b.Loop() {
			must(table.EncodeStrings(t.IDs))
			must(table.EncodeColumns(t.Columns, 0, t.Len()))
		}
	})
}
