package directory

import (
	"context"
	"slices"
	"sync"
	"time"

	"seglift/base/parallel"
	"seglift/table"
	"seglift/table/vocabulary"
)

// extend returns a copy to which files can be added.
func (d *Directory) extend() *Directory {
	index := d.index.Clone()
	return &Directory{
		Files: slices.Clone(d.Files), keys: index.IDs(), index: index,
		nodes: slices.Clone(d.nodes), links: slices.Clone(d.links), numberings: d.numberings,
	}
}

func (d *Directory) finish() *Directory {
	d.persons = d.findPersons()
	d.folded = sync.OnceValue(func() *foldedIDs { return foldIDs(d.keys) })
	return d
}

// With returns the directory of these files. It reads only the later ones if it has the first ones already.
func (d *Directory) With(ctx context.Context, files []File) (*Directory, error) {
	isSame := func(known *Filed, file File) bool { return known.ID == file.ID && known.Version == file.Version }
	if len(files) < len(d.Files) || !slices.EqualFunc(d.Files, files[:len(d.Files)], isSame) {
		d = New()
	}
	if len(files) == len(d.Files) {
		return d, nil
	}
	next, later := d.extend(), files[len(d.Files):]
	err := parallel.InOrder(ctx, len(later),
		func(i int) (Rows, error) { return later[i].Read(ctx) },
		func(i int, rows Rows) { next.addFile(later[i], rows) })
	if err != nil {
		return nil, err
	}
	return next.finish(), nil
}

func (d *Directory) addFile(file File, rows Rows) {
	f := &Filed{File: file, Consent: rows.Consent, numbered: rows.IDs == nil}
	if file.TakenBack {
		f.Consent, f.AsOf = nil, time.Time{}
	}
	ids, addresses := d.intern(rows.IDs, rows.Len), d.intern(rows.Addresses, rows.Len)
	f.hasAddresses = slices.ContainsFunc(addresses, func(address int32) bool { return address != None })
	if f.hasAddresses && !f.numbered {
		f.Numbering = d.bestNumbering(ids, addresses)
		d.moveTo(f.Numbering, ids)
	}
	position := int32(len(d.Files))
	d.Files, f.Nodes = append(d.Files, f), ids
	for row, id := range ids {
		switch address := addresses[row]; {
		case id == None:
			f.Nodes[row] = address
		case address != None && address != id && (!file.TakenBack || d.nodes[id].address == None):
			d.giveAddress(id, address, position)
		}
		saysYes := f.Consent != nil && f.Consent[row] == vocabulary.Given
		if n := f.Nodes[row]; saysYes && n != None && d.IsNewer(position, d.nodes[n].givenIn) {
			d.nodes[n].givenIn = position
		}
	}
}

// WithLinks adds what identify calls have said. They link, but never change where mail goes.
func (d *Directory) WithLinks(ids, addresses *table.Strings) *Directory {
	if ids.Len() == 0 {
		return d
	}
	next := d.extend()
	idNodes, addressNodes := next.intern(ids, ids.Len()), next.intern(addresses, ids.Len())
	for row, id := range idNodes {
		if !d.IsContested(id) && id != addressNodes[row] {
			next.links = append(next.links, link{id, addressNodes[row]})
		}
	}
	next.Files, next.unlinked = append(next.Files, &Filed{Nodes: idNodes}), d
	return next.finish()
}

// intern returns each row's first node, after making one for each key that is new.
func (d *Directory) intern(keys *table.Strings, rows int) []int32 {
	if keys == nil {
		return slices.Repeat([]int32{None}, rows)
	}
	nodes := d.index.Rows(keys)
	var unknown []int32
	for row, n := range nodes {
		if n == None && keys.At(row) != "" {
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

func (d *Directory) addNodes(keys *table.Strings) (first int32) {
	first = int32(d.keys.Len())
	if keys.Len() > 0 {
		d.index.Add(keys)
	}
	for len(d.nodes) < d.keys.Len() {
		d.nodes = append(d.nodes, node{namesake: None, address: None, addressIn: None, givenIn: None})
	}
	return first
}

func (d *Directory) giveAddress(id, address, file int32) {
	n := &d.nodes[id]
	if n.address != address {
		d.links = append(d.links, link{id, address})
	}
	if d.IsNewer(file, n.addressIn) {
		n.address, n.addressIn = address, file
	}
}
