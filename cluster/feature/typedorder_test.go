package feature

import (
	"slices"
	"testing"
)

func TestATypedOrderKeepsTheSignsInItsLevels(t *testing.T) {
	for typed, want := range map[string][]string{
		"Basic<Plus<Pro":        {"Basic", "Plus", "Pro"},
		" Basic < Plus < Pro ":  {"Basic", "Plus", "Pro"},
		"Basic <Plus< Pro":      {"Basic", "Plus", "Pro"},
		"<20k<20k-50k<>50k":     {"<20k", "20k-50k", ">50k"},
		"none < <1,000 < 1,000": {"none", "<1,000", "1,000"},
		"age<18 < age 18+":      {"age<18", "age 18+"},
	} {
		if got := SplitLevels(typed); !slices.Equal(got, want) {
			t.Errorf("SplitLevels(%q) = %q, want %q", typed, got, want)
		}
	}
}
