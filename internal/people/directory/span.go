package directory

import (
	"iter"
	"slices"
	"strings"

	"seglift/table"
)

// Span is the rows of some files, one file after another.
type Span struct {
	d       *Directory
	members []*Filed
	ends    []int
}

// Span returns the rows of some files that the directory has.
func (d *Directory) Span(fileIDs []string) Span {
	s, rows := Span{d: d}, 0
	for _, id := range fileIDs {
		f := d.File(id)
		rows += len(f.Nodes)
		s.members, s.ends = append(s.members, f), append(s.ends, rows)
	}
	return s
}

// Len returns the number of rows.
func (s Span) Len() int { return s.ends[len(s.ends)-1] }

// Place is a row of one file.
type Place struct {
	File *Filed
	Row  int
}

// At returns where a row is.
func (s Span) At(row int) Place {
	i, _ := slices.BinarySearch(s.ends, row+1)
	return Place{s.members[i], row - (s.ends[i] - len(s.members[i].Nodes))}
}

// All yields every row with its place.
func (s Span) All() iter.Seq2[int, Place] {
	return func(yield func(int, Place) bool) {
		for i, f := range s.members {
			for row := range f.Nodes {
				if !yield(s.ends[i]-len(f.Nodes)+row, Place{f, row}) {
					return
				}
			}
		}
	}
}

// IsNumbered reports whether the customers go by row numbers.
func (s Span) IsNumbered() bool { return s.members[0].numbered }

// Addresses returns where each row's mail goes now: the address in the newest file that has one for their id.
// It is nil if none of the span's own files has addresses.
func (s Span) Addresses() *table.Strings {
	if nodes := s.addressNodes(); nodes != nil {
		return s.d.keys.Take(nodes)
	}
	return nil
}

// AddressesAt is [Span.Addresses] for some of the rows.
func (s Span) AddressesAt(rows []int32) *table.Strings {
	nodes := s.addressNodes()
	if nodes == nil {
		return nil
	}
	taken := make([]int32, len(rows))
	for i, row := range rows {
		taken[i] = nodes[row]
	}
	return s.d.keys.Take(taken)
}

func (s Span) addressNodes() []int32 {
	if !slices.ContainsFunc(s.members, func(f *Filed) bool { return f.hasAddresses }) {
		return nil
	}
	nodes := make([]int32, s.Len())
	for row, p := range s.All() {
		n := p.File.Nodes[p.Row]
		switch {
		case n == None || p.File.Numbering == 0 && s.d.IsContested(n):
			nodes[row] = None
		case s.d.nodes[n].address == None && s.d.IsAddress(n):
			nodes[row] = n
		default:
			nodes[row] = s.d.nodes[n].address
		}
	}
	return nodes
}

// Sharer is a row whose mail goes to an address that someone else has too.
type Sharer struct {
	Row     int
	Address string
}

// Sharers returns the rows whose mail goes to an address that someone else has too.
func (s Span) Sharers() (sharers []Sharer) {
	addresses, rowsWith := s.addressNodes(), make([]int32, len(s.d.nodes))
	for _, address := range addresses {
		if address != None {
			rowsWith[address]++
		}
	}
	for row, address := range addresses {
		if address != None && (rowsWith[address] > 1 || s.d.IsShared(address)) {
			sharers = append(sharers, Sharer{row, strings.Clone(s.d.Key(address))})
		}
	}
	return sharers
}
