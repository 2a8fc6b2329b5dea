package segmentreport

import (
	"fmt"
	"slices"

	"seglift/base/human"
	"seglift/cluster/drift"
	"seglift/internal/report"
	"seglift/web"
)

// Moves is the view of how a list's customers changed segments between two versions.
type Moves struct {
	Segments           []string
	Counts             [][]int // by earlier and then later segment
	Newcomers, Leavers []int
	Drift              *drift.Drift
}

func sumOf(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// Figures count those who stayed, moved, came and went.
func (m Moves) Figures() []report.Figure {
	stayed, both := 0, 0
	for i, counts := range m.Counts {
		stayed, both = stayed+counts[i], both+sumOf(counts)
	}
	ofBoth := func(n int) string {
		return human.Share(float64(n)/float64(max(both, 1))) + " of those in both versions"
	}
	return []report.Figure{
		{Name: "Kept their segment", Value: human.Count(stayed), Note: ofBoth(stayed)},
		{Name: "Moved", Value: human.Count(both - stayed), Note: ofBoth(both - stayed)},
		{Name: "Newcomers", Value: human.Count(sumOf(m.Newcomers)), Note: "in the later version alone"},
		{Name: "Leavers", Value: human.Count(sumOf(m.Leavers)), Note: "in the earlier version alone"},
	}
}

// Chart draws every path. Its table has each segment's size before and after.
func (m Moves) Chart() report.Chart {
	const newcomers, leavers = "(Newcomers)", "(Left the list)"
	everyone := sumOf(m.Newcomers) + sumOf(m.Leavers)
	for _, counts := range m.Counts {
		everyone += sumOf(counts)
	}
	var flow flowValues
	table := report.NewTable(slices.Concat([]string{"From"}, m.Segments, []string{leavers, "Before"})...)
	after := make([]int, len(m.Segments))
	add := func(from string, series int, counts []int, before string) {
		cells := []string{from}
		for i, to := range append(slices.Clip(m.Segments), leavers)[:len(counts)] {
			cells = append(cells, human.Count(counts[i]))
			if counts[i] > 0 {
				flow.Links = append(flow.Links, flowLink{from, to, float64(counts[i]) / float64(everyone), series})
			}
		}
		for i := range after {
			after[i] += counts[i]
		}
		table.Add(append(cells, before)...)
	}
	for i, name := range m.Segments {
		counts := append(slices.Clip(m.Counts[i]), m.Leavers[i])
		add(name, report.Series(i), counts, human.Count(sumOf(counts)))
	}
	add(newcomers, -1, append(slices.Clip(m.Newcomers), 0), "")
	totals := []string{"After"}
	for _, size := range after {
		totals = append(totals, human.Count(size))
	}
	table.Add(append(totals, "", "")...)
	return report.Chart{
		Kind: "flow", Title: "Who moved where", Values: flow, Table: table,
		Caption: "From the earlier version, on the left and in the table's rows, to the later one.",
	}
}

var driftWords = map[drift.Level]string{drift.Stable: "Stable", drift.Shifting: "Shifting", drift.Drifted: "Drifted"}

// FromColumn reports whether the segments are a column's, which no new fit would change.
func (m Moves) FromColumn() bool { return len(m.Drift.Features) == 0 }

// Headline says whether to find segments again.
func (m Moves) Headline() report.Headline {
	switch level := m.Drift.Level; {
	case level == drift.Stable:
		return headline(web.Good, "Keep these segments", "your customers are much as they were when the segments were made")
	case m.FromColumn():
		return headline(web.Warn, "Check the column",
			"the segments' sizes have changed, so make sure that each name still means what it did")
	case level == drift.Shifting:
		return headline(web.Info, "Keep them for now",
			"your customers have changed somewhat, in "+m.changed()+"; look again after the next version")
	default:
		return headline(web.Warn, "Find segments again", "your customers have changed a great deal, in "+m.changed())
	}
}

// changed names what gave the drift its level.
func (m Moves) changed() string {
	const shown = 3
	var what []string
	for _, index := range m.Drift.Features {
		if index.Level == m.Drift.Level && len(what) < shown {
			what = append(what, "“"+index.Column+"”")
		}
	}
	if m.Drift.Sizes.Level == m.Drift.Level {
		what = append(what, "the sizes of the segments")
	}
	return human.List(what, "and")
}

// Advice says what a drift means for tests and roll-outs, or is empty.
func (m Moves) Advice() string {
	if m.Drift.Level != drift.Drifted {
		return ""
	}
	return "What a test showed of a segment may not hold for the people who are in it now. " +
		"Measure any roll-out of these segments again, and run a new test before you spend more on them."
}

// Indexes lists the measure behind the headline.
func (m Moves) Indexes() report.Table {
	table := report.NewTable("What", "Index", "Chance alone, up to", "Reading")
	add := func(what string, index drift.Index) {
		table.Add(what, fmt.Sprintf("%.2f", index.PSI), fmt.Sprintf("%.2f", index.Chance), driftWords[index.Level])
	}
	add("Sizes of the segments", m.Drift.Sizes)
	for _, index := range m.Drift.Features {
		add(index.Column, index)
	}
	return table
}
