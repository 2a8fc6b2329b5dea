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

// Census counts the people of some files. What identify calls have said only adds aliases.
func (d *Directory) Census(fileIDs ...string) Census {
	linked := d
	d = d.ofFiles()
	// Namesakes have one key, and so one row: neither a hash nor an event can tell them apart.
	firstOf := func(n int32) int32 { return d.firstNamesake(d.PersonOf[n]) }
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
	// Links only add nodes, so the files' own have the same numbers in both directories.
	rowOfNode := func(n int32) int32 {
		if int(n) < len(d.nodes) {
			return rowOf[firstOf(d.firstNamesake(n))]
		}
		return None
	}
	aliases := linked.aliasesOf(func(n int32) int32 {
		if row := rowOfNode(n); row != None {
			return row
		}
		return rowOfNode(linked.PersonOf[n]) // only an identify call links it
	})
	return Census{Keys: d.keys.Take(firsts), Aliases: aliases}
}
