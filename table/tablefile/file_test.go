package tablefile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seglift/base/problem"
	"seglift/table"
)

func TestLimits(t *testing.T) {
	var wide strings.Builder
	for i := range table.MaxColumns + 1 {
		fmt.Fprintf(&wide, "c%d,", i)
	}
	header, _, _ := strings.Cut(wide.String(), ",c25,")
	header += "\n"
	for content, want := range map[string]string{
		gzipped(header+strings.Repeat("1,", 24)+"1\n") +
			strings.Repeat(gzipped(strings.Repeat("\n", 1e6)), 19): "limit of 250,000,000 cells",
		wide.String() + "\n":                       "more than 500 columns",
		clean + strings.Repeat("x", maxRowBytes+1): "line 5: the row is longer",
		gzipped("id\n") + strings.Repeat(gzipped(strings.Repeat("1\n", 1e6+1)), table.MaxCustomers/1e6): "20,000,000 rows",
		strings.Repeat(gzipped(strings.Repeat("0", 1e7)), table.MaxBytes/1e7+1):                         "the limit of 4 GB",
	} {
		if _, err := read(t, content, Options{}, Want{}); problem.KindOf(err) != problem.TooLarge || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOpenLeavesNoCopyBehind(t *testing.T) {
	path := filepath.Join(t.TempDir(), "customers.csv.gz")
	must(0, os.WriteFile(path, []byte(gzipped(clean)), 0o600))
	t.Setenv("TMPDIR", t.TempDir())
	f := must(Open(path, Options{}))
	defer f.Close()
	if left := must(os.ReadDir(os.TempDir())); len(left) != 0 || describe(must(f.Read(t.Context(), Want{}))) != cleanRead {
		t.Errorf("the temporary folder holds %v", left)
	}
	t.Setenv("TMPDIR", path)
	for path, want := range map[string]string{path: "set TMPDIR", filepath.Dir(path): "is a folder", path + "x": "check the path"} {
		if _, err := Open(path, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLongTextCountsAgainstMemory(t *testing.T) {
	held := memoryUse{limit: 35}
	part := &blockAndIDs{ids: *table.StringsOf("12345")}
	part.columns = []loadedCells{{}, {levels: table.StringsOf("0123456789")}}
	if !held.add(part) || held.add(part) {
		t.Errorf("the first block should just fit, and the second not; %d bytes are held", held.bytes)
	}
}

func TestEmptyLinesKeepNoMemory(t *testing.T) {
	customers := must(read(t, "id,a\n1,2\n"+strings.Repeat("\n", 1e6)+"2,3\n", Options{}, Want{}))
	if numbers := customers.Columns[0].Numbers; len(numbers) != 2 || cap(numbers) > 10 {
		t.Errorf("%d numbers have room for %d", len(numbers), cap(numbers))
	}
}

func TestAnIDHasALimit(t *testing.T) {
	_, err := read(t, "id\n"+strings.Repeat("a", 1<<20)+"\n", Options{}, Want{})
	if err == nil || !strings.Contains(err.Error(), "longer than the limit of 1,000 bytes") {
		t.Errorf("got %v", err)
	}
}

func TestAFileIsLargeByWhatItUnpacksTo(t *testing.T) {
	for rows, want := range map[int]bool{1: false, 70_000: true} {
		var packed bytes.Buffer
		w := must(gzip.NewWriterLevel(&packed, gzip.BestSpeed))
		must(io.WriteString(w, "id,note\n"+strings.Repeat("1,"+strings.Repeat("x", 1000)+"\n", rows)))
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		f := must(OpenReader(&packed, "notes.csv.gz", Options{}))
		if f.IsLarge() != want {
			t.Errorf("%d rows: large is %v", rows, !want)
		}
		f.Close()
	}
}
