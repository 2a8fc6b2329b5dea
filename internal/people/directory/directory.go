// Package directory says which ids and addresses are one person, from files of customers and the links between their keys.
// It is all in memory, and knows nothing of the database or of who has said no.
package directory

import (
	"context"
	"slices"
	"strings"
	"time"

	"seglift/table"
	"seglift/table/vocabulary"
)

// File is one stored list of people, such as a dataset's customers.
type File struct {
	ID string
	// Version changes when Read would give something else, unless an erasure is the cause.
	Version string
	// DatasetID and Name are those of the dataset that it belongs to, if any.
	DatasetID, Name string
	// AsOf dates what it says. Stored orders it among the others.
	AsOf, Stored time.Time
	// TakenBack marks an upload that was a mistake. It refuses nobody, and gives an address only to those who have no other.
	TakenBack bool
	Read      func(ctx context.Context) (Rows, error)
}

// Rows is what a file says of its people. A column that it lacks is nil.
type Rows struct {
	Len int
	// IDs is nil for a file that goes by row numbers, which are nobody's id.
	IDs, Addresses *table.Strings
	Consent        []vocabulary.Consent
}

// None stands for no node, and for no row.
const None = -1

// Directory says who is who. It has a node for each address and each id, and never changes.
//
// Files share their ids, unless most of the ids that have an address in both disagree. Such files have
// different numberings, and an id that they both use has a node in each: its namesakes.
type Directory struct {
	// Files are in the order in which they were stored. A position in it stands for a file.
	Files []*Filed
	// keys holds each node's id or address, and index finds the first of its namesakes.
	keys       *table.Strings
	index      *table.Index
	nodes      []node
	links      []link
	numberings int32
	// unlinked is the directory to which identify calls were added, if any were.
	unlinked *Directory

	persons
	folded func() *foldedIDs
}

type node struct {
	namesake int32 // the next one, or none
	// numbering says whose ids these are: files that agree on their ids share one. It counts from 1.
	// It is 0 for an address, and for an id that no file with addresses has.
	numbering int32
	address   int32 // an id's newest, or none
	// These are the newest files that give an address and that say yes, or none.
	addressIn, givenIn int32
}

// link says that a file gives an id this address.
type link struct{ id, address int32 }

// Filed is a file as the directory has it.
type Filed struct {
	File
	// Nodes holds each row's id, or else its address, or else none.
	Nodes   []int32
	Consent []vocabulary.Consent
	// Numbering is 0 for a file whose ids cannot be checked against addresses. Each then stands for all its namesakes.
	Numbering              int32
	numbered, hasAddresses bool
}

// New returns a directory of nobody.
func New() *Directory {
	d := &Directory{keys: new(table.Strings)}
	d.index = table.NewIndex(d.keys)
	return d.finish()
}

// IsNewer reports whether a file is at least as new as another, which may be none.
func (d *Directory) IsNewer(file, other int32) bool {
	if other == None {
		return true
	}
	order := d.Files[file].AsOf.Compare(d.Files[other].AsOf)
	return order > 0 || order == 0 && file >= other
}

// Len returns the number of nodes.
func (d *Directory) Len() int { return len(d.nodes) }

// Key returns a node's id or address.
func (d *Directory) Key(n int32) string { return d.keys.At(int(n)) }

// AddressOf returns the node of an id's newest address, or none.
func (d *Directory) AddressOf(n int32) int32 { return d.nodes[n].address }

// IsAddress reports whether a node's key is an e-mail address.
func (d *Directory) IsAddress(n int32) bool { return strings.IndexByte(d.Key(n), '@') > 0 }

// Find returns a key's first node, or none.
func (d *Directory) Find(key string) int32 {
	n, _ := d.index.Find(key)
	return int32(n)
}

// File returns the file with an id, or nil.
func (d *Directory) File(id string) *Filed {
	i := slices.IndexFunc(d.Files, func(f *Filed) bool { return f.ID == id })
	if i < 0 {
		return nil
	}
	return d.Files[i]
}

// HasFiles reports whether the directory has all of some files.
func (d *Directory) HasFiles(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return d.File(id) == nil })
}
