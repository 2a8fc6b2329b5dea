package design

import (
	"reflect"
	"strings"
	"testing"
)

func TestAPlanPastedWithNonBreakingSpaces(t *testing.T) {
	const plan = "name: A\u00a0B\nsend_at: 2026-03-23 09:00\nwindow: 14d # two weeks\nmargin: 40\nextra_cost: 0.3\n" +
		"segments:\n  - name: \"x:\u00a0y\"\n    baseline: 0.08\n    expected_lift: 0.02\n"
	want, err := Parse([]byte(plan))
	if err != nil || want.Name != "A\u00a0B" || want.Segments[0].Name != "x:\u00a0y" {
		t.Fatalf("got %+v, %v", want, err)
	}
	for _, change := range [][2]string{
		{": ", ":\u00a0"}, {": ", "\u202f: "}, {"\n", "\u00a0\r\n"}, {"  ", "\u00a0\u00a0"}, {"- ", "-\u00a0"}, {" #", "\u00a0#"},
	} {
		got, err := Parse([]byte(strings.ReplaceAll(plan, change[0], change[1])))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", change[1], got, err)
		}
	}
}
