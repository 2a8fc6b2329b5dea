package people

import (
	"context"
	"slices"

	"seglift/table"
)

// Census has one row for each person in some files, however many of them list that person.
type Census struct {
	// Keys are those that [Keys] gives. Erased customers, and those known only by a row number, have no row.
	Keys    *table.Strings
	Aliases Aliases
}

// Census counts the people of some files.
func (s *Service) Census(ctx context.Context, fileIDs ...string) (Census, error) {
	keys, err := s.Keys(ctx, fileIDs...)
	if err != nil {
		return Census{}, err
	}
	linked, _, err := s.directory(ctx, fileIDs...)
	if err != nil {
		return Census{}, err
	}
	d := keys.d
	// Namesakes have one key, and so one row: neither a hash nor an event can tell them apart.
	firstOf := func(n int32) int32 { return d.find(d.key(d.personOf[n])) }
	rowOf, seen := slices.Repeat([]int32{none}, len(d.nodes)), make([]bool, len(d.nodes))
	var firsts []int32
	for _, p := range d.span(fileIDs).all() {
		n := p.file.nodes[p.row]
		if n == none || seen[n] {
			continue
		}
		seen[n] = true
		if first := firstOf(n); rowOf[first] == none {
			rowOf[first], firsts = int32(len(firsts)), append(firsts, first)
		}
	}
	rowOfKey := func(key string) int32 {
		if n := d.find(key); n != none {
			return rowOf[firstOf(n)]
		}
		return none
	}

	census := Census{Keys: d.keys.Take(firsts), Aliases: Aliases{Keys: new(table.Strings)}}
	for i, person := range linked.personOf {
		n, key := int32(i), linked.key(int32(i))
		row := rowOfKey(key)
		if row == none { // only an identify call links it
			row = rowOfKey(linked.key(person))
		}
		if row != none && key != census.Keys.At(int(row)) && !linked.isShared(n) && !linked.isContested(n) {
			census.Aliases.Keys.Append(key)
			census.Aliases.Rows = append(census.Aliases.Rows, row)
		}
	}
	return census, nil
}
