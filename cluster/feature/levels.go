package feature

import (
	"cmp"
	"math"
	"slices"

	"seglift/base/problem"
	"seglift/table"
)

// A category keeps its most common levels, if each has its share of customers. The rest are "other".
const (
	maxLevels     = 12
	minLevelShare = 0.01
)

// fitLevels picks a category's levels, most common first, whatever the order of the rows.
func (d *draft) fitLevels(column *table.Column, rows []int32, keepAll bool) {
	type level struct {
		name, folded string
		count        int
	}
	var levels []level
	for i, count := range countCodes(column.Codes, column.Levels.Len(), rows) {
		if name := levelAt(column.Levels, i); count > 0 {
			levels = append(levels, level{name, table.Fold(name), count})
		}
	}
	slices.SortFunc(levels, func(a, b level) int {
		return cmp.Or(b.count-a.count, cmp.Compare(a.folded, b.folded), cmp.Compare(a.name, b.name))
	})

	other := 0.0
	d.difference = 1 // the chance that two customers differ
	for _, l := range levels {
		share := float64(l.count) / float64(len(rows))
		if keepAll || l.name == "" || len(d.Levels) < maxLevels && share >= minLevelShare {
			d.Levels = append(d.Levels, l.name)
			d.difference -= share * share
		} else {
			d.Rare = append(d.Rare, levelHash(l.folded))
			other += share
		}
	}
	slices.Sort(d.Rare)
	d.difference = max(d.difference-other*other, 0)
	d.summary.Merged, d.summary.Spread = len(d.Rare), math.Sqrt(d.difference)
	switch {
	case len(levels) < 2:
		d.useless = sameEverywhere
	case len(d.Levels) == 0:
		d.useless = "has no value that 1% of customers share"
	}
}

// fitRanks orders the levels as the user did, or by size when they are numbers.
func (d *draft) fitRanks(s selection, text *table.Column) error {
	d.Levels = s.Levels
	if len(d.Levels) == 0 {
		sizes := map[string]float64{}
		for row, code := range text.Codes {
			if code >= 0 && len(sizes) <= MaxWidth {
				sizes[text.Levels.At(int(code))] = s.column.Numbers[row]
			}
		}
		if len(sizes) > MaxWidth {
			return problem.Fieldf("columns", "%q has too many different values to rank; give it the role number", d.Column)
		}
		for level := range sizes {
			d.Levels = append(d.Levels, level)
		}
		slices.SortFunc(d.Levels, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	}
	if i := slices.Index(d.readLevels(text).unseen, true); i >= 0 {
		return problem.Fieldf("columns", "the order given for %q lacks the level %q; list every level, lowest first",
			d.Column, levelAt(text.Levels, i))
	}
	return nil
}
