package cluster

import (
	"io"

	"seglift/base/problem"
	"seglift/cluster/hierarchy"
	"seglift/table"
)

// WriteLinkage writes a tree's merges as CSV, in SciPy's four columns. In an exact tree, leaf i is the
// i-th row of the table, from 0, not counting extreme rows and those who never ordered.
func (m *Model) WriteLinkage(out io.Writer) error {
	tree, ok := m.fitted.(*hierarchy.Model)
	if !ok {
		return problem.Invalid.Errorf("only a tree has a linkage")
	}
	w := table.NewWriter(out, "left", "right", "height", "size")
	for _, merge := range tree.Linkage() {
		w.Int(merge.Left)
		w.Int(merge.Right)
		w.Number(merge.Height)
		w.Int(merge.Size)
		w.EndRow()
	}
	return w.Flush()
}
