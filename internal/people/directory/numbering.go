package directory

import (
	"iter"
	"slices"

	"seglift/table"
)

// bestNumbering returns the numbering with which a file's addresses agree best, or a new one if they disagree with all.
func (d *Directory) bestNumbering(ids, addresses []int32) int32 {
	margins := make([]int, d.numberings+1)
	for row, id := range ids {
		for n := range d.Namesakes(id) {
			switch known := d.nodes[n]; {
			case known.address == None || addresses[row] == None:
			case known.address == addresses[row]:
				margins[known.numbering]++
			default:
				margins[known.numbering]--
			}
		}
	}
	margins[0] = -1
	best := slices.Max(margins)
	if best < 0 {
		d.numberings++
		return d.numberings
	}
	return int32(slices.Index(margins, best))
}

// NumberingOf returns the numbering that a node belongs to, or 0.
func (d *Directory) NumberingOf(n int32) int32 { return d.nodes[n].numbering }

// moveTo replaces each id's first node with its namesake in a numbering, which it makes where there is none.
func (d *Directory) moveTo(numbering int32, ids []int32) {
	added := new(table.Strings)
	for row, n := range ids {
		if n == None || d.IsAddress(n) {
			continue
		}
		for d.nodes[n].numbering != 0 && d.nodes[n].numbering != numbering {
			if d.nodes[n].namesake == None {
				d.nodes[n].namesake = int32(len(d.nodes))
				d.nodes = append(d.nodes, node{namesake: None, address: None, addressIn: None, givenIn: None})
				added.Append(d.Key(ids[row]))
			}
			n = d.nodes[n].namesake
		}
		d.nodes[n].numbering, ids[row] = numbering, n
	}
	d.addNodes(added)
}

// firstNamesake returns the node that [Directory.Find] gives for a node's key. Of none it is none.
func (d *Directory) firstNamesake(n int32) int32 {
	if d.numberings < 2 || n == None {
		return n
	}
	return d.Find(d.Key(n))
}

// Namesakes yields a first node and those that follow it. Of none it yields nothing.
func (d *Directory) Namesakes(first int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for n := first; n != None && yield(n); {
			n = d.nodes[n].namesake
		}
	}
}

// Meant yields the nodes that a file's row may stand for.
func (d *Directory) Meant(f *Filed, row int) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for n := f.Nodes[row]; n != None && yield(n) && f.Numbering == 0; {
			n = d.nodes[n].namesake
		}
	}
}

// Unrelated names the datasets that use a dataset's ids for other people, so that only addresses link it to them.
func (d *Directory) Unrelated(datasetID string) (names []string) {
	if d.numberings < 2 {
		return nil
	}
	own, others := d.File(datasetID), map[int32]bool{}
	for _, n := range own.Nodes {
		if n != None && own.Numbering != 0 && d.IsContested(n) {
			for namesake := range d.Namesakes(d.Find(d.Key(n))) {
				others[d.nodes[namesake].numbering] = namesake != n
			}
		}
	}
	for _, f := range d.Files {
		if others[f.Numbering] && f.ID == f.DatasetID && !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}

// Disagrees reports whether, of the rows whose id and address both name a customer, most name two different ones.
func (d *Directory) Disagrees(ids, addresses *table.Strings) bool {
	margin, addressNodes := 0, d.index.Rows(addresses)
	for row, id := range d.index.Rows(ids) {
		if id == None || addressNodes[row] == None || d.nodes[id].address == None {
			continue
		}
		if d.HolderAmong(id, addressNodes[row]) == None {
			margin--
		} else {
			margin++
		}
	}
	return margin < 0
}

// HolderAmong returns the namesake of an id who has an address, or none.
func (d *Directory) HolderAmong(id, address int32) int32 {
	for n := range d.Namesakes(id) {
		if d.holds(d.PersonOf[n], address) {
			return n
		}
	}
	return None
}
