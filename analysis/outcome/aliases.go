package outcome

import (
	"iter"
	"slices"

	"seglift/table"
)

// Aliases are further keys of an enrolment's rows, such as e-mail addresses. A key that two customers hold finds neither,
// and a row's own id always comes before another's alias. Aliases never change, and nil has none.
type Aliases struct {
	index *table.Index
	rows  []int32 // by key; -1 where it finds nobody
	// borrowed says that the index is of more keys than these aliases, which are only those that find somebody.
	borrowed bool
}

// NewAliases returns aliases in which each key, unless it is blank, belongs to the row at its position in rows.
// The row -1 is a customer outside the enrolment. Keys are in the form that [table.ID] gives.
func NewAliases(keys *table.Strings, rows []int32) *Aliases {
	a := &Aliases{rows: slices.Clone(rows), index: table.NewIndex(keys)}
	for _, repeat := range a.index.Repeats() {
		if rows[repeat.Row] != rows[repeat.First] {
			a.rows[repeat.First] = -1
		}
	}
	return a
}

// AliasesAmong returns aliases that borrow an index of everyone's keys. rows has the row that each of those finds, or -1.
func AliasesAmong(index *table.Index, rows []int32) *Aliases {
	return &Aliases{index: index, rows: rows, borrowed: true}
}

// With returns these aliases and more, given as to [NewAliases].
func (a *Aliases) With(keys *table.Strings, rows []int32) *Aliases {
	if a == nil {
		return NewAliases(keys, rows)
	}
	var ownKeys table.Strings
	var ownRows []int32
	for key, row := range a.all() {
		ownKeys.Append(key)
		ownRows = append(ownRows, row)
	}
	return NewAliases(table.Concat(&ownKeys, keys), append(ownRows, rows...))
}

// all yields each key, and the row that it finds or -1.
func (a *Aliases) all() iter.Seq2[string, int32] {
	return func(yield func(string, int32) bool) {
		if a == nil {
			return
		}
		for position, row := range a.rows {
			if (row >= 0 || !a.borrowed) && !yield(a.index.IDs().At(position), row) {
				return
			}
		}
	}
}

// Row returns the row that a key finds, or -1.
func (a *Aliases) Row(key string) int32 {
	if a == nil {
		return -1
	}
	position, found := a.index.Find(key)
	if !found {
		return -1
	}
	return a.rows[position]
}

// ByRow returns one key that finds each of so many rows, or a blank.
func (a *Aliases) ByRow(rows int) *table.Strings {
	positions := slices.Repeat([]int32{-1}, rows)
	for position, row := range a.rows {
		if key := a.index.IDs().At(position); row >= 0 && a.Row(key) == row {
			positions[row] = int32(position)
		}
	}
	return a.index.IDs().Take(positions)
}

// Size returns the bytes held.
func (a *Aliases) Size() int {
	if a == nil {
		return 0
	}
	return a.index.IDs().Size() + 4*len(a.rows) + a.index.Size()
}
