package shoptest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"seglift/base/problem"
	"seglift/internal/app/apptest"
	"seglift/storage/storagetest"
)

// Same fails the test, and goes on, if two values differ.
func Same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// NoError ends the test on an error.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantRefusal fails the test unless err is a refusal of a kind, with some text in it.
func WantRefusal(t *testing.T, err error, kind problem.Kind, text string) {
	t.Helper()
	if problem.KindOf(err) != kind || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want a refusal of kind %d with %q", err, kind, text)
	}
}

// CountRows counts the rows of a table in the database.
func CountRows(t *testing.T, s *apptest.Service, table string) (n int) {
	t.Helper()
	NoError(t, storagetest.SQL(t, s.Location).QueryRow("SELECT COUNT(*) FROM "+table).Scan(&n))
	return n
}

// CodesOf returns the codes of some warnings.
func CodesOf(warnings []problem.Warning) (codes []string) {
	for _, warning := range warnings {
		codes = append(codes, warning.Code)
	}
	return codes
}
