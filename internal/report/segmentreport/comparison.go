package segmentreport

import (
	"seglift/base/human"
	"seglift/cluster/segmentation"
	"seglift/internal/report"
)

// Comparison shows where the customers of one segmentation fall in another.
type Comparison struct {
	Sentence string
	Chart    report.Chart
}

// NewComparison returns the view of a comparison.
func NewComparison(comparison *segmentation.Comparison) *Comparison {
	total := 0
	for _, counts := range comparison.Counts {
		for _, n := range counts {
			total += n
		}
	}
	var flow flowValues
	table := report.NewTable(append([]string{"Segment"}, comparison.Columns...)...)
	for i, from := range comparison.Rows {
		cells := []string{from}
		for j, n := range comparison.Counts[i] {
			cells = append(cells, human.Count(n))
			if n > 0 {
				flow.Links = append(flow.Links, flowLink{from, comparison.Columns[j], float64(n) / float64(total), report.Series(i)})
			}
		}
		table.Add(cells...)
	}
	return &Comparison{Sentence: comparison.Sentence, Chart: report.Chart{
		Kind: "flow", Title: "Where customers go", Values: flow, Table: table,
		Caption: "From this segmentation, on the left and in the table's rows, to the other.",
	}}
}
