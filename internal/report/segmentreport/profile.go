package segmentreport

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/cluster/profile"
	"seglift/internal/report"
)

// ProfileRow is one row of the heat map.
type ProfileRow struct {
	Column, Detail, Overall string
	Cells                   []ProfileCell
}

// ProfileCell is one segment's average. Heat is its CSS class.
type ProfileCell struct{ Text, Heat string }

// Profile returns the heat map, with the columns that differ most first.
func (s Segmentation) Profile() []ProfileRow {
	strongest := map[string]float64{}
	for _, source := range s.Result.Profile {
		strongest[source.Column] = max(strongest[source.Column], slices.Max(source.Effects), -slices.Min(source.Effects))
	}
	sources := slices.SortedStableFunc(slices.Values(s.Result.Profile), func(a, b profile.Row) int {
		return cmp.Compare(strongest[b.Column], strongest[a.Column])
	})
	rows := make([]ProfileRow, len(sources))
	for i, source := range sources {
		format, detail := human.Number, source.Level
		switch source.Kind {
		case "number":
			if strings.Contains(strings.ToLower(source.Column), "year") && source.Overall > 1800 && source.Overall < 2200 {
				format = func(year float64) string { return fmt.Sprintf("%.0f", year) }
			}
		case "share":
			format = human.Share
		case "days":
			detail = "days ago"
		case "rank":
			detail = "rank"
		}
		rows[i] = ProfileRow{Column: source.Column, Detail: detail, Overall: format(source.Overall)}
		for j, value := range source.Values {
			cell := ProfileCell{Text: report.Optional(value, format)}
			// Effects are on the fit's scale, often logarithms, where a segment can be high and yet below the average shown.
			if value != nil && cell.Text != rows[i].Overall && (*value > source.Overall) == (source.Effects[j] > 0) {
				cell.Heat = heat(source.Effects[j])
			}
			rows[i].Cells = append(rows[i].Cells, cell)
		}
	}
	return rows
}

// heat grades a standardized difference by Cohen's small, medium and large.
func heat(effect float64) string {
	grade, _ := slices.BinarySearch([]float64{0.2, 0.5, 0.8}, math.Abs(effect))
	switch {
	case grade == 0:
		return ""
	case effect > 0:
		return fmt.Sprint("above-", grade)
	}
	return fmt.Sprint("below-", grade)
}
