package table

import (
	"slices"
	"strconv"

	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/table/notation"
)

// Table is a set of customers, a row each.
type Table struct {
	Name     string    // of the file
	IDColumn string    // the ids' header, or "" when they are row numbers
	IDs      *Strings  // in the form that ID gives; "" for an erased customer
	Columns  []*Column // apart from the ids
	Report   Report
}

// NeverOrdered names the Flag column that marks the subscribers who have no orders. They form a segment of their own.
const NeverOrdered = "never_ordered"

// NoIDColumn is the code of the warning that a file's customers go by their row numbers.
const NoIDColumn = "no_id_column"

// Len returns the number of customers.
func (t *Table) Len() int { return t.IDs.Len() }

func (t *Table) headers() []string {
	headers := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		headers[i] = c.Name
	}
	return headers
}

// Column returns the named column, whatever the case and punctuation, or nil.
func (t *Table) Column(name string) *Column { return t.Find(name) }

// Find returns the column with the first of these names that the table has, or nil.
func (t *Table) Find(names ...string) *Column {
	if i := Match(t.headers(), names...); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

// Require returns the named column, or a refusal that lists those there are.
func (t *Table) Require(name string) (*Column, error) {
	if c := t.Find(name); c != nil {
		return c, nil
	}
	if t.IDColumn != "" && IsOneOf(t.IDColumn, []string{name}) {
		return nil, problem.Invalid.Errorf("%s holds the customer ids of %s; choose another column", notation.Quote(t.IDColumn), t.Name)
	}
	return nil, NoSuchColumn(t.Name, name, t.headers(), "")
}

// WithID returns the table with another of its columns as the ids. The former ids become a column.
func (t *Table) WithID(name string) (*Table, error) {
	if name == t.IDColumn || t.Find(name) == nil && IsOneOf(t.IDColumn, []string{name}) {
		return t, nil
	}
	chosen, err := t.Require(name)
	if err != nil {
		return nil, err
	}
	ids := chosen.IDs()
	for row := range ids.Len() {
		if ids.At(row) == "" && t.IDs.At(row) != "" {
			return nil, problem.Invalid.Errorf("%s, column %s: customer %d has no id; choose a column that is filled in every row",
				t.Name, notation.Quote(chosen.Name), row+1)
		}
	}
	if repeats := NewIndex(ids).Repeats(); len(repeats) > 0 {
		return nil, problem.Invalid.Errorf(
			"%s, column %s: customers %d and %d both have the id %s; choose a column that differs in every row",
			t.Name, notation.Quote(chosen.Name), repeats[0].First+1, repeats[0].Row+1, notation.Quote(ids.At(repeats[0].Row)))
	}
	changed := &Table{Name: t.Name, IDColumn: chosen.Name, IDs: ids, Report: t.Report}
	changed.Report.Warnings = slices.DeleteFunc(slices.Clone(t.Report.Warnings),
		func(w problem.Warning) bool { return w.Code == NoIDColumn })
	if t.IDColumn != "" {
		changed.Columns = append(changed.Columns, t.IDs.Column(t.IDColumn))
	}
	for _, c := range t.Columns {
		if c != chosen {
			changed.Columns = append(changed.Columns, c)
		}
	}
	return changed, nil
}

// Take returns the given rows, in the given order. A row of -1 is blank.
func (t *Table) Take(rows []int32) *Table {
	taken := &Table{Name: t.Name, IDColumn: t.IDColumn, IDs: t.IDs.Take(rows), Columns: make([]*Column, len(t.Columns)), Report: t.Report}
	parallel.Do(len(t.Columns), func(i int) { taken.Columns[i] = t.Columns[i].Take(rows) })
	return taken
}

// Erase blanks the id and every attribute of the given rows, and drops the levels that nobody else has.
// A column's Fault loses its details, since they quote a cell.
func (t *Table) Erase(rows ...int) {
	kept := make([]int32, t.Len())
	for row := range kept {
		kept[row] = int32(row)
	}
	for _, row := range rows {
		kept[row] = -1
	}
	*t = *t.Take(kept)
	for _, c := range t.Columns {
		if c.Fault != "" {
			c.Fault = "column " + notation.Quote(c.Name) + " has cells that do not read as numbers or dates; " +
				"correct the file and load it again"
		}
	}
}

// RowNumbers returns the ids of a file that has none: 1 to n.
func RowNumbers(n int) *Strings {
	ids := new(Strings)
	ids.Grow(n, n*len(strconv.Itoa(n)))
	var digits [20]byte
	for row := range n {
		ids.AppendBytes(strconv.AppendInt(digits[:0], int64(row+1), 10))
	}
	return ids
}
