package terminal

import (
	"fmt"
	"io"
	"strings"

	"seglift/base/human"
	"seglift/cluster/feature"
	"seglift/cluster/segmentation"
)

// Segmentation writes the segments, the judgement of them, and how each feature counted.
func Segmentation(w io.Writer, r *segmentation.Result) error {
	if r.Learning != nil {
		return learning(w, r)
	}
	var p page
	p.line("%s in %s, by %s.", human.Quantity(r.Rows, "customer"), human.Quantity(r.K, "segment"), r.Method)
	for _, sentence := range []string{r.Reason, r.KReason} {
		if sentence != "" {
			p.line("%s", sentence)
		}
	}
	if r.Density != nil {
		p.line("A crowd is %s within %s.", human.Quantity(r.Density.MinSamples, "customer"), human.Number(r.Density.Eps))
	}

	rows := [][]string{{"segment", "customers", "share", "stability"}}
	for _, s := range r.Segments {
		rows = append(rows, []string{s.Name, human.Count(s.Size), sharePercent(s.Share), optional(s.Stability, twoPlaces)})
	}
	p.table(rows)
	p.line("")
	for _, s := range r.Segments {
		p.line("%s: %s", s.Name, s.Description)
	}
	if r.Judgement != "" {
		p.line("")
		p.line("%s", r.Judgement)
	}
	if r.Checks != nil && r.K > 1 {
		p.table([][]string{
			{"", "silhouette", "overlap", "stability"},
			{"your customers", optional(r.Silhouette, twoPlaces), sharePercent(r.Checks.Overlap), twoPlaces(r.Checks.Stability)},
			{"data with no groups", twoPlaces(r.Checks.Null.Silhouette), sharePercent(r.Checks.Null.Overlap),
				twoPlaces(r.Checks.Null.Stability)},
		})
	}
	if r.Tree != nil && len(r.Tree.Cuts) > 0 {
		const shown = 9
		rows = [][]string{{"segments", "cut at height", "gap"}}
		for _, cut := range r.Tree.Cuts[:min(shown, len(r.Tree.Cuts))] {
			rows = append(rows, []string{human.Count(cut.K), human.Number(cut.Height), human.Number(cut.Gap)})
		}
		p.table(rows)
	}
	if len(r.Features) > 0 {
		rows = [][]string{{"feature", "used as", "blank", "spread", "share of distance"}}
		for _, f := range r.Features {
			rows = append(rows, []string{f.Column, usedAs(f), human.Count(f.Missing), human.Number(f.Spread), sharePercent(f.Share)})
		}
		p.table(rows)
	}
	if len(r.Ignored) > 0 {
		p.line("")
	}
	for _, column := range r.Ignored {
		p.line("Left out: %s %s.", column.Column, column.Reason)
	}
	return p.writeTo(w)
}

func twoPlaces(x float64) string    { return fmt.Sprintf("%.2f", x) }
func sharePercent(x float64) string { return fmt.Sprintf("%.1f%%", 100*x) }

func usedAs(f feature.Summary) string {
	words := []string{string(f.Role)}
	if f.Log {
		words = append(words, "log")
	}
	if f.Damped {
		words = append(words, "damped")
	}
	if f.Merged > 0 {
		words = append(words, human.Quantity(f.Merged, "rare level"))
	}
	if f.Weight != 1 {
		words = append(words, "weight "+human.Number(f.Weight))
	}
	return strings.Join(words, ", ")
}
