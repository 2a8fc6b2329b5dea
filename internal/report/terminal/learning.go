package terminal

import (
	"io"
	"strings"

	"seglift/base/human"
	"seglift/cluster/segmentation"
	"seglift/internal/report/segmentreport"
)

// learning writes segments that were learnt from a test: what each gets, what that is worth, and which features tell.
func learning(w io.Writer, r *segmentation.Result) error {
	var p page
	l := segmentreport.Learning{Result: r}
	headline := l.Headline()
	p.line("%s: %s.", headline.Text, headline.Ground)
	p.line("%s", l.Advice())

	rows := [][]string{{"segment", "customers", "share", "action", "profit for each 1,000"}}
	for _, s := range r.Segments {
		rows = append(rows, []string{s.Name, human.Count(s.Size), sharePercent(s.Share), s.Action, optional(s.ExpectedProfit, l.Gain)})
	}
	p.table(rows)
	p.line("")
	for _, s := range r.Segments {
		p.line("%s: %s", s.Name, s.Description)
	}
	p.line("")
	p.line("For each 1,000 customers and one send:")
	for _, figure := range l.Figures() {
		p.line("  %s: %s", figure.Name, strings.TrimSuffix(figure.Value+", "+figure.Note, ", "))
	}
	if len(r.Importance) > 0 {
		rows = [][]string{{"feature", "importance"}}
		for _, f := range r.Importance {
			rows = append(rows, []string{f.Column, sharePercent(f.Share)})
		}
		p.table(rows)
	}
	return p.writeTo(w)
}
