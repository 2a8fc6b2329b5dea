package datafile_test

import (
	"strings"
	"testing"

	"seglift/base/problem"
	"seglift/design"
	"seglift/table/tablefile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// planOf returns a plan that sends on 2 March 2026 at nine, with a window of 14 days and these further lines.
func planOf(more ...string) *design.Plan {
	return must(design.Parse([]byte(`
name: test
send_at: 2026-03-02 09:00
window: 14d
margin: 40
extra_cost: 0.3
segments: [{name: s1}, {name: s2}]
` + strings.Join(more, "\n"))))
}

// fileOf takes rows apart by line ends or by bars.
func fileOf(tb testing.TB, rows string) *tablefile.File { return fileIn(tb, "", rows) }

func fileIn(tb testing.TB, zone, rows string) *tablefile.File {
	f := must(tablefile.OpenReader(strings.NewReader(strings.ReplaceAll(rows, "|", "\n")), "data.csv", tablefile.Options{TimeZone: zone}))
	tb.Cleanup(func() { f.Close() })
	return f
}

func wantRefusal(t *testing.T, err error, says string) {
	t.Helper()
	if problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v\nwant a refusal that says %s", err, says)
	}
}
