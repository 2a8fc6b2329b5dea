package cluster

import (
	"context"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster/feature"
	"seglift/cluster/mixture"
	"seglift/cluster/space"
	"seglift/table"
)

// Scores are the segments of a table's customers.
type Scores struct {
	// Names are the model's segments, and then one for noise if these are the first customers to fit none.
	Names    []string
	Labels   []int32 // for each row, an index into Names
	Warnings []problem.Warning
}

// Columns returns the columns that scoring needs.
func (m *Model) Columns() []string {
	if m.brought() {
		return []string{m.Config.SegmentColumn}
	}
	columns := make([]string, len(m.Encoder.Features))
	for i, f := range m.Encoder.Features {
		columns[i] = f.Column
	}
	return columns
}

// Kinds says what each feature's column was read as when the model was fitted.
func (m *Model) Kinds() map[string]table.Kind {
	kinds := map[string]table.Kind{}
	for _, f := range m.Encoder.Features {
		kinds[f.Column] = f.Kind
	}
	return kinds
}

// Score puts each customer of t in a segment. Dates count back from asOf, which should be the time of
// t's export. If it is zero, that is taken to be the model's own as-of time, or t's latest date if later.
func (m *Model) Score(ctx context.Context, t *table.Table, asOf time.Time) (*Scores, error) {
	parts, warnings, err := m.scoreParts(ctx, t, asOf)
	if err != nil {
		return nil, err
	}
	scores := &Scores{Names: m.Segments(), Labels: parts, Warnings: warnings}
	if m.GroupOf(noisePart) < 0 && slices.Contains(parts, noisePart) {
		scores.Names = append(scores.Names, m.noiseName())
	}
	m.relabel(parts)
	return scores, nil
}

func (m *Model) scoreParts(ctx context.Context, t *table.Table, asOf time.Time) ([]int32, []problem.Warning, error) {
	if m.brought() {
		return m.broughtParts(t)
	}
	bound, err := m.Encoder.Bind(t, asOf, m.AsOf)
	if err != nil {
		return nil, nil, err
	}
	rows := m.ScoredRows(t)
	parts, warnings := slices.Repeat([]int32{neverOrderedPart}, t.Len()), bound.Notices(rows)
	if asOf.IsZero() && bound.Latest.Column != "" {
		warnings = append(warnings, problem.Warningf("assumed_as_of",
			"Dates were counted back from %s. If the file was exported later, give that as the as-of time.", human.Time(bound.AsOf)))
	}
	if m.Policy != nil {
		parts, err = m.Policy.Score(ctx, bound.Values, rows)
		// Learning gives blanks a meaning of their own.
		return parts, slices.DeleteFunc(warnings, func(w problem.Warning) bool { return w.Code == feature.MissingValues }), err
	}
	return parts, warnings, scoreRows(ctx, m.fitted, bound, rows, parts)
}

// ScoredRows returns the rows that the method scores: all but those with a segment of their own.
func (m *Model) ScoredRows(t *table.Table) []int32 {
	if m.GroupOf(neverOrderedPart) >= 0 {
		return withOrders(t)
	}
	return space.AllRows(t.Len())
}

// relabel turns parts into the labels of their segments. Noise that has no segment comes after them all.
func (m *Model) relabel(parts []int32) {
	labels := slices.Repeat([]int32{int32(len(m.Groups))}, m.Parts()-neverOrderedPart)
	for label, g := range m.Groups {
		for _, part := range g.Parts {
			labels[part-neverOrderedPart] = int32(label)
		}
	}
	for row, part := range parts {
		parts[row] = labels[part-neverOrderedPart]
	}
}

// Probabilities returns, for each of a mixture's segments, the probability that each customer of t belongs to it.
func (m *Model) Probabilities(ctx context.Context, t *table.Table, asOf time.Time) ([][]float32, error) {
	components, ok := m.fitted.(*mixture.Model)
	if !ok {
		return nil, problem.Invalid.Errorf("only a Gaussian mixture gives probabilities; segment again with the method %s", MixtureMethod)
	}
	bound, err := m.Encoder.Bind(t, asOf, m.AsOf)
	if err != nil {
		return nil, err
	}
	columns := make([][]float32, len(m.Groups))
	for label := range columns {
		columns[label] = make([]float32, t.Len())
	}
	if label := m.GroupOf(neverOrderedPart); label >= 0 {
		for _, row := range space.RowsWhere(t.Len(), neverOrdered(t)) {
			columns[label][row] = 1
		}
	}
	return columns, bound.EachChunk(ctx, m.ScoredRows(t), func(rows []int32, x *space.Matrix) error {
		probabilities, err := components.Probabilities(ctx, x)
		for part := 0; part < m.Parts() && err == nil; part++ {
			column := columns[m.GroupOf(int32(part))]
			for i, row := range rows {
				column[row] += probabilities[i*m.Parts()+part]
			}
		}
		return err
	})
}

// scoreRows stores the given rows' parts, by row number.
func scoreRows(ctx context.Context, model space.Model, bound *feature.Bound, rows, parts []int32) error {
	done := 0
	return bound.EachChunk(ctx, rows, func(chunk []int32, x *space.Matrix) error {
		progress.Report(ctx, "Scoring customers", float64(done)/float64(len(rows)))
		done += len(chunk)
		labels, err := model.Score(ctx, x)
		for i, label := range labels {
			parts[chunk[i]] = label
		}
		return err
	})
}

// neverOrdered returns a test of whether a row is a subscriber who has no orders to be segmented on.
func neverOrdered(t *table.Table) func(row int) bool {
	column := t.Column(table.NeverOrdered)
	if column == nil || column.Kind == table.Text {
		return func(int) bool { return false }
	}
	return func(row int) bool { return column.Numbers[row] == 1 }
}

// withOrders returns the rows that there is something to segment on.
func withOrders(t *table.Table) []int32 {
	apart := neverOrdered(t)
	return space.RowsWhere(t.Len(), func(row int) bool { return !apart(row) })
}

// Present returns the rows whose customers have not been erased. The others are blank, and say nothing about anybody.
func Present(t *table.Table, rows []int32) []int32 {
	if t.IDs.FirstBlank() < 0 {
		return rows
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return t.IDs.At(int(row)) == "" })
}
