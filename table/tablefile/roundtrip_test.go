package tablefile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"seglift/table"
)

func TestWithID(t *testing.T) {
	customers := must(read(t, "ref,mail,plan\n7,A@x.io,pro\n8,b@x.io,pro\n", Options{}, Want{}))
	byRef := must(customers.WithID("REF"))
	if got := describe(must(byRef.WithID("mail"))); got != "ref:text plan:text \na@x.io,7,pro\nb@x.io,8,pro\n" ||
		len(byRef.Report.Warnings) != 0 {
		t.Errorf("got %q", got)
	}
	if _, err := customers.WithID("plan"); err == nil || !strings.Contains(err.Error(), `customers 1 and 2 both have the id "pro"`) {
		t.Errorf("got %v", err)
	}
}

func TestAs(t *testing.T) {
	codes := table.TextColumn("month", []string{"01", "", "12", "01"})
	numbers := must(codes.As(table.Number))
	if got := describe(&table.Table{
		IDs: table.RowNumbers(4), Columns: []*table.Column{numbers, must(numbers.As(table.Text))},
	}); got != "month:number month:text \n1,1,1\n2,,\n3,12,12\n4,1,1\n" {
		t.Errorf("got %q", got)
	}
	if _, err := numbers.As(table.Flag); err == nil || !strings.Contains(err.Error(), `"12" is neither yes nor no`) {
		t.Errorf("got %v", err)
	}
}

func TestChunksRoundTrip(t *testing.T) {
	var content strings.Builder
	content.WriteString(clean)
	for i := range 70_000 {
		fmt.Fprintf(&content, "customer-%d,%d.25,plan %d,no,2026-03-02 09:00:01\n", i, i, i%20_000)
	}
	customers := must(read(t, content.String(), Options{}, Want{}))
	var ids, attributes [][]byte
	for _, cut := range [][2]int{{0, 2}, {2, 2}, {2, customers.Len()}} {
		ids = append(ids, must(table.EncodeStrings(customers.IDs.Slice(cut[0], cut[1]))))
		attributes = append(attributes, must(table.EncodeColumns(customers.Columns, cut[0], cut[1])))
	}
	back := &table.Table{IDs: must(table.DecodeStrings(ids...)), Columns: must(table.DecodeColumns(attributes))}
	if describe(back) != describe(customers) || !slices.Equal(back.Columns[1].Codes, customers.Columns[1].Codes) {
		t.Error("the table changed")
	}
	if _, err := table.DecodeStrings(ids[0][:20]); err == nil {
		t.Error("a damaged chunk was decoded")
	}
}

func TestEraseLeavesNoTrace(t *testing.T) {
	customers := must(read(t, "id,name,spend\nkept,Common,1\nsecret-id,secret-name,secret-typo\nother,Common,2\n", Options{}, Want{}))
	customers.Erase(1)
	chunks := string(must(table.EncodeStrings(customers.IDs))) + string(must(table.EncodeColumns(customers.Columns, 0, 3)))
	if strings.Contains(chunks, "secret") || !strings.HasSuffix(describe(customers), "\nkept,Common,1\n,,\nother,Common,2\n") {
		t.Errorf("after erasing: %s", describe(customers))
	}
}

func TestOurExportsLoadBackWhole(t *testing.T) {
	text := rapid.StringMatching(`[-+=@'"aé1]([-+=@'",;\t\n a1]{0,5}[a"'])?`)
	rapid.Check(t, func(rt *rapid.T) {
		ids := rapid.SliceOfNDistinct(rapid.OneOf(text, rapid.SampledFrom([]string{"007", "id"})), 1, 8, table.ID).Draw(rt, "ids")
		notes := rapid.SliceOfN(text, len(ids), len(ids)).Draw(rt, "notes")
		var first, second strings.Builder
		must(0, (&table.Table{IDs: table.StringsOf(ids...), Columns: []*table.Column{table.TextColumn("note_id", notes)}}).WriteCSV(&first))
		back, err := read(t, first.String(), Options{}, Want{Kinds: map[string]table.Kind{"note_id": table.Text}})
		if err != nil {
			rt.Fatalf("%q: %v", first.String(), err)
		}
		if must(0, back.WriteCSV(&second)); second.String() != first.String() {
			rt.Fatalf("%q came back as %q", first.String(), second.String())
		}
	})
}

func TestAnOddFirstCustomerIsNoRowOfUnits(t *testing.T) {
	if got := must(read(t, "customer_id,spend\nguest,\n2,5\n3,7\n", Options{}, Want{})); got.Len() != 3 {
		t.Errorf("got %s", describe(got))
	}
}
