package tablefile

import (
	"fmt"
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
	for content, want := range map[string]string{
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
