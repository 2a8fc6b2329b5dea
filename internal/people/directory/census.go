package directory

import (
	"slices"

	"seglift/table"
)

// Census has one row for each person in some files, however many of them list that person.
type Census struct {
	// Keys are those that [Keys] gives. Erased customers, and those known only by a row number, have no row.
	Keys    *table.Strings
	Aliases Aliases
}

// Census counts the people of some files. linked also has what identify calls have said, which adds aliases.
func (k Keys) Census(linked *Directory, fileIDs ...string) Census {
	d := k.d
	// Namesakes have one key, and so one row: neither a hash nor an event can tell them apart.
	firstOf := func(n int32) int32 { return d.Find(d.Key(d.PersonOf[n])) }
	rowOf, seen := slices.Repeat([]int32{None}, len(d.nodes)), make([]bool, len(d.nodes))
	var firsts []int32
	for _, p := range d.Span(fileIDs).All() {
		n := p.File.Nodes[p.Row]
		if n == None || seen[n] {
			continue
		}
		seen[n] = true
		if first := firstOf(n); rowOf[first] == None {
			rowOf[first], firsts = int32(len(firsts)), append(firsts, first)
		}
	}
	rowOfKey := func(key string) int32 {
		if n := d.Find(key); n != None {
			return rowOf[firstOf(n)]
		}
		return None
	}

	census := Census{Keys: d.keys.Take(firsts), Aliases: Aliases{Keys: new(table.Strings)}}
	for i, person := range linked.PersonOf {
		n, key := int32(i), linked.Key(int32(i))
		row := rowOfKey(key)
		if row == None { // only an identify call links it
			row = rowOfKey(linked.Key(person))
		}
		if row != None && key != census.Keys.At(int(row)) && !linked.IsShared(n) && !linked.IsContested(n) {
			census.Aliases.Keys.Append(key)
			census.Aliases.Rows = append(census.Aliases.Rows, row)
		}
	}
	return census
}
