package cluster

import (
	"context"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/cluster/space"
	"seglift/table"
)

// maxBrought is the most segments that a column may bring.
const maxBrought = 100

// bring makes a segmentation of the segments that a column already holds. The features only describe them.
func bring(ctx context.Context, t *table.Table, c Config) (*Placement, error) {
	levels, err := bringLevels(t, c.SegmentColumn)
	if err != nil {
		return nil, err
	}
	c.Method, c.Distance = "", ""
	features, err := feature.Fit(ctx, t, Present(t, space.AllRows(t.Len())), c.featureOptions())
	if err != nil {
		return nil, err
	}
	m := newModel(t, c, features)
	m.Levels = levels
	parts, _, err := m.broughtParts(t)
	if err != nil {
		return nil, err
	}
	m.nameBySize(parts)
	m.relabel(parts)
	return &Placement{Model: m, Features: features.Bound, Labels: parts}, nil
}

func segmentColumn(t *table.Table, name string) (*table.Column, error) {
	column, err := t.Require(name)
	if err != nil {
		return nil, problem.Fieldf("segment_column", "%v", err)
	}
	return column.As(table.Text)
}

// bringLevels returns the names of the segments in a column.
func bringLevels(t *table.Table, name string) ([]string, error) {
	column, err := segmentColumn(t, name)
	if err != nil {
		return nil, err
	}
	if n := column.Levels.Len(); n == 0 || n > maxBrought {
		return nil, problem.Fieldf("segment_column",
			"%q has %s, and a column of segments needs 1 to %d; choose the column that names each customer's segment",
			column.Name, human.Quantity(n, "different value"), maxBrought)
	}
	var levels []string
	for i := range column.Levels.Len() {
		level := strings.Clone(column.Levels.At(i))
		if err := checkName(level); err != nil {
			return nil, problem.Fieldf("segment_column", "%q: %v", column.Name, err)
		}
		if indexFolded(levels, level) < 0 {
			levels = append(levels, level)
		}
	}
	slices.Sort(levels)
	return levels, nil
}

func indexFolded(names []string, name string) int {
	folded := table.Fold(name)
	return slices.IndexFunc(names, func(other string) bool { return table.Fold(other) == folded })
}

// broughtParts reads each row's part from the column. A blank or an unknown value is noise.
func (m *Model) broughtParts(t *table.Table) ([]int32, []problem.Warning, error) {
	column, err := segmentColumn(t, m.Config.SegmentColumn)
	if err != nil {
		return nil, nil, err
	}
	known := map[string]int32{}
	for part, level := range m.Levels {
		known[table.Fold(level)] = int32(part) + 1
	}
	partOf := make([]int32, column.Levels.Len())
	for code := range partOf {
		partOf[code] = known[table.Fold(column.Levels.At(code))] - 1
	}
	parts, unknown, example := slices.Repeat([]int32{noisePart}, t.Len()), 0, ""
	for row, code := range column.Codes {
		if code < 0 {
			continue
		}
		parts[row] = partOf[code]
		if parts[row] == noisePart {
			unknown, example = unknown+1, column.Text(row)
		}
	}
	if unknown == 0 {
		return parts, nil, nil
	}
	return parts, []problem.Warning{problem.Warningf(feature.UnseenLevel,
		"%q names no segment of the model for %s, as with %q, so they are unassigned. Segment again to include them.",
		column.Name, human.Quantity(unknown, "customer"), example)}, nil
}
