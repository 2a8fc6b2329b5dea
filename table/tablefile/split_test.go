package tablefile

import (
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/internal/csvsplit"
	"seglift/table/notation"
)

// checkSplit holds our splitter to encoding/csv, on any text that the library accepts.
func checkSplit(t interface{ Fatalf(string, ...any) }, text string) {
	text += "\n"
	source := &textSource{file: &File{}, separator: ',', width: 3, sheet: true}
	b := new(Block)
	b.text.Data = append(make([]byte, 0, len(text)+blockSlack), text...)
	whole := csvsplit.WholeRecords(b.text.Data, ',')
	splitErr := source.prepare(b)

	library := csv.NewReader(strings.NewReader(text))
	library.FieldsPerRecord = -1
	records, err := library.ReadAll()
	if err != nil || !utf8.ValidString(text) {
		return
	}
	var got, want [][]string
	for _, record := range records {
		if notation.Trim(strings.Join(record, "")) != "" {
			record = append(record, "", "")
			want = append(want, []string{notation.Clean(record[0]), notation.Clean(record[1]), notation.Clean(record[2])})
		}
	}
	for row := range b.Len() {
		got = append(got, []string{b.Text(&Field{}, row), b.Text(&Field{offset: 1}, row), b.Text(&Field{offset: 2}, row)})
	}
	if diff := cmp.Diff(want, got); splitErr != nil || whole != len(text) || diff != "" {
		t.Fatalf("%q: %v, %d whole bytes, %s", text, splitErr, whole, diff)
	}
}

func TestSplitAgreesWithTheLibrary(t *testing.T) {
	cell := rapid.OneOf(rapid.StringMatching(`[a é]{0,40}`), rapid.StringMatching(`"([a ,\n]|""|\r\n){0,4}"`))
	row := rapid.Map(rapid.SliceOfN(cell, 0, 4), func(cells []string) string { return strings.Join(cells, ",") })
	rapid.Check(t, func(t *rapid.T) {
		checkSplit(t, strings.Join(rapid.SliceOf(row).Draw(t, "rows"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")))
	})
}

func TestQuotesAsPeopleLeaveThem(t *testing.T) {
	for content, want := range map[string]string{
		"id,item\n1,\"Best\" mug\n2,12\" pizza\n":   "1,\"\"\"Best\"\" mug\"\n2,\"12\"\" pizza\"\n",
		"id,item\r1,\"a\nb\nc\"\r2,\"d\r\ne\r\nf\"": "1,\"a\nb\nc\"\n2,\"d\n\ne\n\nf\"\n",
	} {
		if got := describe(must(read(t, content, Options{}, Want{}))); got != "item:text \n"+want {
			t.Errorf("%q: got %q", content, got)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("a,b,c\r\n\"d\",\"e,\"\"f\",\"g\nh\"\n\n,,\n1")
	f.Fuzz(func(t *testing.T, text string) { checkSplit(t, text) })
}

// FuzzRead asks that any file is either refused for a stated reason, or read into a table that survives being exported.
func FuzzRead(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte("Title\n\nid;x\r\n\"1\";1.234,5\r\n2;=\"03/04/26\"\r\nTotal;5"))
	f.Add([]byte(gzipped(clean)))
	f.Fuzz(func(t *testing.T, content []byte) {
		file := &File{Name: "in", settings: must(Options{}.settings())}
		defer file.Close()
		var customers *table.Table
		err := file.recognise(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
		if err == nil {
			customers, err = file.Read(t.Context(), Want{})
		}
		if err != nil {
			if problem.KindOf(err) == problem.Internal {
				t.Fatal(err)
			}
			return
		}
		if slices.ContainsFunc(customers.Columns, func(c *table.Column) bool { return c.Len() != customers.Len() }) {
			t.Fatal("the columns differ in length")
		}
		must(0, customers.WriteCSV(io.Discard))
	})
}
