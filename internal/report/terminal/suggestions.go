package terminal

import (
	"io"
	"strconv"

	"seglift/analysis/history"
	"seglift/base/human"
)

// Suggestions writes what the past says of a plan's fields, as a plan would state it.
func Suggestions(w io.Writer, suggestions []history.Suggestion, spendPerBuyer float64, currency string) error {
	var p page
	if spendPerBuyer > 0 {
		p.line("A buyer spent %s in the last window. The margin is the part of that which you keep.", human.Money(spendPerBuyer, currency))
	}
	rows := [][]string{{"Field", "Segment", "Variant", "Suggested", "Sized with"}}
	for _, s := range suggestions {
		used := "this"
		if s.Stated {
			used = "the plan's"
		}
		rows = append(rows, []string{s.Field, s.Segment, s.Variant.String(), strconv.FormatFloat(s.Value, 'f', -1, 64), used})
	}
	if len(suggestions) > 0 {
		p.line("These stand in below for what the plan leaves out. Write them into it to keep them.")
		p.table(rows)
	}
	if p.text.Len() > 0 {
		p.line("")
	}
	return p.writeTo(w)
}
