package people

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"seglift/table"
	"seglift/table/vocabulary"
)

// none stands for no node, and for no row.
const none = -1

// directory says who is who. It has a node for each address and each id, and never changes.
//
// Files share their ids, unless most of the ids that have an address in both disagree. Such files have
// different numberings, and an id that they both use has a node in each: its namesakes.
type directory struct {
	files []*filed
	// keys holds each node's id or address, and index finds the first of its namesakes.
	keys       *table.Strings
	index      *table.Index
	nodes      []node
	links      []link
	numberings int32

	persons
	folded func() *foldedIDs
}

type node struct {
	namesake int32 // the next one, or none
	// numbering counts from 1. It is 0 for an address, and for an id that no file with addresses has.
	numbering int32
	address   int32 // an id's newest, or none
	// These are the newest files that give an address and that say yes, or none.
	addressIn, givenIn int32
}

// link says that a file gives an id this address.
type link struct{ id, address int32 }

// filed is a file as the directory has it.
type filed struct {
	File
	// nodes holds each row's id, or else its address, or else none.
	nodes   []int32
	consent []vocabulary.Consent
	// numbering is 0 for a file whose ids cannot be checked against addresses. Each then stands for all its namesakes.
	numbering              int32
	numbered, hasAddresses bool
}

func newDirectory() *directory {
	d := &directory{keys: new(table.Strings)}
	d.index = table.NewIndex(d.keys)
	return d.finish()
}

// extend returns a copy to which files can be added.
func (d *directory) extend() *directory {
	return &directory{
		files: slices.Clone(d.files), keys: d.keys, index: d.index,
		nodes: slices.Clone(d.nodes), links: slices.Clone(d.links), numberings: d.numberings,
	}
}

func (d *directory) finish() *directory {
	d.persons = d.findPersons()
	d.folded = sync.OnceValue(func() *foldedIDs { return foldIDs(d.keys) })
	return d
}

// with returns the directory of these files. It reads only the later ones if it has the first ones already.
func (d *directory) with(ctx context.Context, files []File) (*directory, error) {
	isSame := func(known *filed, file File) bool { return known.ID == file.ID && known.Version == file.Version }
	if len(files) < len(d.files) || !slices.EqualFunc(d.files, files[:len(d.files)], isSame) {
		d = newDirectory()
	}
	if len(files) == len(d.files) {
		return d, nil
	}
	next := d.extend()
	for _, file := range files[len(d.files):] {
		rows, err := file.Read(ctx)
		if err != nil {
			return nil, err
		}
		next.addFile(file, rows)
	}
	return next.finish(), nil
}

func (d *directory) addFile(file File, rows Rows) {
	f := &filed{File: file, consent: rows.Consent, numbered: rows.IDs == nil}
	if file.TakenBack {
		f.consent, f.AsOf = nil, time.Time{}
	}
	ids, addresses := d.intern(rows.IDs, rows.Len), d.intern(rows.Addresses, rows.Len)
	f.hasAddresses = slices.ContainsFunc(addresses, func(address int32) bool { return address != none })
	if f.hasAddresses && !f.numbered {
		f.numbering = d.numberingOf(ids, addresses)
		d.moveTo(f.numbering, ids)
	}
	position := int32(len(d.files))
	d.files, f.nodes = append(d.files, f), ids
	for row, id := range ids {
		switch address := addresses[row]; {
		case id == none:
			f.nodes[row] = address
		case address != none && address != id && (!file.TakenBack || d.nodes[id].address == none):
			d.giveAddress(id, address, position)
		}
		saysYes := f.consent != nil && f.consent[row] == vocabulary.Given
		if n := f.nodes[row]; saysYes && n != none && d.isNewer(position, d.nodes[n].givenIn) {
			d.nodes[n].givenIn = position
		}
	}
}

// withLinks adds what identify calls have said. They link, but never change where mail goes.
func (d *directory) withLinks(ids, addresses *table.Strings) *directory {
	if ids.Len() == 0 {
		return d
	}
	next := d.extend()
	idNodes, addressNodes := next.intern(ids, ids.Len()), next.intern(addresses, ids.Len())
	for row, id := range idNodes {
		if !d.isContested(id) && id != addressNodes[row] {
			next.links = append(next.links, link{id, addressNodes[row]})
		}
	}
	next.files = append(next.files, &filed{nodes: idNodes})
	return next.finish()
}

// intern returns each row's first node, after making one for each key that is new.
func (d *directory) intern(keys *table.Strings, rows int) []int32 {
	if keys == nil {
		return slices.Repeat([]int32{none}, rows)
	}
	nodes := d.index.Rows(keys)
	var unknown []int32
	for row, n := range nodes {
		if n == none && keys.At(row) != "" {
			unknown = append(unknown, int32(row))
		}
	}
	codes, distinct := table.Distinct(keys.Take(unknown))
	first := d.addNodes(distinct)
	for i, row := range unknown {
		nodes[row] = first + codes[i]
	}
	return nodes
}

func (d *directory) addNodes(keys *table.Strings) (first int32) {
	first = int32(d.keys.Len())
	if keys.Len() > 0 {
		d.keys = table.Concat(d.keys, keys)
		d.index = table.NewIndex(d.keys)
	}
	for len(d.nodes) < d.keys.Len() {
		d.nodes = append(d.nodes, node{namesake: none, address: none, addressIn: none, givenIn: none})
	}
	return first
}

func (d *directory) giveAddress(id, address, file int32) {
	n := &d.nodes[id]
	if n.address != address {
		d.links = append(d.links, link{id, address})
	}
	if d.isNewer(file, n.addressIn) {
		n.address, n.addressIn = address, file
	}
}

// isNewer reports whether a file is at least as new as another, which may be none.
func (d *directory) isNewer(file, other int32) bool {
	if other == none {
		return true
	}
	order := d.files[file].AsOf.Compare(d.files[other].AsOf)
	return order > 0 || order == 0 && file >= other
}

func (d *directory) key(n int32) string { return d.keys.At(int(n)) }

func (d *directory) isAddress(n int32) bool { return strings.IndexByte(d.key(n), '@') > 0 }

// find returns a key's first node, or none.
func (d *directory) find(key string) int32 {
	n, _ := d.index.Find(key)
	return int32(n)
}

// file returns the file with an id, or nil.
func (d *directory) file(id string) *filed {
	i := slices.IndexFunc(d.files, func(f *filed) bool { return f.ID == id })
	if i < 0 {
		return nil
	}
	return d.files[i]
}
