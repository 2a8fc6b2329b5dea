package people

import (
	"slices"
	"strings"

	"seglift/table"
)

// Set is the set of ids being erased.
type Set struct {
	IDs   *table.Strings
	index *table.Index
}

func NewSet(ids []string) *Set {
	normal := make([]string, 0, len(ids))
	for _, id := range ids {
		if id = table.ID(id); id != "" {
			normal = append(normal, id)
		}
	}
	slices.Sort(normal)
	set := table.StringsOf(slices.Compact(normal)...)
	return &Set{set, table.NewIndex(set)}
}

func (e *Set) Has(id string) bool {
	_, found := e.index.Find(id)
	return found
}

// RowsIn returns, in order, the rows of a column that hold one of the ids.
func (e *Set) RowsIn(ids *table.Strings) []int {
	var rows []int
	for row, match := range e.index.Rows(ids) {
		if match >= 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// AliasesIn returns the id and the address of each row that has one of the ids as either.
func (e *Set) AliasesIn(ids, emails *table.Strings) (aliases []string) {
	for _, row := range slices.Concat(e.RowsIn(emails), e.RowsIn(ids)) {
		aliases = append(aliases, ids.At(row))
		if strings.Contains(emails.At(row), "@") {
			aliases = append(aliases, emails.At(row))
		}
	}
	return aliases
}
