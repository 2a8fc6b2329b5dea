package contactfile_test

import (
	"strings"
	"testing"

	"seglift/table/contactfile"
	"seglift/table/tablefile"
)

func TestReadIDs(t *testing.T) {
	for content, want := range map[string]string{
		"A@example.com\nb@example.com\na@example.com\n": "a@example.com b@example.com",
		"101\n102.0\n":                "101 102",
		"c1\nc2\n":                    "c1 c2",
		"user_id_1\nuser_id_2\n":      "user_id_1 user_id_2",
		"Customer ID\nc1\n":           "c1",
		"name,Email Address\nx,\ny,e": "e",
	} {
		f, err := tablefile.OpenReader(strings.NewReader(content), "list", tablefile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		ids, report, err := contactfile.ReadIDs(t.Context(), f, "")
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for row := range ids.Len() {
			got = append(got, ids.At(row))
		}
		if strings.Join(got, " ") != want || report.Used != ids.Len() {
			t.Errorf("%q: got %v, %v", content, got, report)
		}
	}
}
