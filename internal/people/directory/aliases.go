package directory

import (
	"slices"

	"seglift/base/bulk"
	"seglift/table"
)

// Aliases are the keys by which some customers go besides their own ids: their addresses, and their ids in other files.
// A key that might mean someone else is not among them.
type Aliases struct {
	// Index finds everyone's keys, and Rows holds the customer whose alias each is, or else none.
	Index *table.Index
	Rows  []int32
	// Numbered says that the customers' own ids are row numbers.
	Numbered bool
}

// Aliases returns the other keys of the rows of some files, one file after another.
func (d *Directory) Aliases(fileIDs ...string) Aliases {
	const several = -2
	customers := d.Span(fileIDs)
	rowOf, isOwnID := slices.Repeat([]int32{None}, len(d.nodes)), make([]bool, len(d.nodes))
	for row, p := range customers.All() {
		n := p.File.Nodes[p.Row]
		if n == None || p.File.Numbering == 0 && d.IsContested(n) {
			continue
		}
		isOwnID[n] = !p.File.numbered
		if person := d.PersonOf[n]; rowOf[person] == None {
			rowOf[person] = int32(row)
		} else {
			rowOf[person] = several
		}
	}
	aliases := d.aliasesOf(func(n int32) int32 {
		if isOwnID[n] {
			return None
		}
		return rowOf[d.PersonOf[n]]
	})
	aliases.Numbered = customers.members[0].numbered
	return aliases
}

// aliasesOf makes an alias of each node that is given a row, unless its key might mean someone else.
func (d *Directory) aliasesOf(rowOf func(n int32) int32) Aliases {
	rows := bulk.Filled(len(d.nodes), int32(None))
	for n := range int32(len(rows)) {
		if row := rowOf(n); row >= 0 && !d.IsShared(n) && !d.IsContested(n) {
			rows[d.firstNamesake(n)] = row
		}
	}
	return Aliases{Index: d.index, Rows: rows}
}

// Join returns, for each row of our files, the row of theirs that is the same person, or -1.
func (d *Directory) Join(ours, theirs []string) []int32 {
	byNode, byPerson := slices.Repeat([]int32{None}, len(d.nodes)), slices.Repeat([]int32{None}, len(d.nodes))
	firstRows := map[*Filed]int{}
	for row, p := range d.Span(theirs).All() {
		if p.Row == 0 {
			firstRows[p.File] = row
		}
		for n := range d.Meant(p.File, p.Row) {
			byNode[n], byPerson[d.PersonOf[n]] = int32(row), int32(row)
		}
	}
	joined := make([]int32, 0, d.Span(ours).Len())
	for _, f := range d.Span(ours).members {
		first, isTheirsToo := firstRows[f]
		for row := range f.Nodes {
			match := int32(None)
			for n := range d.Meant(f, row) {
				if byNode[n] != None {
					match = byNode[n]
					break
				}
				match = max(match, byPerson[d.PersonOf[n]])
			}
			if isTheirsToo && (f.numbered || f.Nodes[row] != None) { // only here does a row number name someone
				match = int32(first + row)
			}
			joined = append(joined, match)
		}
	}
	return joined
}

// AddressesOf returns, for each of some ids, the address that a file gives it, or else the latest identify call, or else a blank.
func (d *Directory) AddressesOf(ids *table.Strings) *table.Strings {
	linked := slices.Repeat([]int32{None}, len(d.nodes))
	for _, l := range d.links {
		linked[l.id] = l.address
	}
	nodes := d.index.Rows(ids)
	for row, n := range nodes {
		switch {
		case n == None || d.IsContested(n):
			nodes[row] = None
		case d.nodes[n].address != None:
			nodes[row] = d.nodes[n].address
		default:
			nodes[row] = linked[n]
		}
	}
	return d.keys.Take(nodes)
}
