package sendlist

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"seglift/table"
)

func mailing(ids, emails []string, campaigns ...string) Mailing {
	a := Mailing{IDs: table.StringsOf(ids...), Campaign: func(row int) string { return campaigns[row] }}
	if emails != nil {
		a.Emails = table.StringsOf(emails...)
	}
	return a
}

// unzipped returns the lists by file name, as a user who downloads them finds them.
func unzipped(t *testing.T, lists []List) map[string]string {
	t.Helper()
	var packed bytes.Buffer
	if err := WriteZip(&packed, lists); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range archive.File {
		file, _ := entry.Open()
		content, _ := io.ReadAll(file)
		files[entry.Name] = string(content)
	}
	return files
}

func TestShapes(t *testing.T) {
	ids, emails := []string{"+15551234567", "holdout"}, []string{"a@x.io", "h@x.io"}
	for _, c := range []struct {
		format      Format
		ids, emails []string
		want        string
	}{
		{Mailchimp, emails, nil, "Email Address\na@x.io\n"},
		{Mailchimp, ids, emails, "Email Address,customer_id\na@x.io,+15551234567\n"},
		{Klaviyo, ids, emails, "Email,customer_id\na@x.io,+15551234567\n"},
		{CustomerIO, ids, nil, "id\n+15551234567\n"},
		{CustomerIO, emails, nil, "email\na@x.io\n"},
		{"Customer.io", ids, emails, "email\na@x.io\n"},
		{Plain, ids, nil, "customer_id\n+15551234567\n"},
		{Plain, ids, emails, "customer_id,email\n+15551234567,a@x.io\n"},
	} {
		lists, _, err := Split(mailing(c.ids, c.emails, "generic", ""), c.format, "Spring offers")
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(map[string]string{"spring-offers-generic.csv": c.want}, unzipped(t, lists)); diff != "" {
			t.Errorf("%s: %s", c.format, diff)
		}
	}
	for format, want := range map[Format]string{Klaviyo: "needs e-mail addresses", "sendy": "use mailchimp, klaviyo, customerio or plain"} {
		if _, _, err := Split(mailing(ids, nil, "generic", ""), format, "x"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNoAddressReachesTheHoldoutOrTwoCampaigns(t *testing.T) {
	lists, report, err := Split(mailing(
		[]string{"1", "2", "3", "4", "5", "6", "7", "8"},
		[]string{"home@x.io", "home@x.io", "two@x.io", "two@x.io", "same@x.io", "same@x.io", "", "own@x.io"},
		"a/b", "", "a/b", "../A B", "a/b", "a/b", "a/b", "../A B"), Klaviyo, "t")
	want := map[string]string{"t-a-b.csv": "Email,customer_id\nown@x.io,8\n", "t-a-b_2.csv": "Email,customer_id\nsame@x.io,5\n"}
	if diff := cmp.Diff(want, unzipped(t, lists)); err != nil || diff != "" || report.Used != 2 || len(report.Warnings) != 1 {
		t.Errorf("%v, %v: %s", err, report, diff)
	}
}

func TestListsAreCutToTheToolsSize(t *testing.T) {
	ids := new(table.Strings)
	for i := range 1000 {
		ids.Append(fmt.Sprintf(`="%d"`, i))
	}
	small := shapes[CustomerIO]
	small.mostBytes = 2000
	lists, _, err := split(Mailing{IDs: ids, Campaign: func(int) string { return "generic" }}, small, "t")
	rows := 0
	for name, content := range unzipped(t, lists) {
		rows += strings.Count(content, "\n") - 1
		if len(content) > small.mostBytes || !strings.HasPrefix(content, "id\n") {
			t.Errorf("%s has %d bytes", name, len(content))
		}
	}
	if err != nil || rows != 1000 || lists[0].FileName != "t-generic.part-1-of-7.csv" {
		t.Errorf("%v: %d rows from %s", err, rows, lists[0].FileName)
	}
}

func TestOnlyAnIDThatCouldCallAFunctionIsGuardedAndReported(t *testing.T) {
	lists, report, err := Split(mailing([]string{"-A1", "+15551234567", "-F(1)"}, nil, "offer", "offer", "offer"), CustomerIO, "t")
	if err != nil {
		t.Fatal(err)
	}
	got := unzipped(t, lists)["t-offer.csv"]
	if got != "id\n-A1\n+15551234567\n'-F(1)\n" || len(report.Warnings) != 1 || report.Warnings[0].Code != "guarded_ids" {
		t.Errorf("got %q with %v", got, report.Warnings)
	}
}
