package web

import "testing"

func TestSentence(t *testing.T) {
	for message, want := range map[string]string{
		"is required: a short name":    "This is required: a short name.",
		"must be at least 1":           "Must be at least 1.",
		"orders.csv, line 7: no value": "orders.csv, line 7: no value.",
		"Already a sentence.":          "Already a sentence.",
		"":                             "",
	} {
		if got := Sentence(message); got != want {
			t.Errorf("Sentence(%q) = %q, want %q", message, got, want)
		}
	}
}

func TestFieldName(t *testing.T) {
	if got := fieldName("segments[1].expected_lift"); got != "Segment 2, expected lift" {
		t.Errorf("got %q", got)
	}
}
