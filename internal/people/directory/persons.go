package directory

import (
	"slices"
)

// persons says which of a directory's nodes are one person. A person goes by the lowest of their nodes.
//
// An id and its addresses are one person, and so are the ids that different files have for one address.
// But an address is shared if one file lists two of the ids that hold it. It then joins nobody, and is a person of its own.
type persons struct {
	PersonOf []int32
	// Holders lists the persons who hold each shared address.
	Holders map[int32][]int32
	// SharedBy lists each person's shared addresses. That of a shared address is itself.
	SharedBy map[int32][]int32
}

func (d *Directory) findPersons() persons {
	p := persons{PersonOf: make([]int32, len(d.nodes)), Holders: map[int32][]int32{}, SharedBy: map[int32][]int32{}}
	for n := range p.PersonOf {
		p.PersonOf[n] = int32(n)
	}
	shared := d.sharedAddresses()
	for _, l := range d.links {
		if !shared[l.address] {
			a, b := p.root(l.id), p.root(l.address)
			p.PersonOf[max(a, b)] = min(a, b)
		}
	}
	for n, parent := range p.PersonOf { // a parent is always lower, and so already final
		p.PersonOf[n] = p.PersonOf[parent]
	}
	for _, l := range d.links {
		holder := p.PersonOf[l.id]
		if shared[l.address] && !slices.Contains(p.SharedBy[holder], l.address) {
			p.Holders[l.address] = append(p.Holders[l.address], holder)
			p.SharedBy[holder] = append(p.SharedBy[holder], l.address)
		}
	}
	for address := range p.Holders {
		person := p.PersonOf[address]
		if !slices.Contains(p.SharedBy[person], address) {
			p.SharedBy[person] = append(p.SharedBy[person], address)
		}
	}
	return p
}

func (p persons) root(n int32) int32 {
	for p.PersonOf[n] != n {
		p.PersonOf[n] = p.PersonOf[p.PersonOf[n]]
		n = p.PersonOf[n]
	}
	return n
}

// sharedAddresses marks, by node, each address of which some file lists two holders.
func (d *Directory) sharedAddresses() []bool {
	everyone := slices.Repeat([]bool{true}, len(d.nodes))
	heldTwice := make([]bool, len(d.nodes))
	markHeldTwice(d.links, everyone, heldTwice)
	suspects := slices.DeleteFunc(slices.Clone(d.links), func(l link) bool { return !heldTwice[l.address] })

	shared, listed := make([]bool, len(d.nodes)), everyone
	for i := 0; i < len(d.Files) && len(suspects) > 0; i++ {
		clear(listed)
		for _, n := range d.Files[i].Nodes {
			if n != None {
				listed[n] = true
			}
		}
		markHeldTwice(suspects, listed, shared)
	}
	return shared
}

// markHeldTwice marks the addresses that links give to two of the listed ids.
func markHeldTwice(links []link, listed, marks []bool) {
	holderOf := slices.Repeat([]int32{None}, len(marks))
	for _, l := range links {
		if listed[l.id] {
			marks[l.address] = marks[l.address] || holderOf[l.address] != None && holderOf[l.address] != l.id
			holderOf[l.address] = l.id
		}
	}
}

// IsShared reports whether an address is shared, and so joins nobody.
func (p persons) IsShared(address int32) bool { return p.Holders[address] != nil }

// IsContested reports whether unrelated files use a node's id for different people.
func (d *Directory) IsContested(n int32) bool {
	if d.numberings < 2 || int(n) >= len(d.nodes) {
		return false
	}
	for other := range d.Namesakes(d.Find(d.Key(n))) {
		if d.PersonOf[other] != d.PersonOf[n] {
			return true
		}
	}
	return false
}

// holds reports whether a person has an address, alone or with others.
func (d *Directory) holds(person, address int32) bool {
	return address != None && (d.PersonOf[address] == person || slices.Contains(d.SharedBy[person], address))
}

// NewestYes returns, by person, the newest file in which they say yes, or none.
func (d *Directory) NewestYes() []int32 {
	givenIn := slices.Repeat([]int32{None}, len(d.nodes))
	for n, known := range d.nodes {
		person := d.PersonOf[n]
		if known.givenIn != None && d.IsNewer(known.givenIn, givenIn[person]) {
			givenIn[person] = known.givenIn
		}
	}
	return givenIn
}

// Names returns the id and the address by which a page shows a node.
func (d *Directory) Names(n int32) (id, address string) {
	switch known := d.nodes[n].address; {
	case known != None:
		return d.Key(n), d.Key(known)
	case d.IsAddress(n):
		return "", d.Key(n)
	default:
		return d.Key(n), ""
	}
}

// LastingKeys returns the id and the address by which a node is still known without its file.
// An id that unrelated files use for others is left out, if the address will do.
func (d *Directory) LastingKeys(n int32) (id, address string) {
	id = d.Key(n)
	if known := d.nodes[n].address; known != None {
		address = d.Key(known)
	}
	if address != "" && d.IsContested(n) {
		id = ""
	}
	return id, address
}
