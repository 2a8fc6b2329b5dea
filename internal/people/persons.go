package people

import (
	"slices"
	"strings"

	"seglift/table"
)

// persons says which of a directory's nodes are one person. A person goes by the lowest of their nodes.
//
// An id and its addresses are one person, and so are the ids that different files have for one address.
// But an address is shared if one file lists two of the ids that hold it. It then joins nobody, and is a person of its own.
type persons struct {
	personOf []int32
	// holders lists the persons who hold each shared address.
	holders map[int32][]int32
	// sharedBy lists each person's shared addresses. That of a shared address is itself.
	sharedBy map[int32][]int32
}

func (d *directory) findPersons() persons {
	p := persons{personOf: make([]int32, len(d.nodes)), holders: map[int32][]int32{}, sharedBy: map[int32][]int32{}}
	for n := range p.personOf {
		p.personOf[n] = int32(n)
	}
	shared := d.sharedAddresses()
	for _, l := range d.links {
		if !shared[l.address] {
			a, b := p.root(l.id), p.root(l.address)
			p.personOf[max(a, b)] = min(a, b)
		}
	}
	for n, parent := range p.personOf { // a parent is always lower, and so already final
		p.personOf[n] = p.personOf[parent]
	}
	for _, l := range d.links {
		holder := p.personOf[l.id]
		if shared[l.address] && !slices.Contains(p.sharedBy[holder], l.address) {
			p.holders[l.address] = append(p.holders[l.address], holder)
			p.sharedBy[holder] = append(p.sharedBy[holder], l.address)
		}
	}
	for address := range p.holders {
		person := p.personOf[address]
		if !slices.Contains(p.sharedBy[person], address) {
			p.sharedBy[person] = append(p.sharedBy[person], address)
		}
	}
	return p
}

func (p persons) root(n int32) int32 {
	for p.personOf[n] != n {
		p.personOf[n] = p.personOf[p.personOf[n]]
		n = p.personOf[n]
	}
	return n
}

// sharedAddresses marks, by node, each address of which some file lists two holders.
func (d *directory) sharedAddresses() []bool {
	everyone := slices.Repeat([]bool{true}, len(d.nodes))
	heldTwice := make([]bool, len(d.nodes))
	markHeldTwice(d.links, everyone, heldTwice)
	suspects := slices.DeleteFunc(slices.Clone(d.links), func(l link) bool { return !heldTwice[l.address] })

	shared, listed := make([]bool, len(d.nodes)), everyone
	for i := 0; i < len(d.files) && len(suspects) > 0; i++ {
		clear(listed)
		for _, n := range d.files[i].nodes {
			if n != none {
				listed[n] = true
			}
		}
		markHeldTwice(suspects, listed, shared)
	}
	return shared
}

// markHeldTwice marks the addresses that links give to two of the listed ids.
func markHeldTwice(links []link, listed, marks []bool) {
	holderOf := slices.Repeat([]int32{none}, len(marks))
	for _, l := range links {
		if listed[l.id] {
			marks[l.address] = marks[l.address] || holderOf[l.address] != none && holderOf[l.address] != l.id
			holderOf[l.address] = l.id
		}
	}
}

func (p persons) isShared(address int32) bool { return p.holders[address] != nil }

// isContested reports whether unrelated files use a node's id for different people.
func (d *directory) isContested(n int32) bool {
	if d.numberings < 2 || int(n) >= len(d.nodes) {
		return false
	}
	for other := range d.namesakes(d.find(d.key(n))) {
		if d.personOf[other] != d.personOf[n] {
			return true
		}
	}
	return false
}

// holds reports whether a person has an address, alone or with others.
func (d *directory) holds(person, address int32) bool {
	return address != none && (d.personOf[address] == person || slices.Contains(d.sharedBy[person], address))
}

// foldedIDs finds ids whatever their letter case. It has only those with a capital in them.
type foldedIDs struct {
	index *table.Index
	nodes []int32
	alike map[int][]int32 // by the first id with a lower-case form, the other nodes that have it
}

func foldIDs(keys *table.Strings) *foldedIDs {
	f, lowered := &foldedIDs{alike: map[int][]int32{}}, new(table.Strings)
	for n := range keys.Len() {
		if lower := strings.ToLower(keys.At(n)); lower != keys.At(n) {
			lowered.Append(lower)
			f.nodes = append(f.nodes, int32(n))
		}
	}
	f.index = table.NewIndex(lowered)
	for _, repeat := range f.index.Repeats() {
		f.alike[repeat.First] = append(f.alike[repeat.First], f.nodes[repeat.Row])
	}
	return f
}

// appendNamed appends the nodes that a refusal of a key binds: its own or, failing those, any in another letter case.
func (d *directory) appendNamed(nodes []int32, key string) []int32 {
	if first := d.find(key); first != none || key == "" || strings.Contains(key, "@") {
		return slices.AppendSeq(nodes, d.namesakes(first))
	}
	lower, folded := strings.ToLower(key), d.folded()
	nodes = slices.AppendSeq(nodes, d.namesakes(d.find(lower)))
	if first, found := folded.index.Find(lower); found {
		nodes = append(append(nodes, folded.nodes[first]), folded.alike[first]...)
	}
	return nodes
}
